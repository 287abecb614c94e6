package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/session"
	"botmux/session/host"
	"botmux/store/config"
)

// How long a host has to answer a person who waits, to connect for a thorough check, and for any other survey.
const (
	quickWithin   = 2 * time.Second
	connectWithin = 50 * time.Second
	surveyWithin  = 70 * time.Second
)

const longestCause = 1500

// HostWatch knows what each host has. It asks one when its link or the configuration is new,
// and when a person wants to know, so that an idle host costs no traffic.
type HostWatch struct {
	Sessions *session.Manager
	Config   func() *config.Config
	Events   *api.Events

	mu    sync.Mutex
	facts map[string]hostFacts
}

// hostFacts is the outcome of a host's latest survey.
type hostFacts struct {
	basis  basis
	began  time.Time
	about  host.About
	survey session.Survey
	err    error
}

// basis is what a survey holds for.
type basis struct {
	config *config.Config
	link   time.Time // zero for a Fleet, whose machines are all alike
}

func (w *HostWatch) basisOf(at host.Address, state host.State) basis {
	if at.Session != "" {
		return basis{config: w.Config()}
	}
	return basis{w.Config(), state.Since}
}

// Run surveys each host whose facts are out of date, until ctx ends.
func (w *HostWatch) Run(ctx context.Context) error {
	var surveys sync.WaitGroup
	defer surveys.Wait()
	changes, stop := w.Events.Watch()
	defer func() { stop() }()
	for begun, due := (map[string]basis{}), true; ; {
		if due {
			for _, name := range w.Sessions.Hosts.Names() {
				if at, state := w.Sessions.Hosts.Sample(name); state.Phase == host.Up && begun[name] != w.basisOf(at, state) {
					begun[name] = w.basisOf(at, state)
					surveys.Go(func() { w.survey(ctx, name, false) })
				}
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case change, open := <-changes:
			if due = !open || change.Subject == api.BotChanged; !open {
				changes, stop = w.Events.Watch()
			}
		}
	}
}

// survey asks a host if it is connected. It returns nil unless that has answered.
func (w *HostWatch) survey(ctx context.Context, name string, thorough bool) *session.Survey {
	at, state := w.Sessions.Hosts.Sample(name)
	if state.Phase != host.Up {
		return nil
	}
	facts, dirs := hostFacts{basis: w.basisOf(at, state), began: time.Now(), about: state.About}, map[string][]string{}
	for _, bot := range facts.basis.config.Bots {
		if bot.Host == name {
			dirs[bot.AppID] = dirsOf(bot)
		}
	}
	limited, cancel := context.WithTimeout(ctx, surveyWithin)
	defer cancel()
	if facts.survey, facts.err = w.Sessions.SurveyOn(limited, at, dirs, thorough); ctx.Err() != nil || errors.Is(facts.err, host.ErrAway) {
		return nil // what it said before is the best that we have
	}
	w.mu.Lock()
	if w.facts == nil {
		w.facts = map[string]hostFacts{}
	}
	if facts.began.After(w.facts[name].began) {
		w.facts[name] = facts
	}
	w.mu.Unlock()
	if w.Events.Publish(api.BotChanged, ""); facts.err != nil {
		return nil
	}
	return &facts.survey
}

// dirsOf lists the directories in a bot's entry.
func dirsOf(bot config.Bot) []string {
	dirs := append(slices.Clone(bot.WorkingDirs), bot.DefaultWorkingDir, bot.DefaultOncall.WorkingDir)
	for _, chat := range bot.OncallChats {
		dirs = append(dirs, chat.WorkingDir)
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return dir == "" })
}

