package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/yamux"

	"botmux/assets/texts"
	"botmux/store/config"
	"botmux/terminal/panetest"
)

var (
	refusal = texts.Text{Zh: "不行", En: "no"}
	echo    = Op[[]string, []string]{Name: "echo", Run: func(ctx context.Context, here Here, in []string) ([]string, error) {
		switch in[0] {
		case "refuse":
			return []string{"half"}, fmt.Errorf("%w: %w", refusal, fs.ErrNotExist)
		case "flood":
			return make([]string, MaxItems+2), nil
		case "panic":
			panic("on purpose")
		case "end":
			os.Exit(0)
		}
		return append(in, here.Home.Dir), nil
	}}
	box   = Address{Host: "box"}
	quiet = slog.New(slog.DiscardHandler)
)

// TestMain is also the botmux that is copied to a host.
func TestMain(m *testing.M) {
	switch self, _ := os.Executable(); {
	case len(os.Args) < 3 || os.Args[1] != Subcommand:
		os.Exit(m.Run())
	case os.Args[2] == "--build":
		stamp, _ := Build{self, "1.2.3"}.Stamp()
		fmt.Println(stamp)
	default:
		fmt.Printf("\n%s\n", os.Args[5])
		_ = testWorker(os.Args[3]).Serve(context.Background(), struct {
			io.Reader
			io.WriteCloser
		}{os.Stdin, os.Stdout})
	}
}

func testWorker(home string) Worker {
	return Worker{Here: Here{Home: config.Home{Dir: home}, Log: quiet}, Setup: func(Setup) {}, Ops: []Served{echo}}
}

func start(t *testing.T, entry config.Host, transport Transport) *Hosts {
	t.Parallel()
	self, err := os.Executable()
	panetest.Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	settings := Config{
		Here:  Here{Home: config.Home{Dir: "here", Env: map[string]string{"PATH": "/usr/bin:/bin", "GORACE": "atexit_sleep_ms=0"}}, Log: quiet},
		Build: Build{self, "1.2.3"}, ID: func() (string, error) { return "id", nil },
	}
	if transport != nil {
		entry.Command, settings.Transport = []string{"unused"}, func(string, config.Host) (Transport, error) { return transport, nil }
	}
	hosts := New(ctx, settings)
	t.Cleanup(func() { cancel(); hosts.Wait() })
	hosts.Set(map[string]config.Host{"box": entry}, Setup{})
	return hosts
}

// dialer is a Transport whose far end is a function.
type dialer func(conn net.Conn)

func (dialer) Command(string) []string { return nil }

func (serve dialer) Dial(context.Context, string) (io.ReadWriteCloser, error) {
	ours, theirs := net.Pipe()
	go serve(theirs)
	return ours, nil
}

func honest(conn net.Conn) { _ = testWorker("there").Serve(context.Background(), conn) }

func TestAnOpRunsWhereItIsAskedAndKeepsWhatMattersOfItsError(t *testing.T) {
	hosts := start(t, config.Host{}, dialer(honest))
	for at, home := range map[Address]string{{}: "here", box: "there"} {
		if out, err := echo.Call(t.Context(), hosts, at, []string{"中"}); err != nil || !slices.Equal(out, []string{"中", home}) {
			t.Errorf("%v: %q, %v", at, out, err)
		}
		out, err := echo.Call(t.Context(), hosts, at, []string{"refuse"})
		if len(out) != 1 || !errors.Is(err, refusal) || !errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrAway) {
			t.Errorf("%v: %q, %v", at, out, err)
		}
	}
	for word, want := range map[string]string{"flood": "too large", "panic": "on purpose"} {
		if _, err := echo.Call(t.Context(), hosts, box, []string{word}); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrAway) {
			t.Errorf("%s: %v", word, err)
		}
	}
	if _, err := echo.Call(t.Context(), hosts, Address{Host: "other"}, nil); !errors.Is(err, ErrAway) {
		t.Errorf("an unknown host: %v", err)
	}
}

func TestAWorkerCannotMakeTheDaemonHoldMoreThanTheLimits(t *testing.T) {
	replies := map[string]func(*Stream){
		"long": func(s *Stream) { _, _ = s.Write([]byte{0x7f, 0, 0, 0}) },
		"many": func(s *Stream) {
			body := `{"Out":[` + strings.Repeat(`{},`, MaxItems+1) + `{}]}`
			_, _ = s.Write(append([]byte{0, byte(len(body) >> 16), byte(len(body) >> 8), byte(len(body))}, body...))
		},
	}
	worker := testWorker("")
	worker.Handlers = map[string]Handler{}
	for name, reply := range replies {
		worker.Handlers[name] = func(_ context.Context, s *Stream) error { reply(s); return nil }
	}
	links := make(chan *Link, 100)
	worker.Connected = func(link *Link) { links <- link }
	hosts := start(t, config.Host{}, dialer(func(conn net.Conn) { _ = worker.Serve(context.Background(), conn) }))
	for name := range replies {
		if _, err := (Op[int, []struct{}]{Name: name}).Call(t.Context(), hosts, box, 0); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: %v", name, err)
		}
	}
	link, opened := <-links, 0
	for ; opened < 10*mostVisits; opened++ {
		if _, err := link.mux.OpenStream(); errors.Is(err, yamux.ErrSessionShutdown) {
			return
		}
	}
	t.Errorf("%d streams are open", opened)
}

