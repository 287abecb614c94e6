package tmux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// A linker keeps a client's link up.
type linker struct {
	turn    chan struct{} // held while the link is looked at or made
	link    *link
	retryAt time.Time // of making one; until then each call is a process
	closed  bool
}

const (
	// relinkAfter is how long a server that takes no link is left alone. One of another version than the installed client takes none.
	relinkAfter      = time.Minute
	predecessorGrace = time.Second
)

// linked returns the client's link, or nil if it has to do without. No other call of ours runs while one is made:
// until 3.6, tmux crashes if it has news for a control client that has not finished connecting.
func (c *client) linked(ctx context.Context) (*link, error) {
	k := c.linker
	if k == nil {
		return nil, nil
	}
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	socket, err := os.Lstat(c.socket)
	if k.link != nil && !k.link.isLost() && err == nil && os.SameFile(socket, k.link.socket) {
		return k.link, nil
	}
	if k.drop(); errors.Is(err, os.ErrNotExist) {
		return nil, errNoServer
	} else if err != nil || k.closed || time.Now().Before(k.retryAt) {
		return nil, nil //nolint:nilerr // tmux itself will say what is wrong
	}
	running, err := c.runningVersion(ctx)
	if errors.Is(err, errNoServer) || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		return nil, nil //nolint:nilerr // likewise
	}
	if installed, _ := c.installedVersion(ctx); installed == running {
		c.awaitPredecessor(ctx)
		k.link = c.handshake(socket)
	}
	if k.link == nil && ctx.Err() == nil {
		k.retryAt = time.Now().Add(relinkAfter)
	}
	return k.link, ctx.Err()
}

// awaitPredecessor gives the link of a daemon or worker that has just been replaced a moment to go, since its going is such news.
func (c *client) awaitPredecessor(ctx context.Context) {
	for deadline := time.Now().Add(predecessorGrace); time.Now().Before(deadline); time.Sleep(predecessorGrace / 50) {
		if clients, _ := c.invoke(ctx, "", "list-clients", "-t", "="+LinkSession+":"); clients == "" {
			return
		}
	}
}

func (c *client) handshake(socket os.FileInfo) *link {
	l, err := c.dial(socket)
	if err != nil {
		return nil
	}
	// A request that came before the client's own command would find it unattached, and end it.
	late := time.AfterFunc(commandTimeout, func() { l.end(syscall.SIGTERM) })
	for line := ""; err == nil && !strings.HasPrefix(line, "%session-changed "); {
		line, err = l.replies.ReadString('\n')
	}
	if late.Stop(); err != nil {
		l.end(syscall.SIGTERM)
		return nil
	}
	go l.serve()
	return l
}

func (k *linker) drop() {
	if k.link != nil {
		k.link.end(syscall.SIGTERM)
		<-k.link.lost
		k.link = nil
	}
}

// Close ends the standing connection, if there is one. The Server goes on working without it.
func (s *Server) Close() {
	if k := s.client.linker; k != nil {
		k.turn <- struct{}{}
		defer func() { <-k.turn }()
		if k.closed = true; k.link != nil {
			ctx, cancel := context.WithTimeout(context.Background(), time.Second)
			defer cancel()
			// It takes the client with it, so there may be no reply.
			_, _ = k.link.call(ctx, fmt.Sprintf("if-shell -F -t =%[1]s: '#{==:#{session_attached},1}' 'kill-session -t =%[1]s:'", LinkSession), false)
		}
		k.drop()
	}
}
