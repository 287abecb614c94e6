package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/backoff"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal"
	"botmux/workflow/schedule"
)

// LastEditRefused begins the warning about a file that could not be reloaded.
const LastEditRefused = "the last edit is not in force: "

func (s *Server) status(context.Context, api.None) (control.Status, error) {
	status := Describe(s.Home, s.Bots.Current())
	status.Running, status.Version, status.PID, status.Started = true, s.Version, os.Getpid(), s.Started
	status.WebURL, status.Warnings = s.WebURL(), slices.Concat(status.Warnings, s.Warnings, s.DB.SetAside())
	var open map[string]int
	err := s.DB.View(func(tx *store.Tx) error {
		open = topic.Count(tx)
		for i := range status.Bots {
			if row := &status.Bots[i]; row.Approvals == session.ApprovalsOn {
				_ = countUnguarded(tx, row) // a damaged record must not hide the status
			}
		}
		return nil
	})
	for i := range status.Bots {
		if row := &status.Bots[i]; row.State != control.BotFailed {
			row.Sessions = open[row.AppID]
			s.describeLink(row)
			s.describeStranded(row)
			s.describeCLI(row)
			s.sandboxes.describe(s, row)
		}
	}
	s.HostWatch.Describe(&status)
	return status, err
}

func (s *Server) checkHosts(ctx context.Context, check control.HostCheck) (control.Status, error) {
	return s.HostWatch.Check(ctx, check, func() (control.Status, error) { return s.status(ctx, api.None{}) })
}

func warn(row *control.BotStatus, warning texts.Text) {
	if row.WarningsZh == nil {
		row.WarningsZh = map[string]string{}
	}
	row.Warnings, row.WarningsZh[warning.En] = append(row.Warnings, warning.En), warning.Zh
}

func fail(row *control.BotStatus, err error) {
	row.State, row.Error = control.BotFailed, strings.TrimPrefix(row.Error+"; "+err.Error(), "; ")
}

func (s *Server) describeLink(row *control.BotStatus) {
	link, _ := s.Set.Status(row.AppID)
	row.Calls, row.QuotaSpent, row.Warnings = link.Calls, link.QuotaSpent, append(row.Warnings, link.Warnings...)
	switch {
	case link.Connected:
		row.State = control.BotConnected
	case link.Failed:
		row.State = control.BotFailed
	default:
		row.State = control.BotConnecting
	}
	if link.Down != nil {
		row.Error = link.Down.Error()
	}
	row.Checking = link.Down == nil && (!link.Connected || link.Checking)
}

func (s *Server) describeStranded(row *control.BotStatus) {
	_ = s.DB.View(func(tx *store.Tx) error { // it fails only once the store is closed
		warnings, err := stranded(tx, row.AppID)
		for _, warning := range warnings {
			warn(row, warning)
		}
		return err
	})
}

func (s *Server) describeCLI(row *control.BotStatus) {
	problems := s.cliProblems.Load()
	if problems == nil {
		row.Checking = true
	} else if err := (*problems)[row.AppID]; err != nil {
		fail(row, err)
		s.RecheckCLIs() // it may have been installed since
	}
}

// Describe returns the part of a home's status that its files tell, without a daemon.
func Describe(home config.Home, c *config.Config) control.Status {
	status := control.Status{Home: home.Dir, Bots: []control.BotStatus{}, Warnings: slices.Clone(c.Warnings)}
	if c.Stale != nil {
		status.Warnings = append(status.Warnings, LastEditRefused+c.Stale.Error())
	}
	row := func(bot config.Bot, state control.BotState) control.BotStatus {
		return control.BotStatus{Index: bot.Index, Name: bot.Name, AppID: bot.AppID, CLI: bot.CLI, Host: bot.Host, State: state}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Hosts)) {
		status.Hosts = append(status.Hosts, control.HostStatus{Name: name, State: control.HostStopped, CLIs: []session.InstalledCLI{}})
	}
	for _, bot := range c.Bots {
		sound := row(bot, control.BotStopped)
		sound.Approvals, sound.Warnings = topic.Approvals(bot, session.Info{}), missingDirs(bot)
		status.Bots = append(status.Bots, sound)
	}
	for _, refusal := range c.Refused {
		kept := slices.IndexFunc(c.Bots, func(b config.Bot) bool { return b.AppID == refusal.Bot.AppID && b.Index == refusal.Bot.Index })
		if kept >= 0 {
			status.Bots[kept].Warnings = append(status.Bots[kept].Warnings, "it keeps its earlier settings: "+refusal.Err.Error())
			continue
		}
		failed := row(refusal.Bot, control.BotFailed)
		failed.Error = refusal.Err.Error()
		status.Bots = append(status.Bots, failed)
	}
	slices.SortStableFunc(status.Bots, func(a, b control.BotStatus) int { return a.Index - b.Index })
	return status
}

