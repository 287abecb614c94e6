package mockmodel

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Every reply claims this usage, which is far from any CLI's compaction limit.
const (
	InputTokens  = 1200
	OutputTokens = 34
)

// A protocol is one vendor's wire format, and the tools of the CLIs that use it.
type protocol interface {
	// parse fills in r. Only Gemini names the model and the method in the path.
	parse(path string, body []byte, r *Request) error
	reply(w *wire, r *Request) reply
	shell(r *Request, command string) *call
	ask(r *Request, question object) *call
}

// A reply sends nothing before its first use, so that the request can still be refused.
type reply interface {
	text(delta string)
	// end closes the reply, with a tool call unless it is nil.
	end(c *call)
}

type call struct {
	name      string
	arguments object
	source    string // instead of arguments, for a tool that takes a program
}

type object = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v) // of maps, slices and strings
	return string(data)
}

func newID(prefix string) string { return prefix + rand.Text() }

// wire writes a response. A client that has left shows in the request's context.
type wire struct{ w http.ResponseWriter }

func (w *wire) whole(v object) {
	w.w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprint(w.w, encode(v))
}

func (w *wire) data(line string) {
	w.w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w.w, "data: %s\n\n", line)
	_ = http.NewResponseController(w.w).Flush()
}

func (w *wire) event(kind string, v object) {
	v["type"] = kind
	w.w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w.w, "event: %s\n", kind)
	w.data(encode(v))
}

// content is a string or a list of blocks, as in three of the protocols.
type content []block

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) String() string {
	texts := make([]string, len(c))
	for i, b := range c {
		texts[i] = b.Text
	}
	return strings.Join(texts, "\n")
}

type message struct {
	Role    Role    `json:"role"`
	Content content `json:"content"`
}

func (r *Request) addMessage(m message) {
	if m.Role == Tool {
		r.add(Tool, m.Content.String())
		return
	}
	for _, b := range m.Content {
		if b.Type == "tool_result" {
			r.add(Tool, b.Content.String())
		} else {
			r.add(m.Role, b.Text)
		}
	}
}
