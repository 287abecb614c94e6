package usage

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

const (
	failed = store.Bucket[failure]("usage-failed") // by session, and the token of the first message

	keepFailures = 14 * 24 * time.Hour // as long as a card can be clicked
)

// A failure is the messages of a turn that failed, until somebody has them tried again.
type failure struct {
	Inputs []session.Input `json:"inputs"`
	At     time.Time       `json:"at"`
}

func keepFailed(tx *store.Tx, info session.Info, settled session.Settled) error {
	if settled.Status != session.Failed || info.Audience != topic.Audience {
		return nil
	}
	f := failure{At: time.Now()}
	for _, m := range settled.Messages {
		if input, found, _ := session.InputOf(tx, m); found && m.Answered == "" { // a damaged one cannot be tried again
			f.Inputs = append(f.Inputs, input)
		}
	}
	if len(f.Inputs) == 0 {
		return nil
	}
	return failed.Put(tx, store.Key(info.ID, settled.Messages[0].Token), f)
}

func failureKey(call *command.Call) string {
	return store.Key(call.Action.Session, call.Action.Args[card.ArgTurn])
}

// senderOfFailed lets anybody hear that there is nothing left to try.
func (u *usage) senderOfFailed(call *command.Call) string {
	f, found, _ := failed.Load(u.DB, failureKey(call))
	if !found {
		return call.Sender.ID
	}
	return f.Inputs[0].Sender.ID
}

// retry submits each message as it was, so a guest's stays a guest's whoever clicks.
func (u *usage) retry(_ context.Context, call *command.Call) (texts.Text, error) {
	return retryBegun, call.Commit(func(tx *store.Tx) error {
		f, found, err := failed.Get(tx, failureKey(call))
		if !found {
			return errors.Join(err, retriedAlready)
		}
		for _, input := range f.Inputs {
			if err := u.Topics.Enter(tx, call.Place, call.Session.Where(), input); err != nil {
				return err
			}
		}
		return failed.Delete(tx, failureKey(call))
	})
}
