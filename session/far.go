package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"botmux/session/host"
	"botmux/terminal"
)

// The streams that a daemon opens to a worker, and those that come back.
const (
	driverStream = "session.driver"
	fileStream   = "session.file"
	agentStream  = "session.agent"
)

const (
	// mostAhead is how much a worker reads of a transcript before it is asked for more.
	mostAhead = 256 << 10
	// What a worker may have us store about a session.
	largestLaunch, largestCursor = 64 << 10, 1 << 20
	mostVisitors                 = 16
)

var errNonsense = errors.New("the worker has sent what it must not")

// farJob is a job on its way to a worker.
type farJob struct {
	Kind string
	Job  json.RawMessage
	At   target
}

// driverJobs lists the jobs that a worker does.
func driverJobs() []job {
	return []job{
		launchJob{}, observeJob{}, pasteJob{}, enterJob{}, unqueueJob{}, interruptJob{}, pressJob{}, decideJob{}, handoverJob{}, killJob{}, callOffJob{},
	}
}

func kindOf(work job) string { return reflect.TypeOf(work).Name() }

func (f farJob) job() (job, error) {
	for _, kind := range driverJobs() {
		if kindOf(kind) == f.Kind {
			work := reflect.New(reflect.TypeOf(kind))
			err := json.Unmarshal(f.Job, work.Interface())
			return work.Elem().Interface().(job), err
		}
	}
	return nil, errors.New("no job is called " + f.Kind)
}

// farNews is one message from a worker's driver. It delivers each event once, and in order, for as long as its stream lasts.
type farNews struct {
	Result *result   `json:",omitempty"`
	Now    time.Time `json:",omitzero"` // by its clock, with a Result
	// Ahead is what the transcript has gained, sent unasked to save a round trip.
	Ahead         *observation `json:",omitempty"`
	Files, Screen bool         `json:",omitempty"` // look again
}

// farDriver does a session's jobs through a driver in a worker.
type farDriver struct {
	manager *Manager
	at      host.Address
	stream  *host.Stream
	results chan farNews
	ended   chan struct{}
	why     error    // it has ended
	sent    []string // the latest attachments that the worker has
	// visitors holds a place for each connection and question that the worker passes on in this session's name.
	visitors chan struct{}
	gained   chan struct{} // says that ahead has grown
	owed     atomic.Bool   // a job has been sent, and its result has not come
	// overtaken is an observeJob that was answered with what had been read ahead. Its own result answers the next.
	overtaken *sentJob
	lookAgain func()

	mu        sync.Mutex
	ahead     observation // what the core has not been given yet
	aheadSize int
	confined  bool
}

// sentJob is a job that a worker has been given.
type sentJob struct {
	work  job
	at    target
	began time.Time
}

// doFar does a job on another machine. A job whose result is lost may have been done in any part.
func (a *actor) doFar(ctx context.Context, work job, at target) result {
	_, observes := work.(observeJob)
	if a.far != nil && (a.far.at != at.machine() || a.far.over() || a.far.overtaken != nil && !observes) {
		a.releaseFar()
	}
	var r result
	var err error
	if a.far == nil {
		a.far, err = a.manager.openFar(ctx, at.machine(), a.inbox)
	}
	if err == nil {
		r, err = a.far.do(ctx, work, at)
	}
	if err != nil {
		r = result{Failure: failureOf(err), lost: errors.Is(err, host.ErrAway)}
	}
	if err != nil || r.Failure != nil && reads(work) {
		a.releaseFar() // the next driver begins at the core's cursor, whatever this one has read
	}
	return r
}

func reads(work job) bool {
	switch work.(type) {
	case observeJob, killJob:
		return true
	}
	return false
}

func (a *actor) releaseFar() {
	if f := a.far; f != nil {
		a.far = nil
		a.manager.fars.CompareAndDelete(a.id, f)
		_ = f.stream.Close()
		<-f.ended
	}
}

