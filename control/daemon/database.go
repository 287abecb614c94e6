package daemon

import (
	"context"
	"fmt"

	"botmux/adapters"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/tmux"
)

// RefuseOrphans fails if a new database would be started beside CLIs that an earlier one knew.
func RefuseOrphans(ctx context.Context, home config.Home) error {
	if !store.IsNew(home.Database()) {
		return nil
	}
	socket := tmux.Socket(home.Dir)
	panes, _ := new(tmux.Foreign).List(ctx, socket) // without tmux, no CLI has outlived a daemon
	if len(panes) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %w, and so is its copy, while %d CLI(s) still run; put back a backup, or end them to start with no sessions: %s",
		home.Database(), store.ErrMissing, len(panes), adapters.ShellLine("tmux", "-S", socket, "kill-server"))
}
