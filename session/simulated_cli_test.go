package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

// simCLI is a CLI with the habits of the recorded ones, reduced to tokens.
type simCLI struct {
	*simTopic
	launch       int
	conversation string
	status       string // what its process file says; some versions never refresh it
	hooked       bool
	stale        bool
	dead         bool
	confined     bool

	folds     bool      // it shows a marker in place of a long paste
	busyUntil time.Time // its turn does not end before

	input     []keystroke // sent, and not yet read
	box       []string    // our pastes in the input box
	draft     bool        // a person's
	dialog    bool
	queue     []string
	turn      []string // the prompts that it is working on
	spoke     bool
	early     bool // the hooks know whose turn this is
	unflushed []bridge.Event
	flushed   time.Time
	hooks     []bridge.Event
	shown     struct { // the last answer, and the screen around it
		lines  []string
		output string
	}
}

// simCursor is how far the driver has read.
type simCursor struct {
	bridge.Binding
	Offset, Launch, Hooks int
}

const (
	localPrompt = "typed by hand"
	hookReason  = "not here"
)

var (
	tokens = regexp.MustCompile(`bmx-[ab]aaaaaaa..`)
	// The driver's marks are harmless beside an envelope.
	wholeEnvelope = regexp.MustCompile(`^(\[bmx-\w+\])*<user_message id="bmx-\w+">\n(a line\n)*(the end|as edited)\n</user_message>\n<message_end id="bmx-\w+" />(\[bmx-\w+\])*$`)
)

func (c *simCLI) resting() bool { return c.turn == nil && len(c.unflushed)+len(c.input) == 0 }

func (c *simCLI) record(events ...bridge.Event) { c.unflushed = append(c.unflushed, events...) }

func (c *simCLI) flush() {
	if len(c.unflushed) > 0 {
		c.transcripts[c.conversation] = append(c.transcripts[c.conversation], c.unflushed...)
		c.unflushed, c.core.filesDue = nil, true
	}
}

func (c *simCLI) hook(event bridge.Event) {
	if c.hooked {
		c.hooks, c.core.filesDue = append(c.hooks, event), true
	}
}

// work moves the CLI on by one step. Its transcript is written a few times a second.
func (c *simCLI) work() {
	if c.now.Sub(c.flushed) >= 160*time.Millisecond {
		c.flushed = c.now
		c.flush()
	}
	c.read(c.IntN(4))
	c.noteOverdue()
	switch roll := c.IntN(100); {
	case c.dead || c.turn == nil || roll < 30 || c.now.Before(c.busyUntil):
	case c.dialog:
		c.dialog = false
	case roll < 40:
		c.dialog = true
	case roll < 55:
		c.spoke = true
		c.record(bridge.Event{Kind: bridge.Said, Text: "narration"}, bridge.Event{Kind: bridge.ToolCall})
		for _, absorbed := range c.queue {
			c.takeUp(absorbed)
			c.record(bridge.Event{Kind: bridge.Joined, Text: absorbed})
		}
		c.turn, c.queue = append(c.turn, c.queue...), nil
	case roll < 60 && !c.gentle:
		c.end(bridge.Event{Kind: bridge.Failure, Text: "overloaded"})
	case roll < 63 && !c.gentle:
		c.end(bridge.Event{Kind: bridge.End})
	default:
		answer := fmt.Sprint(c.name, len(c.finished), tokens.FindAllString(strings.Join(c.turn, ""), -1))
		c.finished = append(c.finished, answer)
		c.shown.lines, c.shown.output = append(slices.Clone(c.turn), answer), answer
		if c.early {
			c.hook(bridge.Event{Kind: bridge.Early, ID: c.turn[0], Text: answer})
		}
		c.end(bridge.Event{Kind: bridge.Said, Text: answer}, bridge.Event{Kind: bridge.End})
	}
}

