package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"botmux/assets/texts"
	"botmux/terminal"
)

const (
	// maxFrame is the most that a browser may send at once.
	maxFrame = 1 << 20
	// scrollbackRows is how far back a viewer can scroll.
	scrollbackRows = 2000
	// recheckEvery is how soon an open socket learns of a new state, a new pane or a lost right.
	recheckEvery = time.Second
	// heartbeatEvery keeps proxies from closing a quiet socket, and lets the page notice a dead one.
	heartbeatEvery = 20 * time.Second
	// sendTimeout drops a browser that has stopped reading.
	sendTimeout = 30 * time.Second
)

// An event is a text message to the page. The pane's output goes as binary
// messages, and so do keys. The page's text messages are questions: askAwake, or else for the scrollback.
type event struct {
	State      *State     `json:"state,omitempty"`
	Screen     *size      `json:"screen,omitempty"` // start afresh, at this size
	Scrollback string     `json:"scrollback,omitempty"`
	Awake      *bool      `json:"awake,omitempty"` // whether a CLI would get keys now
	Notice     texts.Text `json:"notice,omitzero"`
}

// askAwake comes before a text, which the page keeps if no CLI would get it.
const askAwake = "awake"

type size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// A viewer is one socket. It outlives the CLI's restarts, attaching to each pane in turn.
type viewer struct {
	*Terminals
	visit
	socket *websocket.Conn
	wanted atomic.Bool // a writer waits for a CLI

	attached sync.Mutex
	pane     terminal.Pane // nil between panes
	view     terminal.View
}

func (t *Terminals) serveSocket(w http.ResponseWriter, r *http.Request, admitted visit) error {
	if admitted.access == mayClaim {
		return texts.LinkInvalid
	}
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // guard has checked Origin
	if err != nil {
		return nil // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(maxFrame)
	v := &viewer{Terminals: t, visit: admitted, socket: socket}
	v.wanted.Store(v.access == mayWrite)
	leave, ok := t.seat(v.pass.session)
	if !ok {
		_ = v.tell(r.Context(), event{Notice: texts.TooManyViewers.With(MaxViewers)})
		_ = socket.Close(websocket.StatusTryAgainLater, "")
		return nil
	}
	defer leave()
	pumps, ctx := errgroup.WithContext(r.Context())
	for _, pump := range []func(context.Context) error{v.followState, v.followPanes, v.listen} {
		pumps.Go(func() error { return pump(ctx) })
	}
	t.Log.Debug("a viewer left", "session", v.pass.session, "why", pumps.Wait())
	return nil
}

func (v *viewer) send(ctx context.Context, kind websocket.MessageType, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return v.socket.Write(ctx, kind, data)
}

func (v *viewer) tell(ctx context.Context, e event) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return v.send(ctx, websocket.MessageText, data)
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(recheckEvery):
		return nil
	}
}

// followState keeps the page's header true, and fails once the viewer's link does.
func (v *viewer) followState(ctx context.Context) error {
	var shown State
	var sent time.Time
	for {
		_, state, err := v.admit(v.pass)
		if err == nil && (state != shown || time.Since(sent) > heartbeatEvery) {
			shown, sent = state, time.Now()
			err = v.tell(ctx, event{State: &state})
		}
		if err == nil {
			err = pause(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func (v *viewer) followPanes(ctx context.Context) error {
	for {
		if v.wanted.Swap(false) {
			if err := v.Sessions.Wake(ctx, v.pass.session); err != nil {
				v.notify(ctx, err)
			}
		}
		if pane, release, err := v.Sessions.Watch(ctx, v.pass.session); err == nil {
			err = v.show(ctx, pane)
			release()
			v.Log.Debug("a view ended", "session", v.pass.session, "why", err)
			if errors.Is(err, texts.PaneInBackground) {
				v.notify(ctx, err)
			}
		}
		if err := pause(ctx); err != nil { // a failed send has closed the socket, and so ended listen
			return err
		}
	}
}

func (v *viewer) notify(ctx context.Context, problem error) {
	_ = v.tell(ctx, event{Notice: texts.Of(problem)}) // a broken socket ends the other pumps
}

// show passes on one view of a pane until it ends.
func (v *viewer) show(ctx context.Context, pane terminal.Pane) error {
	view, err := pane.Attach(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	defer v.attach(nil, nil)
	var shown size
	for {
		frame, err := view.Next(ctx)
		if now := (size{frame.Cols, frame.Rows}); err == nil && now != shown {
			// Not before the first frame: until then tmux's client has not taken over its pty.
			v.attach(pane, view)
			shown, err = now, v.tell(ctx, event{Screen: &now})
		}
		if err == nil {
			err = v.send(ctx, websocket.MessageBinary, frame.Data)
		}
		if err != nil {
			return err
		}
	}
}

func (v *viewer) attach(pane terminal.Pane, view terminal.View) {
	v.attached.Lock()
	defer v.attached.Unlock()
	v.pane, v.view = pane, view
}

// listen serves what the browser sends. Keys for a pane that is not there are
// dropped, since the next pane would get them unseen.
func (v *viewer) listen(ctx context.Context) error {
	for {
		kind, data, err := v.socket.Read(ctx)
		if err != nil {
			return err
		}
		access, _, err := v.admit(v.pass)
		if err != nil {
			return err
		}
		v.attached.Lock()
		pane, view := v.pane, v.view
		v.attached.Unlock()
		switch {
		case kind == websocket.MessageText && string(data) == askAwake && access == mayWrite:
			err = v.tellAwake(ctx, pane)
		case pane == nil && access == mayWrite && kind == websocket.MessageBinary && !bytes.HasPrefix(data, []byte("\x1b[<")): // not the mouse
			v.wanted.Store(true)
			err = texts.TerminalWaking
		case pane == nil:
		case kind == websocket.MessageText:
			err = v.sendScrollback(ctx, pane)
		case access == mayWrite:
			if bytes.HasPrefix(data, []byte(terminal.PasteStart)) { // as in our own pastes: not every CLI takes a CR for a line break
				data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
			}
			err = view.Send(ctx, data)
		}
		if _, forPeople := errors.AsType[texts.Text](err); forPeople {
			v.notify(ctx, err)
		}
	}
}

// tellAwake looks at the pane itself, since the session may not know yet that its CLI has ended.
func (v *viewer) tellAwake(ctx context.Context, pane terminal.Pane) error {
	if pane != nil {
		if screen, err := pane.Screen(ctx); err == nil && screen.Exit == nil {
			return v.tell(ctx, event{Awake: new(true)})
		}
	}
	v.wanted.Store(true)
	return v.tell(ctx, event{Awake: new(false), Notice: texts.TerminalWaking})
}

func (v *viewer) sendScrollback(ctx context.Context, pane terminal.Pane) error {
	rows, err := pane.Scrollback(ctx, scrollbackRows)
	if err != nil {
		return err
	}
	return v.tell(ctx, event{Scrollback: strings.Join(rows, "\r\n")})
}
