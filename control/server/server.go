// Package server answers the API's routes that belong to no feature: status, sessions, groups, events and metrics.
package server

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/bot"
	"botmux/session"
)

// Config is what a Server reports on.
type Config struct {
	*bot.Set
	Version   string
	Started   time.Time
	WebURL    func() string
	Warnings  []string // found at the start, such as a missing tmux
	HostWatch *HostWatch
}

// Server holds the handlers.
type Server struct {
	Config
	cliProblems atomic.Pointer[map[string]error] // by app; nil until the first check
	sandboxes   sandboxCheck
	recheck     chan struct{}
}

// New adds its own routes, and those of every feature, to mux.
func New(config Config, mux *control.Mux) *Server {
	s := &Server{Config: config, recheck: make(chan struct{}, 1)}
	mux.AuditDB = s.DB
	for _, parts := range s.Parts {
		mux.Add(parts.Routes...)
	}
	wake := func(ctx context.Context, id string) error { return s.Sessions.Do(ctx, id, session.Wake{}) }
	mux.Add(
		control.GetStatus.Handler(s.status), control.CheckHosts.Handler(s.checkHosts),
		control.ListBots.Handler(func(ctx context.Context, none api.None) ([]control.BotStatus, error) {
			status, err := s.status(ctx, none)
			return status.Bots, err
		}),
		control.ListSessions.Handler(s.listSessions), control.HoldSession.Handler(s.holdSession), control.LocateSession.Handler(s.locate),
		control.CloseSession.Handler(s.sessionRoute(s.closeSession)), control.WakeSession.Handler(s.sessionRoute(wake)),
		control.ResumeSession.Handler(s.sessionRoute(s.resumeSession)),
		control.CreateGroup.Handler(s.createGroup), control.ListGroups.Handler(s.listGroups), control.JoinGroup.Handler(s.join),
		control.LeaveGroup.Handler(s.leave), control.DisbandGroup.Handler(s.disband), control.BindOncall.Handler(s.bindOncall),
		control.ListVolumes.Handler(s.listVolumes), control.DeleteVolume.Handler(s.deleteVolume),
	)
	mux.Handle(control.Metrics, s.metrics)
	mux.Handle(control.WatchEvents, func(w http.ResponseWriter, r *http.Request) error {
		control.StreamEvents(s.Events, w, r)
		return nil
	})
	return s
}
