package repos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

const (
	// The topic's own machine has scanLimit for its scan, and any other only asideLimit. Each then has linkLimit to answer.
	scanLimit  = 5 * time.Second
	asideLimit = time.Second
	linkLimit  = 2 * time.Second

	// mostBytes is how many bytes of paths one host may add to a list.
	mostBytes     = 1 << 20
	longestBranch = 255
)

// A territory is where a bot's projects lie on one machine.
type territory struct {
	Roots []string
	// Own: the roots were written for this machine, and must exist. Elsewhere the home directory stands in if none does.
	Own       bool
	ForGuests bool // the owner has named them
}

func (r *repos) territory(bot config.Bot, name string) territory {
	return territory{Roots: workdir.Roots(r.Hosts, bot, name), Own: name == bot.Host, ForGuests: !bot.NoRootNamed}
}

// on returns the territory as that machine has it.
func (t territory) on(home config.Home) (territory, error) {
	var roots []string
	for _, root := range t.Roots {
		if root = home.Expand(root); config.IsDir(root) {
			roots = append(roots, root)
		} else if t.Own {
			return t, projectNoRoot.With(root)
		}
	}
	if t.Roots = roots; len(roots) == 0 {
		return territory{Roots: []string{home.UserDir()}}, nil
	}
	return t, nil
}

type survey struct {
	Territory territory
	Limit     time.Duration
	Busy      []string // the directories of open sessions
}

// findings are what a picker shows.
type findings struct {
	Listing
	Default string            // the directory for those who pick none
	Tops    map[string]string // by the directory of a session, the listed checkout that holds it
	away    bool              // the topic's machine has not answered
}

