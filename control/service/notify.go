package service

import (
	"context"
	"net"
	"strconv"
	"time"

	"botmux/store/config"
)

// Notify tells systemd, if it started this process, of a state such as "READY=1".
func Notify(home config.Home, state string) error {
	socket := home.Env["NOTIFY_SOCKET"]
	if socket == "" {
		return nil
	}
	conn, err := net.DialUnix("unixgram", nil, &net.UnixAddr{Name: socket, Net: "unixgram"})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	_, err = conn.Write([]byte(state))
	return err
}

// Watchdog reassures systemd for as long as healthy succeeds, so that a daemon
// that hangs is restarted. It does nothing where no watchdog is set.
func Watchdog(ctx context.Context, home config.Home, healthy func(context.Context) error) error {
	var beats <-chan time.Time
	if microseconds, _ := strconv.Atoi(home.Env["WATCHDOG_USEC"]); microseconds > 0 {
		beats = time.Tick(time.Duration(microseconds) * time.Microsecond / 4)
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-beats:
		}
		if err := healthy(ctx); err != nil {
			return err
		}
		if err := Notify(home, "WATCHDOG=1"); err != nil {
			return err
		}
	}
}
