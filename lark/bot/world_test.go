package bot_test

import (
	"context"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"botmux/lark/bot"
	"botmux/lark/command"
	"botmux/lark/feature/access"
	"botmux/lark/feature/featuretest"
	"botmux/lark/feature/sessions"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/sessiontest"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

type world struct{ *featuretest.World }

// newWorld has the two features that these tests talk to, and any rows of a test's own.
func newWorld(t *testing.T, own ...command.Parts) *world {
	t.Helper()
	features := []command.Feature{sessions.Feature, access.Feature}
	for _, parts := range own {
		features = append(features, command.Feature{New: func(command.Env) command.Parts { return parts }})
	}
	return &world{featuretest.New(t, features...)}
}

func (w *world) Start(more ...*sim.App) *world {
	w.World.Start(more...)
	return w
}

type doFunc func(ctx context.Context, id string, command session.Command) error

type intercepted struct {
	command.Sessions
	do doFunc
}

func (s intercepted) Do(ctx context.Context, id string, command session.Command) error {
	return s.do(ctx, id, command)
}

// intercept has do get the commands that the bots give to sessions.
func (w *world) intercept(do doFunc) { w.Set.Sessions = intercepted{w.Set.Sessions, do} }

func warns(text string) func(bot.Status) bool {
	return func(s bot.Status) bool { return strings.Contains(strings.Join(s.Warnings, "\n"), text) }
}

func ready(info session.Info) bool { return info.Status == session.Ready }
