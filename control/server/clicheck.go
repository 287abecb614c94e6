package server

import (
	"context"
	"maps"
	"time"

	"botmux/lark/api"
	"botmux/session/backoff"
	"botmux/terminal"
)

// recheckPause keeps a caller of status from having the user's shell run again and again.
const recheckPause = 2 * time.Second

// CheckCLIs finds each bot's CLI at the start and whenever it is asked to. That
// also has the user's shell probed before the first message needs it.
func (s *Server) CheckCLIs(ctx context.Context) error {
	for {
		before, problems := s.cliProblems.Load(), map[string]error{}
		for _, bot := range s.Bots.Current().Bots {
			_, _, err := s.Sessions.Check(bot.AppID)
			if problems[bot.AppID] = err; err != nil && (before == nil || (*before)[bot.AppID] == nil) {
				s.Log.Error("cannot start its CLI", "bot", bot.Name, "error", err)
			}
		}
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
