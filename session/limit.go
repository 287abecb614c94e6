package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/store"
	"botmux/terminal"
)

// Limits holds the last usage limit of each account. All sessions on that account wait for it.
const Limits = store.Bucket[Limit]("session-limits")

const (
	// resetMargin allows for a provider whose clock is a little behind ours.
	resetMargin = 2 * time.Second
	// A limit whose reset is unknown, or has passed already, is tried again after firstGuess, and then less and less often.
	firstGuess, longestGuess = time.Minute, 2 * time.Hour
	// continueWithin is how long after the reset a CLI that has said that it will go on by itself gets to do so.
	continueWithin = 5 * time.Minute
	// continueShows is how long its transcript may take to show that, once its screen no longer says so.
	continueShows = 3 * time.Second
	maxCallOffs   = 2

	cutNote = "This message was sent before, but a usage limit cut its turn off. Go on from where you stopped, and do not repeat finished work."
)

// Limit is a stretch of time in which an account's provider refuses its calls.
type Limit struct {
	Since   time.Time `json:"since"` // names it
	Until   time.Time `json:"until"`
	Guessed bool      `json:"guessed,omitempty"` // Until is only when it will be tried again
	Reason  string    `json:"reason,omitempty"`  // in the CLI's words
	Model   string    `json:"model,omitempty"`   // as it was asked for; empty for the CLI's default
}

// Holds reports whether the limit has yet to pass.
func (l Limit) Holds(now time.Time) bool { return now.Before(l.end()) }

func (l Limit) end() time.Time { return l.Until.Add(resetMargin) }

// A Pause is a session's wait for a Limit. It is recorded when it begins, whenever it changes, and last with an End.
type Pause struct {
	ID      string          `json:"id"` // unique across sessions
	Limit   Limit           `json:"limit"`
	Waiting []bridge.Origin `json:"waiting"`
	End     PauseEnd        `json:"end,omitempty"`
}

func (Pause) output() {}

// PauseEnd is how a Pause ended.
type PauseEnd string

// The ends of a Pause.
const (
	WentOn    PauseEnd = "went_on"
	TriedNow  PauseEnd = "tried"     // before the reset, at a person's wish or with another model
	Cancelled PauseEnd = "cancelled" // no message is left
)

// TryNow ends a Pause early. If the model answers, the account's other sessions go on too.
type TryNow struct{ Pause string }

// CancelPause drops the messages that wait in a Pause.
type CancelPause struct {
	Pause  string
	Sender string // if set, only that person's
}

// pausing is the part of the checkpoint that concerns usage and its limits.
type pausing struct {
	Account string        `json:"account,omitempty"` // a running CLI keeps the one that it was launched with
	Payer   bridge.Origin `json:"payer,omitzero"`
	Pause   *Pause        `json:"pause,omitempty"`
	Pauses  int           `json:"pauses,omitempty"`
	// PausedModel is the model that was chosen when the Pause began. With another, the session tries at once.
	PausedModel string `json:"pausedModel,omitempty"`
	// Passed is the Since of a limit that this session may try its luck with.
	Passed time.Time `json:"passed,omitzero"`
	// CallOffs is how often a key may still be pressed to keep the CLI from going on with messages that were dropped.
	CallOffs int  `json:"callOffs,omitempty"`
	HasCut   bool `json:"hasCut,omitempty"` // the Pause holds a message whose turn was cut off
}

// accounting is what the core knows of its account. It is not checkpointed.
type accounting struct {
	botModel    string
	capsGuests  bool
	limit       Limit
	continuesAt time.Time // when the screen last said that the CLI will go on by itself
}

// callOffJob keeps a CLI from going on by itself after a limit.
type callOffJob struct{}

func (callOffJob) isJob() {}

// Account names the login that a CLI uses under this Profile. We cannot ask the CLI, so all
// that could choose another login counts. It holds none of those values.
func (p Profile) Account(cli string) string {
	cli = cmp.Or(cli, p.CLI)
	launch, _ := json.Marshal([]any{p.Path, p.Wrapper, p.Env}) // of strings
	if len(p.Env) == 0 && p.Path+p.Wrapper == "" {
		return cli
	}
	sum := sha256.Sum256(launch)
	return fmt.Sprintf("%s-%x", cli, sum[:4])
}

func (a *actor) learnAccount(profile Profile) {
	c := &a.core
	c.botModel = profile.Model
	c.capsGuests = slices.ContainsFunc(a.manager.hooks, func(h Hooks) bool { return h.CapsGuests != nil && h.CapsGuests(c.info) })
	account := profile.Account(c.info.CLI)
	if c.info.Host != "" { // each machine has its own login
		account += "@" + c.info.Host
	}
	if account != c.Account && (c.Process == nil || c.Account == "") {
		c.Account = account
		terminal.Nudge(a.inbox.inputs) // so that its limit is read
	}
}

// learnLimit reads what other sessions have found out about the account.
func (c *core) learnLimit(tx *store.Tx) {
	if !c.limitChanged {
		c.limit, _, _ = Limits.Get(tx, c.Account) // after damage, the next call finds it out again
	}
}

