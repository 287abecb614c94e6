package repos

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow/schedule"
)

func (r *repos) opener(call *command.Call) (id string) {
	_ = r.DB.View(func(tx *store.Tx) error {
		view, err := clicked(tx, call)
		id = view.Opener
		return err
	})
	return id
}

// clicked returns the picker on which a click was made, if that is still open.
func clicked(tx *store.Tx, call *command.Call) (picker, error) {
	o, found, err := offers.Get(tx, store.Key(call.Bot.AppID, call.Action.Args[argAnchor]))
	if !found || o.ID != call.Action.Args[argOffer] {
		return picker{}, cmp.Or[error](err, texts.CardOutOfDate)
	}
	last, _, err := listings.Get(tx, store.Key(o.Place.App, o.Place.Chat))
	return picker{o, last.Listing, card.ReadBrowsing(call.Action, call.Click.Form), call.Bot}, err
}

func (r *repos) browse(_ context.Context, call *command.Call) (texts.Text, error) {
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		view, err := clicked(tx, call)
		if err != nil {
			return err
		}
		return r.Outbox.SetCard(tx, view.cardKey(), view.Place, view.card())
	})
}

func (r *repos) pick(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	var view picker
	var present session.Info
	var holding bool
	err = r.DB.View(func(tx *store.Tx) error {
		if view, err = clicked(tx, call); err == nil {
			holding = topic.HasHeld(tx, view.Place)
			present, err = topic.SessionAt(tx, view.Place)
		}
		return err
	})
	dir := call.Bot.WorkingDir
	i := slices.IndexFunc(view.Repos, func(repo Repo) bool { return optionValue(repo) == call.Click.Option })
	switch {
	case err != nil:
		return reply, err
	case present.ID != view.Session && !holding:
		return reply, texts.CardOutOfDate
	case present.ID != view.Session && present.ID != "": // a session was opened while the messages waited, and gets them
		dir = present.Dir
	case i >= 0:
		dir = view.Repos[i].Path
	case call.Click.Option != "":
		return reply, projectNotListed
	}
	return reply, r.choose(ctx, call, view.Place, view.Session, dir)
}

// choose ends the session at place, if one is named, so that the next works in dir.
func (r *repos) choose(ctx context.Context, call *command.Call, place outbox.Place, ending, dir string) error {
	if !config.IsDir(dir) {
		return texts.NoSuchDirectory.With(dir)
	}
	if ending != "" {
		if err := r.Sessions.Do(ctx, ending, call.Closing()); err != nil && !errors.Is(err, session.ErrClosed) {
			return err
		}
	}
	return call.Commit(func(tx *store.Tx) error {
		if call.Action.Name != "" {
			if _, err := clicked(tx, call); err != nil { // somebody else was quicker
				return err
			}
		}
		notice := projectChosenForNext
		if topic.HasHeld(tx, place) {
			notice = projectChosen
		}
		return errors.Join(topic.Vacate(tx, ending), r.Outbox.Say(tx, place, notice.With(dir)), r.settle(tx, place, dir), redirect(tx, place, dir))
	})
}

// redirect moves a place's scheduled tasks to dir. Otherwise the next task to start
// a session there would start it in the old directory, and so undo the choice.
func redirect(tx *store.Tx, place outbox.Place, dir string) error {
	return schedule.Redirect(tx, topic.TargetAt(place), dir)
}

func (r *repos) repo(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	var last lastListing
	var waiting bool
	err = r.DB.View(func(tx *store.Tx) error {
		o, offered, err := offers.Get(tx, topic.Key(call.Place))
		if err != nil {
			return err
		}
		waiting = call.Session.ID == "" && (offered && o.Session == "" || topic.HasHeld(tx, call.Place))
		last, _, err = listings.Get(tx, store.Key(call.Place.App, call.Place.Chat))
		return err
	})
	dir := call.Bot.WorkingDir
	switch n, notNumber := strconv.Atoi(width.Fold.String(call.Args)); {
	case err != nil:
	case call.Args == "" && !waiting:
		return r.showPicker(ctx, call)
	case notNumber == nil && 1 <= n && n <= len(last.Repos):
		dir = last.Repos[n-1].Path
	case notNumber == nil && r.locate(call.Args, call.Bot.WorkingDirs) == "":
		err = projectNoSuchNumber.With(n)
	case call.Args != "":
		dir, err = r.find(ctx, call)
	}
	if err != nil {
		return reply, err
	}
	return reply, r.choose(ctx, call, call.Place, call.Session.ID, dir)
}

func (r *repos) showPicker(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	listing, err := r.scan(ctx, call.Bot)
	if err != nil {
		return reply, err
	}
	if len(listing.Repos) == 0 {
		return projectNoneFound.With(strings.Join(call.Bot.WorkingDirs, ", ")), nil
	}
	return reply, call.Commit(func(tx *store.Tx) error {
		return r.offer(tx, call.Bot, offer{Place: call.Place, Session: call.Session.ID, Current: call.Session.Dir}, listing)
	})
}

// find reads /repo's argument as a path, or else as a repository's name.
func (r *repos) find(ctx context.Context, call *command.Call) (string, error) {
	if dir := r.locate(call.Args, call.Bot.WorkingDirs); dir != "" {
		return dir, nil
	}
	name := strings.TrimSuffix(config.PlainPath(call.Args), "/")
	if filepath.IsAbs(r.Home.Expand(name)) {
		return "", texts.NoSuchDirectory.With(call.Args)
	}
	listing, err := r.scan(ctx, call.Bot)
	var paths []string
	for _, repo := range listing.Repos {
		if strings.HasSuffix(strings.ToLower(repo.Path), "/"+strings.ToLower(name)) {
			paths = append(paths, repo.Path)
		}
	}
	const mostListed = 10
	switch {
	case err != nil:
		return "", err
	case len(paths) == 0:
		return "", projectNoSuchName.With(call.Args)
	case len(paths) > 1:
		return "", projectAmbiguous.With(call.Args, strings.Join(paths[:min(len(paths), mostListed)], "\n"))
	}
	return paths[0], nil
}

// locate returns the directory that a typed path names under the first base that has it, or "".
func (r *repos) locate(typed string, bases []string) string {
	if dir, found := r.Home.FindDir(typed, bases...); found {
		return dir
	}
	return ""
}

func (r *repos) cd(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	if call.Args == "" {
		return reply, cdNeedsPath
	}
	bases := call.Bot.WorkingDirs
	if call.Session.ID != "" {
		bases = append([]string{call.Session.Dir}, bases...)
	}
	switch dir := r.locate(call.Args, bases); {
	case dir == "":
		return reply, texts.NoSuchDirectory.With(call.Args)
	case call.Session.ID == "":
		return reply, r.choose(ctx, call, call.Place, "", dir)
	default:
		// Take the command out of the inbox first: repeated after a crash, a relative path would be applied twice.
		if err := call.Commit(func(*store.Tx) error { return nil }); err != nil {
			return reply, err
		}
		if err := r.Sessions.Do(ctx, call.Session.ID, session.Reconfigure(func(w *session.Workspace) { w.Dir = dir })); err != nil {
			return reply, err
		}
		return cdDone.With(dir), call.Commit(func(tx *store.Tx) error { return redirect(tx, call.Place, dir) })
	}
}
