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
	"botmux/lark/outbox"
	"botmux/lark/topic"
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
	Skew    time.Duration `json:"skew,omitempty"`   // as in its View
	Unseen  bool          `json:"unseen,omitempty"` // the topic is not to hear of it
}

// begin takes the snapshot with which a turn starts, within c.patience.
func (c *changes) begin(parent context.Context, info session.Info, id string, ahead bool) {
	ctx, cancel := context.WithTimeoutCause(parent, c.patience, git.TooSlow)
	defer cancel()
	repo, err := c.checkout(ctx, info)
	if errors.Is(err, git.NotARepository) {
		c.dropOpening(info.ID, id)
		return
	}
	unlock, lockErr := c.locks.lock(ctx, info.ID)
	if err = cmp.Or(err, lockErr); err == nil {
		err = c.doChores(ctx, info.ID)
	}
	o := opening{ID: id, Dir: info.Where(), Started: time.Now()}
	h, _, _ := histories.Load(c.DB, info.ID)
	if o.Ahead = ahead && h.running() != nil && h.running().ID != id; o.Ahead {
		o.Except = h.running().Except
	} else if err == nil {
		asked := shot{Limit: c.patience}
		if info.Confined {
			asked.Deny = c.denied(info.Bot)
		}
		o.Turn, err = snapshotOp.in(ctx, c.Hosts, repo, asked)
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
		if err := c.DB.Update(func(tx *store.Tx) error { return open(tx, info.ID, repo.site(), o) }); err != nil {
			c.Log.Warn("cannot store a snapshot's id", "session", info.ID, "error", err)
		}
	}
	if lockErr == nil && len(h.Open)+h.Count > 0 {
		go record() // the lock keeps the turn's end behind it, so the prompt need not wait for the disk
	} else {
		record()
	}
}

// dropOpening forgets an earlier try at the same prompt, when the host gave no answer.
func (c *changes) dropOpening(id, turn string) {
	if h, _, _ := histories.Load(c.DB, id); h.opening(turn) != nil {
		_ = c.DB.Update(func(tx *store.Tx) error { return withoutOpening(tx, id, turn) }) // or else its card has a needless note
	}
}

func withoutOpening(tx *store.Tx, id, turn string) error {
	return amend(tx, id, func(h *history) {
		h.Open = slices.DeleteFunc(h.Open, func(o opening) bool { return o.ID == turn })
	})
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

func open(tx *store.Tx, id, site string, o opening) error {
	return amend(tx, id, func(h *history) {
		h.Open = slices.DeleteFunc(h.Open, func(other opening) bool { return other.ID == o.ID })
		// A CLI may take the next prompt before it has recorded the end of a turn.
		if earlier := h.running(); earlier != nil && earlier.Dir == o.Dir {
			earlier.After = o.Before
		}
		h.Open, h.Checkout = append(h.Open[max(0, len(h.Open)-session.MaxWaiting):], o), site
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
			_, _ = snapshotOp.in(ctx, c.Hosts, repo, shot{Limit: warmLimit}) // the next turn meets the same failure, and says so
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
		bot, _ := c.Bots.Bot(info.Bot)
		end := &ending{
			ID: view.Turn, Sender: view.Asked.Sender, Steps: view.Steps, Earlier: view.Earlier,
			Skew: view.Skew, Unseen: view.Local && bot.DisableTerminalTurns,
		}
		return errors.Join(c.addChore(tx, info.ID, chore{End: end}), told(tx, info.ID, view))
	}
	return nil
}

// settle takes a turn's second snapshot. It returns what records the turn and lets its card go.
func (c *changes) settle(ctx context.Context, info session.Info, end ending) (func(*store.Tx) error, error) {
	h, _, _ := histories.Load(c.DB, info.ID)
	o := h.opening(end.ID)
	if o == nil || o.Before == "" && o.Missing == (texts.Text{}) { // its prompt never ran
		return func(tx *store.Tx) error { return withoutOpening(tx, info.ID, end.ID) }, nil
	}
	t := turn{ID: end.ID, Number: h.Count + 1, Dir: o.Dir, Sender: end.Sender, Missing: o.Missing, Turn: o.Turn}
	repo, err := c.checkoutAt(info.ID, o.Dir)
	var done outcome
	if err == nil && !t.missing() {
		done, err = settleOp.in(ctx, c.Hosts, repo, t.Turn)
	}
	if t.After = done.After; awaited(info, err) != nil {
		return nil, err
	} else if err != nil && !t.missing() {
		t.Missing = texts.Of(err)
	}
	if t.missing() {
		t.Turn = git.Turn{}
	} else if done.Change.Count > 0 {
		t.Figures, t.Doubts = figures(done.Change), c.doubt(info, repo, done, o.Started, end)
	}
	return func(tx *store.Tx) error {
		err := amend(tx, info.ID, func(h *history) { h.end(t) })
		if done.Change.Count == 0 && !t.missing() {
			return err
		}
		if !end.Unseen && isOpen(info) && !topic.CardWaits(tx, info.ID, t.ID) {
			err = errors.Join(err, c.postLine(tx, info, t))
		}
		return errors.Join(err, turns.Put(tx, store.Key(info.ID, t.ID), t),
			appendEdit(tx, info.ID, edit{Checkout: repo.site(), Number: t.Number, Strangers: t.Doubts.Strangers, Turn: t.Turn}))
	}, nil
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

// turnLine is what a finished turn's card ends with. It is pending until the second snapshot has been taken, unless that waits for a host.
func (c *changes) turnLine(tx *store.Tx, info session.Info, id string) (line []card.Element, pending bool) {
	waiting, _, _ := c.chores.Bucket.Get(tx, info.ID)
	if slices.ContainsFunc(waiting, func(work chore) bool { return work.End != nil && work.End.ID == id }) {
		_, stranded := c.stranded.Load(info.ID)
		return nil, !stranded
	}
	if t, found, _ := turns.Get(tx, store.Key(info.ID, id)); found {
		line = t.line(info.ID, c.lang(info))
	}
	return line, false
}

// postLine gives the line a message of its own, where the turn has no card or that has gone ahead.
// A failure that may come with every turn is not worth one: /diff and /undo tell of it.
func (c *changes) postLine(tx *store.Tx, info session.Info, t turn) error {
	lang, summary := c.lang(info), turnFigures.With(t.Number, t.Figures)
	if errors.Is(t.Missing, git.TooSlow) {
		summary = t.Missing
	} else if t.missing() {
		return nil
	}
	return c.post(tx, info.ID, outbox.Card(card.Card{Summary: summary.In(lang), Body: t.line(info.ID, lang)}))
}

func (t turn) line(session string, lang texts.Lang) []card.Element {
	switch {
	case errors.Is(t.Missing, git.TooSlow):
		return []card.Element{card.Note(t.Missing.In(lang))}
	case t.missing():
		return []card.Element{card.Note(card.Line(noUndo.With(t.Missing).In(lang), 300))}
	}
	line := []card.Element{card.Text(turnFigures.With(t.Number, t.Figures).In(lang))}
	if len(t.Doubts.Strangers) > 0 {
		line = append(line, card.Note(mayBeOthers.In(lang)))
	}
	return append(line, card.Buttons(turnButton(diffLabel.In(lang), actionDiff, session, t.ID), turnButton(undoLabel.In(lang), actionUndo, session, t.ID)))
}

func turnButton(label, action, session, turn string) card.Button {
	return card.Button{Label: label, Action: card.Action{Name: action, Session: session}.With(card.ArgTurn, turn)}
}
