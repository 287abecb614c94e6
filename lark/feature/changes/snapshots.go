package changes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
)

const (
	warmLimit  = 10 * time.Minute // nobody waits for the first snapshot
	afterLimit = 10 * time.Second // only the turn's card waits for the second
)

// An ending is a turn that is over, and waits for its second snapshot.
type ending struct {
	ID      string        `json:"id"`
	Sender  bridge.Sender `json:"sender,omitzero"`
	Steps   []bridge.Step `json:"steps,omitempty"`
	Earlier int           `json:"earlier,omitempty"`
}

// begin takes the snapshot with which a turn starts, within c.patience.
func (c *changes) begin(parent context.Context, info session.Info, id string, ahead bool) {
	ctx, cancel := context.WithTimeoutCause(parent, c.patience, git.TooSlow)
	defer cancel()
	repo, err := c.checkout(ctx, info)
	if errors.Is(err, git.NotARepository) {
		return
	}
	unlock, lockErr := c.locks.lock(ctx, info.ID)
	if err = cmp.Or(err, lockErr); err == nil {
		err = c.doChores(ctx, info.ID)
	}
	o := opening{ID: id, Dir: info.Dir, Started: time.Now()}
	o.Except = c.denied(info, repo)
	h, _, _ := histories.Load(c.DB, info.ID)
	if o.Ahead = ahead && h.running() != nil && h.running().ID != id; err == nil && !o.Ahead {
		o.Before, err = repo.Snapshot(ctx, c.patience)
	}
	if err != nil {
		o.Missing = texts.Of(cmp.Or(context.Cause(ctx), err))
		if errors.Is(o.Missing, git.TooSlow) {
			c.warm(info) // so that the next turn has its undo
		}
	}
	if parent.Err() != nil {
		unlock()
		return
	}
	record := func() {
		defer unlock()
		if err := c.DB.Update(func(tx *store.Tx) error { return open(tx, info.ID, repo.Dir, o) }); err != nil {
			c.Log.Warn("cannot store a snapshot's id", "session", info.ID, "error", err)
		}
	}
	if lockErr == nil && len(h.Open)+h.Count > 0 {
		go record() // the lock keeps the turn's end behind it, so the prompt need not wait for the disk
	} else {
		record()
	}
}

// beginUnasked is begin for a turn that is already under way, and may have been noticed twice.
func (c *changes) beginUnasked(ctx context.Context, info session.Info, id string) {
	unlock, err := c.locks.lock(ctx, id)
	defer unlock()
	if err != nil || c.catchUp(ctx, info.ID) != nil {
		return
	}
	if h, _, _ := histories.Load(c.DB, info.ID); h.opening(id) == nil {
		c.begin(ctx, info, id, false)
	}
}

func open(tx *store.Tx, id, checkout string, o opening) error {
	return amend(tx, id, func(h *history) {
		h.Open = slices.DeleteFunc(h.Open, func(other opening) bool { return other.ID == o.ID })
		// A CLI may take the next prompt before it has recorded the end of a turn.
		if earlier := h.running(); earlier != nil && earlier.Dir == o.Dir {
			earlier.After = o.Before
		}
		h.Open, h.Checkout = append(h.Open[max(0, len(h.Open)-session.MaxWaiting):], o), checkout
	})
}

// warm takes a snapshot that nobody waits for, since a checkout's first one takes longest.
func (c *changes) warm(info session.Info) {
	c.spawn(func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if _, busy := c.warming.LoadOrStore(info.ID, cancel); busy {
			return
		}
		defer c.warming.Delete(info.ID)
		unlock, err := c.locks.lock(ctx, warmLock+info.ID)
		defer unlock()
		if now, _ := c.Sessions.Info(info.ID); err != nil || now.Status == session.Closed {
			return
		}
		if repo, err := c.checkout(ctx, info); err == nil {
			_, _ = repo.Snapshot(ctx, warmLimit) // the next turn meets the same failure, and says so
		}
	})
}

// heardView notices the turns that no prompt began, and the end of every turn.
func (c *changes) heardView(tx *store.Tx, info session.Info, view session.View) error {
	switch {
	case view.Status.Busy() && view.Asked == bridge.Origin{}: // typed in the terminal, or begun by the CLI itself
		if h, _, _ := histories.Get(tx, info.ID); h.opening(view.Turn) == nil {
			tx.OnCommit(func() { c.spawn(func(ctx context.Context) { c.beginUnasked(ctx, info, view.Turn) }) })
		}
	case !view.Status.Busy() && histories.Has(tx, info.ID):
		end := &ending{ID: view.Turn, Sender: view.Asked.Sender, Steps: view.Steps, Earlier: view.Earlier}
		return errors.Join(c.addChore(tx, info.ID, chore{End: end}), told(tx, info.ID, view))
	}
	return nil
}

