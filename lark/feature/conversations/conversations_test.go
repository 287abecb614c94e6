package conversations

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.uber.org/goleak"

	"botmux/adapters/claude"
	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store/config"
	"botmux/terminal/process"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

type world struct{ *featuretest.World }

func newWorld(t *testing.T) world {
	w := featuretest.New(t, Feature)
	w.Change(w.Claude, func(b *config.Bot) { b.CLI, b.AllowedChatGroups = scripted.ID, []string{w.Topics.ID} })
	w.Start().Rig.Run()
	return world{w}
}

// talk has the CLI answer with word, and returns its session and all that the model was sent.
func (w world) talk(topic sim.Message, word string) (session.Info, string) {
	w.T.Helper()
	asked := w.Reply(w.Ann, topic, "@Claude [[say "+word+"]]")
	w.answered(asked, word)
	info := w.Await(w.Input(w.Claude, asked).Session.ID, func(info session.Info) bool { return info.Status == session.Ready })
	return info, w.sentWith(word)
}

func (w world) answered(after sim.Message, word string) sim.Message {
	w.T.Helper()
	return w.Wait(sim.After(after), sim.FromBot, func(m sim.Message) bool { return strings.HasPrefix(m.Text, word) })
}

func (w world) sentWith(word string) (sent string) {
	for _, r := range slices.Backward(w.Rig.Model.Requests()) {
		if strings.Contains(r.Prompt, "[[say "+word+"]]") {
			return fmt.Sprint(r.Parts)
		}
	}
	return ""
}

func (w world) topic() sim.Message { return w.Say(w.Ann, w.Topics, "a topic") }

func (w world) close(info session.Info) {
	w.Must(w.Rig.Do(w.T.Context(), info.ID, session.Close{}))
}

// store writes a conversation as a CLI in a terminal would have.
func (w world) store(dir, prompt string, age time.Duration) (id string) {
	id = uuid.NewString()
	path, _ := claude.Transcript(w.Rig.Adapters[0].(claude.Adapter).ConfigDir(map[string]string{"BOTMUX_HOME": w.Rig.Home}), dir, id)
	at := time.Now().Add(-age)
	record := fmt.Sprintf(`{"type":"user","cwd":%q,"timestamp":%q,"message":{"role":"user","content":[{"type":"text","text":%q}]}}`+"\n", dir, at.Format(time.RFC3339), prompt)
	w.Must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(record), 0o600), os.Chtimes(path, at, at)))
	return id
}

func (w world) list(topic sim.Message, query string) sim.Message {
	w.T.Helper()
	asked := w.Reply(w.Ann, topic, "@Claude /resume "+query)
	w.Wait(sim.After(asked), sim.Under(topic), sim.Containing(listSent.En))
	return w.Wait(sim.After(asked), sim.In(w.DM(w.Ann, w.Claude)), sim.Titled(listTitle.En))
}

func TestAConversationFromATerminalIsFoundAndCarriedOnInItsDirectory(t *testing.T) {
	w, shop, gone := newWorld(t), t.TempDir(), filepath.Join(t.TempDir(), "gone")
	id := w.store(shop, "Fix the *login* page", time.Minute)
	w.store(shop, "An old login", 40*24*time.Hour)
	w.store(gone, "Homeless", time.Hour)
	topic := w.topic()
	w.Follow(w.Bob, topic, "@Claude /resume", texts.NeedsOperator.En)
	w.Refused(w.Click(w.Ann, w.list(topic, "gone/"), rowCarryOn.En), directoryGone.With(gone))
	w.Contains(w.list(topic, "nothing").Text, "Nothing matches")

	before, _ := w.talk(topic, "before")
	list := w.list(topic, "“ＬOGIN” 7d")
	if !strings.Contains(list.Text, "Fix the *login* page") || strings.Contains(list.Text, "old login") || len(w.Messages(sim.In(w.Topics), sim.Containing("login* page"))) > 0 {
		t.Fatalf("the list is wrong, or went to the group:\n%s", w.Dump())
	}
	second := w.list(w.topic(), "login 7天")
	w.Click(w.Ann, list, rowCarryOn.En)
	w.Wait(sim.Under(topic), sim.Containing("carries on “Fix the *login* page”"))
	w.Await(before.ID, func(info session.Info) bool { return info.Status == session.Closed })
	info, sent := w.talk(topic, "after")
	if w.Contains(sent, "Fix the *login* page"); info.Dir != shop || info.Conversation != id || !info.Unbriefed {
		t.Errorf("it went on as %+v", info)
	}

	w.Refused(w.Click(w.Ann, second, rowCarryOn.En), texts.ConversationIsOpen.With(info.Title))
	w.Wait(sim.Is(second), sim.WithButton(rowFork.En), sim.WithButton(openTopic.En), sim.Not(sim.WithButton(rowCarryOn.En)))
}