func (m *Manager) openFar(ctx context.Context, at host.Address, in *inbox) (*farDriver, error) {
	stream, err := m.Hosts.Open(ctx, at, driverStream, at.Session)
	if err != nil {
		return nil, err
	}
	// No job is sent before the worker has said that the session's earlier driver has gone.
	if _, err := host.Await[struct{}](stream); err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	f := &farDriver{
		manager: m, at: at, stream: stream, gained: make(chan struct{}, 1), lookAgain: func() { terminal.Nudge(in.screen) },
		results: make(chan farNews, 1), ended: make(chan struct{}), visitors: make(chan struct{}, mostVisitors),
	}
	m.fars.Store(at.Session, f)
	go func() {
		f.why = f.listen(in)
		close(f.ended)
		f.lookAgain() // the next job makes a new stream
	}()
	return f, nil
}

func (f *farDriver) over() bool {
	select {
	case <-f.ended:
		return true
	default:
		return false
	}
}

func (f *farDriver) listen(in *inbox) error {
	for {
		var news farNews
		if err := f.stream.Receive(&news); err != nil {
			return err
		}
		if news.Ahead != nil && !f.keep(*news.Ahead) {
			return errNonsense
		}
		if news.Ahead != nil {
			terminal.Nudge(f.gained)
		}
		if news.Result != nil {
			if !f.owed.Swap(false) {
				return errNonsense
			}
			if news.Result.Seen != nil {
				f.prepend(news.Result.Seen) // here, since what comes next is later
			}
			f.results <- news
		}
		if news.Files || news.Ahead != nil {
			terminal.Nudge(in.files)
		}
		if news.Screen {
			terminal.Nudge(in.screen)
		}
	}
}

// weight is about how much memory an observation's events take.
func (o observation) weight() int {
	encoded, _ := json.Marshal(o.Events)
	return 1 + len(encoded)
}

// keep holds what was read ahead. It reports false if that is more than a worker may send.
func (f *farDriver) keep(more observation) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.aheadSize > 2*mostAhead || len(more.Cursor) > largestCursor {
		return false
	}
	f.aheadSize += more.weight()
	f.ahead.Events, f.ahead.More = append(f.ahead.Events, more.Events...), more.More
	if more.Cursor != nil {
		f.ahead.Cursor = more.Cursor
	}
	return true
}

// prepend puts what was read ahead before the events of seen.
func (f *farDriver) prepend(seen *observation) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if seen.Events = slices.Concat(f.ahead.Events, seen.Events); seen.Cursor == nil {
		seen.Cursor = f.ahead.Cursor
	}
	f.ahead, f.aheadSize = observation{}, 0
}

// takeAhead returns what was read ahead, if that holds any event, and no earlier result is still to be taken.
func (f *farDriver) takeAhead() *observation {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.ahead.Events) == 0 || len(f.results) > 0 {
		return nil
	}
	seen := f.ahead
	f.ahead = observation{}
	return &seen
}

func (f *farDriver) do(ctx context.Context, work job, at target) (result, error) {
	began, skew := time.Now(), at.Process.Skew
	f.mu.Lock()
	f.confined = at.Info.Confined || at.Process.Sandbox != ""
	f.mu.Unlock()
	if f.overtaken != nil {
		return f.await(f.overtaken)
	}
	if job, is := work.(observeJob); is {
		if seen := f.takeAhead(); seen != nil {
			seen.More = seen.More || job.Screen // so the screen is read next
			seen.localize(began, skew)
			return result{Seen: seen}, nil
		}
		job.Want.Since = shifted(job.Want.Since, skew)
		work = job
	}
	if err := f.sendFiles(ctx, at.Input.Files); err != nil {
		return result{}, err
	}
	at.Process.Started = shifted(at.Process.Started, skew)
	encoded, err := json.Marshal(work)
	if err == nil {
		f.owed.Store(true)
		err = f.stream.Send(farJob{kindOf(work), encoded, at})
	}
	if err != nil {
		return result{}, err
	}
	return f.await(&sentJob{work, at, began})
}

