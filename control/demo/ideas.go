package demo

import (
	"botmux/assets/texts"
	"botmux/lark/sim"
)

// ideas are the things to try that the page offers.
func (d *demo) ideas(lang texts.Lang) []ideaView {
	view := func(emoji string, idea texts.DemoIdea, only sim.Mode) ideaView {
		return ideaView{Emoji: emoji, Title: idea.Title.In(lang), About: idea.About.In(lang), Prompt: idea.Prompt.In(lang), Only: only}
	}
	oncall := texts.DemoOncall
	oncall.Prompt = oncall.Prompt.With(d.project())
	return []ideaView{
		view("💬", texts.DemoTour, ""), view("🔐", texts.DemoApproval, ""), view("🙋", texts.DemoQuestion, ""),
		view("🤝", texts.DemoHandOff, sim.TopicGroup), view("📟", oncall, sim.Group),
		view("⏰", texts.DemoSchedule, ""), view("🧭", texts.DemoWorkflow, ""),
	}
}

// cues give the mock model something sensible to do for each idea.
func cues() map[string]string {
	scripts := map[string]string{}
	for _, cue := range []texts.DemoIdea{texts.DemoTour, texts.DemoApproval, texts.DemoQuestion, texts.DemoHandOff, texts.DemoReview, texts.DemoReminder} {
		scripts[cue.Prompt.Zh], scripts[cue.Prompt.En] = cue.Script.Zh, cue.Script.En
	}
	return scripts
}
