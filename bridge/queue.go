package bridge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Queue joins two streams, the messages typed into a CLI and the events that
// come out of it, and says how each message ended. Every message that is added
// leaves in exactly one [Settlement].
type Queue struct {
	Name     string    `json:"name"` // prefixes the IDs of turns that no message began
	Messages []Message `json:"messages,omitempty"`
	Turn     *Turn     `json:"turn,omitempty"`
	Unowned  int       `json:"unowned,omitempty"` // counts those turns
	Stream   string    `json:"stream,omitempty"`  // the end of the text that is streaming
	Tokens   int       `json:"tokens,omitempty"`
	Meter
	// Sent holds digests of what the agent sent before the transcript showed its turn.
	Sent []string `json:"sent,omitempty"`
	// Shared means that the CLI's own queue may also hold a prompt that was typed in the terminal.
	Shared bool `json:"shared,omitempty"`
}

// Settlement is how a turn, and the messages in it, ended.
type Settlement struct {
	Ending   Ending
	Text     string
	Turn     *Turn // nil if the messages never began one
	Messages []Message
	Limit    *Limit // of a turn that Failed at a usage limit
}

// Ending is the kind of a Settlement.
type Ending string

// The endings. Only Foretold leaves its messages in the queue.
const (
	Answered  Ending = "answered"  // Text is the answer
	Foretold  Ending = "foretold"  // Text is the answer; the turn's own ending follows
	Delivered Ending = "delivered" // the answer has gone out already, or the agent chose silence
	Executed  Ending = "executed"  // a slash command ran; Text is what it printed
	Empty     Ending = "empty"     // the turn ended with no text
	Displaced Ending = "displaced" // another prompt began first, and the CLI does not go back
	Stopped   Ending = "stopped"
	Failed    Ending = "failed"   // Text is the reason
	Declined  Ending = "declined" // a hook of the user's refused the prompt; Text is the reason
	Abandoned Ending = "abandoned"
)

// Apply takes in one event, and returns what it settled.
func (q *Queue) Apply(e Event, now time.Time) []Settlement {
	if e.Tokens > 0 {
		q.Tokens = e.Tokens
	}
	q.Read(e)
	q.noteRetry(e)
	switch e.Kind {
	case Prompt:
		return q.prompt(e, now)
	case Joined:
		q.join(e.Text, now)
	case Enqueued:
		for _, m := range q.named(e.Text) {
			m.advance(Queued, now)
		}
		q.Shared = q.Shared || !HasToken(e.Text)
	case Returned:
		for _, m := range q.named(e.Text) {
			if m.Stage < Running {
				m.Requeue()
			}
		}
	case Refused:
		return q.refuse(e)
	case Woke:
		if q.Turn == nil {
			q.open(nil, now)
		}
	case Continued:
		q.continueCut(now)
	case Delta:
		if q.Turn != nil || len(q.Messages) > 0 && q.Messages[0].Stage >= Entering {
			q.Stream = tail(q.Stream+e.Text, maxShown)
		}
	case Said:
		if strings.TrimSpace(e.Text) != "" {
			turn := q.working(now)
			turn.Reply = append(turn.Reply, e.Text)
		}
	case ToolCall:
		q.working(now).call(e)
	case ToolResult:
		if q.Turn != nil {
			q.Turn.result(e)
		}
	case Early:
		return q.foretell(e)
	case Printed:
		if q.ownCommand(now) {
			return q.Close(Executed, cmp.Or(q.Turn.Dialog, e.Text))
		}
	case End:
		return q.Finish(e.Text)
	case Interrupted:
		return q.Close(Stopped, "")
	case Failure:
		q.working(now)
		return q.fail(e)
	case Usage, Retrying, Compacted, Rotated:
	}
	return nil
}

func (q *Queue) fail(e Event) []Settlement {
	settled := q.Close(Failed, e.Text)
	settled[0].Limit = e.Limit
	return settled
}

// Keep takes back the messages of a turn that a usage limit has cut off, ahead of those that are still to be typed.
// Each gets a new token, or the transcript's record of this try would pass for the next.
func (q *Queue) Keep(messages []Message) {
	at := slices.IndexFunc(q.Messages, func(m Message) bool { return !m.Cut })
	if at < 0 {
		at = len(q.Messages)
	}
	for i, m := range messages {
		m.Requeue()
		m.Token, m.Cut, m.Ahead = NewToken(), true, false
		q.Messages = slices.Insert(q.Messages, at+i, m)
	}
}

// continueCut makes the turn that the CLI has begun by itself that of the messages that were kept.
func (q *Queue) continueCut(now time.Time) {
	for _, m := range q.Messages {
		if m.Cut && m.Stage == Waiting {
			q.Begin(m.Token, now)
		}
	}
	q.working(now)
}

