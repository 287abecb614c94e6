// Package changes lets a topic see what its agent changed, take it back, isolate it in a worktree and land it.
// The git itself is in session/git.
package changes

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"botmux/bridge"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/session/supervise"
	"botmux/store"
)

// Feature is this package, for the list in main.go.
var Feature = withPatience(git.Deadline)

// withPatience is the feature with another limit on how long a prompt waits for its snapshot.
func withPatience(patience time.Duration) command.Feature {
	return command.Feature{Settings: Settings{}, Ops: ops(), New: func(env command.Env) command.Parts { return newParts(env, patience) }}
}

// Settings are the feature's fields of bots.json.
type Settings = topic.WorktreeSettings

// The actions of the buttons.
const (
	actionDiff    = "changes_diff"
	actionUndo    = "changes_undo"
	actionRedo    = "changes_redo"
	actionKeep    = "changes_keep"
	actionCommit  = "changes_commit"
	actionComment = "changes_comment"
)

type changes struct {
	command.Env
	patience   time.Duration
	chores     *supervise.Queue[[]chore]     // by session
	commits    *supervise.Queue[commitOrder] // by session
	locks      locks
	warming    sync.Map // how to cancel each session's first snapshot
	exposures  sync.Map // what expose has last noted for each session
	stranded   sync.Map // the sessions whose chores wait for a host
	background atomic.Pointer[supervise.Group]
}

func newParts(env command.Env, patience time.Duration) command.Parts {
	c := &changes{
		Env: env, patience: patience,
		chores:  &supervise.Queue[[]chore]{DB: env.DB, Bucket: "changes-chores", Log: env.Log},
		commits: &supervise.Queue[commitOrder]{DB: env.DB, Bucket: "changes-commits", Log: env.Log},
	}
	env.Terminals.AddPage(pageName, c.servePage)
	parts := command.Parts{
		Commands: []command.Command{
			{Name: "/diff", Usage: turnUsage, Help: diffHelp, Right: route.Talk, Run: c.diff},
			{Name: "/undo", Help: undoHelp, Right: route.Concerned, Concerns: anySender, Run: c.undo},
			{Name: "/redo", Help: redoHelp, Right: route.Concerned, Concerns: anySender, Run: c.redo},
			{Name: "/commit", Usage: commitUsage, Help: commitHelp, Right: route.Operate, Multiline: true, Run: c.commit},
		},
		Buttons: []command.Button{
			{Name: actionDiff, Right: route.Talk, Run: c.diff},
			{Name: actionUndo, Right: route.Concerned, Concerns: anySender, Run: c.undo},
			{Name: actionRedo, Right: route.Concerned, Concerns: anySender, Run: c.redo},
			{Name: actionKeep, Right: route.Concerned, Concerns: anySender, Run: c.keep},
			{Name: actionCommit, Right: route.Operate, Run: c.chooseFiles},
			{Name: actionComment, Right: route.Operate, Run: c.sendCommentLink},
		},
		Work: map[string]supervise.Child{
			"first snapshots": c.runBackground,
			"snapshots": func(ctx context.Context) error {
				return c.chores.Run(ctx, func(ctx context.Context, id string, _ []chore) error {
					return c.patiently(ctx, func() error { return c.catchUp(ctx, id) })
				})
			},
			"commits": func(ctx context.Context) error {
				return c.commits.Run(ctx, func(ctx context.Context, id string, _ commitOrder) error {
					return c.patiently(ctx, func() error { return c.finishCommit(ctx, id) })
				})
			},
		},
		Session: session.Hooks{Hear: c.hear, BeforeLaunch: c.beforeLaunch, BeforePrompt: c.beforePrompt},
		Topic:   topic.Hooks{Ending: c.turnLine},
		Prune:   c.prune,
		Forget:  c.forget,
	}
	c.withWorktrees(&parts)
	return parts
}

// beforeLaunch has the first snapshot taken while the CLI starts. What a confined one can write is noted before that.
func (c *changes) beforeLaunch(ctx context.Context, info session.Info) (dir string, err error) {
	if c.exposures.Delete(info.ID); info.Confined {
		if _, err := c.checkout(ctx, info); isAway(err) {
			return "", err
		}
	}
	if info.Audience == topic.Audience {
		c.warm(info)
	}
	return "", nil
}

func (c *changes) beforePrompt(ctx context.Context, info session.Info, m bridge.Message) string {
	if info.Audience != topic.Audience || m.Quiet {
		if info.Confined {
			_, _ = c.checkout(ctx, info) // it has no snapshots, but what it can write must be known
		}
		return ""
	}
	c.begin(ctx, info, m.TurnID(), m.Ahead)
	if m.Command != "" { // typed bare, so it can carry no note
		return ""
	}
	return c.newsFor(info.ID, m.TurnID())
}

func (c *changes) hear(tx *store.Tx, info session.Info, out session.Output) (err error) {
	if info.Audience != topic.Audience {
		return nil
	}
	switch out := out.(type) {
	case session.View:
		return c.heardView(tx, info, out)
	case session.Answer:
		return heardAnswer(tx, info.ID, out)
	case session.Settled:
		for _, m := range out.Messages {
			err = errors.Join(err, c.messageTurnEnded(tx, info, m.Ref))
		}
	case session.Ended:
		if c.exposures.Delete(info.ID); len(checkouts.Keys(tx, store.Key(info.ID, ""))) > 0 {
			return c.addChore(tx, info.ID, chore{Close: true})
		}
	}
	return err
}

func (c *changes) runBackground(ctx context.Context) error {
	group := supervise.NewGroup(ctx, c.Log)
	c.background.Store(group)
	group.Wait()
	return nil
}

// spawn runs work that may be lost: nothing is done while the daemon starts or stops.
func (c *changes) spawn(work func(context.Context)) {
	if group := c.background.Load(); group != nil {
		group.Go("first snapshot", func(ctx context.Context) error { work(ctx); return nil })
	}
}