func (c *simCLI) begin(prompts []string, queued bool) {
	c.turn, c.spoke, c.early = prompts, false, !queued
	if c.busyUntil = c.now; !c.gentle && c.chance(20) {
		c.busyUntil = c.now.Add(10 * time.Second)
	}
	for _, prompt := range prompts {
		c.takeUp(prompt)
		c.record(bridge.Event{Kind: bridge.Prompt, Text: prompt, Queued: queued})
		if prompt != localPrompt && c.chance(5) {
			c.record(bridge.Event{Kind: bridge.Prompt, Text: prompt, Queued: queued}) // some CLIs write a record again
		}
	}
}

func (c *simCLI) end(events ...bridge.Event) {
	c.record(events...)
	if c.turn[0] == localPrompt {
		c.flush() // or a later answer, told early, would be posted ahead of this one
	}
	queued := c.queue
	c.turn, c.queue, c.dialog, c.core.screenDue = nil, nil, false, true
	if len(queued) > 0 {
		c.begin(queued, true)
	}
}

func (c *simCLI) local() {
	switch {
	case c.dead || len(c.box)+len(c.input) > 0 || c.pasted.last.Token != "":
	// With no hook and a stale status file, nothing proves whose a new transcript is until we type into it.
	case c.draft && c.turn == nil && (c.hooked || c.status == c.conversation):
		c.draft = false
		c.begin([]string{localPrompt}, false)
	default:
		c.draft = !c.draft
	}
}

func (c *simCLI) die() {
	c.flush()
	c.note("the CLI ends")
	if slices.ContainsFunc(c.input, func(k keystroke) bool { return k.key == terminal.Enter }) || len(c.box) > 0 {
		c.leaveInDoubt(strings.Join(c.box, ""))
	}
	c.dead, c.turn, c.queue, c.input, c.core.screenDue = true, nil, nil, nil, true
}

func (c *simCLI) takeUp(prompt string) {
	if prompt == localPrompt {
		return
	}
	token := tokens.FindString(prompt)
	if !wholeEnvelope.MatchString(prompt) || strings.Count(prompt, token) != 2 {
		c.garbled = fmt.Errorf("the CLI took up the garbled prompt %q", prompt)
		return
	}
	c.received, c.stories[token].taken = append(c.received, token), prompt
	c.stories[token].unconfined = !c.confined
}

func (c *simCLI) leaveInDoubt(text string) {
	if token := tokens.FindString(text); token != "" {
		c.stories[token].inDoubt = true
	}
}

func (c *simCLI) noteOverdue() {
	for _, prompt := range c.queue {
		if story := c.stories[tokens.FindString(prompt)]; story == nil {
			continue
		} else if story.change == "" || c.dialog || c.draft || len(c.box) > 0 || c.pasted.last.Token != "" || !c.calm {
			story.since = c.now
		} else if c.now.Sub(story.since) > 5*time.Second && !strings.Contains(prompt, "as edited") {
			story.overdue = true
		}
	}
}

// sent is a value after its way through a pipe.
func sent[T any](value T) T {
	encoded, err := json.Marshal(value)
	arrived := reflect.New(reflect.TypeOf(value))
	if err = errors.Join(err, json.Unmarshal(encoded, arrived.Interface())); err != nil {
		panic(err)
	}
	return arrived.Elem().Interface().(T)
}

// do plays the driver's part in launching and reading. The writing is the driver's own.
func (t *simTopic) do(work job) result {
	switch work := work.(type) {
	case launchJob:
		return t.launch(work)
	case observeJob:
		if t.fault(5) {
			return result{Failure: failureOf(errors.New("tmux timed out"))}
		}
		return result{Seen: t.observe(work)}
	case killJob:
		t.cli.die()
		return result{Seen: t.observe(observeJob{Screen: true})}
	}
	m := typedBy(work)
	at := target{Input: storedInput{Token: m.Token}}
	if story := t.stories[m.Token]; story != nil {
		at.Input.Text = story.text
	}
	r := t.driver().do(context.Background(), work, at)
	t.note("%T: %v; the box has %q, the turn %d, the queue %d", work, r.err(), t.cli.box, len(t.cli.turn), len(t.cli.queue))
	return r
}

