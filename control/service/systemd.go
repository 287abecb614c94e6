package service

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"botmux/assets/units"
)

type systemd struct{ installation }

func (s systemd) unit() string     { return "botmux" + s.suffix("-") + ".service" }
func (s systemd) tmuxUnit() string { return "botmux" + s.suffix("-") + "-tmux.service" }

func (s systemd) files() (string, map[string]string) {
	var environment []string
	for _, variable := range s.recorded() {
		environment = append(environment, systemdWord(variable))
	}
	// systemd takes no quote or backslash in the name of a program, but any in an argument.
	self := systemdWord(s.self)
	if strings.ContainsAny(s.self, "\"'\\$\n\t") {
		self = `/bin/sh -c 'exec "$$0" "$$@"' ` + strings.ReplaceAll(self, "$", "$$")
	}
	fill := strings.NewReplacer("{self}", self, "{tmux}", s.tmuxUnit(), "{environment}", strings.Join(environment, " "))
	dir := filepath.Join(cmp.Or(s.home.Env["XDG_CONFIG_HOME"], s.home.Expand("~/.config")), "systemd", "user")
	main := filepath.Join(dir, s.unit())
	return main, map[string]string{main: fill.Replace(units.Daemon), filepath.Join(dir, s.tmuxUnit()): fill.Replace(units.Tmux)}
}

// systemdWord quotes text as one word of a unit file. systemd reads C's escapes, which Go's are.
func systemdWord(text string) string { return strings.ReplaceAll(strconv.Quote(text), "%", "%%") }

func (s systemd) control(ctx context.Context, args ...string) error {
	_, err := s.command(ctx, "systemctl", append([]string{"--user"}, args...)...)
	return err
}

func (s systemd) check(ctx context.Context) error {
	if err := s.control(ctx, "show", "--property=Version"); err != nil {
		return fmt.Errorf("this user has no systemd to talk to (%w); log in directly and not through su or sudo, "+
			"or run `loginctl enable-linger` and log in again; where there is no systemd, have your own supervisor run `botmux run`", err)
	}
	return nil
}

func (s systemd) reload(ctx context.Context) error  { return s.control(ctx, "daemon-reload") }
func (s systemd) enable(ctx context.Context) error  { return s.control(ctx, "enable", s.unit()) }
func (s systemd) disable(ctx context.Context) error { return s.control(ctx, "disable", s.unit()) }
func (s systemd) stop(ctx context.Context) error    { return s.control(ctx, "stop", s.unit()) }

func (s systemd) enabled(ctx context.Context) bool {
	return s.control(ctx, "is-enabled", s.unit()) == nil
}

func (s systemd) start(ctx context.Context) error {
	if err := s.control(ctx, "start", s.unit()); err != nil {
		said, _ := s.command(ctx, "journalctl", "--user", "--unit", s.unit(), "--lines=5", "--output=cat", "--no-pager")
		_ = s.stop(ctx) // or it would go on failing
		return fmt.Errorf("%w\n%s", err, said)
	}
	return nil
}

func (s systemd) advice(ctx context.Context) string {
	if said, _ := s.command(ctx, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger"); said == "Linger=yes" {
		return ""
	}
	return "systemd stops botmux and its CLIs when you log out, and does not start it at boot; to change that, run `loginctl enable-linger`"
}
