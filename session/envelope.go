package session

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"botmux/terminal"
)

// The two ways in which typed text begins. Either keeps a leading `!` or `/` from acting.
const (
	envelopeOpening = `<user_message id="`
	// sharedOpening is for a terminal that a person reads along in.
	sharedOpening = "[chat "
)

const answerBySend = "Your terminal output does not reach the chat. Deliver every answer with `botmux send`."

// ownTags are the tags that botmux puts around a message, which its text must not be able to forge.
var ownTags = []string{
	"user_message", "message_end", "sender", "attachments", "mentions", "quoted", "available_bots", "botmux_", "pasted_content",
}

// envelope is what is typed for a message. Its token is on both the first and
// the last line, since an input box shows only one end of a long text.
func envelope(input storedInput, instructions string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s%s\">\n%s\n</user_message>\n", envelopeOpening, input.Token, disarm(terminal.Pasteable(input.Text)))
	if sender := input.Sender; sender.ID != "" {
		kind := "user"
		if sender.Bot {
			kind = "bot"
		}
		fmt.Fprintf(&out, "<sender type=\"%s\" open_id=\"%s\" name=\"%s\" />\n", kind, attribute(sender.ID), attribute(sender.Name))
	}
	if input.Context != "" {
		out.WriteString(strings.TrimSpace(input.Context) + "\n")
	}
	if instructions != "" {
		fmt.Fprintf(&out, "<botmux_routing>\n%s\n</botmux_routing>\n", strings.TrimSpace(instructions))
	}
	fmt.Fprintf(&out, "<message_end id=\"%s\" />", input.Token)
	return terminal.Pasteable(out.String())
}

// withNote adds botmux's own word to a message's context.
func withNote(context, note string) string {
	if note == "" {
		return context
	}
	return strings.TrimSpace(context + "\n<botmux_note>\n" + disarm(note) + "\n</botmux_note>")
}

// sharedEnvelope is the least that still marks a message as ours.
func sharedEnvelope(input storedInput) string {
	text := disarm(terminal.Pasteable(input.Text)) + "\n" + input.Context
	return terminal.Pasteable(sharedOpening + input.Token + "] " + strings.TrimSpace(text))
}

func attribute(value string) string {
	return html.EscapeString(strings.Join(strings.Fields(value), " "))
}

// disarm escapes the `<` of our own tags, and leaves all other text as it is.
func disarm(text string) string {
	pieces := strings.Split(text, "<")
	var out strings.Builder
	out.WriteString(pieces[0])
	for _, piece := range pieces[1:] {
		name := strings.TrimLeft(piece, "/ \t\n")
		if slices.ContainsFunc(ownTags, func(tag string) bool { return len(name) >= len(tag) && strings.EqualFold(name[:len(tag)], tag) }) {
			out.WriteString("&lt;")
		} else {
			out.WriteString("<")
		}
		out.WriteString(piece)
	}
	return out.String()
}
