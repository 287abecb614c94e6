package sessions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters/mockmodel"
	"botmux/assets/texts"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/store/config"
)

// withBob lets Bob talk, with no sandbox in the way.
func withBob(t *testing.T) *featuretest.World {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedChatGroups, b.TrustGuests = []string{w.Topics.ID, w.Group.ID}, true })
	w.Rig.SetProfile(func(p *session.Profile) { p.TrustGuests = true })
	w.Start().Rig.Run()
	return w
}

const watching = `@Claude [[tool Bash {"command":"until test -e finish; do sleep 0.05; done","description":"Watch *it*","run_in_background":true}]] [[say started]]`

func TestBackgroundWorkIsShownAndItsEndMentionsWhoeverStartedIt(t *testing.T) {
	w := withBob(t)
	opener := w.Say(w.Bob, w.Topics, watching)
	id := w.Input(w.Claude, opener).Session.ID
	listed := sim.Containing("Background shell: Watch *it*")
	first := w.Wait(sim.Under(opener), sim.Titled("Ready"), listed)
	w.Follow(w.Ann, opener, "@Claude /status", "Background shell: Watch *it*")
	w.Follow(w.Ann, opener, "@Claude [[say meanwhile]]", "meanwhile")

	w.Must(os.WriteFile(filepath.Join(w.Rig.Dir, "finish"), nil, 0o600))
	report := w.Wait(sim.Under(opener), sim.Titled("Background shell ended: Watch *it*"), sim.Mentioning(w.Bob))
	if w.Contains(report.Text, "exit code 0"); sim.Mentioning(w.Ann)(report) {
		t.Error("the report mentions the last to write")
	}
	w.Await(id, func(info session.Info) bool { return len(info.Background) == 0 && ready(info) })
	w.Until("the cards to drop the task", func() bool { return len(w.Messages(sim.Titled("Ready"), listed)) == 0 })
	w.Wait(sim.Is(first), sim.Not(listed))
	w.Follow(w.Ann, opener, "@Claude /restart", restarting.En)
}

func TestRestartAndCloseAskBeforeTheyKillBackgroundWork(t *testing.T) {
	w := withBob(t)
	opener := w.Say(w.Ann, w.Topics, watching)
	id := w.Input(w.Claude, opener).Session.ID
	hasWork := func(info session.Info) bool { return len(info.Background) == 1 && ready(info) }
	pid := w.Await(id, hasWork).PID

	w.Reply(w.Ann, opener, "@Claude /close")
	question := w.Wait(sim.WithButton(closeKill.En), sim.Containing("Watch *it*"))
	w.Click(w.Ann, question, confirmKeep.En)
	w.Wait(sim.Is(question), sim.Containing(confirmKept.En))
	w.Click(w.Ann, w.Wait(sim.Titled("Ready"), sim.WithButton("Restart CLI")), "Restart CLI")
	question = w.Wait(sim.WithButton(restartKill.En))
	w.Refused(w.Click(w.Bob, question, restartKill.En), texts.NeedsOperator)
	if info := w.Await(id, hasWork); info.PID != pid {
		t.Fatal("the CLI was ended unasked")
	}
	w.Click(w.Ann, question, restartKill.En)
	w.Await(id, func(info session.Info) bool { return info.PID != pid && ready(info) && len(info.Background) == 0 })
	w.Until("the card to drop the task", func() bool { return len(w.Messages(sim.Containing("Background shell"))) == 0 })

	w.Reply(w.Ann, opener, watching)
	w.Await(id, hasWork)
	w.Click(w.Ann, w.Wait(sim.After(w.Reply(w.Ann, opener, "@Claude /close")), sim.WithButton(closeKill.En)), closeKill.En)
	w.Wait(sim.WithButton("Resume"))
}

