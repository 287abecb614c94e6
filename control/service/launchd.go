package service

import (
	"context"
	"fmt"
	"html"
	"os"
	"strings"
	"time"

	"botmux/assets/units"
)

// launchd goes on unloading an agent after bootout returns, and refuses to load it meanwhile.
const (
	bootstrapTries = 10
	bootstrapPause = 300 * time.Millisecond
)

type launchd struct{ installation }

func (l launchd) label() string  { return "com.botmux.daemon" + l.suffix(".") }
func (l launchd) domain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }
func (l launchd) target() string { return l.domain() + "/" + l.label() }

func (l launchd) files() (string, map[string]string) {
	var environment strings.Builder
	for _, variable := range l.recorded() {
		name, value, _ := strings.Cut(variable, "=")
		environment.WriteString("<key>" + name + "</key><string>" + html.EscapeString(value) + "</string>")
	}
	fill := strings.NewReplacer("{label}", l.label(), "{self}", html.EscapeString(l.self),
		"{output}", html.EscapeString(l.output()), "{environment}", environment.String())
	path := l.home.Expand("~/Library/LaunchAgents/" + l.label() + ".plist")
	return path, map[string]string{path: fill.Replace(units.Agent)}
}

func (l launchd) control(ctx context.Context, args ...string) error {
	_, err := l.command(ctx, "launchctl", args...)
	return err
}

func (l launchd) check(ctx context.Context) error {
	if err := l.control(ctx, "print", l.domain()); err != nil {
		return fmt.Errorf("launchd runs a user's agents only while that user is logged in at the Mac's screen; log in there first (%w)", err)
	}
	return nil
}

// launchd reads the file at each login and at each start, so the file alone decides.
func (launchd) reload(context.Context) error  { return nil }
func (launchd) disable(context.Context) error { return nil }
func (launchd) enabled(context.Context) bool  { return true }
func (launchd) advice(context.Context) string { return "" }

// enable lifts an earlier `launchctl disable`.
func (l launchd) enable(ctx context.Context) error { return l.control(ctx, "enable", l.target()) }

func (l launchd) start(ctx context.Context) error {
	path, _ := l.files()
	err := l.stop(ctx)
	for try := 0; try < bootstrapTries && ctx.Err() == nil; try++ {
		if err = l.control(ctx, "bootstrap", l.domain(), path); err == nil {
			break
		}
		time.Sleep(bootstrapPause)
	}
	return err
}

func (l launchd) stop(ctx context.Context) error {
	if loaded := l.control(ctx, "print", l.target()) == nil; !loaded {
		return nil
	}
	return l.control(ctx, "bootout", l.target())
}
