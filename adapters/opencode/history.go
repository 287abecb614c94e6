package opencode

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// A message is the same in the API and in the database. It changes until it is finished.
type message struct {
	Info  info
	Parts []part
}

type info struct {
	ID               string
	SessionID        string
	ParentID         string // of a reply: the last of the user's messages that the model was sent
	Role             string
	Time             struct{ Created, Completed int64 }
	Finish           string
	Summary          any // true for the reply that compacts the conversation
	ModelID, Variant string
	Cost             float64
	Tokens           struct {
		Total, Input, Output, Reasoning int
		Cache                           struct{ Read, Write int }
	}
	Error *failure
}

// usage is told once, when the reply is finished.
func (i info) usage() bridge.Event {
	used := i.Tokens
	return bridge.Event{
		Kind: bridge.Usage, Tokens: used.Total, Call: i.ID, Gauge: bridge.Gauge{Model: i.ModelID, Effort: i.Variant},
		Spent: bridge.Spend{Input: used.Input + used.Cache.Write, Cached: used.Cache.Read, Output: used.Output + used.Reasoning, Cost: i.Cost},
	}
}

type failure struct {
	Name string
	Data struct{ Message, ResponseBody string }
}

func (f failure) event() bridge.Event {
	if f.Name == "MessageAbortedError" {
		return bridge.Event{Kind: bridge.Interrupted}
	}
	return bridge.Event{Kind: bridge.Failure, Text: adapters.Reason(cmp.Or(f.Data.Message, f.Name)), Limit: f.limit()}
}

// refusal is the reason of a plugin of the user's that threw at a prompt, without the stack that follows it.
func (f failure) refusal() (reason string, refused bool) {
	reason, stack, _ := strings.Cut(f.Data.Message, "\n    at ")
	return strings.TrimPrefix(reason, "Error: "), strings.Contains(stack, "Plugin.trigger") && strings.Contains(stack, "createUserMessage")
}

type part struct {
	ID        string
	SessionID string
	Type      string
	Text      string
	Synthetic bool
	Metadata  struct {
		Ahead bool `json:"botmuxAhead"`
	}
	Time  struct{ Start, End int64 }
	Tool  string
	State struct {
		Status   string
		Input    map[string]any
		Metadata struct{ Exit int }
	}
}

// history is the cursor: how much of a conversation has been turned into events.
type history struct {
	Conversation string `json:"conversation,omitempty"`
	// Since and After are the time and the id of the last finished message.
	Since int64  `json:"since"`
	After string `json:"after,omitempty"`
	// Told is what has been reported of the message after that.
	Told []string `json:"told,omitempty"`
	Open bool     `json:"open,omitempty"` // a turn is running
	// Waiting means that a message which was sent ahead is still untaken. Joined is the last one that was taken.
	Waiting bool   `json:"waiting,omitempty"`
	Joined  string `json:"joined,omitempty"`
	// Cut is the Since of an earlier process that ended in mid-turn, until what it left has been cleared up.
	Cut int64 `json:"cut,omitempty"`
}

func resume(instance adapters.Instance) (h history) {
	started := instance.Started.UnixMilli()
	switch {
	case json.Unmarshal(instance.Cursor, &h) != nil || h.Conversation != instance.Conversation:
		return history{Conversation: instance.Conversation, Since: started}
	case h.Since >= started:
		return h
	case h.busy():
		h.Cut = h.Since
	}
	return history{Conversation: h.Conversation, Since: started, Cut: h.Cut}
}

func (h *history) busy() bool { return h.Open || h.Waiting }

func (h *history) isNews(m info) bool {
	return m.Time.Created > h.Since || m.Time.Created == h.Since && m.ID > h.After
}

// move goes on in another conversation, with the messages from since on.
func (h *history) move(conversation string, since int64) bridge.Event {
	*h = history{Conversation: conversation, Since: max(h.Since, since)}
	return bridge.Event{Kind: bridge.Rotated, ID: conversation}
}

