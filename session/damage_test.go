package session_test

import (
	"errors"
	"testing"

	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/terminal/panetest"
)

// spoil puts what is no such record in the place of each that a session has in a bucket.
func spoil(t *testing.T, rig *sessiontest.Rig, bucket store.Bucket[string], id string) {
	t.Helper()
	panetest.Must(t, rig.DB.Update(func(tx *store.Tx) error { return bucket.Put(tx, bucket.Keys(tx, id)[0], "spoilt") }))
}

func TestADamagedSessionCostsOnlyItselfAndCanBeClosed(t *testing.T) {
	for _, bucket := range []store.Bucket[string]{"session-info", "session-state"} {
		t.Run(string(bucket), func(t *testing.T) {
			rig, chat := start(t, "")
			other := rig.Open()
			chat.Answer(chat.Say("[[say ok]]"))
			cli := chat.Info().PID
			rig.Stop()
			waiting := chat.Say("[[say never]]")
			spoil(t, rig, bucket, chat.ID)
			rig.Run()

			expect(t, "the notice", chat.Notice(waiting).Text, session.ErrDamaged)
			all, err := rig.List()
			panetest.Must(t, err)
			expect(t, "sessions listed", len(all), 2)
			expect(t, "the status", chat.Info().Status, session.Failed)
			expectIn(t, rig.DB.SetAside()[0], string(bucket)+"/"+chat.ID)
			err = rig.DB.Update(func(tx *store.Tx) error { return rig.Submit(tx, chat.ID, session.Input{Text: "more"}) })
			expect(t, "the refusal", texts.Of(err), session.ErrDamaged)
			expect(t, "another session's answer", other.Answer(other.Say("[[say fine]]")), "fine")

			chat.Do(session.Close{})
			sessiontest.Await(chat, func(session.Ended) bool { return true })
			chat.Until("its CLI to end", func() bool { return !running(cli) })
			expect(t, "the status", chat.Info().Status, session.Closed)
		})
	}
}

func TestADamagedMessageGetsANoticeAndHoldsUpNoOther(t *testing.T) {
	rig, chat := start(t, "")
	rig.Stop()
	chat.Say("[[say never]]")
	next := chat.Say("[[say next]]")
	spoil(t, rig, "session-inputs", chat.ID)
	rig.Run()
	expect(t, "the next answer", chat.Answer(next), "next")
	expect(t, "the notice", sessiontest.Heard[session.Notice](chat)[0].Text, texts.InputDamaged)
}

func TestASessionWhoseEveryCommitFailsCanStillBeClosed(t *testing.T) {
	rig, watcher := start(t, "")
	var info session.Info
	panetest.Must(t, rig.DB.Update(func(tx *store.Tx) (err error) {
		info, err = rig.Create(tx, session.Spec{Audience: "nobody", Workspace: session.Workspace{Dir: rig.Dir}})
		return errors.Join(err, rig.Submit(tx, info.ID, session.Input{Text: "hello"}))
	}))
	watcher.Until("it to be set aside", func() bool { info, _ = rig.Info(info.ID); return info.Status == session.Failed })
	panetest.Must(t, rig.Do(t.Context(), info.ID, session.Close{}))
	info, _ = rig.Info(info.ID)
	expect(t, "the status", info.Status, session.Closed)
}
