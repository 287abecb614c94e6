package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"botmux/lark/api"
	"botmux/session"
	"botmux/store/audit"
)

// joinSession is `botmux attach` for a session on another machine. Keys follow the request, and the response is the screen.
const joinSession = "POST /api/sessions/{id}/join"

type joinRequest struct {
	ID   string `json:"id"`
	keys <-chan session.Keys
}

// WriteBytes implements api.Upload.
func (r joinRequest) WriteBytes(to io.Writer) error {
	for keys := range r.keys {
		if err := json.NewEncoder(to).Encode(keys); err != nil {
			return err
		}
	}
	return nil
}

// Join shows a session's pane on screen until the person detaches. The caller closes keys afterwards.
func (c *Client) Join(ctx context.Context, id string, keys <-chan session.Keys, screen io.Writer) error {
	return c.Send(ctx, joinSession, joinRequest{ID: id, keys: keys}, screen, false)
}

// ServeJoin adds the route that Join calls.
func (m *Mux) ServeJoin(sessions *session.Manager) {
	m.Handle(joinSession, func(w http.ResponseWriter, r *http.Request) error {
		if ActorOf(r.Context()).Way != audit.Shell {
			return api.Refuse(errors.New("only `botmux attach` can join a session"))
		}
		body, response := json.NewDecoder(r.Body), http.NewResponseController(w)
		if err := errors.Join(response.EnableFullDuplex(), body.Decode(new(joinRequest))); err != nil {
			return err
		}
		defer func() { _ = response.SetReadDeadline(time.Now()) }() // or the response would end only with the next key
		screen := flushed{w, response}
		next := func() (keys session.Keys, err error) {
			err = body.Decode(&keys)
			return keys, err
		}
		if err := sessions.Join(r.Context(), r.PathValue("id"), next, screen); err != nil {
			_, _ = fmt.Fprintf(screen, "\r\nbotmux: %v\r\n", err)
			panic(http.ErrAbortHandler) // the only way left to tell the caller
		}
		return nil
	})
}

type flushed struct {
	io.Writer
	response *http.ResponseController
}

func (f flushed) Write(p []byte) (int, error) {
	n, err := f.Writer.Write(p)
	return n, errors.Join(err, f.response.Flush())
}
