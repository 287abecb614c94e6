package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

const (
	// storedWithin is how long an accepted prompt may take to be stored.
	storedWithin = 10 * time.Second
	// stalledAfter is how long an open turn may be idle. A prompt is stored a moment before its turn starts.
	stalledAfter = 3 * time.Second
)

type object = map[string]any

// apiConn is a process that botmux started, and so has an API.
type apiConn struct {
	common
	api     *client
	feed    feed
	stop    context.CancelFunc // nil until the API is up
	running sync.WaitGroup

	conversation string // ahead of the history's until the next Read
	shown        bool   // the TUI has shown it
	here         bool   // it works in this process's directory
	behind       bool   // there are messages to read
	idleSince    time.Time
	failure      *failure
	ahead        string          // the token of a message that was sent during a turn, until it is seen stored
	tasks        []adapters.Task // as the last Read between turns found them
}

func connect(base common) (adapters.Conn, error) {
	c := &apiConn{common: base, api: &client{transport: &http.Transport{IdleConnTimeout: time.Second}}, behind: true}
	record, err := os.ReadFile(filepath.Join(c.instance.RunDir, accessFile))
	if err == nil {
		err = json.Unmarshal(record, &c.api.access)
	}
	conversation, noteErr := os.ReadFile(filepath.Join(c.instance.RunDir, conversationFile))
	if err = errors.Join(err, noteErr); err != nil {
		return nil, fmt.Errorf("find OpenCode's API: %w", err)
	}
	c.conversation, c.feed.wake = string(conversation), c.instance.Wake
	return c, nil
}

// listen waits for the TUI, because the API accepts requests before it is up and never answers those.
func (c *apiConn) listen() {
	ctx, stop := context.WithCancel(context.Background())
	c.stop = stop
	c.running.Go(func() { c.feed.run(ctx, c.api) })
}

// Close implements adapters.Conn.
func (c *apiConn) Close() {
	if c.stop != nil {
		c.stop()
	}
	c.running.Wait()
	c.api.transport.CloseIdleConnections()
}

func sessionPath(conversation, rest string) string {
	return "/session/" + url.PathEscape(conversation) + rest
}

func (c *apiConn) enter(conversation string) error {
	if err := os.WriteFile(filepath.Join(c.instance.RunDir, conversationFile), []byte(conversation), 0o600); err != nil {
		return err
	}
	c.conversation, c.shown, c.behind = conversation, false, true
	return nil
}

// arrive brings the conversation here, once.
func (c *apiConn) arrive(ctx context.Context) (err error) {
	if !c.here {
		err = c.bringHere(ctx)
		c.here = err == nil
	}
	return err
}

// Look implements adapters.Conn.
func (c *apiConn) Look(screen terminal.Screen, _ time.Time) adapters.Look {
	view := read(screen.Lines)
	if c.stop == nil && view.State != adapters.Unrecognized {
		c.listen()
	}
	switch {
	case view.State == adapters.Blocked && view.request:
		if dialog, found := c.request(); found {
			view.Dialog = dialog
		}
	case view.State == adapters.Ready && c.history.busy():
		view.State = adapters.Working // the TUI lags behind
	case view.State == adapters.Ready && view.home && c.shown:
		_ = c.enter("") // /new, of which no event tells; the next look tries again
	}
	c.shown = c.shown || view.State == adapters.Ready && !view.home
	view.Joins = view.State == adapters.Working && c.history.Open
	view.Tasks, view.Jobs = c.tasks, len(c.tasks) > 0
	view.Output, view.Retry = "", bridge.Retry{} // the API tells both in full
	return view.Look
}

// Read implements adapters.Conn.
func (c *apiConn) Read(ctx context.Context, _ adapters.Want) (adapters.Batch, error) {
	if c.stop == nil {
		return c.history.batch(nil)
	}
	events, err := c.read(ctx, c.feed.take())
	// A process that has ended has nothing to tell.
	if err != nil && !errors.Is(err, syscall.ECONNREFUSED) && !errors.Is(err, errNotFound) {
		return adapters.Batch{}, err
	}
	return c.history.batch(events)
}

func (c *apiConn) read(ctx context.Context, heard news) (events []bridge.Event, err error) {
	if err := c.fork(ctx); err != nil {
		return nil, err
	}
	c.behind = c.behind || heard.changed
	if heard.failure != nil {
		c.failure = heard.failure
	}
	for _, d := range heard.deltas {
		if d.conversation == c.conversation {
			events = append(events, bridge.Event{Kind: bridge.Delta, Text: d.text})
		}
	}
	for _, refusal := range heard.refusals {
		if refusal.conversation == c.conversation && (!c.history.Open || c.ahead != "") {
			events = append(events, bridge.Event{Kind: bridge.Refused, ID: c.ahead, Text: refusal.text})
			c.ahead = ""
		}
	}
	if err := c.arrive(ctx); err != nil {
		return events, err
	}
	since, err := c.followTerminal(ctx, heard.prompt)
	if err != nil {
		return events, err
	}
	if c.conversation != c.history.Conversation {
		events = append(events, c.history.move(c.conversation, since))
	}
	stalled, retrying, err := c.stalled(ctx)
	if err != nil || c.conversation == "" || !c.behind && !stalled {
		return append(events, retrying...), err
	}
	messages, err := c.since(ctx, c.history)
	if err != nil {
		return events, err
	}
	taken := c.history.take(messages)
	c.behind = false
	if slices.ContainsFunc(messages, func(m message) bool { return strings.Contains(m.typed(), c.ahead) }) {
		c.ahead = ""
	}
	if len(taken) > 0 {
		c.idleSince = time.Time{}
	} else if stalled {
		taken, err = c.wrapUp(ctx, messages)
	}
	if !c.history.Open {
		c.tasks = c.background(ctx)
	}
	if !c.history.Open && len(taken) > 0 {
		c.failure = nil
	}
	return append(events, taken...), err
}

