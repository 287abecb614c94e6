package demo

import (
	"botmux/assets/texts"
	"botmux/lark/sim"
)

// A walk is an idea that goes on in its topic, where the page suggests one step after another.
type walk struct {
	emoji string
	texts.DemoIdea
	steps []texts.DemoIdea
}

// walks are two topics that change the same line at once: one is merged, and the other taken back.
func walks() []walk {
	return []walk{
		{"🌿", texts.DemoFixApart, []texts.DemoIdea{texts.DemoFix, texts.DemoDiff, texts.DemoCommit, texts.DemoMerge, texts.DemoClose}},
		{"🌱", texts.DemoTryApart, []texts.DemoIdea{texts.DemoShout, texts.DemoDiff, texts.DemoUndo, texts.DemoClose}},
	}
}

func walkViews(lang texts.Lang) (views []ideaView) {
	view := func(emoji string, idea texts.DemoIdea) ideaView {
		return ideaView{Emoji: emoji, Title: idea.Title.In(lang), About: idea.About.In(lang), Prompt: idea.Prompt.In(lang), Only: sim.TopicGroup}
	}
	for _, w := range walks() {
		first := view(w.emoji, w.DemoIdea)
		for _, step := range w.steps {
			first.Then = append(first.Then, view("👉", step))
		}
		views = append(views, first)
	}
	return views
}
