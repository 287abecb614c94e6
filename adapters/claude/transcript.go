package claude

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"botmux/adapters"
	"botmux/bridge"
)

// record is what we read of a transcript line. Most lines are bookkeeping.
type record struct {
	Type, Subtype, Operation string
	Timestamp                time.Time
	Content                  content
	PromptSource, RowSource  string
	Effort                   string
	APIError                 string
	QuotaLimits              struct{ ResetsAt int64 }
	Origin                   origin
	Message                  struct {
		ID, Model string
		Content   content
		Usage     struct {
			Input   int `json:"input_tokens"`
			Created int `json:"cache_creation_input_tokens"`
			Read    int `json:"cache_read_input_tokens"`
			Output  int `json:"output_tokens"`
		}
	}
	Attachment struct {
		Type, CommandMode string
		Prompt            content
		Origin            origin
	}
	PromptSubmitEnding struct {
		Ending     struct{ Kind, Reason string }
		PromptKept bool
	}
	IsSidechain, IsMeta, IsCompactSummary, IsAPIErrorMessage bool
}

type origin struct{ Kind string }

// human also holds for versions that do not say.
func (o origin) human() bool { return o.Kind == "" || o.Kind == "human" }

type block struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
}

// content is a string, or a list of blocks.
type content []block

func (c *content) UnmarshalJSON(raw []byte) error {
	var text string
	if len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &text) == nil {
		*c = content{{Type: "text", Text: text}}
	} else {
		_ = json.Unmarshal(raw, (*[]block)(c)) // another shape is no conversation
	}
	return nil
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// parse returns the events in one line of a transcript.
func parse(line []byte) []bridge.Event {
	var r record
	_ = json.Unmarshal(line, &r) // a field of an unexpected type leaves the others usable
	if r.IsSidechain {
		return nil
	}
	var events []bridge.Event
	switch r.Type {
	case "user":
		events = r.user()
	case "assistant":
		events = r.assistant()
	case "system":
		events = r.system()
	case "queue-operation":
		events = r.queue()
	case "attachment":
		if a := r.Attachment; a.Type == "queued_command" && a.Origin.human() && a.CommandMode != "task-notification" {
			events = one(bridge.Joined, a.Prompt.text())
		}
	}
	for i := range events {
		events[i].At = r.Timestamp
	}
	return events
}

func one(kind bridge.Kind, text string) []bridge.Event {
	return []bridge.Event{{Kind: kind, Text: text}}
}

func (r record) user() (events []bridge.Event) {
	for _, b := range r.Message.Content {
		if b.Type == "tool_result" {
			events = append(events, bridge.Event{Kind: bridge.ToolResult, ID: b.ToolUseID, Failed: b.IsError})
		}
	}
	text := r.Message.Content.text()
	typed := r.Origin.Kind == "human"
	switch {
	case r.Origin.Kind == "auto-continuation":
		return one(bridge.Continued, "")
	case len(events) > 0 || r.IsMeta || r.IsCompactSummary:
		return events
	case !r.Origin.human() || !typed && strings.HasPrefix(text, "<task-notification>"):
		return []bridge.Event{{Kind: bridge.Woke, ID: inside(text, "task-id"), Text: inside(text, "summary")}}
	case typed:
	case strings.HasPrefix(text, "[Request interrupted by user"):
		return one(bridge.Interrupted, "")
	case strings.HasPrefix(text, "<bash-input>"):
		return one(bridge.Prompt, "!"+inside(text, "bash-input"))
	case strings.HasPrefix(text, "<local-command-std"):
		return printed(text)
	case r.RowSource != "" || strings.HasPrefix(text, "<command-") || strings.HasPrefix(text, "<bash-"):
		return nil
	}
	if strings.HasPrefix(text, "<command-") {
		text = strings.TrimSpace(inside(text, "command-name") + " " + inside(text, "command-args"))
	}
	return []bridge.Event{{Kind: bridge.Prompt, Text: text, Queued: r.PromptSource == "queued"}}
}

func (r record) assistant() (events []bridge.Event) {
	if r.IsAPIErrorMessage {
		return []bridge.Event{{Kind: bridge.Failure, Text: r.Message.Content.text(), Limit: r.limit()}}
	}
	if r.Message.Model == "<synthetic>" {
		return nil // filler with which a resumed CLI closes a turn that was cut off
	}
	for _, b := range r.Message.Content {
		switch b.Type {
		case "text":
			events = append(events, bridge.Event{Kind: bridge.Said, Text: b.Text})
		case "tool_use":
			events = append(events, bridge.Event{Kind: bridge.ToolCall, ID: b.ID, Tool: b.Name, Text: parseInput(b.Input).summary()})
		}
	}
	return append(events, r.usage())
}

// usage is the same on each of the records that one reply's blocks become.
func (r record) usage() bridge.Event {
	used := r.Message.Usage
	spent := bridge.Spend{Input: used.Input + used.Created, Cached: used.Read, Output: used.Output}
	return bridge.Event{
		Kind: bridge.Usage, Tokens: spent.Tokens(), Spent: spent, Call: r.Message.ID, Gauge: bridge.Gauge{Model: r.Message.Model, Effort: r.Effort},
	}
}

// limit is nil also for a spending cap, which names no reset and is not lifted by waiting.
func (r record) limit() *bridge.Limit {
	if r.APIError != "usage_limit_reached" || r.QuotaLimits.ResetsAt == 0 {
		return nil
	}
	return &bridge.Limit{Resets: time.Unix(r.QuotaLimits.ResetsAt, 0)}
}

func (r record) queue() []bridge.Event {
	switch text := r.Content.text(); {
	case strings.HasPrefix(text, "<task-notification>"):
	case r.Operation == "enqueue":
		return one(bridge.Enqueued, text)
	case strings.HasPrefix(r.Operation, "pop"):
		return one(bridge.Returned, text)
	}
	return nil
}

func (r record) system() []bridge.Event {
	if ending := r.PromptSubmitEnding; ending.Ending.Kind != "" {
		refused := bridge.Event{Kind: bridge.Refused, Text: ending.Ending.Reason}
		if !ending.PromptKept {
			refused.ID = r.Content.text() // it quotes the prompt, which has no record of its own
		}
		return []bridge.Event{refused}
	}
	switch r.Subtype {
	case "turn_duration":
		return one(bridge.End, "")
	case "compact_boundary":
		return one(bridge.Compacted, "")
	case "local_command":
		if text := r.Content.text(); strings.HasPrefix(text, "<local-command-std") {
			return printed(text)
		}
	}
	return nil
}

func printed(text string) []bridge.Event {
	output := cmp.Or(inside(text, "local-command-stdout"), inside(text, "local-command-stderr"))
	return one(bridge.Printed, strings.TrimSpace(ansi.Strip(output)))
}

func inside(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return inner
}

// toolInput is the part of the built-in tools' arguments that people want to see.
type toolInput struct {
	Command, Description, Pattern, URL, Query, Skill, Plan, Content string

	FilePath  string `json:"file_path"`
	OldString string `json:"old_string"`
	NewString string `json:"new_string"`
	All       bool   `json:"replace_all"`
	Questions []adapters.Asked
}

func parseInput(raw json.RawMessage) (input toolInput) {
	_ = json.Unmarshal(raw, &input) // another tool's arguments may have these names and other types
	return input
}

func (t toolInput) summary() string {
	if len(t.Questions) > 0 {
		return t.Questions[0].Question
	}
	return cmp.Or(t.Command, t.FilePath, t.Pattern, t.URL, t.Query, t.Skill, t.Description)
}
