package demo

import (
	"slices"

	"botmux/assets/texts"
	"botmux/lark/sim"
)

// An idea is something that the page offers to try. One with steps goes on in its topic, where the page suggests one after another.
type idea struct {
	emoji string
	texts.DemoIdea
	only  sim.Mode
	steps []texts.DemoIdea
}

// ideas are in the order of the page: a turn, its changes, people, and work that runs by itself.
func (d *demo) ideas() []idea {
	walk := func(emoji string, first texts.DemoIdea, steps ...texts.DemoIdea) idea {
		return idea{emoji, first, sim.TopicGroup, steps}
	}
	oncall := texts.DemoOncall
	oncall.Prompt = oncall.Prompt.With(d.project())
	all := []idea{
		{emoji: "💬", DemoIdea: texts.DemoTour}, {emoji: "🔐", DemoIdea: texts.DemoApproval}, {emoji: "🙋", DemoIdea: texts.DemoQuestion},
		// These two change the same line at once: one is merged, and the other taken back.
		walk("🌿", texts.DemoFixApart, texts.DemoFix, texts.DemoDiff, texts.DemoCommit, texts.DemoMerge, texts.DemoClose),
		walk("🌱", texts.DemoTryApart, texts.DemoShout, texts.DemoDiff, texts.DemoUndo, texts.DemoClose),
		walk("🧠", texts.DemoSteer, texts.DemoModel, texts.DemoUsage, texts.DemoFork, texts.DemoSessions),
		walk("🖥️", texts.DemoHost, texts.DemoWhere, texts.DemoHostList, texts.DemoHostLocal),
		walk("🛡️", texts.DemoPeek, texts.DemoGuestPeek, texts.DemoSandbox),
		walk("🎭", texts.DemoRole, texts.DemoInRole, texts.DemoCapability, texts.DemoRoster, texts.DemoNoRole),
		{emoji: voiceMark, DemoIdea: texts.DemoVoice, only: sim.TopicGroup},
		walk("🤝", texts.DemoHandOff), {emoji: "📟", DemoIdea: oncall, only: sim.Group},
		{emoji: "🧵", DemoIdea: texts.DemoReplyMode, only: sim.Group},
		{emoji: "⏰", DemoIdea: texts.DemoSchedule}, {emoji: "🧭", DemoIdea: texts.DemoWorkflow},
	}
	if d.cli.Shells {
		all = append(all, walk("⚙️", texts.DemoBackground, texts.DemoRename, texts.DemoCloseNow, texts.DemoResume))
	}
	if d.mode != modeReal {
		all = append(all, walk("🚧", texts.DemoFailure, texts.DemoOutage, texts.DemoLimit))
	}
	return all
}

func (d *demo) ideaViews(lang texts.Lang) (views []ideaView) {
	view := func(emoji string, i texts.DemoIdea) ideaView {
		return ideaView{Emoji: emoji, Title: i.Title.In(lang), About: i.About.In(lang), Prompt: i.Prompt.In(lang)}
	}
	for _, i := range d.ideas() {
		first := view(i.emoji, i.DemoIdea)
		first.Only = i.only
		for _, step := range i.steps {
			next := view("👉", step)
			if step == texts.DemoGuestPeek {
				next.As = d.tenant.people[1].UnionID
			}
			first.Then = append(first.Then, next)
		}
		views = append(views, first)
	}
	return views
}

// cues give the mock model something sensible to do for each idea, and for the prompts that follow from them.
func (d *demo) cues() map[string]string {
	all := []texts.DemoIdea{texts.DemoReview, texts.DemoReminder, texts.DemoForked, texts.DemoAlert}
	for _, i := range d.ideas() {
		all = slices.Concat(all, []texts.DemoIdea{i.DemoIdea}, i.steps)
	}
	scripts := map[string]string{}
	for _, cue := range all {
		if cue.Script != (texts.Text{}) {
			scripts[cue.Prompt.Zh], scripts[cue.Prompt.En] = cue.Script.Zh, cue.Script.En
		}
	}
	return scripts
}
