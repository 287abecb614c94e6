package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/adapters"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/panetest"
)

const untilFinished = "until test -e finish; do sleep 0.2; done"

// inBackground has each real CLI leave untilFinished running.
var inBackground = map[string]struct {
	script  string
	title   string
	reports bool
}{
	"claude-code": {`[[tool Bash {"command":"` + untilFinished + `","description":"Watch","run_in_background":true}]]`, "Watch", true},
	"codex":       {`[[run ` + untilFinished + `]]`, untilFinished, false},
	"gemini":      {`[[tool run_shell_command {"command":"` + untilFinished + `","description":"Watch","is_background":true}]]`, "Watch", false},
	"opencode": {
		`[[tool task {"description":"Watch","prompt":"\u005b\u005brun ` + untilFinished + `\u005d\u005d","subagent_type":"general","background":true}]]`, "Watch", true,
	},
}

// One conversation holds all of this, because a real CLI is slow to start.
func TestBackgroundWorkIsFollowedAndTheConversationIsListed(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.SetProfile(func(p *session.Profile) { p.Env = map[string]string{"OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS": "1"} })
		tr.Run()
		parent := tr.Open()
		tr.exchange(t, parent, "pineapple")
		if _, has := inBackground[tr.adapter.Traits().ID]; has {
			tr.followBackgroundWork(t, parent)
		}
		info := parent.Info()
		found, err := tr.Conversations(t.Context(), "bot", session.Search{Terms: []session.Term{{Word: filepath.Base(tr.Dir)}}})
		if err != nil || len(found) != 1 || found[0].ID != info.Conversation || found[0].Dir != tr.Dir || found[0].Title == "" {
			t.Fatalf("%s is listed as %+v, %v", info.Conversation, found, err)
		}
		if _, tells := tr.adapter.(adapters.Holder); tells && found[0].OpenIn == 0 {
			t.Error("its running CLI was not seen")
		}
	}, adoption)
}

func (tr trial) followBackgroundWork(t *testing.T, chat *sessiontest.Chat) {
	way := inBackground[tr.adapter.Traits().ID]
	ref := chat.Say(way.script + " [[say started]]")
	expect(t, chat, ref, "started")
	chat.Until("the task to be listed", func() bool {
		tasks := chat.Info().Background
		return len(tasks) == 1 && tasks[0].Title == way.title && tasks[0].Asked.Ref == ref
	})
	tr.exchange(t, chat, "meanwhile")
	tr.Stop()
	tr.Run()
	chat.Reach(session.Ready)
	panetest.Must(t, os.WriteFile(filepath.Join(tr.Dir, "finish"), nil, 0o600))
	var ended session.Task
	if way.reports {
		ended = *sessiontest.Await(chat, func(a session.Answer) bool { return a.After != nil }).After
	} else {
		ended = sessiontest.Await(chat, func(c session.BackgroundChanged) bool { return len(c.Ended) > 0 }).Ended[0]
	}
	if ended.Title != way.title || ended.Asked.Ref != ref || way.reports == (ended.Outcome == "") {
		t.Errorf("it ended as %+v", ended)
	}
	chat.Until("the task to go", func() bool { return len(chat.Info().Background) == 0 && chat.Info().Status == session.Ready })
}
