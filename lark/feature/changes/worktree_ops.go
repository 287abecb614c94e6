package changes

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"botmux/adapters"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/store/config"
)

// Looking at directories.
var (
	topOp = newOp("top", soundPath, func(_ context.Context, here host.Here, dir string) (string, error) {
		return git.Top(here.Home.Expand(dir)), nil
	})
	isDirOp = newOp("isDir", nil, func(_ context.Context, _ host.Here, dir string) (bool, error) {
		return config.IsDir(dir), nil
	})
	counterpartOp = newOp("counterpart", soundPath, counterpart)
	sizeOp        = newOp("size", nil, measure)
)

// A move takes what works in Dir from the checkout at Top to a worktree.
type move struct{ Dir, Top, Worktree string }

// counterpart returns the directory of the worktree that stands for m.Dir, or "" if that is not in the checkout.
// A folder that git does not track, or that is a link, has the worktree's top stand for it.
func counterpart(_ context.Context, here host.Here, m move) (string, error) {
	below, _ := filepath.Rel(m.Top, adapters.RealPath(here.Home.Expand(m.Dir)))
	if !filepath.IsLocal(below) {
		return "", nil
	}
	if there := filepath.Join(m.Worktree, below); config.IsDir(there) && adapters.RealPath(there) == there {
		return there, nil
	}
	return m.Worktree, nil
}

// A count asks for a worktree's size, as far as that can be had within Limit.
type count struct {
	Tree  git.Worktree
	Limit time.Duration
}

type size struct {
	Bytes         int64
	AtLeast, Gone bool
}

func measure(ctx context.Context, _ host.Here, c count) (size, error) {
	if !config.IsDir(c.Tree.Repo.Dir) {
		return size{Gone: true}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	bytes, cut := c.Tree.Size(ctx)
	return size{Bytes: bytes, AtLeast: cut != nil}, nil
}

// Making and removing a worktree. The checkout of those that take a git.Worktree replaces its Repo.
var (
	findPlaceOp = newGitOp("findPlace", soundPlace, func(origin git.Repo, ctx context.Context, s search) (git.Place, error) {
		return origin.FindPlace(ctx, s.Title, s.Branch, s.Taken...)
	})
	addWorktreeOp = newGitOp("addWorktree", soundWorktree, func(origin git.Repo, ctx context.Context, b blueprint) (git.Worktree, error) {
		if b.Like == nil {
			return origin.AddWorktree(ctx, b.Spot)
		}
		return b.copy(ctx, origin)
	})
	lossOp = newGitOp("loss", soundLoss, func(repo git.Repo, ctx context.Context, tree git.Worktree) (git.Loss, error) {
		tree.Repo = repo
		return tree.Loss(ctx)
	})
	closeOp = newGitOp("close", soundLoss, func(repo git.Repo, ctx context.Context, tree git.Worktree) (git.Loss, error) {
		tree.Repo = repo
		return tree.Close(ctx)
	})
	discardOp = newGitOp("discard", nil, func(repo git.Repo, ctx context.Context, a agreement) (none, error) {
		a.Tree.Repo = repo
		return none{}, a.Tree.Discard(ctx, a.Token)
	})
)

type search struct {
	Title, Branch string
	Taken         []git.Place
}

// A blueprint says how a worktree is made.
type blueprint struct {
	Spot   git.Place
	Like   *git.Repo // a checkout whose commit and files it starts with
	Target string    // of that one, if it has one
}

func (b blueprint) copy(ctx context.Context, origin git.Repo) (made git.Worktree, err error) {
	from := *b.Like
	from.Store = origin.Store
	if err = from.BranchOff(ctx, b.Spot.Branch); err == nil {
		made, err = origin.AddWorktree(ctx, b.Spot)
	}
	if err != nil {
		return made, err
	}
	if b.Target == "" {
		b.Target, err = from.Branch(ctx)
	}
	made.Target = cmp.Or(b.Target, made.Target)
	return made, errors.Join(err, made.Copy(ctx, from))
}

// An agreement is to lose what has this Token.
type agreement struct {
	Tree  git.Worktree
	Token string
}

// Landing a branch.
var (
	remoteOp = newGitOp("remote", soundRepo, func(repo git.Repo, ctx context.Context, _ none) (git.Repo, error) {
		return repo.WithRemote(ctx), nil
	})
	branchOp   = newGitOp("branch", soundName, func(repo git.Repo, ctx context.Context, _ none) (string, error) { return repo.Branch(ctx) })
	trunkOp    = newGitOp("trunk", soundName, func(repo git.Repo, ctx context.Context, _ none) (string, error) { return repo.Trunk(ctx) })
	proposeOp  = newGitOp("propose", soundProposal, git.Repo.Propose)
	mergeOp    = newGitOp("merge", soundMerged, git.Repo.Merge)
	outgoingOp = newGitOp("outgoing", soundOutgoing, func(repo git.Repo, ctx context.Context, _ none) (git.Outgoing, error) {
		return repo.Outgoing(ctx)
	})
	pushOp    = newGitOp("push", soundPushed, git.Repo.Push)
	requestOp = newGitOp("request", soundRequest, func(repo git.Repo, ctx context.Context, p petition) (git.Request, error) {
		return repo.OpenRequest(ctx, p.Pushed, p.Title, p.Body)
	})
)

// A petition is a pull request to be opened.
type petition struct {
	Pushed      git.Pushed
	Title, Body string
}