func TestWaitingMessagesAreListedAndDroppedByTheirSendersOrAnOperator(t *testing.T) {
	w := withBob(t)
	opener := w.Say(w.Ann, w.Topics, "@Claude [[wait first]] [[say one]]")
	id := w.Input(w.Claude, opener).Session.ID
	w.Await(id, func(info session.Info) bool { return info.Status == session.Working })
	w.Reply(w.Ann, opener, "@Claude [[say two]]")
	live := w.Wait(sim.WithButton("Drop"), sim.Containing("Ann: [[say two]]"))
	w.Refused(w.Click(w.Bob, live, "Drop"), texts.NotYourMessage)
	w.Click(w.Ann, live, "Drop")
	w.Wait(sim.Containing(texts.MessageDropped.En), sim.Containing("[[say two]]"))

	w.Reply(w.Bob, opener, "@Claude [[say three]]")
	w.Click(w.Bob, w.Wait(sim.WithButton("Drop"), sim.Containing("Bob: [[say three]]")), "Drop")
	w.Wait(sim.Containing(texts.MessageDropped.En), sim.Containing("[[say three]]"))

	w.Reply(w.Ann, opener, "@Claude [[wait never]] four")
	w.Reply(w.Bob, opener, "@Claude [[wait never]] five")
	w.Inputs()
	w.Reply(w.Ann, opener, "@Claude /stop")
	offer := w.Wait(sim.Titled("Messages still waiting: 2"), sim.Containing("four"), sim.Containing("five"))
	w.Eventually("the next to begin", func() bool {
		return slices.ContainsFunc(w.Rig.Model.Requests(), func(r mockmodel.Request) bool { return strings.Contains(r.Prompt, "four") })
	})
	w.Click(w.Ann, offer, dropAll.En)
	w.Await(id, func(info session.Info) bool { return ready(info) && info.Waiting == 0 })
	w.Follow(w.Ann, opener, "@Claude [[say six]]", "six")
	for _, r := range w.Rig.Model.Requests() {
		if strings.Contains(r.Prompt, "[[say two]]") || strings.Contains(r.Prompt, "[[say three]]") {
			t.Errorf("a dropped message ran: %s", r.Prompt)
		}
	}
}

func TestSessionsListsTheSendersOwnWithThoseThatWaitFirst(t *testing.T) {
	w := withBob(t)
	begin := func(from *sim.Account, chat *sim.Chat, text string, status session.Status) sim.Message {
		opener := w.Say(from, chat, "@Claude "+text)
		w.Await(w.Input(w.Claude, opener).Session.ID, func(info session.Info) bool { return info.Status == status })
		return opener
	}
	asking := begin(w.Ann, w.Topics, "colours [[ask Which? | Red | Blue]]", session.NeedsInput)
	later := begin(w.Ann, w.Topics, "later", session.Ready)
	begin(w.Ann, w.Group, "elsewhere", session.Ready)
	bobs := begin(w.Bob, w.Topics, "private", session.Ready)
	w.Follow(w.Bob, later, "@Claude /rename mine", texts.NeedsConcern.En)
	w.Follow(w.Ann, later, "@Claude /rename", "is called “later”")
	w.Follow(w.Ann, later, "@Claude /rename “Ｌogin *page*”", "now called “Ｌogin *page*”")

	titles := func(m sim.Message) (found []string) {
		found = []string{"colours", "Ｌogin *page*", "elsewhere", "private"}
		found = slices.DeleteFunc(found, func(title string) bool { return !strings.Contains(m.Text, title) })
		slices.SortFunc(found, func(a, b string) int { return strings.Index(m.Text, a) - strings.Index(m.Text, b) })
		return found
	}
	expect := func(chat *sim.Chat, command string, want ...string) sim.Message {
		t.Helper()
		list := w.Wait(sim.After(w.Say(w.Ann, chat, command)), sim.In(chat), sim.Titled("Your sessions"))
		if got := titles(list); !slices.Equal(got, want) {
			t.Errorf("%s lists %q, want %q", command, got, want)
		}
		return list
	}
	list := expect(w.Topics, "@Claude /sessions", "colours", "Ｌogin *page*")
	w.Contains(list.Card.Controls[0].URL, "/client/thread/open", asking.ThreadID, w.Topics.ID)
	dm := w.DM(w.Ann, w.Claude)
	w.Contains(expect(dm, "/sessions", "colours", "elsewhere", "Ｌogin *page*").Text, "waits for you", "Group")
	list = expect(w.Topics, `@Claude /sessions "LOGIN"`, "Ｌogin *page*")
	w.Refused(w.Submit(w.Bob, list, "Search", map[string]any{"query": ""}), listNotYours)

	w.Follow(w.Ann, bobs, "@Claude [[say joined]]", "joined")
	w.Follow(w.Bob, bobs, "@Claude [[say last]]", "last")
	expect(dm, "/sessions priv", "private")
}
