package session

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
)

// A Petition is a guest's message that waits for an operator, because the CLI cannot simply be confined for it.
// It is recorded when it opens, again whenever its Obstacle changes, and last with an Outcome.
type Petition struct {
	ID       string         `json:"id"` // unique across sessions
	Message  bridge.Message `json:"message"`
	Obstacle Obstacle       `json:"obstacle"`
	Cause    texts.Text     `json:"cause,omitzero"`   // of NoSandbox, with the cure
	Forced   bool           `json:"forced,omitempty"` // the bot confines every session, so it cannot be Allowed
	Outcome  Outcome        `json:"outcome,omitempty"`
	Verdict  Verdict        `json:"verdict,omitempty"` // if it was Decided
	By       bridge.Sender  `json:"by,omitzero"`
}

func (Petition) output() {}

// Obstacle is what keeps a CLI from being confined.
type Obstacle string

// The obstacles.
const (
	IsAdopted Obstacle = "adopted"
	HasWork   Obstacle = "work" // in the background, or unsent in its terminal
	NoSandbox Obstacle = "no_sandbox"
)

// Verdict is an operator's answer to a Petition.
type Verdict string

// The verdicts.
const (
	Allow   Verdict = "allow"   // this one message runs unconfined
	Confine Verdict = "confine" // give up the work, or try the sandbox again
	Deny    Verdict = "deny"
)

// Rule answers an open Petition, if its Obstacle is still the one that the operator saw.
type Rule struct {
	Petition string
	Obstacle Obstacle
	Verdict  Verdict
	By       bridge.Sender
}

// guests is the part of the checkpoint that keeps guests' messages from an unconfined CLI.
type guests struct {
	// Held are messages that are kept out of the queue, in order.
	Held      []bridge.Message    `json:"held,omitempty"`
	Petitions map[string]Petition `json:"petitions,omitempty"` // by ID
	// Confining means that the session was confined for a guest, and has not been launched so yet.
	Confining bool `json:"confining,omitempty"`
	// Unconfinable is why that launch failed. It holds until the CLI ends, or an operator asks for another try.
	Unconfinable texts.Text `json:"unconfinable,omitzero"`
}

// exposed reports a message that must not be typed into the CLI as it runs now.
func (c *core) exposed(m bridge.Message) bool {
	return !c.info.Confined && !m.Quiet && (c.confineAll || m.Guest && !m.Allowed && !c.trustGuests)
}

// unhold puts the held messages back in the queue, until arrange next looks at them.
func (c *core) unhold() {
	if len(c.Held) == 0 {
		return
	}
	c.Queue.Messages, c.Held = append(c.Queue.Messages, c.Held...), nil
	begun := len(c.Queue.Messages)
	for begun > 0 && c.untyped(c.Queue.Messages[begun-1]) {
		begun--
	}
	slices.SortFunc(c.Queue.Messages[begun:], func(a, b bridge.Message) int { return cmp.Compare(a.Key, b.Key) })
}

func (c *core) untyped(m bridge.Message) bool {
	return !isSubmitted(m) && !m.Quiet && m.Token != typedBy(c.running).Token
}

// awaitsConfining reports a held message about which no operator has been asked.
func (c *core) awaitsConfining(m bridge.Message) bool {
	_, petitioned := c.Petitions[m.TurnID()]
	return c.exposed(m) && !petitioned
}

// hold takes the exposed messages out of the queue. Later ones keep their place behind them, unless an operator has to be waited for.
func (c *core) hold(now time.Time) {
	c.unhold()
	behind := false
	c.Held = c.Queue.Remove(func(m bridge.Message) bool {
		behind = behind || c.untyped(m) && c.awaitsConfining(m)
		return c.untyped(m) && (behind || c.exposed(m))
	})
	for i := range c.Held {
		if m := &c.Held[i]; c.Cards[m.TurnID()] != "" {
			c.endCard(c.pendingView(*m), Stopped, now)
			m.Round++ // its card is finished, so it needs a new one
		}
	}
}

