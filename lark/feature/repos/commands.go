package repos

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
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
	return picker{o, last.Listing, card.ReadBrowsing(call.Action, call.Click.Form), call.Bot, call.Action.Args[argWorktree] != ""}, err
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
	to, option := choice{dir: call.Bot.WorkingDir}, cmp.Or(call.Click.Option, call.Action.Args[argRepo])
	i := slices.IndexFunc(view.Repos, func(repo Repo) bool { return optionValue(repo) == option })
	switch {
	case err != nil:
		return reply, err
	case present.ID != view.Session && !holding:
		return reply, texts.CardOutOfDate
	case present.ID != view.Session && present.ID != "": // a session was opened while the messages waited, and gets them
		to.dir = present.Dir
	case i >= 0:
		to = choice{dir: view.Repos[i].Path, worktree: view.isolating}
		if call.Guest && !call.Bot.TrustGuests {
			// Judged again, and kept without its links, since an agent may have planted one since the scan.
			if to.dir = adapters.RealPath(to.dir); !r.guestRule(call.Bot)(to.dir) {
				return reply, projectNotForGuests
			}
		}
	case option != "":
		return reply, projectNotListed
	}
	return reply, r.choose(ctx, call, view.Place, view.Session, to)
}

// A choice is where the next session is to work.
type choice struct {
	dir      string
	worktree bool   // in a new one that is made from dir
	branch   string // of that worktree, if it was named
}

// choose ends the session at place, if one is named, so that the next works as chosen.
func (r *repos) choose(ctx context.Context, call *command.Call, place outbox.Place, ending string, to choice) error {
	dir := to.dir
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
		held, err := topic.Held(tx, place)
		notice, wish := projectChosenForNext, topic.WorktreeWish{Dir: dir, Branch: to.branch}
		if len(held) > 0 {
			notice, wish.Title = projectChosen, cmp.Or(held[0].Title, held[0].Text)
		}
		if to.worktree { // whose card says where it is
			err = errors.Join(err, r.Topics.WantWorktree(tx, place, wish))
		} else {
			err = errors.Join(err, r.Outbox.Say(tx, place, notice.With(dir)))
		}
		return errors.Join(err, topic.Vacate(tx, ending), r.settle(tx, place, dir), redirect(tx, place, dir))
	})
}

// redirect moves a place's scheduled tasks to dir. Otherwise the next task to start
// a session there would start it in the old directory, and so undo the choice.
func redirect(tx *store.Tx, place outbox.Place, dir string) error {
	return schedule.Redirect(tx, topic.TargetAt(place), dir)
}

func (r *repos) repo(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	var waiting bool
	err = r.DB.View(func(tx *store.Tx) error {
		o, offered, err := offers.Get(tx, topic.Key(call.Place))
		waiting = call.Session.ID == "" && (offered && o.Session == "" || topic.HasHeld(tx, call.Place))
		return err
	})
	dir := call.Bot.WorkingDir
	switch {
	case err != nil:
	case call.Args != "":
		dir, err = r.find(ctx, call, call.Args)
	case !waiting:
		return r.showPicker(ctx, call)
	}
	if err != nil {
		return reply, err
	}
	return reply, r.choose(ctx, call, call.Place, call.Session.ID, choice{dir: dir})
}

// repoInWorktree is /repo wt. Its last word is a branch unless all the words name a directory.
func (r *repos) repoInWorktree(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	if call.Args == "" {
		return reply, repoWtNeedsName
	}
	to := choice{worktree: true}
	to.dir, err = r.find(ctx, call, call.Args)
	if i := strings.LastIndexFunc(call.Args, unicode.IsSpace); err != nil && i >= 0 {
		if to.dir, err = r.find(ctx, call, strings.TrimSpace(call.Args[:i])); err == nil {
			to.branch, err = topic.ReadBranch(ctx, call.Args[i:])
		}
	}
	if err != nil {
		return reply, err
	}
	if git.Top(to.dir) == "" {
		return reply, projectNoRepository.With(to.dir)
	}
	return reply, r.choose(ctx, call, call.Place, call.Session.ID, to)
}

func (r *repos) showPicker(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	listing, err := r.scan(ctx, call.Bot)
	if err != nil {
		return reply, err
	}
	if len(listing.Repos) == 0 {
		return projectNoneFound.With(strings.Join(call.Bot.WorkingDirs, ", ")), nil
	}
	o := offer{Place: call.Place, Session: call.Session.ID, Current: call.Session.Dir, InUse: r.checkoutsInUse(call.Bot, call.Place, listing)}
	return reply, call.Commit(func(tx *store.Tx) error { return r.offer(tx, call.Bot, o, listing) })
}

// find reads what was typed as a number in the chat's last list, else as a path, else as a repository's name.
func (r *repos) find(ctx context.Context, call *command.Call, typed string) (string, error) {
	n, notNumber := strconv.Atoi(width.Fold.String(typed))
	if notNumber == nil {
		last, _, err := listings.Load(r.DB, store.Key(call.Place.App, call.Place.Chat))
		if err != nil {
			return "", err
		} else if 1 <= n && n <= len(last.Repos) {
			return last.Repos[n-1].Path, nil
		}
	}
	name := strings.TrimSuffix(config.PlainPath(typed), "/")
	switch dir := r.locate(typed, call.Bot.WorkingDirs); {
	case dir != "":
		return dir, nil
	case notNumber == nil:
		return "", projectNoSuchNumber.With(n)
	case filepath.IsAbs(r.Home.Expand(name)):
		return "", texts.NoSuchDirectory.With(typed)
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
		return "", projectNoSuchName.With(typed)
	case len(paths) > 1:
		return "", projectAmbiguous.With(typed, strings.Join(paths[:min(len(paths), mostListed)], "\n"))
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
		return reply, r.choose(ctx, call, call.Place, "", choice{dir: dir})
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
