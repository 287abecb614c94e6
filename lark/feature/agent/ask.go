package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/store"
)

const (
	questions = store.Bucket[question]("agent-questions") // by the request's ID

	actionAsk  = "ask"
	maxOptions = 50
	maxTimeout = 24 * time.Hour
)

// AskRequest is `botmux ask`.
type AskRequest struct {
	api.Caller
	// ID lets a repeat of the request, as after a restart, wait for the same card.
	ID        string   `json:"id,omitempty"`
	Question  string   `json:"question"`
	Options   []string `json:"options"`
	Seconds   float64  `json:"timeout"`
	Approvers []string `json:"approvers,omitempty"`
}

// AskResult is what `botmux ask --json` prints.
type AskResult struct {
	Selected *string    `json:"selected"`
	Answers  [][]string `json:"answers"`
	By       *string    `json:"by"`
	Comment  *string    `json:"comment"` // what was typed instead of choosing
	TimedOut bool       `json:"timedOut"`
}

type question struct {
	Session   string            `json:"session"`
	Place     outbox.Place      `json:"place"`
	Lang      texts.Lang        `json:"lang,omitempty"`
	Question  adapters.Question `json:"question"`
	Asker     string            `json:"asker,omitempty"` // the person who sent the turn
	Approvers []string          `json:"approvers,omitempty"`
	Deadline  time.Time         `json:"deadline"`
	Over      bool              `json:"over,omitempty"`
	Answer    string            `json:"answer,omitempty"`
	By        string            `json:"by,omitempty"`
}

// ask posts a question and waits for its answer or its deadline. The question outlives the daemon, but not its caller.
func (c *commands) ask(ctx context.Context, r AskRequest) (AskResult, error) {
	_, err := identify(ctx, r.Caller)
	if err := cmp.Or(err, r.check()); err != nil {
		return AskResult{}, err
	}
	r.ID = requestID(ctx, r.ID)
	settled, _ := c.listen(r.ID)
	defer c.wake(r.ID)
	q, err := c.pose(ctx, r)
	if err != nil || q.Over {
		return q.result(), err
	}
	select {
	case <-settled:
	case <-time.After(time.Until(q.Deadline)):
	case <-ctx.Done():
		select {
		case <-c.Stopping:
			return AskResult{}, ctx.Err()
		default:
		}
	}
	err = c.DB.Update(func(tx *store.Tx) (err error) {
		if q, _, err = questions.Get(tx, r.ID); err != nil || q.Over {
			return err
		}
		return c.settle(tx, r.ID, &q)
	})
	return q.result(), err
}

func (r AskRequest) check() error {
	switch {
	case strings.TrimSpace(r.Question) == "" || len(r.Question) > card.MaxQuestion:
		return fmt.Errorf("give a question of at most %d bytes; `botmux send` can post more before it", card.MaxQuestion)
	case len(r.Options) < 2 || len(r.Options) > maxOptions || slices.Contains(r.Options, ""):
		return fmt.Errorf("--options takes 2 to %d choices, such as yes,no", maxOptions)
	case len(strings.Join(slices.Concat(r.Options, r.Approvers), "")) > card.MaxSize:
		return fmt.Errorf("--options and --approver do not fit on a card of %d KB", card.MaxSize>>10)
	case len(slices.Compact(slices.Sorted(slices.Values(r.Options)))) < len(r.Options):
		return errors.New("--options names a choice twice")
	case !(r.Seconds > 0 && r.Seconds <= maxTimeout.Seconds()):
		return fmt.Errorf("--timeout must be above 0 and at most %.0f seconds", maxTimeout.Seconds())
	case slices.ContainsFunc(r.Approvers, func(id string) bool { return !card.IsOpenID(id) }):
		return errors.New("--approver takes an open_id (ou_…)")
	}
	return nil
}

// listen returns what wake will close, and whether nobody was listening yet.
func (c *commands) listen(id string) (over <-chan struct{}, first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first = c.waits[id] == nil; first {
		c.waits[id] = make(chan struct{})
	}
	return c.waits[id], first
}

func (c *commands) wake(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if settled := c.waits[id]; settled != nil {
		close(settled)
		delete(c.waits, id)
	}
}