// take returns the events that are new in a conversation's latest messages.
func (h *history) take(messages []message) (events []bridge.Event) {
	h.Waiting = slices.ContainsFunc(untaken(messages), func(m message) bool { return h.isNews(m.Info) })
	for i, m := range messages {
		if !h.isNews(m.Info) {
			continue
		}
		overtaken := slices.ContainsFunc(messages[i+1:], func(later message) bool { return later.Info.Role == "assistant" })
		read := h.prompt
		if m.Info.Role == "assistant" {
			read = h.reply
		}
		news, finished := read(m, overtaken)
		for _, e := range news {
			e.At = time.UnixMilli(m.Info.Time.Created)
			events = append(events, e)
		}
		if !finished {
			break
		}
		h.Since, h.After, h.Told = m.Info.Time.Created, m.Info.ID, nil
	}
	return events
}

// prompt waits for a user's message to have parts, which are stored after it.
func (h *history) prompt(m message, overtaken bool) (events []bridge.Event, finished bool) {
	text := m.typed()
	if text == "" {
		return m.report(), len(m.Parts) > 0 || overtaken
	}
	if m.sentAhead() {
		if !overtaken {
			return nil, false
		}
		h.Joined = m.Info.ID
	}
	kind := bridge.Prompt
	if h.Open {
		kind = bridge.Joined
	}
	h.Open = true
	return []bridge.Event{{Kind: kind, Text: text}}, true
}

func (m message) typed() (text string) {
	for _, p := range m.Parts {
		if p.Type == "text" && !p.Synthetic && m.Info.Role == "user" {
			text += p.Text
		}
	}
	return text
}

func (h *history) reply(m message, overtaken bool) (events []bridge.Event, finished bool) {
	finished = m.Info.Time.Completed > 0 || overtaken
	compacts := m.Info.Summary == true
	if !compacts {
		events = h.parts(m.Parts, finished)
	}
	if !finished {
		return events, false
	}
	switch events = append(events, m.Info.usage()); {
	case m.Info.Error != nil && m.Info.Error.Name != "ContextOverflowError": // which is compacted away
		return append(events, h.end(m.Info.Error.event())), true
	case compacts:
		return append(events, bridge.Event{Kind: bridge.Compacted}), true
	case m.Info.Finish == "" || m.Info.Finish == "tool-calls" || slices.ContainsFunc(m.Parts, isTool):
		return events, true
	case m.Info.ParentID != "" && m.Info.ParentID < h.Joined: // this call just missed that message, so another follows
		return events, true
	}
	return append(events, h.end(bridge.Event{Kind: bridge.End})), true
}

func isTool(p part) bool { return p.Type == "tool" }

func (h *history) end(e bridge.Event) bridge.Event {
	h.Open = false
	return e
}

// parts stops at unfinished text, so that it is not reported after the tool call that it led up to.
func (h *history) parts(parts []part, finished bool) (events []bridge.Event) {
	tell := func(id string, e bridge.Event) {
		if key := id + string(e.Kind); !slices.Contains(h.Told, key) {
			h.Told, events = append(h.Told, key), append(events, e)
		}
	}
	for _, p := range parts {
		switch {
		case p.Type == "text" && p.Time.End == 0 && !finished:
			return events
		case p.Type == "text":
			tell(p.ID, bridge.Event{Kind: bridge.Said, Text: p.Text})
		case isTool(p) && p.State.Status != "pending":
			tell(p.ID, bridge.Event{Kind: bridge.ToolCall, ID: p.ID, Tool: p.Tool, Text: adapters.Subject(p.State.Input)})
			if p.State.Status != "running" {
				failed := p.State.Status == "error" || p.State.Metadata.Exit != 0
				tell(p.ID, bridge.Event{Kind: bridge.ToolResult, ID: p.ID, Failed: failed})
			}
		}
	}
	return events
}

func (h *history) batch(events []bridge.Event) (adapters.Batch, error) {
	cursor, err := json.Marshal(h)
	return adapters.Batch{Events: events, Cursor: cursor}, err
}
