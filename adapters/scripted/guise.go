package scripted

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// GuiseVar holds a Guise as JSON.
const GuiseVar = "SCRIPTED_GUISE"

// A Guise has the scripted CLI pass for one that cannot be installed.
type Guise struct {
	Idle, Busy string // its footers
	Bypass     string // the argument that skips approvals
	// Transcript is a further file to write, in which {conversation} is filled in.
	Transcript string
	// Prompt and Said are its records, in which {text} stands for a JSON string.
	Prompt, Said string
}

// disguise takes the other CLI's arguments, of which it understands a conversation's id and Bypass.
func (c *cli) disguise(args []string) (conversation string, resume bool, err error) {
	conversation = uuid.NewString()
	for _, arg := range args {
		if id := arg[strings.IndexByte(arg, '=')+1:]; uuid.Validate(id) == nil {
			conversation = id
		}
	}
	_, resume = transcript(conversation)
	err = json.Unmarshal([]byte(os.Getenv(GuiseVar)), &c.guise)
	c.bypass = err == nil && slices.Contains(args, c.guise.Bypass)
	return conversation, resume, err
}

func (g *Guise) footer(busy bool) string {
	if busy {
		return "  " + g.Busy
	}
	return "  " + g.Idle
}

// record leaves the last line without its end, as the least convenient of these CLIs does.
func (g *Guise) record(conversation, role string, content block) {
	if g == nil || g.Transcript == "" || content.Type != "text" || strings.HasPrefix(content.Text, "[Request interrupted") {
		return
	}
	form := g.Said
	if role == "user" {
		form = g.Prompt
	}
	text, _ := json.Marshal(content.Text)
	appendTo(strings.ReplaceAll(g.Transcript, "{conversation}", conversation), []byte("\n"+strings.ReplaceAll(form, "{text}", string(text))))
}