// Check asks the hosts anew, all at once, and then returns what status does.
func (w *HostWatch) Check(ctx context.Context, check control.HostCheck, status func() (control.Status, error)) (control.Status, error) {
	names := slices.DeleteFunc(w.Sessions.Hosts.Names(), func(name string) bool { return check.Host != "" && name != check.Host })
	surveys, refusals := make([]*session.Survey, len(names)), make([]error, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() {
			if check.Depth == control.Thorough {
				surveys[i], refusals[i] = w.examine(ctx, name)
				return
			}
			ctx, cancel := context.WithTimeout(ctx, quickWithin)
			defer cancel()
			w.survey(ctx, name, false)
		})
	}
	asking.Wait()
	result, err := status()
	for i := range result.Hosts {
		row := &result.Hosts[i]
		if asked := slices.Index(names, row.Name); asked >= 0 {
			if row.Survey = surveys[asked]; refusals[asked] != nil {
				row.Error, row.ErrorZh = bothLines(texts.Of(refusals[asked]))
			}
		}
	}
	return result, err
}

// examine is a thorough check. Its error is why a Fleet could start no machine.
func (w *HostWatch) examine(ctx context.Context, name string) (_ *session.Survey, refusal error) {
	connecting, cancel := context.WithTimeout(ctx, connectWithin)
	defer cancel()
	if fleet, is := w.Sessions.Hosts.Fleet(name).(host.Checker); is {
		refusal = fleet.Check(connecting)
	}
	w.Sessions.Hosts.Insist(connecting, host.Address{Host: name})
	return w.survey(ctx, name, true), refusal
}

// bothLines makes another machine's words safe to print.
func bothLines(text texts.Text) (en, zh string) {
	return card.Line(text.En, longestCause), card.Line(text.Zh, longestCause)
}

// Describe fills in the hosts of a status, and adds to each bot what its host lacks for it. It asks nobody.
func (w *HostWatch) Describe(status *control.Status) {
	states := map[host.Phase]control.HostState{
		host.Connecting: control.HostConnecting, host.Up: control.HostConnected, host.Away: control.HostAway, host.OnDemand: control.HostUnused,
	}
	names := w.Sessions.Hosts.Names()
	for i := range status.Hosts {
		row := &status.Hosts[i]
		if !slices.Contains(names, row.Name) {
			continue
		}
		at, state := w.Sessions.Hosts.Sample(row.Name)
		w.mu.Lock()
		facts := w.facts[row.Name]
		w.mu.Unlock()
		about := cmp.Or(state.About, facts.about)
		if row.State, row.Since = states[state.Phase], state.Since; facts.err == nil {
			row.Checked = facts.began
		}
		row.Error, row.ErrorZh = bothLines(state.Why)
		row.Version, row.Platform, row.CLIs = card.Line(about.Version, 80), card.Line(about.Platform, 40), append(row.CLIs, facts.survey.CLIs...)
		fresh := state.Phase == host.Up && facts.basis == w.basisOf(at, state)
		if warning := facts.warning(); fresh && warning != (texts.Text{}) {
			en, zh := bothLines(warning)
			row.Warnings, row.WarningsZh = []string{en}, map[string]string{en: zh}
		}
		for j := range status.Bots {
			switch bot := &status.Bots[j]; {
			case bot.Host != row.Name:
			case fresh:
				settings, _ := facts.basis.config.Bot(bot.AppID)
				describeAfar(bot, settings, facts.survey.Bots[bot.AppID])
			case at.Session == "" && (state.Phase == host.Up || state.Phase == host.Connecting):
				bot.Checking = true
			}
		}
	}
}

func (f hostFacts) warning() texts.Text {
	if f.err != nil {
		return texts.HostUnexamined.With(texts.Of(f.err))
	}
	return f.survey.Tmux
}

func describeAfar(row *control.BotStatus, bot config.Bot, found session.BotSurvey) {
	if found.NoCLI != (texts.Text{}) {
		fail(row, texts.HostSays.With(row.Host, found.NoCLI))
	}
	var lacks []texts.Text
	if found.CLI.Login == adapters.LoggedOut {
		lacks = append(lacks, texts.HostLacksLogin.With(found.CLI.Name, found.CLI.Path))
	}
	for _, dir := range found.MissingDirs {
		lacks = append(lacks, texts.HostLacksDir.With(dir))
	}
	if found.NoSandbox != (texts.Text{}) && (bot.Sandbox || !bot.TrustGuests) {
		lacks = append(lacks, withoutSandbox(bot, found.NoSandbox))
	}
	for _, lack := range lacks {
		warn(row, texts.HostSays.With(row.Host, lack))
	}
}