// noteRetry keeps the turn's Retry until the model is heard from again.
func (q *Queue) noteRetry(e Event) {
	switch {
	case q.Turn == nil:
	case e.Kind == Retrying:
		q.Turn.Retry = e.Retry
		q.Turn.Retry.Cause = Shorten(strings.Join(strings.Fields(e.Retry.Cause), " "), maxDetail)
	case e.Kind == Delta, e.Kind == Said, e.Kind == ToolCall:
		q.Turn.Retry = Retry{}
	}
}

// refuse settles the prompt that a hook has turned down. Some CLIs have begun its turn by then.
func (q *Queue) refuse(e Event) []Settlement {
	refused := func(m Message) bool { return m.Stage >= Entering && strings.Contains(e.ID, m.Token) }
	if e.ID == "" {
		refused = func(m Message) bool { return m.Stage == Running || q.Turn == nil && m.Stage >= Entering }
	}
	switch m := q.First(refused); {
	case m == nil && e.ID != "":
		return nil
	case m == nil || m.Stage == Running:
		return q.Close(Declined, e.Text)
	}
	return []Settlement{{Ending: Declined, Text: e.Text, Messages: q.Remove(refused)}}
}

// ownCommand reports whether a record of a slash command is about one of ours.
// After a crash, it may be the first news that the command was entered.
func (q *Queue) ownCommand(now time.Time) bool {
	if m := q.First(func(m Message) bool { return m.Command != "" && m.Stage == Entering }); m != nil && q.Turn == nil {
		q.Begin(m.Token, now)
	}
	return q.Commanding()
}

func (q *Queue) prompt(e Event, now time.Time) (settled []Settlement) {
	// Some commands prompt the model, under a name that the CLI may have completed.
	if strings.HasPrefix(e.Text, "/") && q.ownCommand(now) && q.Turn.Answer() == "" && len(q.Turn.Steps) == 0 {
		return nil
	}
	named := q.named(e.Text)
	repeated := len(named) > 0 && named[0].Stage == Running
	if repeated || q.Turn != nil && q.Turn.Gathering && e.Queued {
		q.join(e.Text, now)
		return nil
	}
	// The CLI does one thing at a time, so whatever ran before is over.
	if settled = q.Finish(""); len(settled) > 0 && settled[0].Ending == Empty {
		settled[0].Ending = Displaced
	}
	q.join(e.Text, now)
	q.Turn.Gathering = e.Queued
	return settled
}

// join makes the messages in text part of the running turn, which it opens if need be.
func (q *Queue) join(text string, now time.Time) {
	named := q.named(text)
	switch {
	case q.Turn != nil:
	case len(named) > 0:
		q.open(named[0], now)
	default:
		q.open(nil, now)
		// An envelope of ours whose message was given up on is still no local turn.
		if !HasToken(text) {
			q.Turn.Local, q.Turn.Prompt = true, Shorten(strings.TrimSpace(text), maxPrompt)
		}
	}
	for _, m := range named {
		m.advance(Running, now)
	}
}

// named returns the messages whose token is in text.
func (q *Queue) named(text string) (found []*Message) {
	for i := range q.Messages {
		if m := &q.Messages[i]; m.Command == "" && strings.Contains(text, m.Token) {
			found = append(found, m)
		}
	}
	return found
}

// Requeue has a message that the CLI never took up typed again.
func (m *Message) Requeue() { m.Stage, m.Tries = Waiting, 0 }

func (m *Message) advance(to Stage, now time.Time) {
	if m.Stage < to {
		m.Stage, m.Since = to, now
	}
}

func (q *Queue) open(first *Message, now time.Time) {
	q.Turn = &Turn{Started: now, Sent: q.Sent}
	q.Sent = nil
	if first != nil {
		q.Turn.ID = first.TurnID()
		return
	}
	q.Unowned++
	q.Turn.ID = fmt.Sprintf("%s-%d", q.Name, q.Unowned)
}

// working returns the turn that output belongs to. Output with no prompt
// before it gets a turn of its own, so that it is not lost.
func (q *Queue) working(now time.Time) *Turn {
	if q.Turn == nil {
		q.open(nil, now)
	}
	q.Turn.Gathering = false
	return q.Turn
}

// Begin starts the turn of a message that no Prompt will announce: a slash
// command, or any message to a CLI whose transcript cannot be read.
func (q *Queue) Begin(token string, now time.Time) {
	if m := q.Find(token); m != nil {
		if q.Turn == nil {
			q.open(m, now)
		}
		m.advance(Running, now)
	}
}

