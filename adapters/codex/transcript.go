package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// planAccepted is what Codex types for the user when a plan is approved.
const planAccepted = "Implement the plan."

type record struct {
	Timestamp time.Time
	Type      string
	Payload   payload
}

type payload struct {
	Type   string
	Role   string
	TurnID string `json:"turn_id"`
	Item   struct {
		Type    string
		Phase   string
		Text    string
		Content []struct{ Text string }
	}
	Error *struct {
		Message string
		Info    any `json:"codex_error_info"`
	}
	Model, Effort string // of a turn's context
	counts

	// Of a tool's call and its output.
	CallID    string `json:"call_id"`
	Name      string
	Input     string
	Arguments string
	Output    json.RawMessage
}

func parse(line []byte) []bridge.Event {
	var r record
	if json.Unmarshal(line, &r) != nil {
		return nil
	}
	e := r.Payload.event(r.Timestamp)
	if r.Type == "turn_context" {
		e = bridge.Event{Kind: bridge.Usage, Gauge: bridge.Gauge{Model: r.Payload.Model, Effort: r.Payload.Effort}}
	}
	if e.Kind == "" {
		return nil
	}
	e.At = r.Timestamp
	return []bridge.Event{e}
}

func (p payload) event(at time.Time) bridge.Event {
	switch p.Type {
	case "item_completed":
		return p.item()
	case "custom_tool_call", "function_call":
		tool, detail := p.describe()
		return bridge.Event{Kind: bridge.ToolCall, ID: p.CallID, Tool: tool, Text: detail}
	case "custom_tool_call_output", "function_call_output":
		start := p.Output[:min(len(p.Output), 64)]
		failed := bytes.Contains(start, []byte(`"Script failed`)) || bytes.Contains(start, []byte(`"aborted by user`))
		return bridge.Event{Kind: bridge.ToolResult, ID: p.CallID, Failed: failed}
	case "token_count":
		return p.usage()
	case "turn_aborted":
		return bridge.Event{Kind: bridge.Interrupted}
	case "task_complete":
		if p.Error != nil && p.Error.Info == "usage_limit_exceeded" {
			return bridge.Event{Kind: bridge.Failure, Text: p.Error.Message, Limit: &bridge.Limit{Resets: statedReset(p.Error.Message, at)}}
		}
		if p.Error != nil {
			return bridge.Event{Kind: bridge.Failure, Text: adapters.Reason(p.Error.Message)}
		}
		// Its last_agent_message would leave out a plan, or a question that was asked without waiting.
		return bridge.Event{Kind: bridge.End}
	}
	return bridge.Event{}
}

func (p payload) item() bridge.Event {
	parts := []string{p.Item.Text}
	for _, part := range p.Item.Content {
		parts = append(parts, part.Text)
	}
	text := strings.Join(parts, "")
	switch p.Item.Type {
	case "UserMessage":
		if text == planAccepted {
			return bridge.Event{Kind: bridge.Woke}
		}
		return bridge.Event{Kind: bridge.Prompt, ID: p.TurnID, Text: text}
	case "AgentMessage", "Plan":
		return bridge.Event{Kind: bridge.Said, ID: p.Item.Phase, Text: text}
	case "ContextCompaction":
		return bridge.Event{Kind: bridge.Compacted}
	}
	return bridge.Event{}
}

// joinSteers makes a turn's further prompts part of it, unless the model had just answered: that answer must
// go out by itself. It also gives a limit the exact time of the quota that ran out in that turn.
// The mark is the turn's id, with a full stop after an answer, and that time.
func joinSteers(e *bridge.Event, mark *string) bool {
	turn, resets, _ := strings.Cut(*mark, " ")
	switch exhausted := exhaustedUntil(e.Quotas); {
	case e.Kind == bridge.Prompt:
		if e.ID != "" && e.ID == turn {
			e.Kind = bridge.Joined
		}
		*mark = e.ID
	case e.Kind == bridge.Said && e.ID != "commentary":
		*mark = strings.TrimSuffix(turn, ".") + ". " + resets
	case e.Kind == bridge.ToolCall, e.Kind == bridge.ToolResult:
		*mark = strings.TrimSuffix(turn, ".") + " " + resets
	case !exhausted.IsZero():
		*mark = turn + " " + exhausted.Format(time.RFC3339)
	case e.Limit != nil && resets != "":
		e.Limit.Resets, _ = time.Parse(time.RFC3339, resets)
	}
	return true
}

func (p payload) describe() (tool, detail string) {
	if patch, found := p.patch(); found {
		return "Edit", strings.Join(patchedFiles(patch), ", ")
	}
	if commands := p.commands(); len(commands) > 0 {
		return "Shell", commands[0]
	}
	var arguments map[string]any
	_ = json.Unmarshal([]byte(p.Arguments), &arguments) // a program has none
	return p.Name, cmp.Or(adapters.Subject(arguments), p.Input)
}

// commands returns the shell commands that a call's arguments, or its JavaScript, spell out.
func (p payload) commands() (commands []string) {
	for _, rest, found := strings.Cut(p.Input+p.Arguments, "cmd"); found; _, rest, found = strings.Cut(rest, "cmd") {
		value, isKey := strings.CutPrefix(strings.TrimLeft(rest, `" `), ":")
		var command string
		if isKey && json.NewDecoder(strings.NewReader(value)).Decode(&command) == nil {
			commands = append(commands, command)
		}
	}
	return commands
}
