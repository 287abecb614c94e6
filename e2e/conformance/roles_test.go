package conformance

import (
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"botmux/adapters/mockmodel"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
)

// cast returns the way to give the trial's sessions a role. Call it before Run.
func (tr trial) cast() (give func(role string)) {
	var current atomic.Value
	current.Store("")
	tr.Hooks = append(tr.Hooks, session.Hooks{Role: func(*store.Tx, session.Info) string { return current.Load().(string) }})
	return func(role string) { current.Store(role) }
}

// expectRole checks that a request has text once: in its system prompt, or else in a message.
func expectRole(t *testing.T, r mockmodel.Request, text string, inSystem bool) {
	t.Helper()
	counts := map[mockmodel.Role]int{}
	for _, part := range r.Parts {
		counts[part.Role] += strings.Count(part.Text, text)
	}
	if counts[mockmodel.System]+counts[mockmodel.User] != 1 || (counts[mockmodel.System] == 1) != inSystem {
		t.Errorf("the request has %.20q %v times; it belongs in the system prompt: %t", text, counts, inSystem)
	}
}

func TestARoleHoldsFromTheNextTurnAndIsSentOnce(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		cli := tr.Adapters[len(tr.Adapters)-1].Traits()
		clerk, pirate := "You are a clerk.", "You are a pirate."
		if tr.guise == nil {
			clerk += strings.Repeat(" 一丝不苟。", 2000) // near the limit
		}
		give := tr.cast()
		tr.Run()
		give(clerk)
		chat := tr.Open()
		tr.exchange(t, chat, "apple")
		expectRole(t, tr.exchange(t, chat, "banana"), clerk, cli.InjectsContext)

		give(pirate)
		expectRole(t, tr.exchange(t, chat, "cherry"), pirate, cli.Renews())
		chat.Do(session.Restart{})
		r := tr.exchange(t, chat, "damson")
		if expectRole(t, r, pirate, cli.Renews()); !r.Contains("apple") || cli.Renews() && r.Contains("a clerk") {
			t.Errorf("the request has the first turn (%t) and the first role (%t)", r.Contains("apple"), r.Contains("a clerk"))
		}

		give("")
		if r = tr.exchange(t, chat, "elder"); !cli.Renews() {
			expectRole(t, r, "taken back the role", false)
		} else if r.Contains("botmux_role") {
			t.Error("a role that was deleted is still sent")
		}
		settledOnce(t, chat)
	}, resume)
}

func TestARoleOutlivesCompactionAndFollowsItsConversation(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		give := tr.cast()
		tr.Run()
		give("You are a clerk.")
		chat := tr.Open()
		tr.exchange(t, chat, "apple")
		give("You are a pirate.")
		tr.exchange(t, chat, "banana")
		chat.Settled(chat.Say("/compact"))
		cli := tr.Adapters[len(tr.Adapters)-1].Traits()
		if r := tr.exchange(t, chat, "cherry"); cli.Renews() {
			expectRole(t, r, "a pirate", true)
		} else if !strings.Contains(r.Prompt, "a pirate") {
			t.Error("the role was not told again after compaction")
		}

		was := chat.Info()
		chat.Do(session.Close{})
		sessiontest.Await(chat, func(session.Released) bool { return true })
		give("")
		later := tr.Open(session.Spec{Workspace: session.Workspace{Dir: tr.Dir}, CLI: was.CLI, Conversation: was.Conversation})
		if r := tr.exchange(t, later, "damson"); cli.Renews() && r.Contains("botmux_role") || !cli.Renews() && !strings.Contains(r.Prompt, "taken back the role") {
			t.Error("a conversation that was resumed in a new session has kept a deleted role")
		}
	}, resume, compact)
}

func TestAnAdoptedCLIIsToldItsRoleOnceAndKeepsRunning(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		give := tr.cast()
		tr.Run()
		user, _ := panetest.UserTmux(t, "", tr.Environ...)
		user.Run(t, "send-keys", "cd "+tr.Dir+" && exec "+tr.byHand, "Enter")
		pid, err := strconv.Atoi(user.Run(t, "display", "-p", "#{pane_pid}"))
		panetest.Must(t, err)
		id, err := process.Identify(pid)
		panetest.Must(t, err)
		panetest.Eventually(t, func() string {
			if !tr.adapter.Recognize(process.Args(pid)) {
				return "the CLI has not started"
			}
			return ""
		})
		give("You are a clerk.")
		chat := tr.Open(session.Spec{Workspace: session.Workspace{Dir: tr.Dir}, CLI: tr.adapter.Traits().ID, Foreign: &session.Foreign{
			Socket: string(user), Pane: user.Run(t, "display", "-p", "#{pane_id}"), PID: pid, Started: id.Started, Adopted: true,
		}})
		tr.exchange(t, chat, "apple")
		give("You are a pirate.")
		tr.exchange(t, chat, "banana")
		r := tr.exchange(t, chat, "cherry")
		expectRole(t, r, "a clerk", false)
		if expectRole(t, r, "a pirate", false); chat.Info().PID != pid {
			t.Error("the user's CLI was replaced")
		}
	}, adoption)
}
