package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/terminal"
)

const (
	historyLines   = 2000
	lastWordsLines = 20
)

// driver does a session's jobs, one at a time. It is the only writer of the session's pane.
type driver struct {
	*host
	log                   *slog.Logger
	wakeFiles, wakeScreen func()
	note                  pasteNote
	now                   func() time.Time
	sleep                 func(context.Context, time.Duration) bool

	target
	adapter adapters.Adapter
	conn    adapters.Conn
	pane    terminal.Pane
	unwatch func()
}

// target is the core's view of its CLI when a job begins.
type target struct {
	info    Info
	process process
	cursor  json.RawMessage
	input   storedInput // of the message that the job types
}

func (d *driver) do(ctx context.Context, work job, at target) (r result) {
	d.target = at
	switch work := work.(type) {
	case launchJob:
		if r.launched, r.err = d.launch(ctx, work); r.err != nil && d.diskFull() {
			r.err = errDiskFull
		}
	case observeJob:
		r.seen, r.err = d.observe(ctx, work)
	case killJob:
		r.seen, r.err = d.kill(ctx, work)
	case pasteJob:
		r.err = d.paste(ctx, work.typing)
	case enterJob:
		r.err = d.enter(ctx, work)
	case unqueueJob:
		r.err = d.unqueue(ctx)
	case interruptJob:
		r.err = d.interrupt(ctx)
	case pressJob:
		r.err = d.press(ctx, work)
	case decideJob:
		r.err = d.decide(ctx, work)
	case handoverJob:
		r.handover, r.err = d.handover(ctx)
	}
	if r.err != nil && !errors.Is(r.err, errNotNow) && ctx.Err() == nil {
		d.log.Warn("a job fell short", "job", fmt.Sprintf("%T", work), "error", r.err)
	}
	return r
}

// connect opens the CLI's records, which outlive its pane.
func (d *driver) connect() (err error) {
	if d.conn != nil {
		return nil
	}
	if d.adapter, err = d.Adapters().Find(d.info.CLI); err != nil {
		return err
	}
	env := d.process.Env
	if d.info.Foreign != nil {
		env = d.foreignEnv()
	}
	d.conn, err = d.adapter.Open(adapters.Instance{
		PID: d.info.PID, Dir: d.process.Dir, Conversation: d.info.Conversation, Env: env, RunDir: d.process.RunDir,
		Started: d.process.Started, Adopted: d.info.Adopted(), Typed: d.note.get().Text, Cursor: d.cursor, Wake: d.wakeFiles, Files: d.files,
	})
	return err
}

func (d *driver) attach(ctx context.Context) error {
	if d.pane != nil {
		return nil
	}
	pane, err := d.findPane(ctx, d.info)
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
	d.conn, d.pane = nil, nil
}

// screen returns terminal.ErrGone only when that is certain.
func (d *driver) screen(ctx context.Context) (terminal.Screen, error) {
	if err := d.attach(ctx); err != nil {
		return terminal.Screen{}, err
	}
	return d.pane.Screen(ctx)
}

func (d *driver) interpret(screen terminal.Screen) adapters.Look {
	look := d.conn.Look(screen, time.Now())
	if look.State == adapters.Unrecognized || look.State == adapters.Blocked && look.Dialog.ID == "" {
		look.Dialog = adapters.UnknownDialog(screen.Lines)
	}
	return look
}

func (d *driver) observe(ctx context.Context, job observeJob) (*observation, error) {
	if err := d.connect(); err != nil {
		return nil, err
	}
	seen := &observation{at: time.Now()}
	var end *processEnd
	if job.screen {
		screen, err := d.screen(ctx)
		switch {
		case errors.Is(err, terminal.ErrGone):
			end = &processEnd{}
		case err != nil:
			return nil, err
		case screen.Exit != nil:
			end = &processEnd{exit: screen.Exit, output: d.lastWords(ctx), diskFull: screen.Exit.Status != 0 && d.diskFull()}
		default:
			look := d.interpret(screen)
			seen.look, seen.attached = &look, screen.Attached
			seen.theirs = look.Draft != "" && personsDraft(look, d.note.get())
			if job.history {
				d.readHistory(ctx, screen, job.prompt, seen)
			}
			if d.process.Wrapped && !d.process.WasReady && takesInput(look) {
				if seen.paths = d.actualPaths(); seen.paths != nil {
					d.release() // so that the next job looks for the CLI's files there
					return seen, nil
				}
			}
		}
	}
	if end != nil {
		return d.bury(ctx, *end, job.want, d.info.Adopted())
	}
	return seen, d.read(ctx, job.want, seen)
}

func (d *driver) read(ctx context.Context, want adapters.Want, into *observation) error {
	batch, err := d.conn.Read(ctx, want)
	if err != nil {
		d.release() // the next try opens it again at the checkpointed cursor
		return err
	}
	d.notePrompts(batch.Events)
	into.events, into.cursor, into.more = batch.Events, batch.Cursor, batch.More
	return nil
}

// readHistory widens the look's Output to what has scrolled away, and says whether it follows the prompt with that token.
func (d *driver) readHistory(ctx context.Context, screen terminal.Screen, token string, into *observation) {
	if lines, err := d.pane.History(ctx, historyLines); err == nil {
		screen.Lines, screen.Solid, screen.History = lines, lines, true
		into.look.Output = d.conn.Look(screen, into.at).Output
	}
	if token != "" {
		into.echo = echoOf(screen.Lines, *into.look, token)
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
	if d.info.Foreign != nil {
		return "" // the pane shows the user's own shell again
	}
	lines, _ := d.pane.History(ctx, lastWordsLines)
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	return adapters.UnknownDialog(lines[max(0, len(lines)-lastWordsLines):]).Detail
}

func (d *driver) kill(ctx context.Context, job killJob) (*observation, error) {
	if err := d.removePane(ctx, job.spare); err != nil {
		return nil, err
	}
	return d.bury(ctx, processEnd{}, adapters.Want{}, true)
}

func (d *driver) removePane(ctx context.Context, spare bool) error {
	if spare {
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
func (d *driver) bury(ctx context.Context, end processEnd, want adapters.Want, spare bool) (*observation, error) {
	seen := &observation{at: time.Now()}
	// Records that cannot be read must not keep a dead CLI from being replaced.
	if d.connect() == nil && d.read(ctx, want, seen) == nil && seen.more {
		return seen, nil
	}
	if err := d.removePane(ctx, spare); err != nil {
		d.release()
		return nil, err
	}
	d.release()
	seen.end = &end
	if err := os.RemoveAll(d.runDir(d.info.ID)); err != nil {
		d.log.Warn("cannot remove the run directory", "error", err)
	}
	return seen, nil
}
