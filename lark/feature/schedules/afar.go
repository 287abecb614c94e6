package schedules

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"botmux/lark/api"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/workflow/schedule"
)

// mostFromAfar is how many tasks an agent on a host may have within its reach.
const mostFromAfar = 100

// A reach is what an agent on another machine may schedule: tasks in its own topic, or in new ones in its chat,
// that work on its own host. The zero reach is that of a caller on this machine, and covers all.
type reach struct {
	session string
	home    schedule.Target
	host    string
}

func (r *runner) reachOf(ctx context.Context) (reach, error) {
	id := api.SpeaksFor(ctx)
	if id == "" {
		return reach{}, nil
	}
	return store.Read(r.DB, func(tx *store.Tx) (reach, error) {
		info, err := session.Get(tx, id)
		place, placed, placeErr := topic.PlaceOf(tx, id)
		if err := errors.Join(err, placeErr); err != nil {
			return reach{}, err
		}
		// A worker is still heard while it ends the CLI of a session that was closed, or has moved on.
		if !placed || info.Status == session.Closed || info.Host == "" || info.Coming().Host != info.Host {
			return reach{}, beyondReach("scheduling outside an open topic")
		}
		return reach{id, topic.TargetAt(place), info.Host}, nil
	})
}

func beyondReach(what string) error {
	return api.Refuse(errors.New(what + " is not available on this host, whose sessions schedule work only there, and only in their own topic or a new one"))
}

func (r reach) covers(t schedule.Target) bool {
	return r.session == "" || t.App == r.home.App && t.Chat == r.home.Chat && (t.Root == r.home.Root || t.NewTopic) && workdir.Host(t.Dir) == r.host
}

// confine makes a draft the session's own, before anything is looked up on its word.
func (r reach) confine(in *Draft) error {
	switch {
	case r.session == "":
		return nil
	case in.SessionID != "" && in.SessionID != r.session:
		return beyondReach("--session-id of another session")
	case in.Bot != "" && in.Bot != r.home.App || in.Chat != "" && in.Chat != r.home.Chat || in.Root != "" && in.Root != r.home.Root:
		return beyondReach("another bot, chat or topic")
	}
	in.Caller = api.Caller{SessionID: r.session}
	return nil
}

// find keeps a worker from learning even whether a directory exists on another machine.
func (r reach) find(ctx context.Context, finder workdir.Finder, typed string) (string, error) {
	if name, _, _, err := finder.Cut(typed); r.session != "" && (err != nil || name != r.host) {
		return "", beyondReach("a directory on another machine")
	}
	return finder.Find(ctx, typed)
}

// admit checks a new task, in the transaction that adds it.
func (r reach) admit(tx *store.Tx, task schedule.Task) error {
	if r.session == "" {
		return nil
	}
	all, err := schedule.List(tx)
	switch own := slices.DeleteFunc(all, func(other schedule.Task) bool { return !r.covers(other.Target) }); {
	case !r.covers(task.Target):
		return beyondReach("a task elsewhere")
	case len(own) >= mostFromAfar:
		return api.Refuse(fmt.Errorf("this session has %d tasks, which is the most; remove one first", len(own)))
	}
	return err
}

// get takes a task that is out of reach for one that does not exist.
func (r reach) get(tx *store.Tx, id string) (schedule.Task, error) {
	task, err := schedule.Get(tx, id)
	if err == nil && !r.covers(task.Target) {
		return schedule.Task{}, schedule.NotFound(id)
	}
	return task, err
}