func TestAClosedSessionIsFoundByItsNameAndMovesHere(t *testing.T) {
	w := newWorld(t)
	old, _ := w.talk(w.topic(), "pineapple")
	w.Must(w.Rig.Do(t.Context(), old.ID, session.Rename{Title: "Fruit"}))
	w.close(old)
	here := w.topic()
	w.Click(w.Ann, w.list(here, "fruit"), rowCarryOn.En)
	w.Wait(sim.Under(here), sim.Containing("carries on"))
	if info, sent := w.talk(here, "again"); info.ID != old.ID || !strings.Contains(sent, "pineapple") {
		t.Errorf("it went on as %+v with %s", info, sent)
	}
}

func TestAConversationThatIsOpenInATerminalIsOnlyForked(t *testing.T) {
	w := newWorld(t)
	first := w.topic()
	closed, _ := w.talk(first, "pineapple")
	w.close(closed)
	self, err := os.Executable()
	w.Must(err)
	byHand := exec.Command(self, scripted.Subcommand, "--resume", closed.Conversation)
	byHand.Dir, byHand.Env = closed.Dir, append(slices.Clip(w.Rig.Environ), "BOTMUX_HOME="+w.Rig.Home)
	tty, err := process.StartInTerminal(byHand, 80, 24)
	w.Must(err)
	defer func() { _, _, _ = byHand.Process.Kill(), byHand.Wait(), tty.Close() }()
	w.Eventually("the CLI to hold it", func() bool {
		found, _ := w.Rig.Conversations(t.Context(), "bot", session.Search{})
		return len(found) == 1 && found[0].OpenIn == byHand.Process.Pid
	})

	w.Refused(w.Click(w.Ann, w.Wait(sim.WithButton("Resume session")), "Resume session"), openInTerminal.With(byHand.Process.Pid))
	here := w.topic()
	list := w.list(here, "")
	if sim.WithButton(rowCarryOn.En)(list) || !sim.WithButton(rowAdopt.En)(list) {
		t.Fatalf("it is offered as %v", list)
	}
	w.Click(w.Ann, list, rowFork.En)
	w.Wait(sim.Under(here), sim.Containing("This fork of"))
	if info, sent := w.talk(here, "sideways"); info.Conversation == closed.Conversation || !strings.Contains(sent, "pineapple") {
		t.Errorf("the fork is %+v, and was sent %s", info, sent)
	}
}

func TestTheMessageAfterACloseComesWithAnOfferToCarryOn(t *testing.T) {
	w := newWorld(t)
	topic := w.topic()
	closed, _ := w.talk(topic, "pineapple")
	w.close(closed)
	w.Change(w.Claude, func(b *config.Bot) { b.DefaultWorkingDir = t.TempDir() })
	blank, _ := w.talk(topic, "next")
	if blank.ID == closed.ID || blank.Dir == closed.Dir {
		t.Fatalf("the next message went to %+v", blank)
	}
	offer := w.Wait(sim.Under(topic), sim.Titled(offerTitle.En))
	w.Refused(w.Click(w.Bob, offer, offerResend.En), texts.NeedsOperator)
	w.Click(w.Ann, offer, offerResend.En)
	w.answered(w.Wait(sim.Containing(reopenedAndSent.En)), "next")
	w.Wait(sim.Is(offer), sim.Containing(offerTaken.En))
	if inputs := w.Inputs(); len(inputs) != 3 || inputs[2].Session.ID != closed.ID || inputs[2].Session.Dir != closed.Dir {
		t.Errorf("submitted %+v", inputs)
	}
	w.Contains(w.sentWith("next"), "pineapple")

	// The blank one's own card brings it back, but asks while that would cut a turn off.
	w.Input(w.Claude, w.Reply(w.Ann, topic, "@Claude [[wait never]]"))
	w.Await(closed.ID, func(info session.Info) bool {
		return info.Status == session.Working && info.Asked.Title == "[[wait never]]"
	})
	w.Click(w.Ann, w.Wait(sim.After(offer), sim.WithButton("Resume session")), "Resume session")
	w.Click(w.Ann, w.Wait(sim.Titled(roomTitle.En)), roomClose.En)
	w.Wait(sim.Containing(texts.SessionReopened.En))
	if info, _ := w.talk(topic, "back"); info.ID != blank.ID || len(w.Messages(sim.Titled(offerTitle.En))) > 0 {
		t.Errorf("it went on as %+v\n%s", info, w.Dump())
	}
}

