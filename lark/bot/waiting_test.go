package bot_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// expectQueue waits until exactly these messages wait in a session.
func (w *world) expectQueue(id string, want ...sim.Message) {
	w.T.Helper()
	w.Eventually("the session's queue", func() bool {
		var refs, wanted []string
		w.Must(w.Rig.DB.View(func(tx *store.Tx) error {
			waiting, err := session.Waiting(tx, id)
			for _, origin := range waiting {
				refs = append(refs, origin.Ref)
			}
			return err
		}))
		for _, m := range want {
			wanted = append(wanted, m.ID)
		}
		return slices.Equal(refs, wanted)
	})
}

// overhear returns the commands that the bots give to sessions, which do not get them.
func (w *world) overhear() <-chan session.Command {
	given := make(chan session.Command, 100)
	w.intercept(func(_ context.Context, _ string, command session.Command) error {
		given <- command
		return nil
	})
	return given
}

func next[T session.Command](w *world, given <-chan session.Command) T {
	w.T.Helper()
	w.Eventually("a command", func() bool { return len(given) > 0 })
	got := <-given
	command, ok := got.(T)
	if !ok {
		w.T.Fatalf("the session got %#v, want a %T", got, command)
	}
	return command
}

func TestARecallOutlastsAStopBeforeTheSessionHasHeardOfIt(t *testing.T) {
	w := newWorld(t)
	var deaf atomic.Bool
	deaf.Store(true)
	w.intercept(func(ctx context.Context, id string, command session.Command) error {
		if deaf.Load() {
			<-ctx.Done()
			return ctx.Err()
		}
		return w.Rig.Do(ctx, id, command)
	})
	w.Rig.SetFaults("dialog") // so that nothing is typed
	w.Rig.Run()
	w.Start()
	opener := w.Say(w.Ann, w.Topics, "@Claude first")
	regretted := w.Reply(w.Ann, opener, "@Claude delete everything")
	id := w.Input(w.Claude, regretted).Session.ID
	w.Must(w.Recall(regretted.ID))
	w.WaitAcked()
	w.Stop()
	w.expectQueue(id, opener, regretted)

	deaf.Store(false)
	w.Inject(sim.Fault{API: sim.Get, Status: 500}) // so that the recall cannot be learnt anew
	w.Start()
	w.expectQueue(id, opener)
}

func TestAWaitingMessageIsReadAgainForEditsAndMissedRecalls(t *testing.T) {
	w := newWorld(t)
	given := w.overhear()
	w.Start()
	m := w.Say(w.Ann, w.Topics, "@Claude drop the table")
	w.Input(w.Claude, m)
	w.Must(w.Edit(m.ID, sim.Captioned("@Claude show the table", sim.NewFile("a.sql", []byte("x")))))
	edit := next[session.Edit](w, given)
	if edit.Ref != m.ID || edit.Input.Text != "show the table\n[file 1: a.sql]" || edit.Input.Sender.Name != "Ann" || len(edit.Input.Files) != 1 {
		t.Errorf("got %+v", edit)
	}
	w.Stop()
	w.Must(w.Recall(m.ID))
	w.Start()
	if withdrawal := next[session.Withdraw](w, given); withdrawal.Ref != m.ID {
		t.Errorf("got %+v", withdrawal)
	}
}

func TestAnEditThatIsNoLongerForTheBotEndsThePrompt(t *testing.T) {
	w := newWorld(t)
	given := w.overhear()
	w.Start()
	m := w.Say(w.Ann, w.Topics, "@Claude deploy it")
	w.Input(w.Claude, m)
	w.Must(w.Edit(m.ID, sim.Text("@Bob deploy it")))
	w.Emit(w.Claude, "im.message.updated_v1", map[string]any{"message": map[string]any{"message_id": m.ID}})
	w.WaitAcked()
	next[session.Withdraw](w, given)
	w.Wait(sim.Under(m), sim.Containing(texts.MessageNotRun.With("deploy it", texts.BecauseEditedAway).En))
}

