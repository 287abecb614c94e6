package session

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/store"
)

// A role is a persona that a session's agent is given. It goes in the system prompt, for which an idle CLI is relaunched.
// Where that cannot be done, or would lose something, the next message carries it instead. The zero value is no role.
type role struct {
	Text string
	Key  string // a digest, which is all that a checkpoint keeps
}

func newRole(text string) role {
	if text == "" {
		return role{}
	}
	return role{text, fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))}
}

// inPrompt is what the role adds to the system prompt.
func (r role) inPrompt() string {
	if r.Text == "" {
		return ""
	}
	return "\n\n" + roleTag("This bot's operators have given you this role:\n\n"+r.Text)
}

// inMessage adds the role, or its end, to a message's context.
func (r role) inMessage(context string) string {
	words := "This bot's operators have taken back the role that you were given. From now on you have none."
	if r.Text != "" {
		words = "This bot's operators have given you this role. From now on it replaces any other, wherever you were given that:\n\n" + r.Text
	}
	return strings.TrimSpace(context + "\n" + roleTag(words))
}

func roleTag(words string) string { return "<botmux_role>\n" + disarm(words) + "\n</botmux_role>" }

// casting is what a checkpoint keeps of the roles that a conversation has been given, each by its Key.
type casting struct {
	Launched string `json:"launched,omitempty"` // the CLI was started with it
	Prompted string `json:"prompted,omitempty"` // the model gets it in its system prompt
	Told     string `json:"told,omitempty"`     // a message has carried it, which overrules Prompted
	Pasted   string `json:"pasted,omitempty"`   // what Told will be once the text in the input box is entered
	// Renewed means that Prompted is not what the conversation began with, which a CLI must be told at every launch.
	Renewed bool `json:"renewed,omitempty"`
}

// The values of casting.Told that are no Key.
const (
	toldNone   = "none"
	toldUnsure = "unsure"
)

// playing is the Key of the role that the agent goes by.
func (c casting) playing() string {
	if c.Told == toldNone {
		return ""
	}
	return cmp.Or(c.Told, c.Prompted)
}

// doubt is for when the conversation may have lost a message, or have begun anew from what the CLI was started with.
func (c *casting) doubt() {
	if c.Told != "" || c.Prompted != c.Launched {
		c.Told = toldUnsure
	}
}

// rotate is for a new conversation in the same process. Some CLIs show one only once it has a prompt.
func (c *casting) rotate(prompted bool) {
	if c.Prompted = c.Launched; !prompted {
		c.Told = ""
	}
	c.doubt()
}

// paste is for a message that carries r, if that is set. After a crash it may go in unnoticed.
func (c *casting) paste(r *role) {
	if c.Pasted = telling(r); r != nil {
		c.Told = toldUnsure
	}
}

func (c *casting) launch(started *launched) {
	switch c.Launched = started.Role; {
	case !started.Process.Resumed:
		*c = casting{Launched: started.Role, Prompted: started.Role}
	case started.Renews:
		c.Renewed, c.Prompted = c.Renewed || c.Prompted != started.Role, started.Role
	}
}

// enter takes in that a message has gone in. The role may have changed since its text was pasted.
func (c *casting) enter(t typing) {
	switch {
	case t.Message.Command != "":
		c.doubt()
	case telling(t.Role) != c.Pasted:
		c.Told = toldUnsure
	case t.Role != nil:
		c.Told = c.Pasted
	}
}

func isPrompting(m bridge.Message) bool { return isSubmitted(m) && m.Command == "" }

func telling(r *role) string {
	if r == nil {
		return ""
	}
	return cmp.Or(r.Key, toldNone)
}

// inheritCasting finds what the conversation that a session begins with was given in an earlier one.
func inheritCasting(tx *store.Tx, spec Spec) (casting, error) {
	var last Info
	var err error
	if spec.Fork != nil && spec.Fork.Session != "" {
		last.ID = spec.Fork.Session
	} else if conversation := cmp.Or(spec.Fork, &Fork{Conversation: spec.Conversation}).Conversation; conversation != "" {
		err = Each(tx, func(other Info) error {
			if other.Conversation == conversation && other.LastActive.After(last.LastActive) {
				last = other
			}
			return nil
		})
	}
	if last.ID == "" {
		return casting{}, err
	}
	earlier, _, _ := states.Get(tx, last.ID) // one that is damaged has nothing to hand on
	earlier.Cast.doubt()
	return earlier.Cast, err
}

// learnRole looks the role up whenever a launch or a message may need it.
func (a *actor) learnRole() error {
	c := &a.core
	untyped := func(m bridge.Message) bool { return m.Stage < bridge.Entered }
	if c.hooked.role == nil || c.Process != nil && c.Queue.First(untyped) == nil {
		return nil
	}
	return a.manager.DB.View(func(tx *store.Tx) error {
		if text := c.hooked.role(tx, c.info); text != c.role.Text {
			c.role = newRole(text)
		}
		return nil
	})
}

func (c *core) miscast() bool { return c.Cast.playing() != c.role.Key }

// roleFor returns the role that m must carry, or nil if the agent has it.
func (c *core) roleFor(m *bridge.Message) *role {
	if !c.miscast() || m.Command != "" {
		return nil
	}
	return new(c.role)
}

// recasts reports that the role has changed, and that a relaunch would put it in the system prompt and lose nothing.
func (c *core) recasts() bool {
	if !c.miscast() || c.Cast.Launched == c.role.Key || !c.traits.InjectsContext || c.info.Foreign != nil {
		return false
	}
	carriesOver := !c.Used || c.traits.Renews() && c.resumable && !c.blind()
	// While the CLI is Working, Background may be no more than the turn itself, which is waited for.
	hasWork := len(c.info.Background) > 0 || c.look.Jobs || c.look.Background && c.look.State == adapters.Ready
	return carriesOver && !hasWork && !c.theirs
}

// recast ends a CLI that is between turns, once a look has shown that the last one left no work behind.
func (c *core) recast() job {
	if !c.looked() {
		c.screenDue = true
		return nil
	}
	c.Process.Ending = toRest
	return killJob{}
}