func (t *simTopic) driver() *driver {
	return &driver{
		target: &target{}, Machine: &Machine{Log: slog.New(slog.DiscardHandler)}, conn: simConn{simCLI: t.cli}, pane: simPane{cli: t.cli}, note: &t.pasted,
		now: func() time.Time { return t.now },
		sleep: func(_ context.Context, pause time.Duration) bool {
			t.now = t.now.Add(pause)
			if t.cli.read(t.IntN(3)); pause > 10*time.Millisecond {
				t.cli.work()
			}
			t.dying = t.dying || t.fault(2)
			return true
		},
	}
}

func (t *simTopic) launch(work launchJob) result {
	conversation := t.core.info.Conversation
	resumed := conversation != ""
	if t.cli == nil || t.cli.launch != work.Number {
		if t.core.Confining && t.fault(30) {
			return result{Failure: failureOf(texts.SandboxNeedsPackage)}
		}
		if !resumed {
			conversation = fmt.Sprint(t.name, work.Number)
		}
		t.cli = &simCLI{simTopic: t, launch: work.Number, conversation: conversation, status: conversation, hooked: t.chance(60), stale: t.chance(30), folds: t.chance(30)}
		t.cli.confined, t.pasted.last = t.core.info.Confined, pasted{}
	}
	t.reader = nil
	return result{Launched: &launched{Process: process{Started: t.now.Add(-launchRush), Resumed: resumed}, Conversation: t.cli.conversation}}
}

// observe follows the transcript by the real rotation policy, among the other topic's files.
func (t *simTopic) observe(job observeJob) *observation {
	cli, seen, want := t.cli, &observation{At: t.now}, job.Want
	if t.reader == nil {
		t.reader = &simCursor{Binding: bridge.Binding{Conversation: t.core.info.Conversation}}
		_ = json.Unmarshal(t.core.Cursor, t.reader)
	}
	at := t.reader
	if at.Launch != cli.launch {
		at.Launch, at.Hooks = cli.launch, 0
	}
	transcript := t.transcripts[at.Conversation]
	seen.Events, at.Offset = slices.Clone(transcript[at.Offset:]), len(transcript)
	evidence := bridge.Evidence{Process: cli.status}
	for ; at.Hooks < len(cli.hooks) && evidence.Stated == ""; at.Hooks++ {
		if hook := cli.hooks[at.Hooks]; hook.Kind == bridge.Rotated {
			evidence.Stated = hook.ID
		} else {
			seen.Events = append(seen.Events, hook)
		}
	}
	for conversation, events := range t.transcripts {
		evidence.Newest = max(evidence.Newest, conversation)
		ours := func(e bridge.Event) bool { return e.Receives(want.Tokens[0]) }
		if len(want.Tokens) > 0 && len(seen.Events) == 0 && slices.ContainsFunc(events, ours) {
			evidence.Token = conversation
		}
	}
	before := at.Conversation
	if at.Binding = at.Next(evidence); at.Conversation != before {
		at.Offset, seen.More = 0, true
		seen.Events = append(seen.Events, bridge.Event{Kind: bridge.Rotated, ID: at.Conversation})
	}
	seen.More = seen.More || at.Hooks < len(cli.hooks)
	seen.Cursor, _ = json.Marshal(at)
	t.driver().notePrompts(seen.Events)
	if t.refusalsUnread {
		seen.Events = slices.DeleteFunc(seen.Events, func(e bridge.Event) bool { return e.Kind == bridge.Refused })
	}
	if look := cli.look(); job.Screen && !cli.dead {
		seen.Look, seen.Theirs = &look, personsDraft(look, t.pasted.last)
		if job.History && job.Prompt != "" {
			look.Output = cli.shown.output
			if seen.Echo = echoOf(cli.shown.lines, look, job.Prompt); t.screenBelieved {
				seen.Echo = echoAnswered
			}
		}
	} else if job.Screen && !seen.More {
		seen.End = &processEnd{Exit: &terminal.Exit{Status: 1}}
	}
	return seen
}
