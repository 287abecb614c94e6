package session

import (
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/stats"
)

func (c *core) settleAll(settlements []bridge.Settlement, now time.Time) {
	for _, settlement := range settlements {
		c.settle(settlement, now)
	}
}

// settle says how a turn ended. The words go first, since they matter more than the card.
func (c *core) settle(s bridge.Settlement, now time.Time) {
	if s.Limit != nil && c.hitLimit(s, now) {
		return
	}
	stats.Settled(s, now)
	if s.Ending == bridge.Foretold {
		c.emit(Answer{Turn: s.Messages[0].TurnID(), Text: s.Text, To: bridge.Origins(s.Messages)})
		return
	}
	if c.Stop != nil && s.Turn != nil && c.Stop.Turn == s.Turn.ID && (s.Ending == bridge.Empty || s.Ending == bridge.Displaced) {
		s.Ending = bridge.Stopped // a CLI that is stopped before its first token records nothing
	}
	out, status := outcome(s)
	if answer, is := out.(Answer); is && c.figuresInAnswers {
		answer.Tokens, answer.Figures = c.Queue.Tokens, c.figures()
		out = answer
	}
	if out != nil && !slices.ContainsFunc(s.Messages, isQuiet) {
		c.emit(naming(out, c.reportedIn(s.Turn)))
	}
	c.release(s.Turn, s.Messages, status, now)
}

func outcome(s bridge.Settlement) (Output, Status) {
	to := bridge.Origins(s.Messages)
	notice := func(text texts.Text) Output {
		if !slices.ContainsFunc(s.Messages, owed) {
			return nil // nobody in the chat is waiting
		}
		return Notice{Text: text, To: to}
	}
	switch s.Ending {
	case bridge.Answered:
		return Answer{Turn: s.Turn.ID, Text: s.Text, To: to, Local: s.Turn.Local, Prompt: s.Turn.Prompt}, Ready
	case bridge.Executed:
		if s.Text != "" {
			return Answer{Turn: s.Turn.ID, Text: s.Text, To: to, Verbatim: true}, Ready
		}
		return notice(texts.CommandDone.With(s.Messages[0].Command)), Ready
	case bridge.Failed:
		return Notice{Text: texts.TurnFailed, Detail: s.Text, Failed: true, To: to, Again: again(s.Messages)}, Failed
	case bridge.Declined:
		return Notice{Text: texts.PromptRefused, Detail: s.Text, Failed: true, To: to}, Failed
	case bridge.Stopped:
		return notice(texts.TurnStopped), Stopped
	case bridge.Displaced:
		return notice(texts.TurnDisplaced), Stopped
	case bridge.Empty:
		return notice(texts.TurnEmpty), Ready
	default:
		return nil, Ready
	}
}

// again names messages that have failed, for a person who wants them tried again.
func again(messages []bridge.Message) string {
	if len(messages) == 0 {
		return ""
	}
	return messages[0].Token
}

// owed reports whether somebody is still waiting to hear about m.
func owed(m bridge.Message) bool { return !m.Quiet && m.Answered == "" }

// giveUp settles messages that are in no turn with one notice.
func (c *core) giveUp(match func(bridge.Message) bool, notice Notice, now time.Time) {
	c.dismiss(nil, c.Queue.Remove(match), notice, now)
}

// giveUpWithTurn does the same for them and the running turn together.
func (c *core) giveUpWithTurn(match func(bridge.Message) bool, notice Notice, now time.Time) {
	var last bridge.Settlement
	if closed := c.Queue.Close(bridge.Abandoned, ""); len(closed) > 0 {
		last = closed[0]
	}
	c.dismiss(last.Turn, append(last.Messages, c.Queue.Remove(match)...), notice, now)
}

func (c *core) dismiss(turn *bridge.Turn, messages []bridge.Message, notice Notice, now time.Time) {
	status := Ready
	notice.To = bridge.Origins(slices.DeleteFunc(slices.Clone(messages), func(m bridge.Message) bool { return !owed(m) }))
	if len(notice.To) > 0 || turn != nil && len(messages) == 0 {
		if status = Stopped; notice.Failed {
			status, notice.Again = Failed, again(messages)
		}
		if len(notice.To) > 0 || notice.Failed {
			c.emit(notice)
		}
	}
	c.release(turn, messages, status, now)
}

// release ends the cards of what has been settled, and lets go of its inputs.
func (c *core) release(turn *bridge.Turn, messages []bridge.Message, status Status, now time.Time) {
	if turn == nil && len(messages) == 0 {
		return
	}
	c.bill()
	if turn != nil {
		c.endCard(c.turnView(turn, messages, turn.Narration), status, now)
		if c.Request != nil && c.Request.Turn == turn.ID {
			c.retireRequest()
		}
		c.unqueued, c.settledAt = false, now
		if m := c.Queue.First(atStage(bridge.Entered)); m != nil && len(messages) == 0 {
			m.Ahead = true // so what the screen shows is not its answer
		}
	}
	for _, m := range messages {
		c.endCard(c.pendingView(m), status, now)
		if m.Key != "" {
			c.settled = append(c.settled, m.Key)
		}
	}
	if !slices.ContainsFunc(messages, isQuiet) || slices.ContainsFunc(messages, owed) {
		c.emit(Settled{Turn: turn, Status: status, Messages: messages})
	}
	if c.Stop != nil && c.Stop.Turn != c.turnID() {
		c.Stop = nil
	}
	c.info.LastActive = now
	if c.screenDue = true; turn != nil || c.Queue.Turn == nil {
		c.worked, c.look.Output = false, ""
	}
}
