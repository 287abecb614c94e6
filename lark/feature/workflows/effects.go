package workflows

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session/backoff"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/workflow"
	"botmux/workflow/schedule"
	"botmux/workflow/schedule/when"
)

// rateLimitWaits is how often a send waits out a rate limit, which the run's own cards may have used up.
const rateLimitWaits = 5

func (w *workflows) app(job workflow.Job, name string) (string, error) {
	if name == "" || name == workflow.Self {
		name = job.Chat.App
	}
	if bot, found := w.botCalled(name); found {
		return bot.AppID, nil
	}
	return "", workflow.InputValidationFailed.For(texts.NoSuchBot.With(name))
}

// Send implements run.Effects. It bypasses the outbox: the run's log is its queue,
// and a message that the run has given up on must not arrive later.
func (w *workflows) Send(ctx context.Context, job workflow.Job, m workflow.Message) (string, error) {
	app, err := w.app(job, m.App)
	if err != nil {
		return "", err
	}
	client, running := w.Apps.Client(app)
	if !running {
		return "", workflow.ProviderUnavailable.For(stepBotNotRunning.With(app))
	}
	out := lark.Outgoing{Type: m.Type, Content: printableJSON(m.Content), UUID: job.Key}
	if m.Type == "text" {
		content, _ := json.Marshal(map[string]string{"text": card.Disarm(m.Content)})
		out.Content = string(content)
	}
	if job.Owner.Guest && m.Type != "text" { // it can mention another of our bots, which must not take it for an operator's word
		err = w.DB.Update(func(tx *store.Tx) error {
			return errors.Join(topic.NoteConfinedPost(tx, outbox.Place{Chat: cmp.Or(m.Chat, job.Chat.ID)}), topic.NoteConfinedPost(tx, outbox.Place{Root: m.ReplyTo, Chat: job.Chat.ID}))
		})
		if err != nil {
			return "", workflow.ProviderUnavailable.For(texts.Of(err))
		}
	}
	for waits := 0; ; waits++ {
		var sent lark.Message
		if m.ReplyTo != "" {
			sent, err = client.Reply(ctx, m.ReplyTo, m.InThread, out)
		} else {
			sent, err = client.Send(ctx, m.Chat, out)
		}
		limited, _ := errors.AsType[*lark.Error](err)
		if lark.KindOf(err) != lark.RateLimited || waits == rateLimitWaits {
			return sent.ID, classify(err)
		}
		if !backoff.Sleep(ctx, max(limited.RetryAfter, time.Second)) {
			return "", classify(err)
		}
	}
}

// printableJSON drops the control characters from each string in content.
func printableJSON(content string) string {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllStringFunc(content, func(quoted string) string {
		var text string
		if json.Unmarshal([]byte(quoted), &text) != nil || card.Printable(text) == text {
			return quoted
		}
		encoded, _ := json.Marshal(card.Printable(text)) // strings always encode
		return string(encoded)
	})
}

// classify leaves an error as it is unless it is certain that nothing was sent.
func classify(err error) error {
	switch lark.KindOf(err) {
	case "", lark.Transient:
		return err
	case lark.RateLimited:
		return workflow.ProviderRateLimited.For(lark.Explain(err))
	default:
		return workflow.ProviderRefused.For(lark.Explain(err))
	}
}

// Schedule implements run.Effects. The task's id comes from the job's key, so a repeat after a crash adds no second one.
func (w *workflows) Schedule(job workflow.Job, t workflow.Task) (string, error) {
	app, err := w.app(job, t.App)
	if err != nil {
		return "", err
	}
	bot, _ := w.Bots.Bot(app)
	task := schedule.Task{
		ID: schedule.IDFor(job.Key), Name: t.Name, Prompt: t.Prompt, Rule: t.Rule, Times: t.Times, Guest: job.Owner.Guest,
		Target: schedule.Target{App: app, Chat: t.Chat, Root: t.Root, Dir: workdir.OfBot(bot, t.Dir), NewTopic: t.Deliver == "new-topic"},
	}
	if t.Scope == "chat" {
		task.Target.Root = ""
	}
	if app == job.Chat.App { // an open_id means nothing to another app
		task.Owner = bridge.Sender{ID: job.Owner.ID, Name: job.Owner.Name}
	}
	var refusal error
	err = w.DB.Update(func(tx *store.Tx) error {
		if schedule.Has(tx, task.ID) {
			return nil
		}
		if task.Rule.Kind == "" {
			task.Rule, refusal = when.ParseRule(t.Phrase, w.Tasks.Now())
		}
		if refusal == nil {
			_, refusal = w.Tasks.Add(tx, task)
		}
		return refusal
	})
	if refusal != nil {
		refusal = workflow.FailureOf(refusal, workflow.InputValidationFailed)
	}
	return task.ID, cmp.Or(refusal, err)
}