// settle takes a turn's second snapshot. It returns what records the turn and lets its card go.
func (c *changes) settle(ctx context.Context, info session.Info, end ending) func(*store.Tx) error {
	h, _, _ := histories.Load(c.DB, info.ID)
	o := h.opening(end.ID)
	if o == nil || o.Before == "" && o.Missing == (texts.Text{}) { // its prompt never ran
		return func(tx *store.Tx) error {
			return amend(tx, info.ID, func(h *history) {
				h.Open = slices.DeleteFunc(h.Open, func(o opening) bool { return o.ID == end.ID })
			})
		}
	}
	t := turn{ID: end.ID, Number: h.Count + 1, Dir: o.Dir, Sender: end.Sender, Missing: o.Missing, Turn: o.Turn}
	repo, err := c.checkoutAt(info.ID, o.Dir)
	var change git.Change
	if err == nil && t.After == "" && !t.missing() {
		t.After, err = repo.Snapshot(ctx, afterLimit)
	}
	if err == nil && !t.missing() && t.After != t.Before {
		change, err = repo.Changes(ctx, t.Turn)
	}
	if err != nil && !t.missing() {
		t.Missing = texts.Of(err)
	}
	if t.missing() {
		t.Turn = git.Turn{}
	} else if change.Count > 0 {
		t.Figures, t.Doubts = figures(change), c.doubt(info, repo, change, o.Started, end)
	}
	return func(tx *store.Tx) error {
		err := amend(tx, info.ID, func(h *history) { h.end(t) })
		if change.Count == 0 && !t.missing() {
			return err
		}
		return errors.Join(err, turns.Put(tx, store.Key(info.ID, t.ID), t),
			appendEdit(tx, info.ID, edit{Checkout: repo.Dir, Number: t.Number, Strangers: t.Doubts.Strangers, Turn: t.Turn}))
	}
}

// end also drops the openings before the turn's: their prompts joined another turn, or never ran.
func (h *history) end(t turn) {
	h.Count, h.Ended = t.Number, time.Now()
	h.Open = h.Open[slices.IndexFunc(h.Open, func(o opening) bool { return o.ID == t.ID })+1:]
	for i := range h.Open {
		if next := &h.Open[i]; next.Ahead {
			next.Before, next.Missing, next.Started = t.After, t.Missing, h.Ended
		}
	}
}

// newsFor returns what the agent is to hear with a turn's prompt.
func (c *changes) newsFor(id, turn string) string {
	h, _, _ := histories.Load(c.DB, id)
	if len(h.Untold) == 0 {
		return ""
	}
	var said []string
	err := c.DB.Update(func(tx *store.Tx) error {
		return amend(tx, id, func(h *history) {
			for i := range h.Untold {
				if item := &h.Untold[i]; item.With == "" || item.With == turn {
					item.With, said = turn, append(said, item.Text)
				}
			}
		})
	})
	if err != nil {
		c.Log.Warn("cannot note what the agent was told", "session", id, "error", err)
	}
	return strings.Join(said, "\n")
}

// told forgets the news that has been delivered. That of a turn which failed or was stopped goes with the next prompt again.
func told(tx *store.Tx, id string, view session.View) error {
	if h, _, _ := histories.Get(tx, id); len(h.Untold) == 0 {
		return nil
	}
	return amend(tx, id, func(h *history) {
		h.Untold = slices.DeleteFunc(h.Untold, func(n news) bool { return n.With != "" && view.Status == session.Ready })
		for i := range h.Untold {
			h.Untold[i].With = ""
		}
	})
}

// turnLine is what a finished turn's card ends with. It is pending until the second snapshot has been taken.
func (c *changes) turnLine(tx *store.Tx, info session.Info, id string) (line []card.Element, pending bool) {
	waiting, _, _ := c.chores.Bucket.Get(tx, info.ID)
	if slices.ContainsFunc(waiting, func(work chore) bool { return work.End != nil && work.End.ID == id }) {
		return nil, true
	}
	t, found, _ := turns.Get(tx, store.Key(info.ID, id))
	lang := c.lang(info)
	switch {
	case !found:
		return nil, false
	case errors.Is(t.Missing, git.TooSlow):
		return []card.Element{card.Note(t.Missing.In(lang))}, false
	case t.missing():
		return []card.Element{card.Note(card.Line(noUndo.With(t.Missing).In(lang), 300))}, false
	}
	line = []card.Element{card.Text(turnFigures.With(t.Number, t.Figures).In(lang))}
	if len(t.Doubts.Strangers) > 0 {
		line = append(line, card.Note(mayBeOthers.In(lang)))
	}
	return append(line, card.Buttons(turnButton(diffLabel.In(lang), actionDiff, info.ID, id), turnButton(undoLabel.In(lang), actionUndo, info.ID, id))), false
}

func turnButton(label, action, session, turn string) card.Button {
	return card.Button{Label: label, Action: card.Action{Name: action, Session: session}.With(card.ArgTurn, turn)}
}
