package host

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"botmux/assets/texts"
)

const (
	// answerWithin is how long each step of making a link may take.
	answerWithin = 45 * time.Second
	// mostNoise is how much a login may print before it has answered.
	mostNoise      = 1 << 20
	longestLastBit = 600
)

// farShell is an sh on another machine, which reads its commands from us and at last becomes the worker.
// So the transport's command line ends in the one word sh, which no login shell can misread.
type farShell struct {
	transport Transport
	mark      string // begins each answer, to tell it from what a login prints
	in, out   *os.File
	lines     *bufio.Reader
	exited    chan struct{}
	status    error
	close     func()

	mu     sync.Mutex
	stderr []byte // its end
}

// Environ is the daemon's environment as a transport's command gets it: without what is botmux's own.
func Environ(daemons map[string]string) []string {
	environ := []string{"SSH_ASKPASS_REQUIRE=never"} // a jump host's ssh is not in batch mode
	for name, value := range daemons {
		if !strings.HasPrefix(name, "LARK_APP_") && !strings.HasPrefix(name, "BOTMUX") && name != "BOTS_CONFIG" && name != "NOTIFY_SOCKET" {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

func openShell(ctx context.Context, transport Transport, session string, environ map[string]string) (*farShell, error) {
	argv := slices.Concat(transport.Command(session), []string{"sh"})
	ctx, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = Environ(environ)
	theirIn, in, err := os.Pipe()
	out, theirOut, err2 := os.Pipe()
	s := &farShell{transport: transport, mark: "botmux-" + rand.Text() + " ", in: in, out: out, lines: bufio.NewReader(out), exited: make(chan struct{})}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = theirIn, theirOut, (*complaints)(s), time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that nothing can ask at our terminal
	cmd.Cancel = func() error {
		_, _ = in.Close(), out.Close()
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	if err = errors.Join(err, err2); err == nil {
		err = cmd.Start()
	}
	_, _ = theirIn.Close(), theirOut.Close()
	if s.close = func() { kill(); _, _ = in.Close(), out.Close() }; err != nil {
		s.close()
		return nil, err
	}
	go func() { s.status = cmd.Wait(); close(s.exited) }()
	return s, nil
}

func (s *farShell) Read(p []byte) (int, error)  { return s.lines.Read(p) }
func (s *farShell) Write(p []byte) (int, error) { return s.in.Write(p) }

func (s *farShell) Close() error {
	s.close()
	<-s.exited
	return nil
}

// say is a command that answers with its words.
func (s *farShell) say(words string) string { return `printf '\n%s\n' "` + s.mark + words + `"` }

// ask runs a line, and returns its answer. The shell reads ahead, so nothing else may be sent until then.
func (s *farShell) ask(line string) (string, error) {
	_, _ = fmt.Fprintln(s.in, line) // if that fails, so does the reading, and knows more
	return s.answer()
}

func (s *farShell) answer() (string, error) {
	_ = s.out.SetReadDeadline(time.Now().Add(answerWithin))
	defer func() { _ = s.out.SetReadDeadline(time.Time{}) }()
	for noise := 0; noise < mostNoise; {
		line, err := s.lines.ReadSlice('\n')
		if answer, found := strings.CutPrefix(string(line), s.mark); found && err == nil {
			return strings.TrimSpace(answer), nil
		}
		if noise += len(line); errors.Is(err, os.ErrDeadlineExceeded) {
			break
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			select { // its complaint may be on its way
			case <-s.exited:
				return "", s.lastWords(s.ending())
			case <-time.After(2 * time.Second):
				return "", s.lastWords(linkLost)
			}
		}
	}
	return "", s.lastWords(silent)
}

func (s *farShell) ending() texts.Text {
	if s.status == nil {
		return noInput
	}
	return commandEnded.With(s.status)
}

// upload sends a file, for as long as that makes progress.
func (s *farShell) upload(file io.Reader) error {
	defer func() { _ = s.in.SetWriteDeadline(time.Time{}) }()
	for {
		_ = s.in.SetWriteDeadline(time.Now().Add(answerWithin))
		if _, err := io.CopyN(s.in, file, 256<<10); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// lastWords is the end of what the transport has complained of, or else fallback.
func (s *farShell) lastWords(fallback texts.Text) texts.Text {
	s.mu.Lock()
	complaint := strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(string(s.stderr), "\r", ""), ""))
	s.mu.Unlock()
	if complaint == "" {
		return fallback
	}
	if ssh, is := s.transport.(ssh); is {
		if cure, known := ssh.cure(complaint); known {
			return withCure.With(complaint, cure)
		}
	}
	return texts.Verbatim(complaint)
}

// complaints takes a farShell's standard error.
type complaints farShell

func (c *complaints) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stderr = append(c.stderr, p...)
	c.stderr = slices.Clone(c.stderr[max(0, len(c.stderr)-longestLastBit):])
	return len(p), nil
}

// forget drops what has been complained of so far, such as a login's banner.
func (s *farShell) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stderr = nil
}
