package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/session/backoff"
	"botmux/store/agentfile"
	"botmux/terminal"
)

const (
	historyLines   = 2000
	lastWordsLines = 20
)

// driver does a session's jobs, one at a time. It is the only writer of the session's pane.
type driver struct {
	*Machine
	wakeFiles, wakeScreen func()
	note                  pasteNote
	now                   func() time.Time
	sleep                 func(context.Context, time.Duration) bool
	allowHost             func(ctx context.Context, info Info, target string) bool

	*target  // of the job at hand
	adapter  adapters.Adapter
	conn     adapters.Conn
	pane     terminal.Pane
	unwatch  func()
	unattend func()        // nil unless the CLI is confined
	drawTook time.Duration // for the last paste to show
	plain    bool          // the last look needed no styles
	last     *glance       // outlasts its job only after Enter has emptied the box
}

func newDriver(m *Machine, id string, in *inbox, allowHost func(context.Context, Info, string) bool) driver {
	return driver{
		Machine: m, note: noteFile(filepath.Join(m.runDir(id), "pasted.json")), now: time.Now, sleep: backoff.Sleep, allowHost: allowHost,
		wakeFiles: func() { terminal.Nudge(in.files) }, wakeScreen: func() { terminal.Nudge(in.screen) },
	}
}

// target is all that a job needs to know of its session. The driver reads nothing else.
type target struct {
	Info    Info
	Process process
	Cursor  json.RawMessage `json:",omitempty"`
	Profile Profile         // if the job launches or types
	Input   storedInput     // of the message that the job types
}

func (d *driver) do(ctx context.Context, work job, at target) (r result) {
	d.target = &at
	var err error
	switch work := work.(type) {
	case launchJob:
		if r.Launched, err = d.launch(ctx, work); err != nil && d.diskFull() {
			err = errDiskFull
		}
	case observeJob:
		r.Seen, err = d.observe(ctx, work)
	case killJob:
		r.Seen, err = d.kill(ctx, work)
	case pasteJob:
		err = d.paste(ctx, work.typing)
	case enterJob:
		err = d.enter(ctx, work)
	case unqueueJob:
		err = d.unqueue(ctx)
	case interruptJob:
		err = d.interrupt(ctx)
	case callOffJob:
		err = d.callOff(ctx)
	case pressJob:
		err = d.press(ctx, work)
	case decideJob:
		err = d.decide(ctx, work)
	case handoverJob:
		r.Handover, err = d.handover(ctx)
	}
	if entering, is := work.(enterJob); !is || entering.Direct || err != nil {
		d.last = nil
	}
	if r.Failure = failureOf(err); err != nil && r.Failure.Fault == "" && ctx.Err() == nil {
		d.log().Warn("a job fell short", "job", fmt.Sprintf("%T", work), "error", err)
	}
	return r
}

func (d *driver) log() *slog.Logger { return d.Log.With("session", d.Info.ID) }

// connect opens the CLI's records, which outlive its pane.
func (d *driver) connect() (err error) {
	if d.conn != nil {
		return nil
	}
	if d.adapter, err = d.Adapters().Find(d.Info.CLI); err != nil {
		return err
	}
	d.attend()
	env := d.Process.Env
	if d.Info.Foreign != nil {
		env = d.foreignEnv()
	}
	d.conn, err = d.adapter.Open(adapters.Instance{
		PID: d.Info.PID, Dir: d.Process.Dir, Conversation: d.Info.Conversation, Env: env, RunDir: d.Process.RunDir,
		Started: d.Process.Started, Adopted: d.Info.Adopted(), Typed: d.note.get().Text, Cursor: d.Cursor, Wake: d.wakeFiles, Files: d.files,
	})
	return err
}

func (d *driver) attach(ctx context.Context) error {
	if d.pane != nil {
		return nil
	}
	pane, err := d.findPane(ctx, d.Info)
	if err == nil {
		d.hold(pane)
	}
	return err
}

func (d *driver) hold(pane terminal.Pane) {
	d.pane, d.unwatch = pane, pane.Watch(d.wakeScreen)
}

// release lets go of the CLI, and leaves it running.
func (d *driver) release() {
	if d.conn != nil {
		d.conn.Close()
	}
	if d.pane != nil {
		d.unwatch()
	}
	if d.unattend != nil {
		d.unattend()
	}
	d.conn, d.pane, d.unattend = nil, nil, nil
}

