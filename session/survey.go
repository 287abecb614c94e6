package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/host"
	"botmux/session/sandbox"
	"botmux/store/config"
	"botmux/terminal"
	"botmux/terminal/tmux"
)

const (
	versionWithin  = 20 * time.Second
	longestFinding = 2000
)

// A Survey is what another machine has, and lacks, for running CLIs. It holds no secret.
type Survey struct {
	CLIs []InstalledCLI       `json:"clis"`
	Bots map[string]BotSurvey `json:"bots"`
	Tmux texts.Text           `json:"tmux,omitzero"` // what is wrong with it
	Leak texts.Text           `json:"leak,omitzero"` // why a probe of the sandbox has failed; only if thorough
}

// InstalledCLI is a CLI that a machine has.
type InstalledCLI struct {
	ID    string         `json:"cliId"`
	Name  string         `json:"name"`
	Path  string         `json:"path"`
	Login adapters.Login `json:"login"`
}

// BotSurvey is how one bot's sessions would fare on a machine.
type BotSurvey struct {
	CLI         InstalledCLI `json:"cli,omitzero"`
	NoCLI       texts.Text   `json:"noCli,omitzero"` // why it cannot be started
	Shell       texts.Text   `json:"shell,omitzero"` // why its environment may be incomplete
	NoSandbox   texts.Text   `json:"noSandbox,omitzero"`
	MissingDirs []string     `json:"missingDirs,omitempty"`
	// What `--version` has printed, and how it has failed; only if thorough.
	Version      string `json:"version,omitempty"`
	VersionError string `json:"versionError,omitempty"`
}

type surveyOrder struct {
	Profiles map[string]Profile
	Dirs     map[string][]string
	Thorough bool
}

var surveyOp = host.Op[surveyOrder, Survey]{Name: "session.survey"}

// SurveyOn examines another machine for the bots that dirs lists, each with its directories there. A thorough
// survey also reads the user's shell anew, starts each bot's CLI for its version, and probes the sandbox.
func (m *Manager) SurveyOn(ctx context.Context, at host.Address, dirs map[string][]string, thorough bool) (Survey, error) {
	order := surveyOrder{map[string]Profile{}, dirs, thorough}
	for bot := range dirs {
		if profile, err := m.Profile(bot); err == nil { // or it has just been removed
			order.Profiles[bot] = profile
		}
	}
	given, err := surveyOp.Call(ctx, m.Hosts, at, order)
	if err != nil {
		return Survey{}, err
	}
	return vetSurvey(given, order, m.Adapters()), nil
}

// vetSurvey keeps of a worker's answer only what was asked, in words that are safe to print.
func vetSurvey(given Survey, order surveyOrder, clis adapters.Set) Survey {
	line := func(words string) string { return terminal.Typeable(bridge.Shorten(words, longestFinding)) }
	text := func(t texts.Text) texts.Text {
		return texts.Text{Zh: terminal.Pasteable(bridge.Shorten(t.Zh, longestFinding)), En: terminal.Pasteable(bridge.Shorten(t.En, longestFinding))}
	}
	cli := func(said InstalledCLI) InstalledCLI {
		adapter, err := clis.Find(said.ID)
		if err != nil {
			return InstalledCLI{}
		}
		if said.Login != adapters.LoggedIn && said.Login != adapters.LoggedOut {
			said.Login = adapters.LoginUnknown
		}
		return InstalledCLI{said.ID, adapter.Traits().Name, line(said.Path), said.Login}
	}
	s := Survey{Bots: map[string]BotSurvey{}, Tmux: text(given.Tmux), Leak: text(given.Leak)}
	for _, id := range clis.IDs() {
		if i := slices.IndexFunc(given.CLIs, func(c InstalledCLI) bool { return c.ID == id }); i >= 0 {
			s.CLIs = append(s.CLIs, cli(given.CLIs[i]))
		}
	}
	for bot := range order.Profiles {
		said := given.Bots[bot]
		s.Bots[bot] = BotSurvey{
			CLI: cli(said.CLI), NoCLI: text(said.NoCLI), Shell: text(said.Shell), NoSandbox: text(said.NoSandbox),
			MissingDirs: slices.DeleteFunc(slices.Clone(order.Dirs[bot]), func(dir string) bool { return !slices.Contains(said.MissingDirs, dir) }),
			Version:     line(said.Version), VersionError: line(said.VersionError),
		}
	}
	return s
}

func (w *worker) survey(ctx context.Context, _ host.Here, order surveyOrder) (Survey, error) {
	m, s := w.machine(), Survey{Bots: map[string]BotSurvey{}}
	if order.Thorough {
		m.shells.Forget() // so that a cure in a start-up file counts
	}
	env := m.environment(Info{}, Profile{})
	for _, cli := range m.Adapters() {
		if traits := cli.Traits(); traits.Binary != m.Self && env.LookPath(traits.Binary) != "" { // botmux's own stand-in is no news
			s.CLIs = append(s.CLIs, InstalledCLI{ID: traits.ID, Path: env.LookPath(traits.Binary), Login: adapters.LoginOf(cli, env)})
		}
	}
	if server, has := m.Backends[Tmux].(*tmux.Server); !has {
		s.Tmux = texts.HostLacksTmux
	} else if order.Thorough {
		_, err := server.Version(ctx)
		s.Tmux = textOf(err)
	}
	noSandbox := sandbox.Check(ctx)
	if noSandbox == nil && order.Thorough {
		s.Leak = textOf(sandbox.Probe(ctx, m.Self))
	}
	for bot, profile := range order.Profiles {
		found := m.surveyBot(ctx, w.localize(profile), noSandbox, order.Thorough)
		found.MissingDirs = slices.DeleteFunc(order.Dirs[bot], func(dir string) bool { return config.IsDir(w.home.Expand(dir)) })
		s.Bots[bot] = found
		s.include(found.CLI)
	}
	return s, ctx.Err()
}

// include counts a CLI that is installed, or logged in, only through a bot's settings.
func (s *Survey) include(cli InstalledCLI) {
	switch i := slices.IndexFunc(s.CLIs, func(other InstalledCLI) bool { return other.ID == cli.ID }); {
	case i < 0:
		s.CLIs = append(s.CLIs, cli)
	case cli.Login == adapters.LoggedIn:
		s.CLIs[i].Login = cli.Login
	}
}

func (h *Machine) surveyBot(ctx context.Context, profile Profile, noSandbox error, thorough bool) BotSurvey {
	p, err := h.prepare(Info{}, profile, launchJob{})
	if err != nil {
		return BotSurvey{NoCLI: texts.Of(err)}
	}
	found := BotSurvey{
		CLI:   InstalledCLI{ID: p.adapter.Traits().ID, Path: strings.Join(p.argv, " "), Login: adapters.LoginOf(p.adapter, p.env)},
		Shell: h.shells.Problem(profile.Shell), NoSandbox: textOf(cmp.Or(noSandbox, sandbox.CheckCLI(p.adapter, p.env))),
	}
	if found.CLI.Login == adapters.LoggedOut && profile.Wrapper+profile.Path != "" {
		found.CLI.Login = adapters.LoginUnknown // a wrapper may bring its own
	}
	if thorough {
		ctx, cancel := context.WithTimeout(ctx, versionWithin)
		defer cancel()
		found.Version, err = adapters.Version(ctx, p.argv, p.env.List())
		found.VersionError = textOf(errors.Join(err, ctx.Err())).En
	}
	return found
}

// textOf is the zero Text for nil.
func textOf(err error) texts.Text {
	if err == nil {
		return texts.Text{}
	}
	return texts.Of(err)
}
