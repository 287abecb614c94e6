// Package agent does what an agent asks of the chat through the botmux command:
// send, history, quoted, bots list and ask. Each call looks its session's place
// up anew, so it follows a session that has moved.
package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"botmux/lark"
	"botmux/lark/api"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

// commands serves the agents of all sessions.
type commands struct {
	command.Env

	mu    sync.Mutex
	waits map[string]chan struct{} // by question or upload: closed when it is over
}

func newParts(env command.Env) command.Parts {
	c := &commands{Env: env, waits: map[string]chan struct{}{}}
	return command.Parts{
		Routes: []api.Handler{
			serve(Send, c.send), serve(GetHistory, c.history), serve(GetQuoted, c.quoted), serve(GetResource, c.resource),
			serve(GetRoster, c.bots), serve(Ask, c.ask),
		},
		FromHosts: InSandbox(),
		Buttons:   []command.Button{{Name: actionAsk, Right: route.Concerned, Concerns: c.addressee, Repeatable: true, Answers: true, Run: c.answer}},
		Prune:     func(now time.Time) error { return errors.Join(env.InTransaction(c.prune)(now), c.pruneSpool(now)) },
	}
}

// serve is route.Handler, but marks a call that the daemon's shutdown cut short, so that the caller may repeat it.
func serve[In, Out any](route api.Route[In, Out], answer func(context.Context, In) (Out, error)) api.Handler {
	handler := route.Handler(func(ctx context.Context, in In) (Out, error) {
		out, err := answer(ctx, in)
		if err != nil && ctx.Err() != nil {
			err = api.Fail(http.StatusServiceUnavailable, api.CodeStopping, api.ErrInterrupted)
		}
		return out, err
	})
	handler.InSandbox = slices.Contains(InSandbox(), handler.Route)
	return handler
}

// What an agent does in its chat.
const (
	Send        = api.Route[SendRequest, SendResult]("POST /api/agent/send")
	GetHistory  = api.Route[HistoryRequest, History]("POST /api/agent/history")
	GetQuoted   = api.Route[QuotedRequest, Quoted]("POST /api/agent/quoted")
	GetResource = api.Route[ResourceRequest, api.Download]("POST /api/agent/download")
	GetRoster   = api.Route[api.Caller, Roster]("POST /api/agent/bots")
	Ask         = api.Route[AskRequest, AskResult]("POST /api/agent/ask")
)

// chatSession is the caller's session, with all that it takes to act in its chat.
type chatSession struct {
	info   session.Info
	home   outbox.Place
	place  outbox.Place // where it acts: its home or, for the session of a whole group, the topic in which it was asked
	asked  string       // the message that it works on, if that is in place
	bot    config.Bot
	client *lark.Client
	// confined: the call came from inside its sandbox.
	confined bool
	// apart: it came from there or from another machine, and so shares no file with the daemon.
	apart bool
}

func (c *commands) find(ctx context.Context, caller api.Caller) (s chatSession, err error) {
	if caller, err = identify(ctx, caller); err != nil {
		return s, err
	}
	s.confined, s.apart = api.ConfinedTo(ctx) != "", api.SpeaksFor(ctx) != ""
	if s.info, err = caller.Find(c.Sessions); err != nil {
		return s, err
	}
	var found, running bool
	err = c.DB.View(func(tx *store.Tx) (err error) {
		if s.home, found, err = topic.PlaceFor(tx, s.info.ID, s.info.Asked); found {
			s.place = s.home.Shown()
			s.asked, err = topic.Quotable(tx, s.info)
		}
		return err
	})
	if err != nil {
		return s, err
	}
	if !found {
		return s, api.Refuse(fmt.Errorf("session %s has no chat: it is a step of a workflow", s.info.ID))
	}
	s.bot, _ = c.Bots.Bot(s.place.App)
	if s.client, running = c.Apps.Client(s.place.App); !running {
		return s, fmt.Errorf("the bot %s is not running; `botmux status` says why", s.place.App)
	}
	return s, nil
}

// findOpen is find for a command that posts, and so needs an open session.
func (c *commands) findOpen(ctx context.Context, caller api.Caller) (chatSession, error) {
	s, err := c.find(ctx, caller)
	if err == nil && s.info.Status == session.Closed {
		err = fmt.Errorf("session %s is closed; `botmux resume` opens it again", s.info.ID)
	}
	return s, err
}
