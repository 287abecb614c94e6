// Package controltest serves an API on a real socket for tests.
package controltest

import (
	"context"
	"log/slog"
	"testing"

	"botmux/control"
	"botmux/store/config"
)

// Serve answers in a new home, with the routes that add puts in, until the test ends.
func Serve(tb testing.TB, add func(*control.Mux)) (config.Home, *control.Client) {
	tb.Helper()
	home := config.Home{Dir: tb.TempDir()}
	api := control.NewMux(slog.New(slog.DiscardHandler))
	add(api)
	ctx, stop := context.WithCancel(context.Background())
	listener, err := control.Listen(ctx, home)
	if err != nil {
		tb.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- control.Serve(ctx, listener, api) }()
	tb.Cleanup(func() {
		stop()
		if err := <-done; err != nil {
			tb.Error(err)
		}
	})
	return home, control.NewClient(home, 0)
}
