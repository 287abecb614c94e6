package tmux

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// LinkSession is what a link is attached to, since tmux keeps no other client. Its one pane is dead, so no output is ever queued for us.
	// One that a killed daemon has left is used again. With destroy-unattached, tmux 3.3 would crash over a client that is on its way out.
	LinkSession = "botmux-link"
	// ReplyMark begins the line that ends each reply. The rest of it is random, since a screen can show anything that tmux itself would say.
	ReplyMark = "botmux-done-"

	// guard runs a client on descriptor 3, and ends it when its own input does, which is also when we are killed. Left alone, a
	// client with unread replies would stay for ever, and keep the server from exiting. SIGKILL while it connects can crash the server.
	guard = `"$@" <&3 3<&- & exec >&- 3<&-; read -r _; kill 0`
	// lastChance is how long a command that changes something may still run once its caller has given up.
	lastChance = 250 * time.Millisecond
	// mostPending is how many requests can wait for their replies.
	mostPending = 128
	// pipeSize is the most that a pipe holds, with the largest pages in use.
	pipeSize = 1 << 20
)

var errLinkLost = errors.New("the connection to the server was lost")

// A link is a standing control-mode client. A call through it costs no process.
type link struct {
	socket   os.FileInfo // as it was when the link was made
	guard    *exec.Cmd
	lifeline io.Closer
	requests *os.File
	unread   *os.File // the server's end of requests
	replies  *bufio.Reader
	lost     chan struct{} // closed once no reply can come
	ended    sync.Once

	sending sync.Mutex
	pending chan *request // in the order in which they were sent
}

type request struct {
	mark    string
	overdue *time.Timer
	done    chan struct{}
	out     string
	err     error
}

// dial starts a link's client. Nothing is read from it until serve runs.
func (c *client) dial(socket os.FileInfo) (*link, error) {
	theirs, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	client := c.command(context.Background(), "-C", "new-session", "-A", "-f", "no-output", "-s", LinkSession, "-x", "2", "-y", "1", "--", "/bin/sh", "-c", "")
	cmd := exec.CommandContext(context.Background(), "/bin/sh", append([]string{"-c", guard, "sh"}, client.Args...)...)
	cmd.Env, cmd.Dir, cmd.ExtraFiles, cmd.SysProcAttr = client.Env, client.Dir, []*os.File{theirs}, &syscall.SysProcAttr{Setpgid: true}
	lifeline, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, requests.Close(), theirs.Close())
	}
	return &link{
		socket: socket, guard: cmd, lifeline: lifeline, requests: requests, unread: theirs, replies: bufio.NewReader(replies),
		lost: make(chan struct{}), pending: make(chan *request, mostPending),
	}, nil
}

// serve hands out the replies until the link ends.
func (l *link) serve() {
	defer close(l.lost)
	defer l.end(syscall.SIGTERM)
	var lines []string
	var oldest *request
	for marked := false; ; {
		line, err := l.replies.ReadString('\n')
		if err != nil {
			return
		}
		if oldest == nil {
			select {
			case oldest = <-l.pending:
			default:
				continue // a notification
			}
		}
		switch line = line[:len(line)-1]; {
		case marked: // this ends the mark's own block
			oldest.overdue.Stop()
			oldest.out, oldest.err = parseReply(lines)
			close(oldest.done)
			lines, oldest, marked = nil, nil, false
		case line == oldest.mark:
			marked = true
		default:
			lines = append(lines, line)
		}
	}
}

// parseReply joins what the commands printed, each between %begin and %end or %error. Only the last that printed anything may have printed a screen.
func parseReply(lines []string) (string, error) {
	closes := func(line string) (block string, failed bool) {
		if block, failed = strings.CutPrefix(line, "%error "); failed {
			return block, true
		}
		if block, ended := strings.CutPrefix(line, "%end "); ended {
			return block, false
		}
		return "", false
	}
	var out []string
	var last string
	for last == "" && len(lines) > 0 {
		n := len(lines)
		if last, _ = closes(lines[n-1]); last == "" {
			lines = lines[:n-1]
		} else if n > 1 && lines[n-2] == "%begin "+last && lines[n-1] == "%end "+last {
			last, lines = "", lines[:n-2]
		}
	}
	for len(lines) > 0 {
		block, begins := strings.CutPrefix(lines[0], "%begin ")
		if lines = lines[1:]; !begins {
			continue
		}
		end := slices.IndexFunc(lines, func(line string) bool { closed, _ := closes(line); return closed == block })
		if block == last || end < 0 {
			end = len(lines) - 1
		}
		if _, failed := closes(lines[end]); failed {
			return strings.Join(out, "\n"), errors.New(strings.Join(lines[:end], "\n"))
		}
		out = append(out, lines[:end]...)
		lines = lines[end+1:]
	}
	return strings.Join(append(out, ""), "\n"), nil
}

// call runs a script of one line. If the server is stuck, the link is cut, and with it goes all that has not run yet: no key comes late.
func (l *link) call(ctx context.Context, script string, changes bool) (string, error) {
	r := &request{mark: ReplyMark + rand.Text(), done: make(chan struct{})}
	r.overdue = time.AfterFunc(commandTimeout, func() { l.end(syscall.SIGKILL) })
	l.sending.Lock()
	select {
	case l.pending <- r:
		_, _ = l.requests.WriteString(script + "\ndisplay-message -p " + r.mark + "\n") // a failure shows as a lost link
	case <-l.lost:
	}
	l.sending.Unlock()
	for givenUp := ctx.Done(); ; givenUp = nil {
		select {
		case <-r.done:
			return r.out, r.err
		case <-l.lost:
			r.overdue.Stop()
			return "", errors.Join(errLinkLost, ctx.Err())
		case <-givenUp:
			if !changes {
				return "", ctx.Err()
			}
			r.overdue.Reset(lastChance)
			defer r.overdue.Stop()
		}
	}
}

// end takes back the requests that the server has not read. It waits for the guard, whose pipes then close, which ends serve.
func (l *link) end(signal syscall.Signal) {
	l.ended.Do(func() {
		_ = syscall.Kill(-l.guard.Process.Pid, signal)
		_, _ = l.lifeline.Close(), l.requests.Close()
		_, _ = l.unread.Read(make([]byte, pipeSize)) // in one piece, so that the server cannot get what follows a gap
		_ = l.unread.Close()
		_ = l.guard.Wait()
	})
}

func (l *link) isLost() bool {
	select {
	case <-l.lost:
		return true
	default:
		return false
	}
}
