package mockmodel

import (
	"slices"
	"strings"
	"time"
)

// Request is one call of the model, whatever its protocol.
type Request struct {
	At      time.Time // when it arrived
	Done    time.Time // when its reply ended; zero until then
	Refused bool      // it got an error in place of a reply
	Model   string
	Effort  string // empty if none was asked for
	Key     string // with which it signed in
	// Prompt is the user's latest text, without what the CLI added around it.
	Prompt string
	// Results are those of the tool calls since Prompt: none at the start of a turn.
	Results []string
	// Parts are the instructions and the whole conversation.
	Parts []Part
	Tools []string // the names on offer
	Gates []string // those that the reply has reached

	stream bool
}

// Part is one block of a conversation.
type Part struct {
	Role Role
	Text string
}

// Role says who wrote a Part.
type Role string

// The roles of a Part.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Contains reports whether the model was sent text, in any role.
func (r Request) Contains(text string) bool {
	return slices.ContainsFunc(r.Parts, func(p Part) bool { return strings.Contains(p.Text, text) })
}

func (r *Request) add(role Role, text string) {
	if role == "developer" {
		role = System
	}
	if text != "" || role == Tool {
		r.Parts = append(r.Parts, Part{role, text})
	}
}

func (r *Request) findPrompt() {
	for _, part := range r.Parts {
		switch {
		case part.Role == Tool:
			r.Results = append(r.Results, part.Text)
		case part.Role == User && !injected(part.Text):
			r.Prompt, r.Results = part.Text, nil
		}
	}
}

// injected reports whether a CLI wrote this text in the user's name.
func injected(text string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc([]string{
		"<system-reminder>", "<environment_context>", "<session_context>", "<hook_context>",
		"<turn_aborted>", "[Request interrupted", "System: ", "Your claude.ai usage limit has reset",
	}, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