// shareLimit stores what this session has found out, and has the others read it.
func (a *actor) shareLimit(tx *store.Tx) error {
	c := &a.core
	if !c.limitChanged {
		return nil
	}
	tx.OnCommit(a.manager.nudgeAll)
	return Limits.Put(tx, c.Account, c.limit)
}

func (m *Manager) nudgeAll() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.residents {
		terminal.Nudge(r.inbox.inputs)
	}
}

func (c *core) model() string { return cmp.Or(c.info.Coming().Model, c.botModel) }

// hitLimit takes in a turn that a limit has ended. It reports whether its messages are kept for another try.
func (c *core) hitLimit(s bridge.Settlement, now time.Time) (kept bool) {
	was := c.limit
	c.limit = Limit{Since: now, Until: s.Limit.Resets, Reason: bridge.Shorten(s.Text, 300), Model: cmp.Or(c.info.Model, c.botModel)}
	if !c.limit.Until.After(now) {
		wait := firstGuess
		if was.Guessed && now.Sub(was.Until) < longestGuess {
			wait = min(4*was.Until.Sub(was.Since), longestGuess)
		}
		if c.limit.Until, c.limit.Guessed = now.Add(wait), true; was.Holds(now) {
			c.limit.Until, c.limit.Guessed = was.Until, was.Guessed
		}
	}
	if was.Holds(now) {
		c.limit.Since, c.limit.Model = was.Since, was.Model
	}
	c.limitChanged, c.Passed = true, time.Time{}
	stopped := c.Stop != nil && c.Stop.Turn == s.Turn.ID
	if stopped {
		c.CallOffs = maxCallOffs
	}
	// The topic has been told already if a Pause is on.
	if stopped || len(s.Messages) == 0 && c.Pause == nil || slices.ContainsFunc(s.Messages, func(m bridge.Message) bool { return !owed(m) }) {
		return false
	}
	c.endCard(c.turnView(s.Turn, s.Messages, s.Turn.Narration), Limited, now)
	for _, m := range s.Messages {
		c.endCard(c.pendingView(m), Limited, now)
	}
	c.retireRequest()
	c.emit(Settled{Turn: s.Turn, Status: Limited})
	c.settledAt, c.screenDue, c.worked = now, true, false
	c.Queue.Keep(s.Messages)
	if len(s.Messages) > 0 {
		c.CallOffs = 0 // the CLI now waits with work that is wanted
	}
	c.Briefed = false // some CLIs forget a prompt that failed, and it may have had our instructions
	c.Cast.doubt()
	return true
}

// heardModel takes in that the model has answered, which ends a limit that began before this turn.
func (c *core) heardModel(now time.Time) {
	for i := range c.Queue.Messages {
		if m := &c.Queue.Messages[i]; m.Cut && m.Stage == bridge.Running {
			if m.Cut, c.HasCut = false, false; c.Pause != nil {
				c.endPause(WentOn)
			}
		}
	}
	turn := c.Queue.Turn
	if c.limit.Holds(now) && turn != nil && turn.Started.After(c.limit.Since) && cmp.Or(c.info.Model, c.botModel) == c.limit.Model {
		c.limit, c.limitChanged = Limit{}, true
	}
}

func (c *core) limited(now time.Time) bool {
	return c.limit.Holds(now) && !c.limit.Since.Equal(c.Passed)
}

// noteOn is all that botmux tells the agent with m.
func noteOn(m bridge.Message) string {
	if m.Cut {
		return strings.TrimSpace(cutNote + "\n" + m.Note)
	}
	return m.Note
}

func isCut(m bridge.Message) bool { return m.Cut }

// waitsForLimit reports a message that must not be typed yet. Most slash commands need no model.
// Nothing is typed behind a second try before the model has answered it.
func (c *core) waitsForLimit(m *bridge.Message) bool {
	trying := c.Queue.First(func(m bridge.Message) bool { return m.Cut && isSubmitted(m) }) != nil
	return c.Pause != nil && (m.Command == "" || m.Cut) || trying
}

// resting reports a Pause in which the CLI has nothing of ours to do.
func (c *core) resting() bool {
	if c.Pause == nil || c.Queue.Turn != nil || len(c.Queue.Messages) == 0 {
		return false
	}
	return c.Queue.First(func(m bridge.Message) bool { return m.Stage != bridge.Waiting }) == nil && c.waitsForLimit(&c.Queue.Messages[0])
}