func TestAMessageThatWaitsForADirectoryGoesToTheResumedSessionOnce(t *testing.T) {
	w := newWorld(t)
	topic := w.topic()
	closed, _ := w.talk(topic, "pineapple")
	w.close(closed)
	w.Change(w.Claude, func(b *config.Bot) { b.DefaultWorkingDir = "" })
	asked := w.Reply(w.Ann, topic, "@Claude [[say held]]")
	w.Click(w.Ann, w.Wait(sim.Titled(offerTitle.En)), offerResend.En)
	w.answered(asked, "held")
	if inputs := w.Inputs(); len(inputs) != 2 || inputs[1].Session.ID != closed.ID {
		t.Errorf("submitted %+v", inputs)
	}
}

func TestAForkHasTheHistoryInATopicOfItsOwn(t *testing.T) {
	w := newWorld(t)
	w.Ask(w.Ann, "@Claude /fork", texts.NoSessionHere.En)
	for _, chat := range []*sim.Chat{w.Topics, w.Group} {
		first := w.Say(w.Ann, chat, "@Claude [[say pineapple]]")
		w.answered(first, "pineapple")
		parent := w.Await(w.Input(w.Claude, first).Session.ID, func(info session.Info) bool { return info.Status == session.Ready })
		say := func(text string) sim.Message {
			if chat == w.Group {
				return w.Say(w.Ann, chat, text)
			}
			return w.Reply(w.Ann, first, text)
		}
		asked := say("@Claude /fork another way\n[[say sideways]]")
		opener := w.Wait(sim.After(asked), sim.Titled("🔀 another way"))
		if answer := w.answered(opener, "sideways"); !sim.Under(opener)(answer) || !sim.Mentioning(w.Ann)(answer) {
			t.Errorf("the answer is %v", answer)
		}
		w.Contains(w.sentWith("sideways"), "pineapple", "was forked")
		fork, sent := w.talk(opener, "further")
		if fork.ID == parent.ID || fork.Conversation == parent.Conversation || strings.Count(sent, "was forked") != 1 {
			t.Errorf("the fork is %+v, and was sent %s", fork, sent)
		}
		w.answered(say("@Claude [[say untouched]]"), "untouched")
		if strings.Contains(w.sentWith("untouched"), "further") || len(w.Messages(sim.Under(opener), sim.Containing("pineapple"), sim.Not(sim.Is(opener)))) > 0 {
			t.Errorf("the two are mixed up:\n%s", w.Dump())
		}
	}
}

func TestAConfinedParentHasAConfinedFork(t *testing.T) {
	w := newWorld(t)
	topic := w.topic()
	parent, _ := w.talk(topic, "pineapple")
	w.Must(w.Rig.Do(t.Context(), parent.ID, session.Reconfigure(func(ws *session.Workspace) { ws.Confined, ws.Model = true, "small" })))
	w.Reply(w.Ann, topic, "@Claude /fork")
	w.Wait(sim.Under(w.Wait(sim.Titled("🔀 Fork of"))), sim.Containing("Write here"))
	all, err := w.Rig.List()
	w.Must(err)
	i := slices.IndexFunc(all, func(info session.Info) bool { return info.ID != parent.ID })
	if fork := all[i]; !fork.Confined || fork.Model != "small" {
		t.Errorf("the fork is %+v", fork)
	}
}

func TestWordsThatNameATime(t *testing.T) {
	zone := time.FixedZone("CST", 8*3600)
	now := time.Date(2026, 3, 4, 1, 30, 0, 0, zone) // a Wednesday
	for query, want := range map[string]string{
		"Today": "2026-03-04 2026-03-05", "昨天": "2026-03-03 2026-03-04", "last week": "2026-02-23 2026-03-02", "本周": "2026-03-02 2026-03-05",
		"上个月": "2026-02-01 2026-03-01", "３d": "2026-03-01 2026-03-05", "最近2周": "2026-02-18 2026-03-05",
		"2025-7-09": "2025-07-09 2025-07-10", "3/1": "2026-03-01 2026-03-02", "12月28日": "2025-12-28 2025-12-29",
		"2026-02": "2026-02-01 2026-03-01", "2月": "2026-02-01 2026-03-01",
		"2": "0001-01-01 0001-01-01", "13-45": "0001-01-01 0001-01-01", "login": "0001-01-01 0001-01-01",
	} {
		found := terms(query, "/home/ann", now)
		if got := found[0].Since.Format(time.DateOnly) + " " + found[0].Until.Format(time.DateOnly); len(found) != 1 || got != want {
			t.Errorf("%q is %s, want %s", query, got, want)
		}
	}
	if found := terms("~/Shop/", "/home/Ann", now); found[0].Word != "/home/ann/shop" {
		t.Errorf("a path is read as %+v", found)
	}
}
