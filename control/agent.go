package control

import (
	"context"
	"errors"
	"net/http"

	"botmux/lark/feature/agent"
)

// What an agent does in its chat.
const (
	Send       = Route[agent.SendRequest, agent.SendResult]("POST /api/agent/send")
	GetHistory = Route[agent.HistoryRequest, agent.History]("POST /api/agent/history")
	GetQuoted  = Route[agent.QuotedRequest, agent.Quoted]("POST /api/agent/quoted")
	GetRoster  = Route[agent.Caller, agent.Roster]("POST /api/agent/bots")
	Ask        = Route[agent.AskRequest, agent.AskResult]("POST /api/agent/ask")
)

// ServeAgent adds the agent's routes to mux.
func ServeAgent(mux *Mux, commands *agent.Commands) {
	serveAgent(mux, Send, commands.Send)
	serveAgent(mux, GetHistory, commands.History)
	serveAgent(mux, GetQuoted, commands.Quoted)
	serveAgent(mux, GetRoster, commands.Bots)
	serveAgent(mux, Ask, commands.Ask)
}

func serveAgent[In, Out any](mux *Mux, route Route[In, Out], handler func(context.Context, In) (Out, error)) {
	route.Serve(mux, func(ctx context.Context, in In) (Out, error) {
		out, err := handler(ctx, in)
		if _, refused := errors.AsType[agent.Refusal](err); refused {
			err = Refuse(err)
		} else if err != nil && ctx.Err() != nil {
			err = Fail(http.StatusServiceUnavailable, codeStopping, ErrInterrupted)
		}
		return out, err
	})
}