func TestAMessageThatWasEditedInTheInboxOrWhileParkedRunsAsEdited(t *testing.T) {
	w := newWorld(t).Start()
	lift := w.Inject(sim.Fault{API: sim.Download, Stall: true})
	before := time.Now().Add(-time.Minute)
	opener := w.Send(sim.Draft{From: w.Ann, Chat: w.Topics, At: before, Content: sim.Captioned("@Claude 0", sim.NewFile("a", []byte("x")))})
	behind := w.Send(sim.Draft{From: w.Ann, ReplyTo: opener.ID, At: before.Add(time.Second), Content: sim.Text("@Claude old")})
	w.WaitAcked()
	w.Must(w.Edit(behind.ID, sim.Text("@Claude new")))
	lift()
	w.ExpectTexts("0\n[file 1: a]", "new")

	late := func(text string) (m, card sim.Message) {
		m = w.Send(sim.Draft{From: w.Ann, Chat: w.Topics, At: time.Now().Add(-2 * time.Hour), Content: sim.Text(text)})
		return m, w.Wait(sim.Under(m), sim.WithButton(texts.LateRun.En))
	}
	edited, card := late("@Claude late")
	w.Must(w.Edit(edited.ID, sim.Text("@Claude later")))
	w.Click(w.Ann, card, texts.LateRun.En)
	w.ExpectTexts("0\n[file 1: a]", "new", "later")
	recalled, card := late("@Claude regretted")
	w.Must(w.Recall(recalled.ID))
	w.Wait(sim.Is(card), sim.Containing(texts.RecalledNotRun.En))
}

func TestWhatSomebodyLeftWaitingDoesNotRunOnceTheyMayNotTalk(t *testing.T) {
	for name, c := range map[string]struct{ allow, bar func(*world) }{
		"/revoke": {
			func(w *world) { w.Ask(w.Ann, "@Claude /grant all", "Every member") },
			func(w *world) { w.Say(w.Ann, w.Topics, "@Claude /revoke") },
		},
		"/oncall unbind": {
			func(w *world) { w.Ask(w.Ann, "@Claude /oncall bind /", "now bound") },
			func(w *world) { w.Say(w.Ann, w.Topics, "@Claude /oncall unbind") },
		},
		"bots.json": {
			func(w *world) {
				w.Change(w.Claude, func(b *config.Bot) { b.GlobalGrants = []string{w.Bob.OpenID(w.Claude)} })
			},
			func(w *world) { w.Change(w.Claude, func(b *config.Bot) { b.GlobalGrants = nil }) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).Start()
			w.Rig.SetFaults("dialog") // so that nothing is typed
			w.Rig.Run()
			c.allow(w)
			opener := w.Say(w.Ann, w.Topics, "@Claude first")
			queued, kept := w.Reply(w.Bob, opener, "@Claude his"), w.Reply(w.Ann, opener, "@Claude hers")
			id := w.Input(w.Claude, kept).Session.ID
			w.expectQueue(id, opener, queued, kept)
			lift := w.Inject(sim.Fault{API: sim.Download, Stall: true})
			slow := w.sendFile(w.Bob, opener, "@Claude slow")
			w.Wait(sim.After(slow), sim.Titled(texts.FetchTitle.En))

			c.bar(w)
			w.expectQueue(id, opener, kept)
			lift()
			w.Wait(sim.Under(opener), sim.Containing("slow"), sim.Containing(texts.BecauseBarred.En))
			w.ExpectTexts("first", "his", "hers")
		})
	}
}

func TestMessagesOfOneMillisecondRunInTheirOrderAlsoWhenTheyWereMissed(t *testing.T) {
	w := newWorld(t).Start()
	opener := w.Say(w.Ann, w.Topics, "@Claude go")
	w.Input(w.Claude, opener)
	want := []string{"go"}
	burst := func(letters string, missed bool) {
		at := time.Now().Truncate(time.Millisecond)
		for _, letter := range letters {
			w.Send(sim.Draft{From: w.Ann, ReplyTo: opener.ID, At: at, Hold: missed, Content: sim.Text("@Claude " + string(letter))})
			want = append(want, string(letter))
		}
	}
	w.Stop()
	burst("abcde", true)
	w.Start()
	w.ExpectTexts(want...)
	burst("fghijklm", false)
	w.ExpectTexts(want...)
}
