package session

import (
	"cmp"
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
)

// Queued is a message that waits behind a turn.
type Queued struct {
	bridge.Origin
	Key string // names it to Drop; later messages have greater keys
}

// Drop keeps waiting messages from running: those from First to Last, by their Queued.Key.
type Drop struct {
	First, Last string
	Sender      string // if set, only this sender's are dropped
	// Stop also stops the turn, if it has begun with nothing but these messages.
	Stop bool
}

// Rename gives a session another Title.
type Rename struct{ Title string }

func (d Drop) apply(c *core, now time.Time) (*order, error) {
	c.unhold()
	named := func(m bridge.Message) bool { return m.Key != "" && m.Key >= d.First && m.Key <= d.Last }
	chosen := func(m bridge.Message) bool { return named(m) && (d.Sender == "" || m.Sender.ID == d.Sender) }
	droppable := func(m bridge.Message) bool { return chosen(m) && (d.Stop || !isTaken(m)) }
	switch {
	case c.Queue.First(droppable) != nil:
	case c.Queue.First(named) != nil && c.Queue.First(chosen) == nil:
		return nil, texts.NotYourMessage
	default:
		return nil, texts.NoLongerWaiting
	}
	c.change(droppable, bridge.Dropped, now)
	return nil, nil
}

// stopDropped stops a turn that has begun with nothing but dropped messages, which the CLI took before they could be taken back.
func (c *core) stopDropped() {
	in := c.Queue.InTurn()
	if len(in) == 0 || slices.ContainsFunc(in, func(m bridge.Message) bool { return m.Change != bridge.Dropped }) {
		return
	}
	for _, m := range in {
		c.Queue.Find(m.Token).Change = ""
	}
	if c.Stop == nil || c.Stop.Turn != c.turnID() {
		c.Stop, c.screenDue = &stopOrder{Turn: c.turnID()}, true
	}
}

func (r Rename) apply(c *core, _ time.Time) (*order, error) {
	c.info.Title = title(r.Title)
	return nil, nil
}

// behind lists the messages that wait, but for the one that begins the turn.
func (c *core) behind(turn string) (queued []Queued) {
	for _, m := range slices.Concat(c.Queue.Messages, c.Held) {
		if !isTaken(m) && !m.Quiet && m.TurnID() != turn {
			queued = append(queued, Queued{m.Origin, m.Key})
		}
	}
	slices.SortFunc(queued, func(a, b Queued) int { return cmp.Compare(a.Key, b.Key) })
	return queued
}
