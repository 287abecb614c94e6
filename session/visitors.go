package session

import (
	"context"
	"errors"
	"net"

	"botmux/session/host"
)

// hostQuestion is a confined CLI's wish to reach a host:port, which a worker passes on.
type hostQuestion struct{ Session, Target string }

var askAboutHost = host.Op[hostQuestion, bool]{Name: "session.allow"}

var errNotItsSession = errors.New("that session does not run on this worker, or has too many calls open")

// visit serves what a worker opens to the daemon. It may speak only for the sessions whose driver it has now.
func (m *Manager) visit(from host.Address, name string) host.Handler {
	switch name {
	case agentStream:
		return func(ctx context.Context, s *host.Stream) error {
			var id string
			if err := s.ReceiveAtMost(256, &id); err != nil {
				return err
			}
			return m.asVisitor(from, id, func(confined bool) {
				if m.ServeAgent != nil {
					m.ServeAgent(ctx, s, id, confined)
				}
			})
		}
	case askAboutHost.Name:
		return func(ctx context.Context, s *host.Stream) error {
			var question hostQuestion
			var allowed bool
			if err := s.ReceiveAtMost(1024, &question); err != nil {
				return err
			}
			err := m.asVisitor(from, question.Session, func(confined bool) {
				info, err := m.Info(question.Session)
				if _, _, malformed := net.SplitHostPort(question.Target); confined && err == nil && malformed == nil {
					allowed = m.allowHost(s.UntilHangUp(ctx), info, question.Target)
				}
			})
			if ctx.Err() != nil {
				return nil // no answer, so that it is asked again
			}
			return host.Reply(s, allowed, err)
		}
	}
	return nil
}

func (m *Manager) asVisitor(from host.Address, id string, serve func(confined bool)) error {
	found, _ := m.fars.Load(id)
	f, _ := found.(*farDriver)
	if f == nil || m.Hosts.Machine(f.at) != from {
		return errNotItsSession
	}
	select {
	case f.visitors <- struct{}{}:
		defer func() { <-f.visitors }()
	default:
		return errNotItsSession
	}
	f.mu.Lock()
	confined := f.confined
	f.mu.Unlock()
	serve(confined)
	return nil
}