// wrapUp ends a turn that has stalled, and takes back what it left untaken.
func (c *apiConn) wrapUp(ctx context.Context, messages []message) ([]bridge.Event, error) {
	events, err := c.takeBack(ctx, messages)
	switch {
	case err != nil || !c.history.Open:
		return events, err
	case c.failure != nil:
		return append(events, c.history.end(c.failure.event())), nil
	}
	// After a refused permission, or a stop between two tries.
	return append(events, c.history.end(bridge.Event{Kind: bridge.Interrupted})), nil
}

// followTerminal moves to the conversation in which a person has just typed, and says when that was.
func (c *apiConn) followTerminal(ctx context.Context, prompt info) (since int64, err error) {
	if prompt.SessionID == "" || prompt.SessionID == c.conversation || c.history.Open || !c.history.isNews(prompt) {
		return 0, nil
	}
	var session struct{ ParentID string }
	if err := c.api.get(ctx, sessionPath(prompt.SessionID, ""), &session); err != nil || session.ParentID != "" {
		return 0, err
	}
	return prompt.Time.Created, c.enter(prompt.SessionID)
}

// stalled reports a turn that has ended with no message to say so, and what there is to tell of one that is held up.
func (c *apiConn) stalled(ctx context.Context) (stalled bool, retrying []bridge.Event, err error) {
	if !c.history.busy() || c.behind {
		return false, nil, nil
	}
	var busy map[string]json.RawMessage
	if err := c.api.get(ctx, "/session/status", &busy); err != nil || busy[c.conversation] != nil {
		if c.idleSince = (time.Time{}); err == nil {
			retrying, err = c.retrying(ctx, busy[c.conversation])
		}
		return false, retrying, err
	}
	if c.idleSince.IsZero() {
		c.idleSince = time.Now()
	}
	return time.Since(c.idleSince) > stalledAfter, nil, nil
}

// since returns enough of the last messages to cover all that are news to a history.
func (c *apiConn) since(ctx context.Context, read history) ([]message, error) {
	for limit := 3; ; limit *= 4 {
		var messages []message
		err := c.api.get(ctx, sessionPath(c.conversation, fmt.Sprintf("/message?limit=%d", limit)), &messages)
		if err != nil || len(messages) < limit || !read.isNews(messages[0].Info) {
			return messages, err
		}
	}
}

// Submit leaves a person's draft alone, and sends nothing that the conversation already holds.
func (c *apiConn) Submit(ctx context.Context, pane terminal.Pane, submission adapters.Submission) error {
	if err := c.arrive(ctx); err != nil {
		return err
	}
	if !submission.Direct {
		return c.common.Submit(ctx, pane, submission)
	}
	if err := c.fork(ctx); err != nil {
		return err
	}
	if c.conversation == "" {
		if err := c.begin(ctx); err != nil {
			return err
		}
	}
	if taken, err := c.clearUp(ctx, submission.Token); taken || err != nil {
		return err
	}
	if sent, err := c.claim(ctx, submission.Token); sent || err != nil {
		return err
	}
	if err := c.api.post(ctx, "/tui/select-session", object{"sessionID": c.conversation}); err != nil {
		return err
	}
	text := object{"type": "text", "text": submission.Text}
	if c.ahead = ""; c.history.Open {
		text["metadata"], c.ahead = object{"botmuxAhead": true}, submission.Token
	}
	prompt := object{"parts": []object{text}}
	if provider, model, named := strings.Cut(c.api.Model, "/"); named {
		prompt["model"] = object{"providerID": provider, "modelID": model}
	}
	if c.api.Variant != "" {
		prompt["variant"] = c.api.Variant
	}
	c.behind, c.failure, c.idleSince = true, nil, time.Time{}
	return c.api.post(ctx, sessionPath(c.conversation, "/prompt_async"), prompt)
}

// begin creates a conversation, under the launch's tool policy.
func (c *apiConn) begin(ctx context.Context) error {
	settings := object{}
	denied, err := c.denials(ctx)
	if err != nil {
		return err
	} else if len(denied) > 0 {
		settings["permission"] = denied
	}
	var session struct{ ID string }
	if err := c.api.call(ctx, http.MethodPost, "/session", settings, &session); err != nil {
		return err
	}
	return c.enter(session.ID)
}

// claim notes that a message is about to be sent. If it has been noted before, it
// reports whether that try arrived, which shows only some time after the API has accepted it.
func (c *apiConn) claim(ctx context.Context, token string) (sent bool, err error) {
	path := filepath.Join(c.instance.RunDir, claimFile)
	if last, _ := os.ReadFile(path); string(last) != token {
		return false, os.WriteFile(path, []byte(token), 0o600)
	}
	for deadline := time.Now().Add(storedWithin); err == nil; err = adapters.Pause(ctx, storedWithin/50) {
		messages, err := c.since(ctx, c.history)
		sent = slices.ContainsFunc(messages, func(m message) bool { return strings.Contains(m.typed(), token) })
		if sent || err != nil || time.Now().After(deadline) {
			return sent, err
		}
	}
	return false, err
}

// Interrupt implements adapters.Conn.
func (c *apiConn) Interrupt(ctx context.Context, pane terminal.Pane) error {
	if !c.history.busy() {
		return c.common.Interrupt(ctx, pane) // a slash command's doing
	}
	return c.api.post(ctx, sessionPath(c.conversation, "/abort"), object{})
}
