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
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow/schedule"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

func newParts(env command.Env) command.Parts {
	p := &repos{Env: env}
	return command.Parts{
		Work:  map[string]supervise.Child{"repository scans": func(ctx context.Context) error { return env.Topics.Undecided.Run(ctx, p.offerTo) }},
		Prune: env.InTransaction(p.prune),
		Commands: []command.Command{
			{Name: "/repo", Usage: repoUsage, Help: repoHelp, Right: route.Operate, Run: p.repo},
			{Name: "/cd", Usage: cdUsage, Help: cdHelp, Right: route.Operate, Run: p.cd},
		},
		Buttons: []command.Button{
			{Name: actionPick, Right: route.Concerned, Concerns: p.opener, Run: p.pick},
			{Name: actionBrowse, Right: route.Concerned, Concerns: p.opener, Repeatable: true, Run: p.browse},
		},
	}
}

func (p *repos) opener(call *command.Call) (id string) {
	_ = p.DB.View(func(tx *store.Tx) error {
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

func (p *repos) browse(_ context.Context, call *command.Call) (texts.Text, error) {
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		view, err := clicked(tx, call)
		if err != nil {
			return err
		}
		return p.Outbox.SetCard(tx, view.cardKey(), view.Place, view.card())
	})
}

func (p *repos) pick(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	var view picker
	var present session.Info
	var holding bool
	err = p.DB.View(func(tx *store.Tx) error {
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
	case present.ID != view.Session && present.ID != "": // it came while the messages waited, and gets them
		dir = present.Dir
	case i >= 0:
		dir = view.Repos[i].Path
	case call.Click.Option != "":
		return reply, projectNotListed
	}
	return reply, p.choose(ctx, call, view.Place, view.Session, dir)
}

// choose ends the session at place, if one is named, so that the next works in dir.
func (p *repos) choose(ctx context.Context, call *command.Call, place outbox.Place, ending, dir string) error {
	if !config.IsDir(dir) {
		return texts.NoSuchDirectory.With(dir)
	}
	if ending != "" {
		if err := p.Sessions.Do(ctx, ending, session.Close{}); err != nil && !errors.Is(err, session.ErrClosed) {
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
		return errors.Join(topic.Vacate(tx, ending), p.Outbox.Say(tx, place, notice.With(dir)), p.settle(tx, place, dir), redirect(tx, place, dir))
	})
}

// redirect takes a place's scheduled tasks along to dir. Or the next of them to
// start a session would bring the place, and all that is said there, back to the old one.
func redirect(tx *store.Tx, place outbox.Place, dir string) error {
	return schedule.Redirect(tx, topic.TargetAt(place), dir)
}

func (p *repos) repo(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	var last shown
	var waiting bool
	err = p.DB.View(func(tx *store.Tx) error {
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
		return p.showPicker(ctx, call)
	case notNumber == nil && 1 <= n && n <= len(last.Repos):
		dir = last.Repos[n-1].Path
	case notNumber == nil && p.locate(call.Args, call.Bot.WorkingDirs) == "":
		err = projectNoSuchNumber.With(n)
	case call.Args != "":
		dir, err = p.find(ctx, call)
	}
	if err != nil {
		return reply, err
	}
	return reply, p.choose(ctx, call, call.Place, call.Session.ID, dir)
}

func (p *repos) showPicker(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	listing, err := p.scan(ctx, call.Bot)
	if err != nil {
		return reply, err
	}
	if len(listing.Repos) == 0 {
		return projectNoneFound.With(strings.Join(call.Bot.WorkingDirs, ", ")), nil
	}
	return reply, call.Commit(func(tx *store.Tx) error {
		return p.offer(tx, call.Bot, offer{Place: call.Place, Session: call.Session.ID, Current: call.Session.Dir}, listing)
	})
}

// find reads /repo's argument as a path, or else as a repository's name.
func (p *repos) find(ctx context.Context, call *command.Call) (string, error) {
	if dir := p.locate(call.Args, call.Bot.WorkingDirs); dir != "" {
		return dir, nil
	}
	name := strings.TrimSuffix(config.PlainPath(call.Args), "/")
	if filepath.IsAbs(p.Home.Expand(name)) {
		return "", texts.NoSuchDirectory.With(call.Args)
	}
	listing, err := p.scan(ctx, call.Bot)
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
func (p *repos) locate(typed string, bases []string) string {
	if dir, found := p.Home.FindDir(typed, bases...); found {
		return dir
	}
	return ""
}

func (p *repos) cd(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	if call.Args == "" {
		return reply, cdNeedsPath
	}
	bases := call.Bot.WorkingDirs
	if call.Session.ID != "" {
		bases = append([]string{call.Session.Dir}, bases...)
	}
	switch dir := p.locate(call.Args, bases); {
	case dir == "":
		return reply, texts.NoSuchDirectory.With(call.Args)
	case call.Session.ID == "":
		return reply, p.choose(ctx, call, call.Place, "", dir)
	default:
		// Out of the inbox first: run again after a crash, a relative path would lead further.
		if err := call.Commit(func(*store.Tx) error { return nil }); err != nil {
			return reply, err
		}
		if err := p.Sessions.Do(ctx, call.Session.ID, session.Reconfigure(func(w *session.Workspace) { w.Dir = dir })); err != nil {
			return reply, err
		}
		return cdDone.With(dir), call.Commit(func(tx *store.Tx) error { return redirect(tx, call.Place, dir) })
	}
}
