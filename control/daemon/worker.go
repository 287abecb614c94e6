package daemon

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"botmux/adapters"
	"botmux/session"
	"botmux/session/host"
	"botmux/store/config"
)

// Work is the far end of another daemon's link: it serves link from a worker's own home, until either ends.
// It first says greeting, which tells that daemon that any earlier worker has gone.
func Work(ctx context.Context, options Options, environ []string, greeting string, link io.ReadWriteCloser) error {
	lock, err := host.Fence(ctx, options.Home)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := installCommand(options.Home, options.Self); err != nil {
		return err
	}
	logs := openLog(options.Home.LogFile())
	defer func() { _ = logs.Close() }()
	worker := session.Worker{
		Build: host.Build{Self: options.Self, Version: Version()}, Home: options.Home, Environ: environ, Log: slog.New(slog.NewTextHandler(logs, nil)),
		CLIs: func(setup host.Setup) adapters.Set {
			clis, _ := CLIs(options.Adapters, config.Settings{CLIs: setup.CLIs}) // the daemon has warned of any error
			return clis
		},
	}
	for _, feature := range options.Features {
		worker.Ops = slices.Concat(worker.Ops, feature.Ops)
	}
	if _, err := fmt.Fprintf(link, "\n%s\n", greeting); err != nil {
		return err
	}
	return worker.Serve(ctx, link)
}
