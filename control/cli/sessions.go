package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/api"
	"botmux/session"
	"botmux/terminal/tmux"
)

type listCommand struct {
	Plain bool `xor:"format" help:"Print a table, even on a terminal."`
	JSON  bool `xor:"format" help:"Print JSON, for scripts."`
	All   bool `help:"Print closed sessions too."`
}

func (c *listCommand) Run(ctx context.Context, app *App) error {
	sessions, err := app.sessions(ctx, c.All)
	_, interactive := app.terminal()
	switch {
	case err != nil:
		return err
	case c.JSON:
		return app.PrintJSON(sessions)
	case len(sessions) == 0:
		app.Warnf("No open sessions.")
		return nil
	case c.Plain || c.All || !interactive:
		app.Printf("%s", strings.Join(sessionTable(sessions, 0), "\n"))
		return nil
	}
	return app.pickAndAttach(ctx, sessions)
}

type attachCommand struct {
	Session []string `arg:"" optional:"" help:"The start of its id, or a part of its title. Without it: the only session, or a picker."`
}

func (c *attachCommand) Run(ctx context.Context, app *App) error {
	if _, ok := app.terminal(); !ok {
		return errors.New("attach needs a terminal; over ssh, add -t")
	}
	sessions, err := app.sessions(ctx, false)
	if err != nil {
		return err
	}
	name := strings.Join(c.Session, " ")
	switch {
	case len(sessions) == 0:
		return errors.New("there is no open session")
	case name == "" && len(sessions) > 1:
		return app.pickAndAttach(ctx, sessions)
	}
	chosen, err := onlyMatch(sessions, name, hasIDPrefix, hasTitle, hasInTitle)
	if err != nil {
		return err
	}
	return app.attach(ctx, chosen)
}

func (app *App) attach(ctx context.Context, s control.Session) error {
	if s.Foreign != nil {
		return fmt.Errorf("that CLI runs in your own tmux, at %s: tmux -S %s attach -t %s", s.Foreign.Address, s.Foreign.Socket, s.Foreign.Pane)
	}
	if s.Status == session.Asleep {
		app.Warnf("Waking %s...", shortID(s))
	}
	ref := control.SessionRef{ID: s.ID}
	s, err := control.WakeSession.Call(ctx, app.Client(), ref)
	if err != nil {
		return err
	}
	if s.Backend != session.Tmux {
		if note, needed := texts.LocalLinkNote(s.TerminalURL); needed {
			app.Warnf("%s", note.En)
		}
		return fmt.Errorf("that CLI runs without tmux; watch it at %s, or ask its card for a write link", s.TerminalURL)
	}
	ctx, detached := context.WithCancel(ctx)
	defer detached()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Second) { // again after each restart of the daemon
			_, _ = control.HoldSession.Call(ctx, app.Client(), ref)
		}
	}()
	tty, _ := app.terminal()
	if s.Host != "" {
		return app.joinAfar(ctx, s.ID, tty)
	}
	server, err := tmux.New(tmux.Config{Home: app.Home.Dir})
	if err != nil {
		return err
	}
	return server.Join(ctx, s.ID, tty, app.Home.Env["TERM"])
}

type deleteCommand struct {
	Session string `arg:"" help:"The start of its id, \"all\", or \"stopped\" for those whose CLI is not running."`
}

func (c *deleteCommand) Run(ctx context.Context, app *App) error {
	if err := app.refuseInWorkflow("delete"); err != nil {
		return err
	}
	sessions, err := app.sessions(ctx, false)
	if err != nil {
		return err
	}
	switch c.Session {
	case "all":
	case "stopped":
		sessions = slices.DeleteFunc(sessions, func(s control.Session) bool { return s.Status != session.Asleep })
	default:
		chosen, err := onlyMatch(sessions, c.Session, hasIDPrefix)
		if err != nil {
			return err
		}
		sessions = []control.Session{chosen}
	}
	if len(sessions) == 0 {
		app.Warnf("Nothing to close.")
	}
	var failures []error
	for _, s := range sessions {
		if err := app.closeSession(ctx, s); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", shortID(s), err))
		} else {
			app.Printf("Closed %s", sessionName(s))
		}
	}
	return errors.Join(failures...)
}

func (app *App) closeSession(ctx context.Context, s control.Session) error {
	_, err := control.CloseSession.Call(ctx, app.Client(), control.SessionRef{ID: s.ID})
	return err
}

type resumeCommand struct {
	Session string `arg:"" help:"The start of its id; see list --all."`
}

func (c *resumeCommand) Run(ctx context.Context, app *App) error {
	if err := app.refuseInWorkflow("resume"); err != nil {
		return err
	}
	sessions, err := app.sessions(ctx, true)
	if err != nil {
		return err
	}
	chosen, err := onlyMatch(sessions, c.Session, hasIDPrefix)
	if err != nil {
		return err
	}
	_, err = control.ResumeSession.Call(ctx, app.Client(), control.SessionRef{ID: chosen.ID})
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code != "" {
		return fmt.Errorf("%s: %w", refusal.Code, err)
	}
	if err == nil {
		app.Printf("Reopened %s. Its CLI resumes at the next message.", sessionName(chosen))
	}
	return err
}

func (app *App) sessions(ctx context.Context, closedToo bool) ([]control.Session, error) {
	query := control.SessionQuery{Only: control.OnlyOpen}
	if closedToo {
		query.Only = ""
	}
	return control.ListSessions.Call(ctx, app.Client(), query)
}

// terminal returns standard input, if a person is at both ends.
func (app *App) terminal() (*os.File, bool) {
	in, _ := app.Stdin.(*os.File)
	out, _ := app.Stdout.(*os.File)
	return in, in != nil && out != nil && term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd()))
}

func hasIDPrefix(s control.Session, name string) bool {
	return name != "" && strings.HasPrefix(s.ID, strings.TrimPrefix(strings.ToLower(name), tmux.SessionPrefix)) && name != tmux.SessionPrefix
}

func hasTitle(s control.Session, name string) bool { return strings.EqualFold(s.Title, name) }

func hasInTitle(s control.Session, name string) bool {
	return strings.Contains(strings.ToLower(s.Title), strings.ToLower(name))
}

// onlyMatch applies the first rule by which any session has the name.
func onlyMatch(sessions []control.Session, name string, rules ...func(control.Session, string) bool) (control.Session, error) {
	for _, rule := range rules {
		matches := slices.DeleteFunc(slices.Clone(sessions), func(s control.Session) bool { return !rule(s, name) })
		if len(matches) == 1 {
			return matches[0], nil
		}
		if len(matches) > 1 {
			return control.Session{}, fmt.Errorf("%q matches %d sessions:\n%s", name, len(matches), strings.Join(sessionTable(matches, 0), "\n"))
		}
	}
	return control.Session{}, fmt.Errorf("not_found: no session matches %q; see `botmux list`", name)
}
