package gemini

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

const (
	// rewritten is the record that ends a rewrite of the history. It goes no further than refine.
	rewritten bridge.Kind = "rewritten"
	// halted is a hook's end to a turn, which is a failure unless the model has answered.
	halted bridge.Kind = "halted"
	// replayWithin bounds a rewrite, should that record be missed.
	replayWithin = 5 * time.Second
)

// A record with the id of an earlier one replaces it.
type record struct {
	ID             string
	Timestamp      time.Time
	Type           string
	Content        content
	DisplayContent content // the prompt as typed, if files were added to it
	Model          string
	Tokens         struct{ Input, Cached, Output, Thoughts, Tool, Total int }
	ToolCalls      []toolCall
	Patch          *struct{} `json:"$patch"`
}

type toolCall struct {
	ID          string
	Name        string
	DisplayName string
	Args        json.RawMessage
	Status      string
}

func (c toolCall) pending() bool {
	return c.Status != "success" && c.Status != "error" && c.Status != "cancelled"
}

// content is a string where the model or the CLI speaks, and parts in prompts and in history that the CLI made up.
type content struct {
	spoken string
	parts  []struct{ Text string }
}

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.spoken) == nil {
		return nil
	}
	return json.Unmarshal(data, &c.parts)
}

// typed leaves out the context that Gemini and its hooks add in the user's name.
func (c content) typed() string {
	texts := []string{c.spoken}
	for _, part := range c.parts {
		if !adapters.Starting("<session_context>", "<hook_context>")(part.Text) {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "")
}

func parse(line []byte) []bridge.Event {
	var r record
	if json.Unmarshal(line, &r) != nil {
		return nil
	}
	events := r.events()
	for i := range events {
		events[i].At = r.Timestamp
	}
	return events
}

func (r record) events() []bridge.Event {
	if r.Patch != nil {
		return []bridge.Event{{Kind: rewritten}}
	}
	switch r.Type {
	case "user":
		return prompt(cmp.Or(r.DisplayContent.typed(), r.Content.typed()))
	case "gemini":
		return append(r.reply(), r.usage()...)
	case "error":
		return []bridge.Event{{Kind: bridge.Failure, Text: adapters.Reason(r.Content.spoken), Limit: limitIn(r.Content.spoken, r.Timestamp)}}
	case "warning":
		if reason, is := strings.CutPrefix(r.Content.spoken, "Agent execution blocked: "); is {
			return []bridge.Event{{Kind: bridge.Refused, Text: reason}}
		}
	case "info":
		if reason, is := strings.CutPrefix(r.Content.spoken, "Agent execution stopped: "); is {
			return []bridge.Event{{Kind: halted, Text: reason}}
		}
		if r.Content.spoken == "Request cancelled." {
			return []bridge.Event{{Kind: bridge.Interrupted}}
		}
	}
	return nil
}

func prompt(text string) []bridge.Event {
	text = strings.TrimSpace(text)
	switch {
	case strings.HasSuffix(text, "</state_snapshot>"), strings.HasPrefix(text, "<state_snapshot>"):
		return []bridge.Event{{Kind: bridge.Compacted}}
	case text == "", adapters.Starting("System: ", "[System: ", "I ran the following shell command:")(text):
		return nil
	}
	return []bridge.Event{{Kind: bridge.Prompt, Text: text}}
}

// reply gives a model call's text first, and its tools each time that the record is replaced.
func (r record) reply() (events []bridge.Event) {
	if len(r.ToolCalls) == 0 && r.Content.spoken != "" {
		return []bridge.Event{{Kind: bridge.Said, ID: r.ID, Text: r.Content.spoken}}
	}
	for _, call := range r.ToolCalls {
		if !call.pending() { // may follow the turn's end, when a ToolCall would begin another
			events = append(events, bridge.Event{Kind: bridge.ToolResult, ID: call.ID, Failed: call.Status != "success"})
			continue
		}
		var arguments map[string]any
		_ = json.Unmarshal(call.Args, &arguments) // the step then has no detail
		events = append(events, bridge.Event{
			Kind: bridge.ToolCall, ID: call.ID, Tool: cmp.Or(call.DisplayName, call.Name),
			Text: adapters.Subject(arguments),
		})
	}
	return events
}

func (r record) usage() []bridge.Event {
	used := r.Tokens
	if used.Total == 0 {
		return nil
	}
	return []bridge.Event{{
		Kind: bridge.Usage, Tokens: used.Total, Call: r.ID, Gauge: bridge.Gauge{Model: r.Model},
		Spent: bridge.Spend{Input: used.Input - used.Cached + used.Tool, Cached: used.Cached, Output: used.Output + used.Thoughts},
	}}
}

// refine drops what Gemini records a second time: a text whose token count came late,
// and the prompts that it keeps after a summary. The mark is that text's id, or the summary's time.
func (c *conn) refine(e *bridge.Event, mark *string) bool {
	summarized, err := time.Parse(time.RFC3339Nano, *mark)
	switch {
	case e.Kind == bridge.Usage:
		return err != nil || e.At.Sub(summarized) >= replayWithin
	case e.Kind == rewritten:
		*mark = ""
		return false
	case e.Kind == bridge.Said && e.ID == *mark, e.Kind == bridge.Prompt && err == nil && e.At.Sub(summarized) < replayWithin:
		return false
	case e.Kind == halted && c.asked.IsZero(), e.Kind == bridge.Refused && c.taken:
		return false
	case e.Kind == halted:
		e.Kind = bridge.Failure
	case e.Kind == bridge.Refused:
		e.ID = c.token // Gemini does not record the prompt
	case e.Kind == bridge.Said:
		*mark = e.ID
	case e.Kind == bridge.Compacted:
		*mark = e.At.Format(time.RFC3339Nano)
	}
	c.asked, c.taken = time.Time{}, c.taken || e.Kind == bridge.Prompt
	if e.Kind == bridge.Prompt || e.Kind == bridge.ToolResult && !e.Failed {
		c.asked = time.Now()
	}
	return true
}
