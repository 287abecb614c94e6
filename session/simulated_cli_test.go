package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"botmux/adapters"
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

	box       string // our text in the input box
	draft     bool   // a person's
	dialog    bool
	queue     []string
	turn      []string // the prompts that it is working on
	spoke     bool
	early     bool // the hooks know whose turn this is
	unflushed []bridge.Event
	hooks     []bridge.Event
}

// simCursor is how far the driver has read.
type simCursor struct {
	bridge.Binding
	Offset, Launch, Hooks int
}

const localPrompt = "typed by hand"

func (c *simCLI) resting() bool { return c.turn == nil && len(c.unflushed) == 0 }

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

// work moves the CLI on by one step. Its transcript is one step behind.
func (c *simCLI) work() {
	c.flush()
	switch roll := c.IntN(100); {
	case c.dead || c.turn == nil || roll < 30:
	case c.dialog:
		c.dialog = false
	case roll < 40:
		c.dialog = true
	case roll < 55:
		c.spoke = true
		c.record(bridge.Event{Kind: bridge.Said, Text: "narration"}, bridge.Event{Kind: bridge.ToolCall})
		for _, absorbed := range c.queue {
			c.record(bridge.Event{Kind: bridge.Joined, Text: absorbed})
		}
		c.turn, c.queue = append(c.turn, c.queue...), nil
	case roll < 60 && !c.gentle:
		c.end(bridge.Event{Kind: bridge.Failure, Text: "overloaded"})
	case roll < 63 && !c.gentle:
		c.end(bridge.Event{Kind: bridge.End})
	default:
		answer := fmt.Sprint(c.name, len(c.finished), c.turn)
		c.finished = append(c.finished, answer)
		if c.early {
			c.hook(bridge.Event{Kind: bridge.Early, ID: c.turn[0], Text: answer})
		}
		c.end(bridge.Event{Kind: bridge.Said, Text: answer}, bridge.Event{Kind: bridge.End})
	}
}

func (c *simCLI) begin(prompts []string, queued bool) {
	c.turn, c.spoke, c.early = prompts, false, !queued
	for _, prompt := range prompts {
		c.record(bridge.Event{Kind: bridge.Prompt, Text: prompt, Queued: queued})
		if prompt != localPrompt && c.chance(5) {
			c.record(bridge.Event{Kind: bridge.Prompt, Text: prompt, Queued: queued}) // some CLIs write a record again
		}
	}
}

func (c *simCLI) end(events ...bridge.Event) {
	c.record(events...)
	queued := c.queue
	c.turn, c.queue, c.dialog, c.core.screenDue = nil, nil, false, true
	if len(queued) > 0 {
		c.begin(queued, true)
	}
}

