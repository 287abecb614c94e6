package topic

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

const lastCards = store.Bucket[lastCard]("topic-cards") // by session

// lastCard is a session's newest live card.
type lastCard struct {
	Turn string `json:"turn"`
	Key  string `json:"key"` // of its card in the outbox
	// What it takes to draw the card again without its buttons.
	Title   string         `json:"title,omitempty"`
	Status  session.Status `json:"status"`
	Local   bool           `json:"local,omitempty"`
	Steps   []bridge.Step  `json:"steps,omitempty"`
	Earlier int            `json:"earlier,omitempty"`
	Started time.Time      `json:"started,omitzero"`
	// Superseded is what a finished card turns into once there is a newer one.
	Superseded *card.Card `json:"superseded,omitempty"`
	Posted     time.Time  `json:"posted,omitzero"`
}

// cardLife is a little less than how long Feishu lets a card be clicked or changed.
const cardLife = 13 * 24 * time.Hour

// drawnTurn is a turn as the newest card shows it and, if it is over, as an earlier one does.
type drawnTurn struct {
	session.View
	live       card.Card
	superseded *card.Card
}

func (t *Topics) drawTurn(info session.Info, view session.View) drawnTurn {
	cards := t.Cards(info)
	turn := drawnTurn{View: view, live: cards.Live(view)}
	if !view.Status.Busy() {
		turn.superseded = new(cards.Earlier(view))
	}
	return turn
}

func (l lastCard) view() session.View {
	return session.View{Title: l.Title, Status: l.Status, Local: l.Local, Steps: l.Steps, Earlier: l.Earlier, Started: l.Started}
}

func (l lastCard) keyFor(turn string) string {
	if l.Key != "" && l.Turn == turn {
		return l.Key
	}
	return "turn:" + turn
}

func (t *Topics) recordView(tx *store.Tx, info session.Info, place outbox.Place, view drawnTurn) error {
	last, _, err := lastCards.Get(tx, info.ID)
	if err != nil {
		return err
	}
	key := last.keyFor(view.Turn)
	if !outbox.HasCard(tx, key) && !t.wantsCard(place, view.View) {
		return nil
	}
	if last.Turn != view.Turn && last.Status.Busy() && !view.Status.Busy() { // an earlier turn ends behind the live one
		return t.finish(tx, info, place, ending{Turn: view.Turn, Key: key, Live: view.live, Earlier: *view.superseded})
	}
	return t.setCard(tx, info, place, view, key, last)
}

func (t *Topics) setCard(tx *store.Tx, info session.Info, place outbox.Place, view drawnTurn, key string, last lastCard) error {
	posted := last.Posted
	if key != last.Key {
		posted = time.Now()
		if last.Superseded != nil && posted.Sub(last.Posted) < cardLife && outbox.HasCard(tx, last.Key) {
			if err := t.outbox.FinishCard(tx, last.Key, place, *last.Superseded); err != nil {
				return err
			}
		}
	}
	err := lastCards.Put(tx, info.ID, lastCard{
		Turn: view.Turn, Key: key, Title: view.Title, Status: view.Status, Local: view.Local,
		Steps: view.Steps, Earlier: view.Earlier, Started: view.Started, Posted: posted,
	})
	if err != nil {
		return err
	}
	if view.Status.Busy() {
		return t.outbox.SetCard(tx, key, place, view.live)
	}
	return t.finish(tx, info, place, ending{Turn: view.Turn, Key: key, Live: view.live, Earlier: *view.superseded})
}

// Show implements [session.Audience].
func (t *Topics) Show(info session.Info, view session.View) {
	// A frame may be dropped, so a failure to read is not worth reporting.
	if last, found, _ := lastCards.Load(t.config.DB, info.ID); found {
		t.outbox.Frame(last.keyFor(view.Turn), func() card.Card { return t.Cards(info).Live(view) })
	}
}

// Repost posts the live card again, even where cards are turned off. A turn that still runs goes on in the new card.
func (t *Topics) Repost(tx *store.Tx, info session.Info, view session.View) error {
	place, _, err := PlaceOf(tx, info.ID)
	if err != nil {
		return err
	}
	last, found, err := lastCards.Get(tx, info.ID)
	switch {
	case err != nil:
		return err
	case found && last.Turn == view.Turn && last.Status.Busy():
		err = t.outbox.RetireCard(tx, last.Key, texts.CardReplaced)
	case found && view.Status.Busy() && !view.Started.After(last.Started):
		// The turn ended after view was taken, and nothing would finish a busy card.
		view = last.view()
		view.Turn = last.Turn
	}
	if err != nil {
		return err
	}
	return t.setCard(tx, info, place, t.drawTurn(info, view), "repost:"+uuid.NewString(), last)
}

// Move takes a session to another place, or fails with ErrOccupied. The card that it leaves behind loses its buttons.
func (t *Topics) Move(tx *store.Tx, info session.Info, to outbox.Place) error {
	from, _, err := PlaceOf(tx, info.ID)
	if err != nil {
		return err
	}
	if err := Bind(tx, info.ID, to); err != nil {
		return err
	}
	if err := errors.Join(homes.Put(tx, info.ID, home{Place: to, LeftBehind: info.Asked.Ref}), t.keepInReach(tx, to)); err != nil {
		return err
	}
	last, found, err := lastCards.Get(tx, info.ID)
	if !found || !outbox.HasCard(tx, last.Key) {
		return err
	}
	if err := t.outbox.FinishCard(tx, last.Key, from, t.Cards(info).Moved(last.view())); err != nil {
		return err
	}
	return lastCards.Delete(tx, info.ID)
}