// reviewPause keeps the Pause in step with the account's limit and with the messages.
func (c *core) reviewPause(now time.Time) {
	if c.look.Continues {
		c.continuesAt = now
	} else if c.Process == nil || c.upToDate && c.lookedAt.Sub(c.settledAt) > continueShows {
		c.CallOffs = 0
	}
	var waiting []bridge.Origin
	for _, m := range c.Queue.Messages {
		if m.Stage == bridge.Waiting && !m.Quiet && (m.Command == "" || m.Cut || waiting != nil) {
			waiting = append(waiting, m.Origin)
		}
	}
	hasCut := c.Queue.First(isCut) != nil
	if c.HasCut && !hasCut && c.Queue.Turn == nil {
		c.CallOffs = maxCallOffs
	}
	c.HasCut = hasCut && waiting != nil
	switch pause := c.Pause; {
	case pause == nil && (waiting == nil || !c.limited(now) || c.Halted):
	case pause == nil:
		c.Pauses++
		c.Pause, c.PausedModel = &Pause{ID: fmt.Sprintf("%s-pause-%d", c.Queue.Name, c.Pauses), Limit: c.limit, Waiting: waiting}, c.model()
		c.endWaitingCards(now)
		c.emit(*c.Pause)
	case waiting == nil && !hasCut && (c.Queue.Turn == nil || c.limited(now)):
		c.endPause(Cancelled)
	case waiting == nil && !c.limited(now):
		c.endPause(WentOn)
	case c.model() != c.PausedModel:
		c.tryNow()
	case !c.limited(now) && !c.mayContinue(now):
		c.endPause(WentOn)
	case waiting != nil && !slices.Equal(waiting, pause.Waiting) || c.limited(now) && !c.limit.Until.Equal(pause.Limit.Until):
		if pause.Waiting = waiting; c.limited(now) {
			pause.Limit = c.limit
		}
		c.emit(*pause)
	}
}

// endWaitingCards is for messages whose cards were up before another session met the limit.
func (c *core) endWaitingCards(now time.Time) {
	for i := range c.Queue.Messages {
		if m := &c.Queue.Messages[i]; m.Stage == bridge.Waiting && c.Cards[m.TurnID()] != "" {
			c.endCard(c.pendingView(*m), Limited, now)
			m.Round++ // its card is finished, so it needs a new one
		}
	}
}

// mayContinue reports that the reset has come, and that the CLI may be about to go on by itself.
// Before the reset there is no such race: a message calls its wait off.
func (c *core) mayContinue(now time.Time) bool {
	end := c.Pause.Limit.end()
	if c.Process == nil || c.Process.Ending != "" || now.Before(end) || now.Sub(end) > continueWithin || c.Queue.Turn != nil {
		return false
	}
	return !c.upToDate || c.lookedAt.Before(end) || now.Sub(c.continuesAt) < continueShows
}

func (c *core) endPause(end PauseEnd) {
	c.Pause.End = end
	c.emit(*c.Pause)
	c.Pause, c.screenDue = nil, true
}

func (c *core) tryNow() {
	c.Passed = c.limit.Since
	c.endPause(TriedNow)
}

// hidesTurn reports a turn that gets no card: the CLI had its message in its own queue, and is about to meet the same limit.
func (c *core) hidesTurn(turn *bridge.Turn) bool {
	return c.Pause != nil && c.Cards[turn.ID] == "" && len(turn.Steps) == 0 && turn.Shown()+c.Queue.Stream == "" && !c.Queue.Commanding()
}

// pollAtLimit is when the screen is next due while a limit is all that there is to wait for. What the CLI makes of it shows within moments.
func (c *core) pollAtLimit() (due time.Time, applies bool) {
	beat := nextBeat(c.lookedAt, pollBusy)
	if c.Queue.Turn == nil && (c.limit.Holds(c.lookedAt) || c.CallOffs > 0) && c.lookedAt.Sub(c.settledAt) <= continueShows {
		return beat, true
	}
	if c.resting() && c.look.State == adapters.Ready && !c.look.Background && c.info.Next == nil {
		return later(c.Pause.Limit.end(), beat), true
	}
	return time.Time{}, false
}

func (d *driver) callOff(ctx context.Context) error {
	look, err := d.firstLook(ctx)
	if err != nil {
		return err
	}
	if !look.Continues || look.State != adapters.Ready || look.Draft != "" {
		return errNotNow
	}
	return d.conn.Interrupt(ctx, d.pane)
}

// mustCallOff reports a CLI that would go on with work which nobody wants any more.
func (c *core) mustCallOff() bool {
	return c.CallOffs > 0 && c.look.Continues && c.look.State == adapters.Ready && c.look.Draft == ""
}

func (t TryNow) apply(c *core, _ time.Time) (*order, error) {
	if c.Pause == nil || c.Pause.ID != t.Pause {
		return nil, texts.MovedOn
	}
	c.tryNow()
	return nil, nil
}

func (cancel CancelPause) apply(c *core, now time.Time) (*order, error) {
	if c.Pause == nil || c.Pause.ID != cancel.Pause {
		return nil, texts.MovedOn
	}
	dropped := func(m bridge.Message) bool {
		return c.untyped(m) && (cancel.Sender == "" || m.Sender.ID == cancel.Sender)
	}
	if c.unhold(); c.Queue.First(dropped) == nil {
		return nil, texts.NothingOfYoursWaits
	}
	c.giveUp(dropped, Notice{Text: texts.PauseCancelled}, now)
	return nil, nil
}
