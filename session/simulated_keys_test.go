package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// A keystroke is a key or a paste. The CLI reads them in order, and in its own time.
type keystroke struct {
	key   terminal.Key
	paste string
}

// simConn is the adapter through which the real driver types into a simCLI.
type simConn struct {
	adapters.Conn
	*simCLI
}

type simPane struct {
	terminal.Pane
	cli *simCLI
}

func (p simPane) Screen(context.Context) (screen terminal.Screen, err error) {
	if p.cli.dead {
		screen.Exit = &terminal.Exit{Status: 1}
	}
	if p.cli.dying || p.cli.fault(1) {
		err = errors.New("tmux timed out")
	}
	return screen, err
}

func (c simConn) Look(terminal.Screen, time.Time) adapters.Look { return c.look() }

// Put sends a piece for each line unless the CLI folds, and the daemon may be killed between two.
func (c simConn) Put(_ context.Context, _ terminal.Pane, text string) error {
	if c.folds {
		return c.send(keystroke{paste: text})
	}
	for line := range strings.Lines(text) {
		if err := c.send(keystroke{paste: line}); err != nil {
			return err
		}
	}
	return nil
}

func (c simConn) Submit(context.Context, terminal.Pane, adapters.Submission) error {
	return c.send(keystroke{key: terminal.Enter})
}

func (c simConn) Clear(context.Context, terminal.Pane) error {
	return c.send(keystroke{key: terminal.CtrlC})
}

func (c simConn) Interrupt(context.Context, terminal.Pane) error {
	return c.send(keystroke{key: terminal.Escape})
}

func (c simConn) Unqueue(context.Context, terminal.Pane) error {
	if c.queueOutOfReach {
		return errors.ErrUnsupported
	}
	return c.send(keystroke{key: terminal.Up})
}

// send is slow only for pastes: a CLI with nothing else to read acts on a key at once.
func (c *simCLI) send(k keystroke) error {
	if c.dying = c.dying || c.fault(1); c.dying {
		return errors.New("killed")
	}
	if c.input = append(c.input, k); len(c.input) == 1 && k.key != "" {
		c.read(1)
	}
	if c.fault(1) {
		return errors.New("tmux timed out after the key")
	}
	return nil
}

func (c *simCLI) read(keys int) {
	for ; keys > 0 && len(c.input) > 0; keys-- {
		next := c.input[0]
		c.input, c.core.screenDue = c.input[1:], true
		switch next.key { //nolint:exhaustive // no others are sent
		case terminal.Enter:
			c.enter()
		case terminal.CtrlC:
			c.box = nil
		case terminal.Escape:
			c.interrupt()
		case terminal.Up:
			for _, prompt := range c.queue {
				c.record(bridge.Event{Kind: bridge.Returned, Text: prompt})
			}
			if c.box, c.queue = slices.Collect(strings.Lines(strings.Join(c.queue, "\n"))), nil; c.chance(70) {
				c.box = nil // it was short enough to erase
			}
		default:
			c.box = append(c.box, next.paste)
		}
	}
}

func (c *simCLI) enter() {
	text := strings.Join(c.box, "")
	story := c.stories[tokens.FindString(text)]
	switch {
	case story != nil && story.refusable:
		if c.turn == nil { // the prompt comes back either way
			story.refused, c.shown.lines = true, append(c.shown.lines, text)
			c.record(bridge.Event{Kind: bridge.Refused, ID: text, Text: hookReason})
			if c.chance(50) {
				c.box = nil
			}
		}
		return
	case text == "":
	case !c.gentle && c.fault(3):
		c.leaveInDoubt(text) // swallowed
	case text == "/clear":
		c.flush()
		c.conversation += "+"
		c.hook(bridge.Event{Kind: bridge.Rotated, ID: c.conversation})
		if !c.stale {
			c.status = c.conversation
		}
		c.record(bridge.Event{Kind: bridge.Printed})
	case c.turn == nil:
		c.begin([]string{text}, false)
	default:
		c.queue = append(c.queue, text)
		c.record(bridge.Event{Kind: bridge.Enqueued, Text: text})
	}
	c.box = nil
}

func (c *simCLI) interrupt() {
	switch {
	case c.turn == nil:
	case c.spoke || len(c.queue)+len(c.box) > 0 || c.draft || c.turn[0] == localPrompt:
		c.end(bridge.Event{Kind: bridge.Interrupted})
	default:
		c.box = slices.Collect(strings.Lines(c.turn[0])) // before the first token there is no marker, and the prompt comes back
		c.end()
	}
}

func (c *simCLI) look() adapters.Look {
	const rows = 6
	look := adapters.Look{State: adapters.Ready}
	for _, paste := range c.box[max(0, len(c.box)-rows):] {
		if lines := strings.Count(paste, "\n") + 1; lines > rows {
			paste = fmt.Sprintf("[Pasted Text: %d lines]", lines)
		}
		look.Draft += paste
	}
	look.Draft = strings.TrimSpace(look.Draft)
	if look.Folded = adapters.IsFold(look.Draft, "[Pasted "); c.draft {
		look.Draft = "half a thought"
	}
	if c.dialog {
		look.State, look.Dialog = adapters.Blocked, adapters.Dialog{ID: "d", Kind: adapters.Permission}
	} else if c.turn != nil {
		look.State = adapters.Working
	}
	return look
}