func FuzzItemsAreCountedAsTheyAreDecoded(f *testing.F) {
	f.Add(`a,"[,\`, 0)
	f.Add(`]`, 2)
	f.Fuzz(func(t *testing.T, text string, more int) {
		items := MaxItems + more&3
		body, _ := json.Marshal(struct{ Text, List any }{text, make([]int, items)})
		if tooManyItems(body) != (items > MaxItems+1) {
			t.Errorf("%q beside %d items", text, items)
		}
	})
}

func TestBotmuxIsCopiedOnceAndAgainIfTheCopyIsAnother(t *testing.T) {
	base := filepath.Join(t.TempDir(), "it's $a 家")
	hosts := start(t, config.Host{Command: []string{"env"}, Home: base}, nil)
	home := filepath.Join(base, "workers", "box-id")
	copied := func() os.FileInfo {
		t.Helper()
		panetest.Eventually(t, func() string {
			if out, err := echo.Call(t.Context(), hosts, box, []string{""}); err != nil || out[1] != home {
				return fmt.Sprint(out, err)
			}
			return ""
		})
		info, err := os.Stat(filepath.Join(home, "bin", "botmux"))
		panetest.Must(t, err)
		return info
	}
	endWorker := func() {
		if _, err := echo.Call(t.Context(), hosts, box, []string{"end"}); !errors.Is(err, ErrAway) {
			t.Fatalf("a call that ends its worker: %v", err)
		}
	}
	first := copied()
	if endWorker(); !os.SameFile(first, copied()) {
		t.Error("it was copied again")
	}
	panetest.Must(t, config.WriteFile(filepath.Join(home, "bin", "botmux"), []byte("#!/bin/sh\necho 1.2.2 0-0\n"), 0o755))
	if endWorker(); copied().Size() != first.Size() {
		t.Error("the old version stays")
	}
}

func TestAHostThatCannotBeUsedSaysWhyAndWhatToDo(t *testing.T) {
	withTool := func(name, script string) []string {
		dir := t.TempDir()
		panetest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
		return []string{"env", "HOME=" + dir, "PATH=" + dir + ":/usr/bin:/bin"}
	}
	for want, entry := range map[string]config.Host{
		"Put botmux 1.2.3 for plan9/arm64 on its PATH": {Command: withTool("uname", "echo Plan9 aarch64")},
		"No space left":        {Command: withTool("head", "echo No space left >&2; exit 1")},
		"No such container":    {Command: []string{"sh", "-c", "echo No such container >&2; exit 1"}},
		"need -i":              {Command: []string{"true"}},
		"not found":            {Command: []string{"no-such-program"}},
		"give the host a home": {Command: []string{"env", "-u", "HOME"}},
		"needs exactly one of": {SSH: []string{" "}, Command: []string{"env"}},
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := echo.Call(t.Context(), start(t, entry, nil), box, []string{""}); !errors.Is(err, ErrAway) || !strings.Contains(err.Error(), want) {
				t.Error(err)
			}
		})
	}
}

func TestSSHIsGivenWhatPeopleWrite(t *testing.T) {
	for written, want := range map[string]string{
		"dev@box": "dev@box", "dev@box:2222": "ssh://dev@box:2222", "ssh -p 2222  box": "-p 2222 box", "ssh://box:22": "ssh://box:22", "::1": "::1",
	} {
		transport, err := Reach("box", config.Host{SSH: []string{written}})
		panetest.Must(t, err)
		line := strings.Join(transport.Command(""), " ")
		if !strings.HasPrefix(line, "ssh -T -o BatchMode=yes -o StrictHostKeyChecking=yes ") || !strings.HasSuffix(line, "=60 "+want) {
			t.Errorf("%s: %s", written, line)
		}
	}
}

// pods is a Fleet that notes what it is asked.
type pods struct {
	dialer
	mu    sync.Mutex
	asked []string
}

func (p *pods) note(what string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if what != "" {
		p.asked = append(p.asked, what)
	}
	return slices.Clone(p.asked)
}

func (p *pods) Prepare(_ context.Context, session string, _ func(texts.Text)) error {
	p.note("prepare " + session)
	return nil
}

func (p *pods) Suspend(_ context.Context, session string) error {
	p.note("suspend " + session)
	return nil
}

func TestAFleetsMachineRunsOnlyWhileItIsHeld(t *testing.T) {
	fleet := &pods{dialer: honest}
	hosts := start(t, config.Host{}, fleet)
	defer hosts.Hold(Address{"box", "held"}, func() {}).Release()
	for _, session := range []string{"held", "asked"} {
		_, err := echo.Call(t.Context(), hosts, Address{"box", session}, []string{""})
		panetest.Must(t, err)
	}
	for deadline := time.Now().Add(time.Minute); len(fleet.note("")) < 3 && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	if asked := fleet.note(""); !slices.Equal(asked, []string{"prepare held", "prepare asked", "suspend asked"}) {
		t.Error(asked)
	}
	if _, err := echo.Call(t.Context(), hosts, box, nil); !errors.Is(err, needsTopic.With("box")) {
		t.Errorf("without a session: %v", err)
	}
}