// await returns a job's result. A look at the screen is overtaken by what the transcript
// gains meanwhile, or an answer would wait up to a round trip for it.
func (f *farDriver) await(sent *sentJob) (result, error) {
	var gained chan struct{}
	if job, is := sent.work.(observeJob); is && !job.History {
		gained = f.gained
	}
	for {
		select {
		case <-gained:
			if seen := f.takeAhead(); seen != nil {
				f.overtaken, seen.More = sent, true
				seen.localize(sent.began, sent.at.Process.Skew)
				return result{Seen: seen}, nil
			}
		case news := <-f.results:
			if f.overtaken != nil {
				f.overtaken = nil
				f.lookAgain() // the job that this answers may have been meant for a later change
			}
			return vet(sent.work, sent.at, news, sent.began)
		case <-f.ended:
			if len(f.results) == 0 {
				return result{}, f.why
			}
		}
	}
}

// vet keeps of a worker's result only what that job can give, with its times by our clock.
func vet(work job, at target, news farNews, began time.Time) (result, error) {
	given := news.Result
	_, launches := work.(launchJob)
	switch {
	case given.Seen != nil && !reads(work):
		return result{}, errNonsense
	case given.Failure != nil:
		return result{Failure: given.Failure.shortened()}, nil
	case launches && given.Launched != nil:
		started := given.Launched
		encoded, _ := json.Marshal(started)
		if len(encoded) > largestLaunch || started.CLI != at.Profile.CLI && started.CLI != at.Info.CLI {
			return result{}, errNonsense
		}
		started.Process.Skew = time.Until(news.Now)
		started.Process.Started = shifted(started.Process.Started, -started.Process.Skew)
		started.Process.Host, started.Launcher.Host = at.Info.Host, at.Info.Host
		return result{Launched: started}, nil
	case reads(work) && given.Seen != nil && len(given.Seen.Cursor) <= largestCursor && len(fmt.Sprint(given.Seen.Paths)) <= largestLaunch:
		if given.Seen.Paths != nil && !at.Process.Wrapped {
			return result{}, errNonsense
		}
		given.Seen.localize(began, at.Process.Skew)
		return result{Seen: given.Seen}, nil
	case launches || reads(work):
		return result{}, errNonsense
	}
	return result{}, nil
}

// localize dates an observation to when it was asked for, and its events by our clock.
func (o *observation) localize(began time.Time, skew time.Duration) {
	o.At = began
	for i := range o.Events {
		o.Events[i].At = shifted(o.Events[i].At, -skew)
	}
}

func shifted(t time.Time, by time.Duration) time.Time {
	if t.IsZero() {
		return t
	}
	return t.Add(by)
}

// farFile announces an attachment, whose bytes follow if the worker asks for them.
type farFile struct {
	Session, Path string
	Size          int64
}

// sendFiles gives the worker the attachments of the message that a job types.
func (f *farDriver) sendFiles(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if slices.Contains(f.sent, path) {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			continue // as on this machine, the agent finds that it is gone
		}
		err = errors.Join(f.sendFile(ctx, file), file.Close())
		if err != nil {
			return fmt.Errorf("an attachment cannot be copied to %s: %w", f.at.Host, err)
		}
		f.sent = append(f.sent[max(0, len(f.sent)-100):], path)
	}
	return nil
}

func (f *farDriver) sendFile(ctx context.Context, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	stream, err := f.manager.Hosts.Open(ctx, f.at, fileStream, farFile{f.at.Session, file.Name(), info.Size()})
	if err != nil {
		return err
	}
	defer stream.Close()
	if wanted, err := host.Await[bool](stream); !wanted {
		return err
	}
	if _, err := io.CopyN(stream, file, info.Size()); err != nil {
		return err
	}
	_, err = host.Await[struct{}](stream)
	return err
}