// missingDirs warns of each directory in a bot's entry that is not there. Those on a host are the HostWatch's.
func missingDirs(bot config.Bot) (warnings []string) {
	check := func(key, dir string) {
		if dir != "" && bot.Host == "" && !config.IsDir(dir) {
			warnings = append(warnings, fmt.Sprintf("%q: %s is not a directory; create it, or correct it in bots.json", key, dir))
		}
	}
	for _, dir := range bot.WorkingDirs {
		check("workingDir", dir)
	}
	check("defaultWorkingDir", bot.DefaultWorkingDir)
	check("defaultOncall", bot.DefaultOncall.WorkingDir)
	for _, chat := range bot.OncallChats {
		check("oncallChats", chat.WorkingDir)
	}
	return warnings
}

// countUnguarded counts the running CLIs that do not ask yet, although their bot's approvals are on.
func countUnguarded(tx *store.Tx, row *control.BotStatus) error {
	return topic.Each(tx, row.AppID, func(id string, _ outbox.Place) error {
		if info, err := session.Get(tx, id); err == nil && info.Approvals == session.ApprovalsOff {
			row.WithoutApprovals++
		}
		return nil
	})
}

// stranded warns of each group that a bot has left while it still has a session or a task there.
func stranded(tx *store.Tx, app string) (warnings []texts.Text, err error) {
	left := contacts.ChatsLeft(tx, app)
	if len(left) == 0 {
		return nil, nil
	}
	sessions, active := map[string]int{}, map[string]int{}
	err = topic.Each(tx, app, func(_ string, place outbox.Place) error {
		sessions[place.Chat]++
		return nil
	})
	tasks, tasksErr := schedule.List(tx)
	for _, task := range tasks {
		if task.Target.App == app && task.State() == schedule.Active {
			active[task.Target.Chat]++
		}
	}
	for _, chat := range left {
		if sessions[chat]+active[chat] > 0 {
			warnings = append(warnings, texts.DashboardStranded.With(chat, sessions[chat], active[chat]))
		}
	}
	return warnings, errors.Join(err, tasksErr)
}

// recheckPause keeps a caller of status from having the user's shell run again and again.
const recheckPause = 2 * time.Second

// CheckCLIs looks for each bot's CLI at the start, and after RecheckCLIs. As a side effect,
// the user's shell has been asked for its environment before the first message needs that.
func (s *Server) CheckCLIs(ctx context.Context) error {
	for {
		before, problems := s.cliProblems.Load(), map[string]error{}
		for _, bot := range s.Bots.Current().Bots {
			if bot.Host != "" {
				continue // its CLI is not on this machine
			}
			_, _, err := s.Sessions.Check(bot.AppID)
			if problems[bot.AppID] = err; err != nil && (before == nil || (*before)[bot.AppID] == nil) {
				s.Log.Error("cannot start its CLI", "bot", bot.Name, "error", err)
			}
		}
		s.sandboxes.run(ctx, s)
		if s.cliProblems.Store(&problems); before == nil || !maps.EqualFunc(*before, problems, func(a, b error) bool { return (a == nil) == (b == nil) }) {
			s.Events.Publish(api.BotChanged, "")
		}
		if !backoff.Sleep(ctx, recheckPause) {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-s.recheck:
		}
	}
}

// RecheckCLIs asks CheckCLIs to look again.
func (s *Server) RecheckCLIs() { terminal.Nudge(s.recheck) }
