package server

import (
	"context"
	"maps"
	"sync/atomic"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/api"
	"botmux/store/config"
)

// sandboxCheck knows, for each bot that would need a sandbox, why none can start.
type sandboxCheck struct {
	problems atomic.Pointer[map[string]texts.Text] // by app
}

func (c *sandboxCheck) run(ctx context.Context, s *Server) {
	problems := map[string]texts.Text{}
	for _, bot := range s.Bots.Current().Bots {
		if bot.Host != "" || bot.TrustGuests && !bot.Sandbox {
			continue
		}
		if _, _, err := s.Sessions.Check(bot.AppID); err != nil {
			continue
		}
		if err := s.Sessions.CheckConfined(ctx, bot.AppID); err != nil {
			problems[bot.AppID] = withoutSandbox(bot, texts.Of(err))
		}
	}
	if before := c.problems.Swap(&problems); before != nil && !maps.Equal(*before, problems) {
		s.Events.Publish(api.BotChanged, "")
	}
}

// withoutSandbox says what it means for a bot that no sandbox can start.
func withoutSandbox(bot config.Bot, why texts.Text) texts.Text {
	if bot.Sandbox {
		return texts.SandboxStopsAll.With(why)
	}
	return texts.SandboxStopsGuests.With(why)
}

func (c *sandboxCheck) describe(s *Server, row *control.BotStatus) {
	problems := c.problems.Load()
	if problems == nil {
		return
	}
	if problem, found := (*problems)[row.AppID]; found {
		warn(row, problem)
		s.RecheckCLIs() // it may have been cured since
	}
}
