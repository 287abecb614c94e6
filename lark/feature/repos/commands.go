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

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/workdir"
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
	to, option := choice{}, cmp.Or(call.Click.Option, call.Action.Args[argRepo])
	i := slices.IndexFunc(view.Repos, func(repo Repo) bool { return optionValue(repo) == option })
	switch {
	case err != nil:
		return reply, err
	case present.ID != view.Session && !holding:
		return reply, texts.CardOutOfDate
	case present.ID != view.Session && present.ID != "": // a session was opened while the messages waited, and gets them
		to.dir = present.Where()
	case i >= 0:
		to = choice{dir: view.Repos[i].Path, worktree: view.isolating}
		if call.Guest && !call.Bot.TrustGuests {
			// Judged again, and kept without its links, since an agent may have planted one since the scan.
			v, err := r.inspect(ctx, call.Bot, to.dir)
			if to.dir = v.Real; err != nil || !v.ForGuests || workdir.Host(to.dir) != view.Host {
				return reply, cmp.Or[error](err, projectNotForGuests)
			}
		}
	case option != "":
		return reply, projectNotListed
	default:
		finder := workdir.Finder{Hosts: r.Hosts, Bot: call.Bot, At: host.Address{Host: view.Host}}
		if to.dir, err = finder.Default(ctx); err != nil {
			return reply, err
		}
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
	if workdir.Gone(ctx, r.Hosts, dir) {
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
	var dir string
	finder, placeErr := r.finder(call)
	switch err = errors.Join(err, placeErr); {
	case err != nil:
	case call.Args != "":
		dir, err = r.find(ctx, call, call.Args)
	case !waiting:
		return r.showPicker(ctx, call)
	default:
		dir, err = finder.Default(ctx)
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
	if r.Hosts.Fleet(workdir.Host(to.dir)) == nil {
		if v, err := r.inspect(ctx, call.Bot, to.dir); err != nil || !v.InRepository {
			return reply, cmp.Or[error](err, projectNoRepository.With(to.dir))
		}
	}
	return reply, r.choose(ctx, call, call.Place, call.Session.ID, to)
}

func (r *repos) showPicker(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	o, found, err := r.newOffer(ctx, call.Bot, call.Place)
	if err != nil {
		return reply, err
	}
	if none := !o.Away && !slices.ContainsFunc(found.Repos, o.lists); none && r.Hosts.Fleet(o.Host) != nil {
		return projectUnseen.With(o.Host), nil
	} else if none {
		return projectNoneFound.With(workdir.Join(o.Host, strings.Join(workdir.Roots(r.Hosts, call.Bot, o.Host), ", "))), nil
	}
	o.Session, o.Current = call.Session.ID, call.Session.Where()
	return reply, call.Commit(func(tx *store.Tx) error { return r.offer(tx, call.Bot, o, found.Listing) })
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
	finder, err := r.finder(call)
	if err != nil {
		return "", err
	}
	on, rest, named, _ := finder.Cut(typed)
	name := strings.TrimSuffix(config.PlainPath(rest), "/")
	dir, err := finder.Find(ctx, typed)
	switch missing := errors.Is(err, workdir.ErrMissing); {
	case !missing && !errors.Is(err, host.ErrAway):
		return dir, err
	case notNumber == nil:
		return "", projectNoSuchNumber.With(n)
	case missing && (filepath.IsAbs(name) || workdir.InHome(name)):
		return "", texts.NoSuchDirectory.With(typed)
	case name == "" || filepath.IsAbs(name) || workdir.InHome(name):
		return "", err
	case missing:
		err = projectNoSuchName.With(typed)
	}
	found, scanErr := r.scan(ctx, call.Bot, call.Place, on)
	const mostListed = 10
	switch dirs := found.called(name, on, named); {
	case scanErr != nil:
		return "", scanErr
	case len(dirs) == 1:
		return dirs[0], nil
	case len(dirs) > 1:
		return "", projectAmbiguous.With(typed, strings.Join(dirs[:min(len(dirs), mostListed)], "\n"))
	}
	return "", err
}

// called returns the repositories of that name on one machine. If it has none, and was not named, those on the others count.
func (f findings) called(name, on string, named bool) []string {
	var there, elsewhere []string
	for _, repo := range f.Repos {
		switch {
		case !strings.HasSuffix(strings.ToLower(repo.Path), "/"+strings.ToLower(name)):
		case workdir.Host(repo.Path) == on:
			there = append(there, repo.Path)
		default:
			elsewhere = append(elsewhere, repo.Path)
		}
	}
	if len(there) > 0 || named || f.away {
		return there
	}
	return elsewhere
}

// finder is for the directory of a new session, which in a Fleet does not get the present one's machine.
func (r *repos) finder(call *command.Call) (workdir.Finder, error) {
	finder, err := r.FinderAt(call.Bot, call.Place)
	finder.At.Session = ""
	return finder, err
}

func (r *repos) cd(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	if call.Args == "" {
		return reply, cdNeedsPath
	}
	finder, err := r.FinderAt(call.Bot, call.Place)
	if err != nil {
		return reply, err
	}
	finder.Current = call.Session.Coming().Dir
	dir, err := finder.Find(ctx, call.Args)
	switch {
	case errors.Is(err, workdir.ErrMissing):
		return reply, texts.NoSuchDirectory.With(call.Args)
	case err != nil:
		return reply, err
	case call.Session.ID == "":
		return reply, r.choose(ctx, call, call.Place, "", choice{dir: dir})
	}
	// Take the command out of the inbox first: repeated after a crash, a relative path would be applied twice.
	if err := call.Commit(func(*store.Tx) error { return nil }); err != nil {
		return reply, err
	}
	if reply, err = r.Move(ctx, call.Session, dir); err != nil {
		return reply, err
	}
	return reply, call.Commit(func(tx *store.Tx) error { return redirect(tx, call.Place, dir) })
}