func (c *simCLI) local() {
	switch {
	case c.dead || c.box != "":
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
	c.dead, c.turn, c.core.screenDue = true, nil, true
}

func (c *simCLI) enter() {
	text := c.box
	c.box = ""
	switch {
	case text == "/clear":
		c.flush()
		c.conversation += "+"
		c.hook(bridge.Event{Kind: bridge.Rotated, ID: c.conversation})
		if !c.stale {
			c.status = c.conversation
		}
		c.record(bridge.Event{Kind: bridge.Printed})
		return
	case c.turn == nil:
		c.begin([]string{text}, false)
	default:
		c.queue = append(c.queue, text)
		c.record(bridge.Event{Kind: bridge.Enqueued, Text: text})
	}
	c.received = append(c.received, text)
}

func (c *simCLI) look() adapters.Look {
	look := adapters.Look{State: adapters.Ready, Draft: c.box}
	if c.draft {
		look.Draft = "half a thought"
	}
	if c.dialog {
		look.State, look.Dialog = adapters.Blocked, adapters.Dialog{ID: "d", Kind: adapters.Permission}
	} else if c.turn != nil {
		look.State = adapters.Working
	}
	return look
}

// do plays the driver.
func (t *simTopic) do(work job) result {
	if launch, ok := work.(launchJob); ok {
		return t.launch(launch)
	}
	cli := t.cli
	look := cli.look()
	switch work := work.(type) {
	case observeJob:
		if t.fault(5) {
			return result{err: errors.New("tmux timed out")}
		}
		return result{seen: t.observe(work.screen, work.want)}
	case killJob:
		cli.die()
		return result{seen: t.observe(true, adapters.Want{})}
	}
	if cli.dead || t.fault(5) {
		return result{err: errNotNow}
	}
	err := cli.write(work, look)
	t.note("%T: %v; the box has %q, the turn %v, the queue %v", work, err, cli.box, cli.turn, cli.queue)
	return result{err: err}
}

func (c *simCLI) write(work job, look adapters.Look) error {
	text := func(t typing) string {
		if t.message.Command != "" {
			return t.message.Command
		}
		return t.message.Token
	}
	switch work := work.(type) {
	case pasteJob:
		again := work.message.Tries > 0 && look.Draft == text(work.typing)
		clearable := look.Draft == "" || leftover(look, work.typing) && look.State == adapters.Ready
		if !takesInput(look) || look.State == adapters.Working && !work.ahead || !again && !clearable {
			return errNotNow
		}
		c.box = text(work.typing)
		if !c.gentle && c.fault(5) {
			c.box = ""
			return errNotHeld
		}
	case enterJob:
		switch {
		case !takesInput(look):
			return errNotNow
		case look.Draft != text(work.typing):
			return errNotHeld
		case !c.gentle && c.fault(3):
			c.box = "" // swallowed
			return nil
		}
		if c.enter(); c.fault(5) {
			return errors.New("tmux timed out after the key")
		}
	case interruptJob:
		switch {
		case c.turn == nil:
			return errNotNow
		case c.spoke || len(c.queue) > 0 || c.box != "" || c.draft || c.turn[0] == localPrompt:
			c.end(bridge.Event{Kind: bridge.Interrupted})
		default:
			c.box = c.turn[0] // before the first token there is no marker, and the prompt comes back
			c.end()
		}
	}
	return nil
}

func (t *simTopic) launch(work launchJob) result {
	conversation := t.core.info.Conversation
	resumed := conversation != ""
	if t.cli == nil || t.cli.launch != work.number {
		if !resumed {
			conversation = fmt.Sprint(t.name, work.number)
		}
		t.cli = &simCLI{simTopic: t, launch: work.number, conversation: conversation, status: conversation, hooked: t.chance(60), stale: t.chance(30)}
	}
	t.reader = nil
	return result{launched: &launched{Process: process{Started: t.now.Add(-launchRush), Resumed: resumed}, Conversation: t.cli.conversation}}
}

// observe follows the transcript by the real rotation policy, among the other topic's files.
func (t *simTopic) observe(screen bool, want adapters.Want) *observation {
	cli, seen := t.cli, &observation{at: t.now}
	if t.reader == nil {
		t.reader = &simCursor{Binding: bridge.Binding{Conversation: t.core.info.Conversation}}
		_ = json.Unmarshal(t.core.Cursor, t.reader)
	}
	at := t.reader
	if at.Launch != cli.launch {
		at.Launch, at.Hooks = cli.launch, 0
	}
	transcript := t.transcripts[at.Conversation]
	seen.events, at.Offset = slices.Clone(transcript[at.Offset:]), len(transcript)
	evidence := bridge.Evidence{Process: cli.status}
	for ; at.Hooks < len(cli.hooks) && evidence.Stated == ""; at.Hooks++ {
		if hook := cli.hooks[at.Hooks]; hook.Kind == bridge.Rotated {
			evidence.Stated = hook.ID
		} else {
			seen.events = append(seen.events, hook)
		}
	}
	for conversation, events := range t.transcripts {
		evidence.Newest = max(evidence.Newest, conversation)
		ours := func(e bridge.Event) bool { return e.Kind == bridge.Prompt && e.Text == want.Tokens[0] }
		if len(want.Tokens) > 0 && len(seen.events) == 0 && slices.ContainsFunc(events, ours) {
			evidence.Token = conversation
		}
	}
	before := at.Conversation
	if at.Binding = at.Next(evidence); at.Conversation != before {
		at.Offset, seen.more = 0, true
		seen.events = append(seen.events, bridge.Event{Kind: bridge.Rotated, ID: at.Conversation})
	}
	seen.more = seen.more || at.Hooks < len(cli.hooks)
	seen.cursor, _ = json.Marshal(at)
	if look := cli.look(); screen && !cli.dead {
		seen.look = &look
	} else if screen && !seen.more {
		seen.end = &processEnd{exit: &terminal.Exit{Status: 1}}
	}
	return seen
}
