package session

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"botmux/bridge"
)

// turnID names the running turn, or else the one that the oldest message will begin.
func (c *core) turnID() string {
	switch {
	case c.Queue.Turn != nil:
		return c.Queue.Turn.ID
	case len(c.Queue.Messages) > 0:
		return c.Queue.Messages[0].TurnID()
	}
	return ""
}

// liveView is the one turn whose card is live.
func (c *core) liveView() (view View, found bool) {
	head := c.Queue.First(func(m bridge.Message) bool { return !m.Quiet })
	in := c.Queue.InTurn()
	switch turn := c.Queue.Turn; {
	case turn != nil && c.hidesTurn(turn), turn == nil && c.Pause != nil:
		return View{}, false
	case turn != nil && !slices.ContainsFunc(in, isQuiet):
		view = c.turnView(turn, in, cmp.Or(strings.TrimSpace(c.Queue.Stream), c.look.Output, turn.Shown()))
		view.Waiting, view.Retry = c.waiting(), cmp.Or(c.look.Retry, turn.Retry)
	case head != nil && !c.Halted:
		view = c.pendingView(*head)
		view.Text, view.Waiting = strings.TrimSpace(c.Queue.Stream), c.waiting()-1
		view.InLine = c.inLine
	default:
		return View{}, false
	}
	view.Status, view.Queued, view.Background = c.status(), c.behind(view.Turn), c.info.Background
	view.Awaits = c.reach.awaited()
	return view, view.Status.Busy()
}

func (c *core) pendingView(m bridge.Message) View {
	return View{Turn: m.TurnID(), Title: m.Title, Asked: m.Origin, Started: m.Since, Tokens: c.Queue.Tokens, Figures: c.figures()}
}

func (c *core) turnView(turn *bridge.Turn, messages []bridge.Message, text string) View {
	view := View{
		Turn: turn.ID, Title: cmp.Or(turn.Prompt, c.info.Title), Local: turn.Local, Text: text,
		Steps: slices.Clone(turn.Steps), Earlier: turn.Earlier, Started: turn.Started, Tokens: c.Queue.Tokens, Figures: c.figures(),
	}
	if len(messages) > 0 && !turn.Local {
		view.Title, view.Asked = messages[0].Title, messages[0].Origin
	}
	if c.Process != nil {
		view.Skew = c.Process.Skew
	}
	return c.withReport(view, turn)
}

// showTurn records the live view when its status is new, and otherwise offers it as a frame.
func (c *core) showTurn() {
	view, found := c.liveView()
	if !found {
		return
	}
	if view.Turn == c.shown.Turn {
		view.Started = c.shown.Started
		c.shown.Figures = view.Figures // they are not worth a frame of their own
	}
	switch {
	case c.Cards[view.Turn] != view.Status:
		if c.Cards == nil {
			c.Cards = map[string]Status{}
		}
		c.Cards[view.Turn] = view.Status
		c.emit(view)
		c.frame = nil
	case !reflect.DeepEqual(view, c.shown):
		c.frame = &view
	}
	c.shown = view
}

// endCard records a turn's last view. A turn that was over before it was seen gets a card only for its steps.
func (c *core) endCard(view View, status Status, now time.Time) {
	if _, begun := c.Cards[view.Turn]; !begun && len(view.Steps) == 0 {
		return
	}
	if delete(c.Cards, view.Turn); len(c.Cards) == 0 {
		c.Cards = nil
	}
	if view.Turn == c.shown.Turn {
		view.Started = c.shown.Started
	}
	view.Status, view.Finished, view.Background = status, now, c.info.Background
	c.keepCard(view)
	c.emit(view)
	c.shown, c.frame = view, nil
}

// latestView is the live turn, or else the last one that this actor saw end.
func (c *core) latestView() View {
	if c.shown.Turn != "" {
		return c.shown
	}
	return View{Title: c.info.Title, Status: Ready, Asked: c.info.Asked, Tokens: c.Queue.Tokens, Figures: c.figures()}
}
