package doctor

import (
	"context"
	"fmt"
	"time"

	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/feature/changes"
	"botmux/session/workdir"
	"botmux/store"
)

// worktrees lists what topics have on the disk.
func (d *Doctor) worktrees(ctx context.Context) {
	const subject, patience = "worktrees", 30 * time.Second
	var all []changes.Worktree
	var err error
	if d.Status.Running {
		all, err = changes.ListWorktrees.Call(ctx, control.NewClient(d.Home, patience), api.None{})
	} else {
		// If the database cannot be read, its own check says why.
		all, _ = changes.Worktrees(ctx, func(read func(*store.Tx) error) error { return store.Peek(d.Home.Database(), read) })
	}
	if err != nil {
		d.report(Warning, subject, "they cannot be listed: %v", err)
	}
	for _, tree := range all {
		where, size := workdir.Join(tree.Host, tree.Dir), inUnits(tree.Bytes)
		if tree.AtLeast && tree.Bytes == 0 {
			size = "size unknown"
		} else if tree.AtLeast {
			size = "over " + size
		}
		if tree.Kept {
			d.report(OK, subject, "%s (%s, %s) is kept for a closed topic; there, resume it or send /merge, /pr or /discard", where, tree.Branch, size)
		} else {
			d.report(OK, subject, "%s (%s, %s) is in use", where, tree.Branch, size)
		}
	}
}

func inUnits(bytes int64) string {
	size, units := float64(bytes)/1024, []string{"KB", "MB", "GB"}
	for len(units) > 1 && size >= 1024 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}
