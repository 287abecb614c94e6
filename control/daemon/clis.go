package daemon

import (
	"log/slog"
	"slices"

	"botmux/adapters"
	"botmux/adapters/declared"
	"botmux/adapters/scripted"
	"botmux/session"
	"botmux/session/shellenv"
	"botmux/store/config"
	"botmux/terminal"
	"botmux/terminal/pty"
)

// CLIs returns the built-in CLIs and those that config.json declares, which
// replace built-in ones of the same id. An error tells of declarations that were left out.
func CLIs(builtIn adapters.Set, settings config.Settings) (adapters.Set, error) {
	own, err := declared.Load(settings.CLIs)
	clis := slices.Clone(builtIn)
	for _, cli := range own {
		if i := slices.Index(builtIn.IDs(), cli.Traits().ID); i >= 0 {
			clis[i] = cli
		} else {
			clis = append(clis, cli)
		}
	}
	return clis, err
}

// Offered leaves out the stand-in CLI, which is no choice for a real bot.
func Offered(clis adapters.Set) adapters.Set {
	return slices.DeleteFunc(slices.Clone(clis), func(cli adapters.Adapter) bool { return cli.Traits().ID == scripted.ID })
}

// CheckCLI refuses an id that is none of clis, and names those on offer.
func CheckCLI(clis adapters.Set, id string) error {
	if slices.Contains(clis.IDs(), id) {
		return nil
	}
	_, err := Offered(clis).Find(id)
	return err
}

// Locator finds a CLI as a launch would, for a command that has no daemon. It
// is not safe for concurrent use.
type Locator struct {
	sessions *session.Manager
	bot      config.Bot
}

// NewLocator looks among clis, from a process with the given environment.
func NewLocator(clis adapters.Set, environ []string) *Locator {
	l := &Locator{}
	l.sessions = session.NewManager(session.Config{
		Machine: session.Machine{
			Adapters: func() adapters.Set { return clis }, Environ: environ,
			Backends: map[string]terminal.Backend{session.PTY: &pty.Backend{}},
		},
		Profile: func(string) (session.Profile, error) { return profileOf(l.bot), nil },
	})
	return l
}

// Locate returns the command line with which a bot starts its CLI, and the CLI's environment.
func (l *Locator) Locate(bot config.Bot) (argv, environ []string, err error) {
	l.bot = bot
	l.bot.Backend = session.PTY // whether tmux works is another question
	return l.sessions.Check(bot.AppID)
}

// Installed returns the ids of the real CLIs that the user's shell finds.
func Installed(clis adapters.Set, environ []string) (ids []string) {
	env := shellenv.New(environ, clis, slog.New(slog.DiscardHandler)).Env("")
	for _, cli := range Offered(clis) {
		if env.LookPath(cli.Traits().Binary) != "" {
			ids = append(ids, cli.Traits().ID)
		}
	}
	return ids
}
