package service

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"syscall"
	"time"

	"botmux/store/config"
	"botmux/terminal/tmux"
)

const tmuxTimeout = 5 * time.Second

// TmuxSpawner returns how the daemon starts its tmux server. Under systemd that
// must be outside the daemon's own unit, all of whose processes a restart kills.
func TmuxSpawner(home config.Home, self string, log *slog.Logger) func(ctx context.Context, argv []string) error {
	if home.Env["INVOCATION_ID"] == "" {
		return tmux.Spawn
	}
	s := systemd{installation{home, self}}
	return func(ctx context.Context, argv []string) error {
		if s.control(ctx, "start", s.tmuxUnit()) == nil && await(ctx, tmuxTimeout, func() bool { return tmuxListens(ctx, home) }) {
			return nil
		}
		scope := []string{"env", "XDG_RUNTIME_DIR=" + home.Env["XDG_RUNTIME_DIR"], "systemd-run", "--user", "--scope", "--quiet", "--collect"}
		err := tmux.Spawn(ctx, append(scope, argv...))
		if err == nil {
			return nil
		}
		log.Warn("tmux starts inside this service, so stopping the service ends every CLI; run `botmux autostart enable`, "+
			"or set KillMode=process in your own unit", "error", err)
		return tmux.Spawn(ctx, argv)
	}
}

// BecomeTmux turns this process into the home's tmux server, for the server's own unit.
func BecomeTmux(ctx context.Context, home config.Home, self string) error {
	if tmuxListens(ctx, home) {
		return nil // since before autostart was enabled; its CLIs stay where they are
	}
	server, err := tmux.New(tmux.Config{Home: home.Dir, Self: self})
	if err != nil {
		return err
	}
	argv, err := server.Prepare()
	if err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", argv[0], syscall.Exec(argv[0], append(argv, "-D"), os.Environ()))
}

func tmuxListens(ctx context.Context, home config.Home) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", tmux.Socket(home.Dir))
	return err == nil && conn.Close() == nil
}
