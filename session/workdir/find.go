package workdir

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"

	"botmux/assets/texts"
	"botmux/session/host"
	"botmux/store/config"
)

// patience is how long a machine has to answer, which includes the wait for a link that is being made.
const patience = 10 * time.Second

var (
	noSuchHost = texts.Text{Zh: "没有叫「%s」的主机。可选的有：%s。", En: "No host is called \"%s\". There are: %s."}
	noAnswer   = texts.Text{Zh: "它没有及时响应", En: "it did not answer in time"}
)

// ErrMissing means that a machine has no such directory.
var ErrMissing = errors.New("no such directory")

type missing struct{ texts.Text }

func (m missing) Unwrap() []error { return []error{m.Text, ErrMissing} }

// Ask calls ask, and takes a host that does not answer in time for one that is away.
func Ask[Out any](ctx context.Context, name string, ask func(context.Context) (Out, error)) (Out, error) {
	if name == "" {
		return ask(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	out, err := ask(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = host.Unreachable(name, noAnswer)
	}
	return out, err
}

// ReadHost returns the host that a person has named, which is "" for the daemon's machine.
func ReadHost(hosts *host.Hosts, typed string) (string, error) {
	name := strings.ToLower(width.Fold.String(config.PlainPath(typed)))
	switch names := hosts.Names(); {
	case name == config.LocalHost:
		return "", nil
	case !slices.Contains(names, name):
		return "", noSuchHost.With(typed, strings.Join(append([]string{config.LocalHost}, names...), ", "))
	}
	return name, nil
}

// A Finder reads the directories that people type for a bot.
type Finder struct {
	Hosts *host.Hosts
	Bot   config.Bot
	// At is the machine that is meant unless another is named.
	At host.Address
	// Current, if set, is the path there from which a relative one is tried first. The bot's Roots come next.
	Current string
	// OrHome also tries it from the home directory, as is always done after a host's name.
	OrHome bool
}

// Cut takes the name of a host off the start of typed, if it has one.
func (f Finder) Cut(typed string) (name, rest string, named bool, err error) {
	plain := config.PlainPath(typed)
	i := strings.IndexAny(plain, ":：")
	if i <= 0 || strings.Contains(plain[:i], "/") {
		return f.At.Host, typed, false, nil
	}
	rest = strings.TrimSpace(string([]rune(plain[i:])[1:]))
	if name = plain[:i]; name != f.At.Host { // which may have left config.json
		name, err = ReadHost(f.Hosts, name)
	}
	if path := config.PlainPath(rest); err != nil && !filepath.IsAbs(path) && !InHome(path) {
		return f.At.Host, typed, false, nil // a folder's name may have a colon
	}
	return name, rest, true, err
}

// Find returns the directory that typed names. A host's name alone stands for the bot's default there.
// With ErrMissing or host.ErrAway, it returns the likeliest reading.
//
// A machine that is made for a session does not exist beforehand, so a path on it is taken as given.
func (f Finder) Find(ctx context.Context, typed string) (dir string, err error) {
	name, rest, named, err := f.Cut(typed)
	if err != nil {
		return "", err
	}
	at, q := host.Address{Host: name}, query{Typed: rest, Bases: slices.Clone(Roots(f.Hosts, f.Bot, name))}
	if name == f.At.Host {
		if at = f.At; f.Current != "" && rest != "" {
			q.Bases = slices.Insert(q.Bases, 0, f.Current)
		}
	}
	if named || f.OrHome || len(q.Bases) == 0 {
		q.Bases = append(q.Bases, "~")
	}
	if named && rest == "" {
		if q.Typed = "."; name == f.Bot.Host {
			q.Typed = cmp.Or(f.Bot.WorkingDir, ".")
		}
	}
	found := q.asGiven()
	if named && rest == "" && name != f.Bot.Host {
		found.Path = "~" // it may not have the bot's roots
	}
	if name == "" || f.Hosts.Fleet(name) == nil || f.Hosts.State(at).Phase == host.Up {
		seen, err := Ask(ctx, name, func(ctx context.Context) (answer, error) { return FindOp.Call(ctx, f.Hosts, at, q) })
		if err != nil {
			return Join(name, found.Path), err
		}
		if found = seen; name != "" && !Plausible(seen.Path) {
			found = answer{Path: q.asGiven().Path}
		}
	}
	if dir = Join(name, found.Path); !found.Exists {
		return dir, missing{texts.NoSuchDirectory.With(cmp.Or(dir, typed))}
	}
	return dir, nil
}

// Assume is Find for work that must wait for a host that is away, and not fail. Its launch reports a directory that is missing.
func (f Finder) Assume(ctx context.Context, typed string) (string, error) {
	dir, err := f.Find(ctx, typed)
	if errors.Is(err, host.ErrAway) && dir != "" {
		err = nil
	}
	return dir, err
}

// Default returns the directory on the Finder's machine in which the bot works if nobody chooses.
func (f Finder) Default(ctx context.Context) (string, error) {
	return f.Assume(ctx, cmp.Or(f.At.Host, config.LocalHost)+":")
}

// Gone reports that dir's machine says that it is not there.
func Gone(ctx context.Context, hosts *host.Hosts, dir string) bool {
	_, err := Finder{Hosts: hosts}.Find(ctx, dir)
	return errors.Is(err, ErrMissing)
}

type query struct {
	Typed string
	Bases []string // at least one
}

type answer struct {
	Path   string
	Exists bool
}

// FindOp is served by every worker.
var FindOp = host.Op[query, answer]{Name: "workdir.find", Run: func(_ context.Context, here host.Here, q query) (a answer, _ error) {
	var bases []string
	for _, base := range q.Bases {
		bases = append(bases, here.Home.Expand(base))
	}
	a.Path, a.Exists = here.Home.FindDir(q.Typed, bases...)
	return a, nil
}}

// asGiven reads the path with no machine to look at.
func (q query) asGiven() answer {
	path := config.PlainPath(q.Typed)
	if path != "" && !filepath.IsAbs(path) && !InHome(path) {
		path = filepath.Join(q.Bases[0], path)
	}
	if path = filepath.Clean(path); !filepath.IsAbs(path) && !InHome(path) {
		return answer{}
	}
	return answer{path, true}
}
