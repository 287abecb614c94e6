package control_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/control/controltest"
	"botmux/lark/api"
	"botmux/store/config"
)

type note struct {
	ID   string `json:"id"`
	Text string `json:"text,omitempty"`
	N    int    `json:"n,omitempty"`
}

const echo = api.Route[note, note]("POST /api/notes/{id}/echo")

func serveEcho(mux *control.Mux) {
	mux.Add(echo.Handler(func(_ context.Context, in note) (note, error) {
		return in, map[string]error{
			"missing": api.NotFound(errors.New("no such note")),
			"banned":  fmt.Errorf("wrapped: %w", api.Refuse(errors.New("not allowed"))),
			"busy":    texts.Text{Zh: "忙", En: "busy"},
			"broken":  errors.New("disk full"),
		}[in.ID]
	}))
}

func TestACallCarriesItsRequestOverAPrivateSocket(t *testing.T) {
	home, client := controltest.Serve(t, serveEcho)
	sent := note{ID: "a/b c?中", Text: "line\n<b>", N: 3}
	if got, err := echo.Call(t.Context(), client, sent); err != nil || got != sent {
		t.Errorf("got %+v, %v", got, err)
	}
	if info, err := os.Stat(control.SocketPath(home)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket: %v, %v", info, err)
	}
}

func TestErrorsReachTheCallerWithStatusAndExitCode(t *testing.T) {
	_, client := controltest.Serve(t, serveEcho)
	for in, want := range map[note]string{
		{ID: "missing"}: "404 1 no such note",
		{ID: "banned"}:  "403 2 not allowed",
		{ID: "busy"}:    "409 1 busy忙",
		{ID: "broken"}:  "500 1 disk full",
		{ID: "big", Text: strings.Repeat("x", 1<<20)}: "400 1 the request cannot be read: it is larger than the limit of 1 MB",
	} {
		_, err := echo.Call(t.Context(), client, in)
		failure, ok := errors.AsType[*api.Error](err)
		if !ok || fmt.Sprint(failure.Status, failure.ExitCode(), " ", failure.Message, failure.Zh) != want {
			t.Errorf("%s: got %#v, want %s", in.ID, err, want)
		}
	}
	_, err := control.GetStatus.Call(t.Context(), client, api.None{})
	if err == nil || !strings.Contains(err.Error(), "botmux restart") {
		t.Errorf("a route that the daemon lacks: %v", err)
	}
}

func TestAScriptNeedsNoBodyAndCannotReachTheProfiler(t *testing.T) {
	mux := control.NewMux(slog.New(slog.DiscardHandler))
	serveEcho(mux)
	call := func(method, target, body string) string {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequest(method, target, strings.NewReader(body)))
		return fmt.Sprint(response.Code, " ", response.Body)
	}
	for got, want := range map[string]string{
		call(http.MethodPost, "/api/notes/7/echo?text=hi&id=8", ""):         `200 {"id":"7","text":"hi"}`,
		call(http.MethodPost, "/api/notes/7/echo", strings.Repeat("[", 99)): "limit of 64",
		call(http.MethodGet, "/debug/pprof/", ""):                           "404",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPatientClientWaitsOutARestartEvenInAVeryLongHome(t *testing.T) {
	home := config.Home{Dir: filepath.Join(t.TempDir(), strings.Repeat("long", 40))}
	t.Cleanup(func() { _ = os.Remove(filepath.Dir(control.SocketPath(home))) })
	if _, err := echo.Call(t.Context(), control.NewClient(home, 0), note{ID: "1"}); !errors.Is(err, control.ErrNoDaemon) {
		t.Fatalf("with no daemon: %v", err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	time.AfterFunc(100*time.Millisecond, func() {
		mux := control.NewMux(slog.New(slog.DiscardHandler))
		serveEcho(mux)
		listener, err := control.Listen(ctx, home)
		if err == nil {
			err = control.Serve(ctx, listener, mux)
		}
		served <- err
	})
	if _, err := echo.Call(ctx, control.NewClient(home, time.Minute), note{ID: "1"}); err != nil {
		t.Error(err)
	}
	stop()
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func TestOnlyAReadIsMadeAgainWhenTheDaemonStopsUnderIt(t *testing.T) {
	home := config.Home{Dir: t.TempDir()}
	stopAtTheNextCall := func() *control.Client {
		listener, err := control.Listen(t.Context(), home)
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			conn, err := listener.Accept()
			if _ = listener.Close(); err == nil {
				_ = conn.Close()
			}
		}()
		return control.NewClient(home, 0)
	}
	if _, err := control.GetStatus.Call(t.Context(), stopAtTheNextCall(), api.None{}); !errors.Is(err, control.ErrNoDaemon) {
		t.Errorf("a read: %v", err)
	}
	if _, err := echo.Call(t.Context(), stopAtTheNextCall(), note{ID: "1"}); !errors.Is(err, api.ErrInterrupted) {
		t.Errorf("a change: %v", err)
	}
}