// foretell releases an answer before the transcript has it, if nothing can be ahead of it.
func (q *Queue) foretell(e Event) []Settlement {
	i := slices.IndexFunc(q.Messages, func(m Message) bool { return m.Answered == "" })
	if i < 0 || strings.TrimSpace(e.Text) == "" {
		return nil
	}
	m := &q.Messages[i]
	foreignTurn := q.Turn != nil && len(q.InTurn()) == 0
	if m.Ahead || m.Tries == 0 || m.Stage == Queued || foreignTurn || !strings.Contains(e.ID, m.Token) {
		return nil
	}
	m.Answered = digest(e.Text)
	sent := q.Sent
	if m.Stage == Running {
		sent = q.Turn.Sent
	}
	if slices.Contains(sent, m.Answered) || strings.TrimSpace(e.Text) == NothingToSend {
		return nil
	}
	return []Settlement{{Ending: Foretold, Text: e.Text, Messages: []Message{*m}}}
}

// NoteSent records that the agent has sent text itself, so that the same final text is left out.
func (q *Queue) NoteSent(text string) {
	sent := &q.Sent
	if q.Turn != nil && !q.foretold() {
		sent = &q.Turn.Sent
	}
	if *sent = append(*sent, digest(text)); len(*sent) > maxSteps {
		*sent = (*sent)[1:]
	}
}

func (q *Queue) foretold() bool {
	return slices.ContainsFunc(q.InTurn(), func(m Message) bool { return m.Answered != "" })
}

// Finish ends the running turn in the ordinary way. stated, if set, is the CLI's own account of the answer.
func (q *Queue) Finish(stated string) []Settlement {
	turn := q.Turn
	if turn == nil {
		return nil
	}
	if strings.TrimSpace(stated) != "" {
		turn.Reply = []string{stated}
	}
	turn.Final = turn.Answer()
	q.dropForetold()
	answer := turn.Answer()
	switch {
	case answer == "" && q.Commanding():
		return q.Close(Executed, turn.Dialog)
	case answer == "" && len(turn.Sent) == 0 && !q.foretold():
		return q.Close(Empty, "")
	case answer == "" || strings.TrimSpace(answer) == NothingToSend || q.wentOut(answer):
		return q.Close(Delivered, "")
	}
	return q.Close(Answered, answer)
}

// dropForetold leaves the blocks that follow an early answer: a user's own hook can make the agent go on after it.
func (q *Queue) dropForetold() {
	if !q.foretold() {
		return
	}
	reply := q.Turn.Reply
	for end := len(reply); end > 0; end-- {
		if q.wentOut(reply[end-1]) || q.wentOut(strings.Join(reply[:end], "")) {
			q.Turn.Reply = reply[end:]
			return
		}
	}
}

func (q *Queue) wentOut(text string) bool {
	sum := digest(text)
	return slices.Contains(q.Turn.Sent, sum) ||
		slices.ContainsFunc(q.InTurn(), func(m Message) bool { return m.Answered == sum })
}

// Close ends the running turn, if there is one, with the given ending.
func (q *Queue) Close(ending Ending, text string) []Settlement {
	turn := q.Turn
	if turn == nil {
		return nil
	}
	if ending == Answered || ending == Delivered {
		turn.Reply = nil
	}
	turn.demoteReply()
	turn.Retry = Retry{}
	for i := range turn.Steps {
		if step := &turn.Steps[i]; step.State == StepRunning {
			step.State = StepFailed
			if ending == Answered || ending == Delivered {
				step.State = StepDone
			}
		}
	}
	messages := q.Remove(func(m Message) bool { return m.Stage == Running })
	q.Turn, q.Stream, q.Shared = nil, "", false
	return []Settlement{{Ending: ending, Text: text, Turn: turn, Messages: messages}}
}

// Remove takes out the messages that match, which the caller must then account for.
func (q *Queue) Remove(match func(Message) bool) (removed []Message) {
	q.Messages = slices.DeleteFunc(q.Messages, func(m Message) bool {
		if !match(m) {
			return false
		}
		removed = append(removed, m)
		return true
	})
	if len(q.Messages) == 0 {
		q.Messages = nil // an idle session keeps no room for them
	}
	return removed
}

// Find returns the message with token, or nil. The pointer lasts until the queue next changes.
func (q *Queue) Find(token string) *Message {
	return q.First(func(m Message) bool { return m.Token == token })
}

// First returns the oldest message that matches, or nil.
func (q *Queue) First(match func(Message) bool) *Message {
	if i := slices.IndexFunc(q.Messages, match); i >= 0 {
		return &q.Messages[i]
	}
	return nil
}

// InTurn returns the messages of the running turn.
func (q *Queue) InTurn() (messages []Message) {
	for _, m := range q.Messages {
		if m.Stage == Running {
			messages = append(messages, m)
		}
	}
	return messages
}

// Commanding reports whether the running turn is a slash command's.
func (q *Queue) Commanding() bool {
	return q.First(func(m Message) bool { return m.Stage == Running && m.Command != "" }) != nil
}

// Idle reports whether nothing runs and nothing waits.
func (q *Queue) Idle() bool { return q.Turn == nil && len(q.Messages) == 0 }
