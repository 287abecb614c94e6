package server

import (
	"context"
	"maps"
	"sync/atomic"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/api"
)

// sandboxCheck knows, for each bot that would need a sandbox, why none can start.
type sandboxCheck struct {
	problems atomic.Pointer[map[string]texts.Text] // by app
}

func (c *sandboxCheck) run(ctx context.Context, s *Server) {
	problems := map[string]texts.Text{}
	for _, bot := range s.Bots.Current().Bots {
		if _, _, err := s.Sessions.Check(bot.AppID); err != nil || bot.Host != "" || bot.TrustGuests && !bot.Sandbox {
			continue
		}
		if err := s.Sessions.CheckConfined(ctx, bot.AppID); err != nil && bot.Sandbox {
			problems[bot.AppID] = texts.SandboxStopsAll.With(texts.Of(err))
		} else if err != nil {
			problems[bot.AppID] = texts.SandboxStopsGuests.With(texts.Of(err))
		}
	}
	if before := c.problems.Swap(&problems); before != nil && !maps.Equal(*before, problems) {
		s.Events.Publish(api.BotChanged, "")
	}
}

func (c *sandboxCheck) describe(s *Server, row *control.BotStatus) {
	problems := c.problems.Load()
	if problems == nil {
		return
	}
	if problem, found := (*problems)[row.AppID]; found {
		row.Warnings, row.WarningsZh[problem.En] = append(row.Warnings, problem.En), problem.Zh
		s.RecheckCLIs() // it may have been cured since
	}
}