func (d *driver) observe(ctx context.Context, job observeJob) (*observation, error) {
	if err := d.connect(); err != nil {
		return nil, err
	}
	seen := &observation{At: time.Now()}
	var end *processEnd
	if job.Screen {
		screen, err := d.recentGlance(ctx)
		switch {
		case errors.Is(err, terminal.ErrGone):
			end = &processEnd{}
		case err != nil:
			return nil, err
		case screen.Exit != nil:
			end = &processEnd{Exit: screen.Exit, Output: d.lastWords(ctx), DiskFull: screen.Exit.Status != 0 && d.diskFull()}
		default:
			look := screen.look
			seen.Look, seen.Attached = &look, screen.Attached
			seen.Theirs = look.Draft != "" && personsDraft(look, d.note.get())
			if job.History {
				d.readHistory(ctx, screen.Screen, job.Prompt, seen)
			}
			if d.Process.Wrapped && !d.Process.WasReady && takesInput(look) {
				if seen.Paths = d.actualPaths(); seen.Paths != nil {
					d.release() // so that the next job looks for the CLI's files there
					return seen, nil
				}
			}
		}
	}
	if end != nil {
		return d.bury(ctx, *end, job.Want, d.Info.Adopted())
	}
	return seen, d.read(ctx, job.Want, seen)
}

func (d *driver) read(ctx context.Context, want adapters.Want, into *observation) error {
	batch, err := d.conn.Read(ctx, want)
	if err != nil {
		d.release() // the next try opens it again at the checkpointed cursor
		return err
	}
	d.notePrompts(batch.Events)
	into.Events, into.Cursor, into.More, into.Stirred = batch.Events, batch.Cursor, batch.More, batch.Stirred
	return nil
}

// readHistory widens the look's Output to what has scrolled away, and says whether it follows the prompt with that token.
func (d *driver) readHistory(ctx context.Context, screen terminal.Screen, token string, into *observation) {
	if lines, err := d.pane.History(ctx, historyLines); err == nil {
		screen.Lines, screen.Solid, screen.History = lines, lines, true
		into.Look.Output = d.conn.Look(screen, into.At).Output
	}
	if token != "" {
		into.Echo = echoOf(screen.Lines, *into.Look, token)
	}
}

// echo is what a screen shows of a prompt.
type echo int

const (
	echoUnknown    echo = iota // the prompt is folded, or has scrolled away
	echoAnswered               // the Output begins below it
	echoUnanswered             // it is in the input box, or the Output began before it
)

func echoOf(lines []string, look adapters.Look, token string) echo {
	const telling = 48
	screen, output, token := adapters.Letters(strings.Join(lines, "")), adapters.Letters(look.Output), adapters.Letters(token)
	at := strings.LastIndex(screen, token)
	if strings.Contains(output, token) {
		at = strings.Index(screen, token) // the answer quotes it
	}
	switch {
	case at < 0:
		return echoUnknown
	case !strings.Contains(adapters.Letters(look.Draft), token) && strings.Contains(screen[at:], output[:min(len(output), telling)]):
		return echoAnswered
	}
	return echoUnanswered
}

func (d *driver) lastWords(ctx context.Context) string {
	if d.Info.Foreign != nil {
		return "" // the pane shows the user's own shell again
	}
	lines, _ := d.pane.History(ctx, lastWordsLines)
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	return adapters.UnknownDialog(lines[max(0, len(lines)-lastWordsLines):]).Detail
}

func (d *driver) kill(ctx context.Context, job killJob) (*observation, error) {
	if err := d.removePane(ctx, job.LeaveAlive); err != nil {
		return nil, err
	}
	return d.bury(ctx, processEnd{}, adapters.Want{}, true)
}

func (d *driver) removePane(ctx context.Context, leaveAlive bool) error {
	if leaveAlive {
		return nil
	}
	err := d.attach(ctx)
	if err == nil {
		err = d.pane.Kill(ctx)
	}
	if errors.Is(err, terminal.ErrGone) {
		return nil
	}
	return err
}

// bury reads what an ended CLI has left, and only then reports its end and clears up after it.
func (d *driver) bury(ctx context.Context, end processEnd, want adapters.Want, leaveAlive bool) (*observation, error) {
	seen := &observation{At: time.Now()}
	// Records that cannot be read must not keep a dead CLI from being replaced.
	if d.connect() == nil && d.read(ctx, want, seen) == nil && seen.More {
		return seen, nil
	}
	if err := d.removePane(ctx, leaveAlive); err != nil {
		d.release()
		return nil, err
	}
	d.release()
	seen.End = &end
	if err := agentfile.RemoveAll(d.runDir(d.Info.ID)); err != nil {
		d.log().Warn("cannot remove the run directory", "error", err)
	}
	return seen, nil
}
