package changes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/lark/topic"
	"botmux/session/git"
	"botmux/session/host"
)

// ops are all that the feature does with files. Each runs on the machine that has them, which may be this one.
func ops() []host.Served {
	return append(topic.Ops(),
		openOp, writableOp, deniedOp, snapshotOp, settleOp, storesOp, dropStoresOp,
		changesOp, hunksOp, patchOp, undoOp, redoOp, previewOp, headOp, commitOp,
		topOp, isDirOp, counterpartOp, sizeOp, findPlaceOp, addWorktreeOp, setup{}, lossOp, closeOp, discardOp,
		remoteOp, branchOp, trunkOp, proposeOp, mergeOp, outgoingOp, pushOp, requestOp,
	)
}

type none = struct{}

// Finding a checkout, and what a sandbox does to it.
var (
	openOp = gitOp[string, git.Repo]{newOp("open", soundRepo, func(ctx context.Context, here host.Here, r request[string]) (git.Repo, error) {
		return git.Open(ctx, here.Home.Expand(r.In), r.repo(here).Store)
	})}
	writableOp = newOp("writable", soundPaths, writable)
	deniedOp   = gitOp[botPaths, []string]{newOp("denied", soundPaths, func(_ context.Context, here host.Here, r request[botPaths]) ([]string, error) {
		return r.In.inside(here, r.Repo.Dir), nil
	})}
)

// botPaths are paths of bots.json.
type botPaths struct {
	Paths   []string
	UserDir string // of the daemon's user, which a ~ has been taken for
}

// on returns whatever each path could mean on a machine.
func (b botPaths) on(here host.Here) []string {
	paths := slices.Clone(b.Paths)
	for _, path := range b.Paths {
		if ours := here.Home.UserDir(); b.UserDir != "" && b.UserDir != ours && within(path, b.UserDir) {
			paths = append(paths, filepath.Join(ours, strings.TrimPrefix(path, b.UserDir)))
		}
	}
	return paths
}

// inside returns the names that the paths have in the checkout at top.
func (b botPaths) inside(here host.Here, top string) (names []string) {
	if len(b.Paths) == 0 {
		return nil
	}
	for _, path := range adapters.AlsoInWorktree(top, b.on(here)) {
		if name, err := filepath.Rel(top, adapters.RealPath(path)); err == nil && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return names
}

// exposure is what a confined session is given.
type exposure struct {
	Dir, CommonDir string
	ReadWrite      botPaths
}

// writable returns the real paths of all that its agent can write.
func writable(_ context.Context, here host.Here, e exposure) (dirs []string, _ error) {
	for _, dir := range append(e.ReadWrite.on(here), e.CommonDir) {
		if dir != "" {
			dirs = append(dirs, adapters.RealPath(dir))
		}
	}
	// A sandbox is never given a directory that holds the home or botmux's own.
	if dir := adapters.RealPath(e.Dir); dir != "" && !within(adapters.RealPath(here.Home.Env["HOME"]), dir) && !within(adapters.RealPath(here.Home.Dir), dir) {
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

// Snapshots. A prompt waits for one call, and a turn's card for another.
var (
	snapshotOp = gitOp[shot, git.Turn]{newOp("snapshot", soundOpening, func(ctx context.Context, here host.Here, r request[shot]) (begun git.Turn, err error) {
		begun.Except = r.In.Deny.inside(here, r.Repo.Dir)
		begun.Before, err = r.repo(here).Snapshot(ctx, r.In.Limit)
		return begun, err
	})}
	settleOp = newGitOp("settle", soundOutcome, func(repo git.Repo, ctx context.Context, t git.Turn) (o outcome, err error) {
		if t.After == "" {
			t.After, err = repo.Snapshot(ctx, afterLimit)
		}
		if o.After = t.After; err == nil && t.After != t.Before {
			o.Change, err = repo.Changes(ctx, t)
			o.Written = repo.Written(namesIn(o.Change))
		}
		return o, err
	})
	// storesOp lists the sessions that have snapshots, and dropStoresOp removes theirs.
	storesOp = newOp("stores", nil, func(_ context.Context, here host.Here, _ none) (ids []string, _ error) {
		folders, _ := os.ReadDir(storeOf(here, "")) // none before the first snapshot
		for _, folder := range folders {
			ids = append(ids, folder.Name())
		}
		return ids, nil
	})
	dropStoresOp = newOp("dropStores", nil, func(_ context.Context, here host.Here, ids []string) (_ none, err error) {
		for _, id := range ids {
			err = errors.Join(err, os.RemoveAll(storeOf(here, id)))
		}
		return none{}, err
	})
)

// A shot asks for a snapshot, which comes back as the Before of a turn.
type shot struct {
	Limit time.Duration
	Deny  botPaths
}

// An outcome is what a turn has done.
type outcome struct {
	After   string
	Change  git.Change
	Written map[string]time.Time // by the clock of the checkout's machine
}

func namesIn(change git.Change) (names []string) {
	for _, file := range change.Files {
		if names = append(names, file.Path); file.OldPath != "" {
			names = append(names, file.OldPath)
		}
	}
	return names
}

// Seeing, taking back and committing.
var (
	changesOp = newGitOp("changes", soundChange, func(repo git.Repo, ctx context.Context, turns []git.Turn) (git.Change, error) {
		return repo.Changes(ctx, turns...)
	})
	hunksOp = newGitOp("hunks", soundFiles, func(repo git.Repo, ctx context.Context, e excerpt) ([]git.File, error) {
		return repo.Hunks(ctx, e.Change, e.PerFile, e.Total)
	})
	patchOp = newGitOp("patch", soundPatch, func(repo git.Repo, ctx context.Context, change git.Change) ([]byte, error) {
		return repo.Patch(ctx, change, maxPatch)
	})
	undoOp    = newGitOp("undo", soundRestored, git.Repo.Undo)
	redoOp    = newGitOp("redo", soundRestored, git.Repo.Redo)
	previewOp = newGitOp("preview", soundChange, git.Repo.Preview)
	headOp    = newGitOp("head", soundTip, func(repo git.Repo, ctx context.Context, _ none) (t tip, err error) {
		t.Revision, err = repo.Head(ctx)
		t.Branch, _ = repo.Branch(ctx) // it is only shown
		return t, err
	})
	commitOp = newGitOp("commit", soundCommitted, git.Repo.Commit)
)

// An excerpt asks for so many lines of a change.
type excerpt struct {
	Change         git.Change
	PerFile, Total int
}

// A tip is what is checked out.
type tip struct {
	git.Revision
	Branch string
}
