package declared

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// limit is a rule's name for a Failure that a usage limit has caused.
const limit bridge.Kind = "limit"

// callError is a rule's name for a call that has failed, which the CLI may or may not make again.
const callError bridge.Kind = "error"

var eventKinds = []bridge.Kind{
	bridge.Prompt, bridge.Said, bridge.ToolCall, bridge.ToolResult, bridge.Usage,
	bridge.End, bridge.Interrupted, bridge.Failure, bridge.Compacted, bridge.Retrying, limit, callError,
}

// A transcript is a file with one JSON value per line, and the rules that find events in a line.
type transcript struct {
	Paths     []string `json:"paths"`
	Time      field    `json:"time"`
	Directory field    `json:"directory"`
	Records   []rule   `json:"records"`
	// Portable means that the file is all there is to a conversation, so that a copy of it can be resumed.
	Portable bool `json:"portable"`
	// Dashes are the characters of a directory that become dashes in a path.
	Dashes pattern `json:"dashes"`

	homes homeVars
}

type rule struct {
	Event bridge.Kind `json:"event"`
	When  conditions  `json:"when"`
	// Each, if set, names a list. Where and the fields below then apply to each of its items.
	Each   field      `json:"each"`
	Where  conditions `json:"where"`
	Text   field      `json:"text"`
	Remove pattern    `json:"remove"`
	ID     field      `json:"id"`
	Tool   field      `json:"tool"`
	Tokens field      `json:"tokens"`
	Failed conditions `json:"failed"`

	Model  field `json:"model"`
	Effort field `json:"effort"`
	Window field `json:"window"`
	// Input includes Cached, as most providers count it.
	Input  field `json:"input"`
	Cached field `json:"cached"`
	Output field `json:"output"`
	Cost   field `json:"cost"`

	Attempt field `json:"attempt"`
	Resets  field `json:"resets"`
}

// A field is keys joined by dots. It passes through lists, and so may have several values.
type field string

// conditions hold if each field's text is wholly matched. A missing field is empty.
type conditions map[field]whole

type whole struct{ *regexp.Regexp }

func (w *whole) UnmarshalText(text []byte) (err error) {
	w.Regexp, err = regexp.Compile("(?s)^(?:" + string(text) + ")$")
	return err
}

func (c conditions) hold(value any) bool {
	for f, want := range c {
		if want.Regexp == nil || !want.MatchString(f.text(value)) {
			return false
		}
	}
	return true
}

func (f field) values(value any) []any {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		var all []any
		for _, item := range value {
			all = append(all, f.values(item)...)
		}
		return all
	}
	if f == "" {
		return []any{value}
	}
	object, _ := value.(map[string]any)
	key, rest, _ := strings.Cut(string(f), ".")
	return field(rest).values(object[key])
}

// text joins a field's values. An object, such as a tool's arguments, stands for its most telling member.
func (f field) text(value any) string {
	if f == "" {
		return ""
	}
	var text strings.Builder
	for _, v := range f.values(value) {
		switch v := v.(type) {
		case map[string]any:
			text.WriteString(cmp.Or(adapters.Subject(v), "…"))
		case float64:
			text.WriteString(strconv.FormatFloat(v, 'f', -1, 64))
		default:
			fmt.Fprint(&text, v)
		}
	}
	return text.String()
}

// count also adds up fields that are joined by plus signs.
func (f field) count(value any) (sum int) {
	for part := range strings.SplitSeq(string(f), "+") {
		n, _ := strconv.Atoi(field(part).text(value))
		sum += n
	}
	return sum
}

// moment reads an RFC 3339 time, or a Unix time in seconds or milliseconds. It is zero for anything else.
func (f field) moment(value any) time.Time {
	switch n := int64(f.count(value)); {
	case n > 1e11:
		return time.UnixMilli(n)
	case n > 0:
		return time.Unix(n, 0)
	}
	at, _ := time.Parse(time.RFC3339, f.text(value))
	return at
}

func (t *transcript) yields(kind bridge.Kind) bool {
	return slices.ContainsFunc(t.Records, func(r rule) bool { return r.Event == kind })
}

func (t *transcript) parse(line []byte) (events []bridge.Event) {
	var record any
	if json.Unmarshal(line, &record) != nil {
		return nil
	}
	at, _ := time.Parse(time.RFC3339, t.Time.text(record))
	for _, r := range t.Records {
		if !r.When.hold(record) {
			continue
		}
		for _, item := range r.Each.values(record) {
			if e, found := r.event(item); found {
				e.At = at
				events = append(events, e)
			}
		}
	}
	return events
}

func (r rule) event(item any) (e bridge.Event, found bool) {
	e = bridge.Event{Kind: r.Event, Text: r.Text.text(item), ID: r.ID.text(item), Tool: r.Tool.text(item)}
	e.Tokens, e.Gauge = r.Tokens.count(item), bridge.Gauge{Model: r.Model.text(item), Effort: r.Effort.text(item), Window: r.Window.count(item)}
	e.Spent = bridge.Spend{Input: r.Input.count(item) - r.Cached.count(item), Cached: r.Cached.count(item), Output: r.Output.count(item)}
	_ = json.Unmarshal([]byte(r.Cost.text(item)), &e.Spent.Cost) // unlike ParseFloat, it takes no NaN
	if r.Remove.Regexp != nil {
		e.Text = r.Remove.ReplaceAllString(e.Text, "")
	}
	e.Text = strings.TrimSpace(e.Text)
	switch e.Kind {
	case bridge.ToolResult:
		e.Failed = len(r.Failed) > 0 && r.Failed.hold(item)
	case bridge.Usage:
		e.Call = e.ID
	case bridge.Retrying:
		e.Retry = bridge.Retry{Attempt: r.Attempt.count(item), Cause: cmp.Or(e.Text, "…")}
	case limit:
		e.Kind, e.Limit = bridge.Failure, &bridge.Limit{Resets: r.Resets.moment(item)}
	default:
	}
	empty := (e.Kind == bridge.Prompt || e.Kind == bridge.Said) && e.Text == "" || e.Kind == bridge.ToolCall && e.Tool == ""
	return e, !empty && r.Where.hold(item)
}