// arrange settles in which Workspace the CLI runs, and which messages it may be given. It comes before each choice of a job.
func (c *core) arrange(now time.Time) {
	if c.Damaged {
		return
	}
	c.hold(now)
	c.reviewWorkspace()
	if c.confineAll && !c.info.Confined && c.Process == nil && c.betweenTurns() && !c.closed() {
		c.confine()
	}
	c.hold(now)
	obstacle, ready := c.obstacleToConfining()
	if !slices.ContainsFunc(c.Held, c.exposed) {
		c.giveUpWork = false
	} else if ready {
		c.confine()
	}
	c.reviewPetitions(obstacle)
	c.hold(now)
	c.reviewPause(now)
}

// obstacleToConfining returns neither an obstacle nor ready while it is too early to tell.
func (c *core) obstacleToConfining() (obstacle Obstacle, ready bool) {
	switch {
	case c.info.Adopted():
		return IsAdopted, false
	case c.Unconfinable != texts.Text{}:
		return NoSandbox, false
	case !c.betweenTurns() || !c.looked() || c.Queue.First(func(m bridge.Message) bool { return !m.Quiet }) != nil:
		return "", false
	case !c.runs() || c.giveUpWork || !c.busyBehind() && !c.theirs && c.look.State == adapters.Ready:
		return "", true
	case c.lookedAt.Sub(later(c.settledAt, c.stateSince)) < askAfterDraft: // the screen lags behind a turn's start and end
		return "", false
	}
	return HasWork, false
}

func (c *core) confine() {
	next := c.info.Coming()
	next.Confined, c.Confining, c.giveUpWork = true, !c.confineAll, false
	c.moveTo(next)
}

// reviewPetitions keeps one Petition open for each message that obstacle is in the way of.
func (c *core) reviewPetitions(obstacle Obstacle) {
	for _, id := range slices.Sorted(maps.Keys(c.Petitions)) {
		if !slices.ContainsFunc(c.Held, func(m bridge.Message) bool { return m.TurnID() == id && c.exposed(m) }) {
			c.endPetition(id, Petition{Outcome: Retired})
		}
	}
	for _, m := range c.Held {
		p := Petition{ID: m.TurnID(), Message: m, Obstacle: obstacle, Cause: c.Unconfinable, Forced: c.confineAll}
		if open := c.Petitions[p.ID]; obstacle == "" || !c.exposed(m) || open.Obstacle == p.Obstacle && open.Cause == p.Cause && open.Forced == p.Forced {
			continue
		}
		if c.Petitions == nil {
			c.Petitions = map[string]Petition{}
		}
		c.Petitions[p.ID] = p
		c.emit(p)
	}
}

func (c *core) endPetition(id string, end Petition) {
	p := c.Petitions[id]
	p.Outcome, p.Verdict, p.By = end.Outcome, end.Verdict, end.By
	delete(c.Petitions, id)
	c.emit(p)
	for _, messages := range [][]bridge.Message{c.Held, c.Queue.Messages} {
		if i := slices.IndexFunc(messages, func(m bridge.Message) bool { return m.TurnID() == id }); i >= 0 {
			messages[i].Round++ // so that another Petition about it gets a card of its own
		}
	}
}

func (r Rule) apply(c *core, now time.Time) (*order, error) {
	p, open := c.Petitions[r.Petition]
	c.unhold()
	m := c.Queue.Find(p.Message.Token)
	switch {
	case !open || m == nil || p.Obstacle != r.Obstacle || c.info.Confined:
		return nil, texts.MovedOn
	case r.Verdict == Confine:
		c.giveUpWork, c.Unconfinable = p.Obstacle == HasWork, texts.Text{}
	case r.Verdict == Deny:
		c.giveUp(hasToken(m.Token), Notice{Text: texts.GuestDenied}, now)
	case r.Verdict != Allow || c.confineAll:
		return nil, texts.SandboxIsForced
	default:
		m.Allowed = true
		c.resume()
	}
	c.endPetition(r.Petition, Petition{Outcome: Decided, Verdict: r.Verdict, By: r.By})
	return nil, nil
}

// launchedConfined takes in how the first launch for a guest went. After a failure, the session is its operators' again.
func (c *core) launchedConfined(failure error) {
	if c.Confining = false; failure != nil {
		c.info.Confined, c.Unconfinable = false, texts.Of(failure)
		if c.info.Next != nil {
			c.info.Next = new(*c.info.Next)
			c.info.Next.Confined = false
		}
	} else if c.Launcher != nil || c.Used {
		c.notify(texts.ConfinedForGuest)
	}
}
