package sessiontest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/bridge"
	"botmux/session"
	"botmux/store"
	"botmux/terminal/panetest"
)

// patience is how long a Chat waits. It covers a real CLI's start on a busy machine.
const patience = 2 * time.Minute

// Chat is one session as its Audience hears it.
type Chat struct {
	ID  string
	rig *Rig
	t   testing.TB

	*heard
	sent int
}

type heard struct {
	mu      sync.Mutex
	outputs []session.Output
	frames  []session.View
}

// ears is the Audience of every Chat of a Rig.
type ears struct{ bySession sync.Map }

func (e *ears) of(id string) *heard {
	h, _ := e.bySession.LoadOrStore(id, &heard{})
	return h.(*heard)
}

func (e *ears) Prepare(info session.Info, out session.Output) func(*store.Tx) error {
	h := e.of(info.ID)
	return func(tx *store.Tx) error {
		tx.OnCommit(func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.outputs = append(h.outputs, out)
		})
		return nil
	}
}

func (e *ears) Show(info session.Info, view session.View) {
	h := e.of(info.ID)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.frames = append(h.frames, view)
}

// Open creates a session in the Rig's directory, or as spec says.
func (r *Rig) Open(spec ...session.Spec) *Chat {
	r.t.Helper()
	spec = append(spec, session.Spec{Workspace: session.Workspace{Dir: r.Dir}})
	spec[0].Bot, spec[0].Audience = "bot", testAudience
	var info session.Info
	panetest.Must(r.t, r.DB.Update(func(tx *store.Tx) (err error) {
		info, err = r.Create(tx, spec[0])
		return err
	}))
	return &Chat{ID: info.ID, rig: r, t: r.t, heard: r.ears.of(info.ID)}
}

// Say submits a message, or a slash command, and returns its Ref.
func (c *Chat) Say(text string) (ref string) {
	c.t.Helper()
	c.sent++
	input := session.Input{Text: text, Command: strings.HasPrefix(text, "/")}
	input.Ref, input.Sender = fmt.Sprint("m", c.sent), bridge.Sender{ID: "ou_ann", Name: "Ann"}
	panetest.Must(c.t, c.rig.DB.Update(func(tx *store.Tx) error { return c.rig.Submit(tx, c.ID, input) }))
	return input.Ref
}

// Do runs a command that must succeed.
func (c *Chat) Do(command session.Command) {
	c.t.Helper()
	panetest.Must(c.t, c.rig.Do(c.t.Context(), c.ID, command))
}

// Info is the session's Info now.
func (c *Chat) Info() session.Info {
	c.t.Helper()
	info, err := c.rig.Info(c.ID)
	panetest.Must(c.t, err)
	return info
}

// Screen is what the session's pane shows, or why it cannot be read.
func (c *Chat) Screen() string {
	pane, release, err := c.rig.Watch(c.t.Context(), c.ID)
	if err != nil {
		return err.Error()
	}
	defer release()
	screen, err := pane.Screen(c.t.Context())
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(strings.Join(screen.Lines, "\n"))
}

// Until waits for a condition, and fails with all that was heard and the screen.
func (c *Chat) Until(what string, holds func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited in vain for %s\nheard: %s\nscreen:\n%s", what, describe(Heard[session.Output](c)), c.Screen())
		}
	}
}

// Heard returns the outputs of one type so far.
func Heard[T session.Output](c *Chat) (outputs []T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, out := range c.outputs {
		if typed, ok := out.(T); ok {
			outputs = append(outputs, typed)
		}
	}
	return outputs
}

// Await waits for the first output of one type that matches.
func Await[T session.Output](c *Chat, match func(T) bool) (found T) {
	c.t.Helper()
	c.Until(fmt.Sprintf("a matching %T", found), func() bool {
		outputs := Heard[T](c)
		i := slices.IndexFunc(outputs, match)
		if i >= 0 {
			found = outputs[i]
		}
		return i >= 0
	})
	return found
}

// Settled waits for the Answer or Notice that settles a message.
func (c *Chat) Settled(ref string) session.Output {
	c.t.Helper()
	isRef := func(o bridge.Origin) bool { return o.Ref == ref }
	return Await(c, func(out session.Output) bool {
		answer, _ := out.(session.Answer)
		notice, _ := out.(session.Notice)
		return slices.ContainsFunc(answer.To, isRef) || slices.ContainsFunc(notice.To, isRef)
	})
}

// Answer waits for a message's answer, and fails if it gets a notice.
func (c *Chat) Answer(ref string) string {
	c.t.Helper()
	answer, ok := c.Settled(ref).(session.Answer)
	if !ok {
		c.t.Fatalf("%s got no answer but %+v\nscreen:\n%s", ref, c.Settled(ref), c.Screen())
	}
	return answer.Text
}

// Notice waits for the notice that settles a message, and fails if it gets an answer.
func (c *Chat) Notice(ref string) session.Notice {
	c.t.Helper()
	notice, ok := c.Settled(ref).(session.Notice)
	if !ok {
		c.t.Fatalf("%s got no notice but %+v", ref, c.Settled(ref))
	}
	return notice
}

// Streamed waits until a running turn's view shows text.
func (c *Chat) Streamed(text string) {
	c.t.Helper()
	c.Shown("streamed text "+text, func(v session.View) bool { return v.Status.Busy() && strings.Contains(v.Text, text) })
}

// Shown waits for a view, or a frame, that matches.
func (c *Chat) Shown(what string, match func(session.View) bool) {
	c.t.Helper()
	c.Until(what, func() bool {
		views := Heard[session.View](c)
		c.mu.Lock()
		defer c.mu.Unlock()
		return slices.ContainsFunc(append(views, c.frames...), match)
	})
}

// Reach waits until the session has a status.
func (c *Chat) Reach(status session.Status) {
	c.t.Helper()
	c.Until("the status "+string(status), func() bool { return c.Info().Status == status })
}

func describe(outputs []session.Output) string {
	var lines strings.Builder
	for _, out := range outputs {
		lines.WriteString("\n  " + bridge.Shorten(fmt.Sprintf("%T %+v", out, out), 400))
	}
	return lines.String()
}