// pose posts the question, unless an earlier call has.
func (c *commands) pose(ctx context.Context, r AskRequest) (question, error) {
	q, posed, err := questions.Load(c.DB, r.ID)
	if posed || err != nil {
		return q, err
	}
	s, err := c.findOpen(ctx, r.Caller)
	if err != nil {
		return q, err
	}
	q = question{
		Session: s.info.ID, Place: s.place, Lang: s.bot.Lang, Question: adapters.Question{Text: r.Question},
		Approvers: r.Approvers, Deadline: time.Now().Add(time.Duration(r.Seconds * float64(time.Second))),
	}
	for _, label := range r.Options {
		q.Question.Options = append(q.Question.Options, adapters.Option{Label: label})
	}
	for _, person := range card.Humans(s.info.Asked) {
		q.Asker = person.OpenID
	}
	return q, c.DB.Update(func(tx *store.Tx) error {
		return errors.Join(questions.Put(tx, r.ID, q), c.Outbox.SetCard(tx, cardKey(r.ID), q.Place, q.card(r.ID)))
	})
}

func (c *commands) settle(tx *store.Tx, id string, q *question) error {
	q.Over = true
	tx.OnCommit(func() { c.wake(id) })
	return errors.Join(questions.Put(tx, id, *q), c.Outbox.FinishCard(tx, cardKey(id), q.Place, q.card(id)))
}

func cardKey(id string) string { return "ask:" + id }

func (q question) card(id string) card.Card {
	c, asked := card.Card{Title: texts.RequestQuestion.In(q.Lang), Color: card.Orange}, []adapters.Question{q.Question}
	switch {
	case !q.Over:
		c.Add(card.Questions(asked, card.Action{Name: actionAsk, Session: q.Session}.With(card.ArgRequest, id), q.Lang)...)
		c.Add(card.Mention("", q.addressees()...))
	case q.By == "":
		c.Color = card.Grey
		c.Add(append(card.Answers(asked, nil), card.Note(askExpired.In(q.Lang)))...)
	default:
		c.Color = card.Green
		c.Add(append(card.Answers(asked, [][]string{{q.Answer}}), card.Mention(texts.RequestAnswered.In(q.Lang), q.By))...)
	}
	return c
}

func (q question) addressees() []string {
	if len(q.Approvers) > 0 || q.Asker == "" {
		return q.Approvers
	}
	return []string{q.Asker}
}

func (q question) result() AskResult {
	switch {
	case q.By == "":
		return AskResult{Answers: [][]string{}, TimedOut: true}
	case slices.Contains(q.Question.Options, adapters.Option{Label: q.Answer}):
		return AskResult{Selected: &q.Answer, Answers: [][]string{{q.Answer}}, By: &q.By}
	}
	return AskResult{Answers: [][]string{{}}, By: &q.By, Comment: &q.Answer}
}

func (c *commands) addressee(call *command.Call) string {
	q, _, _ := questions.Load(c.DB, call.Action.Args[card.ArgRequest]) // without one, the click is for operators only
	if slices.Contains(q.addressees(), call.Sender.ID) {
		return call.Sender.ID
	}
	return ""
}

func (c *commands) answer(_ context.Context, call *command.Call) (texts.Text, error) {
	id := call.Action.Args[card.ArgRequest]
	return texts.RequestTaken, c.DB.Update(func(tx *store.Tx) error {
		q, found, err := questions.Get(tx, id)
		switch {
		case err != nil:
			return err
		case !found || q.Over || q.Place.App != call.Bot.AppID || time.Now().After(q.Deadline):
			return texts.RequestOver
		case len(q.Approvers) > 0 && !slices.Contains(q.Approvers, call.Sender.ID):
			return askOnlyApprover
		}
		answers, err := card.ReadAnswers([]adapters.Question{q.Question}, call.Action, call.Click.Form)
		if err != nil {
			return err
		}
		q.Answer, q.By = answers[0][0], call.Sender.ID
		return c.settle(tx, id, &q)
	})
}

// prune forgets questions an hour after their deadline, and closes the card of any whose caller never came back.
func (c *commands) prune(tx *store.Tx, now time.Time) error {
	for _, id := range questions.Keys(tx, "") {
		q, _, err := questions.Get(tx, id)
		if err == nil && now.After(q.Deadline) && !q.Over {
			err = c.settle(tx, id, &q)
		}
		if err == nil && now.Sub(q.Deadline) > time.Hour {
			err = questions.Delete(tx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