var surveyOp = host.Op[survey, findings]{Name: "repos.survey", Run: func(ctx context.Context, here host.Here, s survey) (findings, error) {
	territory, err := s.Territory.on(here.Home)
	if err != nil {
		return findings{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.Limit)
	defer cancel()
	found := findings{Listing: Scan(ctx, territory.Roots), Default: territory.Roots[0], Tops: map[string]string{}}
	allows, listed := territory.guestRule(here.Home), map[string]string{}
	for i, repo := range found.Repos {
		found.Repos[i].ForGuests, listed[repo.real] = allows(repo.real), repo.Path
	}
	for _, dir := range s.Busy {
		if config.IsDir(dir) {
			found.Tops[dir] = listed[git.Top(dir)]
		}
	}
	return found, nil
}}

// survey asks one machine, and names what it has found with that machine. The topics that open together share one walk.
func (r *repos) survey(ctx context.Context, bot config.Bot, name string, limit time.Duration, open []session.Info) (findings, error) {
	s := survey{Territory: r.territory(bot, name), Limit: limit}
	for _, info := range open {
		if info.Host == name && !slices.Contains(s.Busy, info.Dir) {
			s.Busy = append(s.Busy, info.Dir)
		}
	}
	found, err, _ := r.scanning.Do(fmt.Sprintf("%s %v %#v", name, limit, s.Territory), func() (any, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if name != "" {
			defer time.AfterFunc(limit+linkLimit, cancel).Stop()
		}
		found, err := surveyOp.Call(ctx, r.Hosts, host.Address{Host: name}, s)
		if err != nil && ctx.Err() != nil {
			err = host.ErrAway
		}
		return found.of(name, s.Busy), err
	})
	return found.(findings), err
}

// of keeps what a machine can have found, and ties each path to it.
func (f findings) of(name string, busy []string) findings {
	kept, size := findings{Listing: Listing{Partial: f.Partial}, Tops: map[string]string{}}, 0
	if workdir.Plausible(f.Default) {
		kept.Default = workdir.Join(name, f.Default)
	}
	for _, repo := range f.Repos {
		if size += len(repo.Path); len(kept.Repos) == maxRepos || size > mostBytes {
			kept.Partial = true
			break
		}
		if workdir.Plausible(repo.Path) {
			repo.Path, repo.Branch, repo.Stale = workdir.Join(name, repo.Path), bridge.Shorten(repo.Branch, longestBranch), false
			kept.Repos = append(kept.Repos, repo)
		}
	}
	for _, dir := range busy {
		kept.Tops[workdir.Join(name, dir)] = workdir.Join(name, f.Tops[dir])
	}
	return kept
}

// scan lists the repositories on all machines for a topic on own. The order does not depend on the topic, since a chat has one list.
// A host that does not answer keeps the entries that it had in that list.
func (r *repos) scan(ctx context.Context, bot config.Bot, place outbox.Place, own string) (findings, error) {
	names := slices.DeleteFunc(append([]string{""}, r.Hosts.Names()...), func(name string) bool { return name == bot.Host })
	if names = slices.Insert(names, 0, bot.Host); !slices.Contains(names, own) {
		names = append(names, own)
	}
	open, each, failures := r.otherTopics(outbox.Place{}), make([]findings, len(names)), make([]error, len(names))
	var surveys sync.WaitGroup
	for i, name := range names {
		switch {
		case r.Hosts.Fleet(name) != nil: // it has no machine to look at
		case name == own:
			surveys.Go(func() { each[i], failures[i] = r.survey(ctx, bot, name, scanLimit, open) })
		case r.Hosts.State(host.Address{Host: name}).Phase == host.Up:
			surveys.Go(func() { each[i], failures[i] = r.survey(ctx, bot, name, asideLimit, open) })
		default:
			failures[i] = host.ErrAway
		}
	}
	surveys.Wait()
	all := findings{Tops: map[string]string{}}
	remembered := sync.OnceValue(func() []Repo {
		last, _, _ := listings.Load(r.DB, store.Key(place.App, place.Chat)) // after damage, they are only missing
		return last.Repos
	})
	for i, name := range names {
		away := errors.Is(failures[i], host.ErrAway)
		if away {
			each[i].Repos = staleOn(name, remembered())
		}
		if name == own && !away && failures[i] != nil {
			return all, failures[i]
		} else if name == own {
			all.Partial, all.away = each[i].Partial, away
			all.Default = cmp.Or(each[i].Default, workdir.Join(name, defaultUnseen(bot, name)))
		}
		all.Repos = append(all.Repos, each[i].Repos...)
		maps.Copy(all.Tops, each[i].Tops)
	}
	return all, ctx.Err()
}

// defaultUnseen is the default directory on a machine that cannot be looked at. Only the bot's own surely has its roots.
func defaultUnseen(bot config.Bot, name string) string {
	if name == bot.Host {
		return bot.WorkingDir
	}
	return "~"
}

func staleOn(name string, listed []Repo) (stale []Repo) {
	for _, repo := range listed {
		if repo.Stale = true; workdir.Host(repo.Path) == name {
			stale = append(stale, repo)
		}
	}
	return stale
}

type inspection struct {
	Territory territory
	Path      string
}

// A verdict is about one directory, as it is now.
type verdict struct {
	Real         string // without its links
	ForGuests    bool
	InRepository bool
}

var inspectOp = host.Op[inspection, verdict]{Name: "repos.inspect", Run: func(_ context.Context, here host.Here, in inspection) (verdict, error) {
	path := here.Home.Expand(in.Path)
	in.Territory.Own = false // a root that is gone is no reason to refuse a directory elsewhere
	territory, err := in.Territory.on(here.Home)
	v := verdict{Real: adapters.RealPath(path), InRepository: git.Top(path) != ""}
	v.ForGuests = territory.guestRule(here.Home)(v.Real)
	return v, err
}}

func (r *repos) inspect(ctx context.Context, bot config.Bot, dir string) (verdict, error) {
	name, path := workdir.Split(dir)
	v, err := workdir.Ask(ctx, name, func(ctx context.Context) (verdict, error) {
		return inspectOp.Call(ctx, r.Hosts, host.Address{Host: name}, inspection{r.territory(bot, name), path})
	})
	v.Real, v.ForGuests = workdir.Join(name, v.Real), v.ForGuests && workdir.Plausible(v.Real)
	return v, err
}
