package session

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"reflect"
	"testing"

	"botmux/adapters"
	"botmux/adapters/claude"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/host"
	"botmux/store/config"
	"botmux/terminal/panetest"
)

// fakeWorker is a host whose driver is a function.
type fakeWorker host.Handler

func (fakeWorker) Command(string) []string { return nil }

func (drive fakeWorker) Dial(ctx context.Context, _ string) (io.ReadWriteCloser, error) {
	ours, theirs := net.Pipe()
	worker := host.Worker{
		Here: host.Here{Log: slog.New(slog.DiscardHandler)}, Setup: func(host.Setup) {},
		Handlers: map[string]host.Handler{driverStream: func(ctx context.Context, s *host.Stream) error {
			_, _ = s.Receive(new(string)), host.Reply(s, struct{}{}, nil)
			return drive(ctx, s)
		}},
	}
	go func() { _ = worker.Serve(ctx, theirs) }()
	return ours, nil
}

func (drive fakeWorker) open(t *testing.T) (*farDriver, *inbox) {
	ctx, cancel := context.WithCancel(context.Background())
	hosts := host.New(ctx, host.Config{
		Here:      host.Here{Log: slog.New(slog.DiscardHandler)},
		Transport: func(string, config.Host) (host.Transport, error) { return drive, nil },
	})
	t.Cleanup(func() { cancel(); hosts.Wait() })
	hosts.Set(map[string]config.Host{"box": {Command: []string{"unused"}}}, host.Setup{})
	in := newInbox()
	f, err := (&Manager{Config: Config{Hosts: hosts}}).openFar(ctx, host.Address{Host: "box", Session: "s"}, in)
	panetest.Must(t, err)
	return f, in
}

func saying(text string) *observation {
	return &observation{Events: []bridge.Event{{Kind: bridge.Said, Text: text}}}
}

func TestAnAnswerFromAHostOvertakesALookAtItsScreenAndKeepsItsOrder(t *testing.T) {
	overtook := make(chan struct{})
	f, in := fakeWorker(func(ctx context.Context, s *host.Stream) error {
		_, _ = s.Receive(new(farJob)), s.Send(farNews{Ahead: saying("first")})
		<-overtook
		looked := saying("second")
		looked.Look = &adapters.Look{}
		_, _ = s.Send(farNews{Result: &result{Seen: looked}}), s.Send(farNews{Ahead: saying("third")})
		_ = s.Send(farNews{Result: &result{}}) // which nobody has asked for
		<-ctx.Done()
		return nil
	}).open(t)
	next := func(text string, looked bool) {
		t.Helper()
		r, err := f.do(t.Context(), observeJob{Screen: true}, target{})
		panetest.Must(t, err)
		if seen := r.Seen; len(seen.Events) != 1 || seen.Events[0].Text != text || (seen.Look != nil) != looked || seen.More == looked {
			t.Fatalf("want %s: %+v", text, seen)
		}
	}
	next("first", false)
	close(overtook)
	<-f.ended
	<-in.screen
	next("second", true)
	if len(in.screen) == 0 {
		t.Error("the screen is not read again")
	}
	if next("third", false); !errors.Is(f.why, errNonsense) {
		t.Errorf("a result without a job: %v", f.why)
	}
}

func TestASurveyKeepsOnlyWhatWasAskedAndNothingThatSteersATerminal(t *testing.T) {
	const forged = "\x1b[2Jx"
	given := Survey{
		CLIs: []InstalledCLI{{ID: "made up"}, {ID: "claude-code", Name: forged, Path: forged + "\n", Login: forged}, {ID: "claude-code"}},
		Bots: map[string]BotSurvey{"asked": {NoCLI: texts.Verbatim(forged), MissingDirs: []string{"/b", forged}}, "other": {}},
	}
	order := surveyOrder{Profiles: map[string]Profile{"asked": {}}, Dirs: map[string][]string{"asked": {"/a", "/b"}}}
	want := Survey{
		CLIs: []InstalledCLI{{"claude-code", "Claude Code", "[2Jx", adapters.LoginUnknown}},
		Bots: map[string]BotSurvey{"asked": {NoCLI: texts.Verbatim("[2Jx"), MissingDirs: []string{"/b"}}},
	}
	if got := vetSurvey(given, order, adapters.Set{claude.New()}); !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}

func TestAWorkerSpeaksOnlyForTheSessionsThatItDrives(t *testing.T) {
	f, _ := fakeWorker(func(ctx context.Context, _ *host.Stream) error { <-ctx.Done(); return nil }).open(t)
	for _, c := range []struct {
		from, session string
		want          bool
	}{{"box", "s", true}, {"box", "another", false}, {"other", "s", false}} {
		served := false
		err := f.manager.asVisitor(host.Address{Host: c.from}, c.session, func(bool) { served = true })
		if served != c.want || (err == nil) != c.want {
			t.Errorf("%s for %s: served is %v, with %v", c.from, c.session, served, err)
		}
	}
}
