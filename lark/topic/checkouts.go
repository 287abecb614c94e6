package topic

import (
	"context"
	"slices"
	"sync"
	"time"

	"botmux/bridge"
	"botmux/session"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/store/config"
)

// glanceLimit is how long another machine gets for what can be done without.
const glanceLimit = 2 * time.Second

var (
	branchesOp = host.Op[[]string, []string]{Name: "topic.branches", Run: func(_ context.Context, _ host.Here, dirs []string) ([]string, error) {
		branches := make([]string, len(dirs))
		for i, dir := range dirs {
			if config.IsDir(dir) { // which gives up on a file system that hangs
				branches[i] = git.BranchAt(dir)
			}
		}
		return branches, nil
	}}
	projectOp = host.Op[git.Repo, string]{Name: "topic.project", Run: func(ctx context.Context, _ host.Here, repo git.Repo) (string, error) {
		return repo.Project(ctx)
	}}
)

// Ops are what this package asks of other machines. The feature that makes worktrees lists them.
func Ops() []host.Served { return []host.Served{branchesOp, projectOp} }

// glance asks a machine only if it is up, so it neither waits for one nor starts one. Without an answer, Out is zero.
func glance[In, Out any](ctx context.Context, hosts *host.Hosts, at host.Address, op host.Op[In, Out], in In) (out Out) {
	if at.Host != "" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, glanceLimit)
		defer cancel()
	}
	if hosts.State(at).Phase == host.Up {
		out, _ = op.Call(ctx, hosts, at, in)
	}
	return out
}

// Project returns the name that the worktree's repository has at its remote, or "" if that is not known.
func (w Worktree) Project(ctx context.Context, hosts *host.Hosts) string {
	return glance(ctx, hosts, w.At, projectOp, w.Origin)
}

// Branches returns, by session, the branch that is checked out where an open one works. It asks each machine once, and all at a time.
func Branches(ctx context.Context, hosts *host.Hosts, infos []session.Info) map[string]string {
	const longest = 250
	byMachine := map[host.Address][]session.Info{}
	for _, info := range infos {
		// A question would keep a session's own machine from being suspended.
		if at := hosts.Machine(info.At()); info.Status != session.Closed && (at.Session == "" || info.Status != session.Asleep) {
			byMachine[at] = append(byMachine[at], info)
		}
	}
	branches := map[string]string{}
	var mu sync.Mutex
	var asking sync.WaitGroup
	for at, there := range byMachine {
		asking.Go(func() {
			var dirs []string
			for _, info := range there {
				dirs = append(dirs, info.Dir)
			}
			slices.Sort(dirs)
			dirs = slices.Compact(dirs)
			found := glance(ctx, hosts, at, branchesOp, dirs)
			mu.Lock()
			defer mu.Unlock()
			for _, info := range there {
				if i, _ := slices.BinarySearch(dirs, info.Dir); i < len(found) {
					branches[info.ID] = bridge.Shorten(found[i], longest)
				}
			}
		})
	}
	asking.Wait()
	return branches
}
