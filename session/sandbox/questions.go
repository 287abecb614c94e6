package sandbox

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"botmux/bridge/tail"
	"botmux/session/sandbox/proxy"
)

// The keeper asks about a host with an empty file, which lies outside the sandbox, and the
// daemon answers by renaming it. So a question waits for a daemon that is away.
const (
	asked, allowed, denied = ".asked", ".allowed", ".denied"

	answerPoll = 50 * time.Millisecond
	// mostQuestions is how many may be open at once, so that an agent cannot flood the chat.
	mostQuestions = 8
)

func questionsDir(runDir string) string { return filepath.Join(runDir, "hosts") }

// asker is the keeper's side.
type asker struct {
	dir string
	mu  sync.Mutex
}

const (
	// answerHolds is how long the daemon is not asked again, and so how late an operator's change of mind arrives.
	answerHolds = 30 * time.Second
	// daemonAway is how long a question lies untouched before an earlier yes goes on holding.
	daemonAway = 2 * time.Second
)

func (a *asker) ask(ctx context.Context, target string) bool {
	for {
		if allow, settled := a.look(filepath.Join(a.dir, url.QueryEscape(target))); settled {
			return allow
		}
		select {
		case <-ctx.Done():
			return false // the question stays open, and its answer serves the next try
		case <-time.After(answerPoll):
		}
	}
}

// look asks if nobody has. It reads the files in the order in which the daemon renames them.
func (a *asker) look(name string) (allow, settled bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	waited, open := age(name + asked)
	since, yes := age(name + allowed)
	if open {
		away := yes && waited > daemonAway
		return away, away
	}
	if yes && since < answerHolds {
		return true, true
	}
	if since, no := age(name + denied); no && since < answerHolds {
		return false, true
	}
	return false, !yes && len(questions(a.dir)) >= mostQuestions || os.WriteFile(name+asked, nil, 0o600) != nil
}

func age(path string) (since time.Duration, exists bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return time.Since(info.ModTime()), true
}

func questions(dir string) (targets []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, open := strings.CutSuffix(entry.Name(), asked)
		if target, _ := url.QueryUnescape(name); open && proxy.ValidTarget(target) {
			targets = append(targets, target)
		}
	}
	return targets
}

// Attend puts the questions of the launch with this Spec.RunDir to allow, until ctx ends. Each is a
// host:port, and has a goroutine of its own. One that is unanswered by then is put to the next Attend.
func Attend(ctx context.Context, runDir string, files *tail.Watcher, allow func(ctx context.Context, target string) bool) {
	dir, changed := questionsDir(runDir), make(chan struct{}, 1)
	defer files.Watch(dir, func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})()
	var running sync.WaitGroup
	defer running.Wait()
	pause := time.Minute // a notice may be lost
	if files == nil {
		pause = time.Second
	}
	open, answered := map[string]bool{}, make(chan string)
	for {
		for _, target := range questions(dir) {
			if open[target] {
				continue
			}
			open[target] = true
			running.Go(func() {
				name := filepath.Join(dir, url.QueryEscape(target))
				_ = os.Remove(name + allowed) // an earlier yes, if any, which now is in question
				answer(ctx, name, allow(ctx, target))
				select {
				case answered <- target:
				case <-ctx.Done():
				}
			})
		}
		select {
		case <-ctx.Done():
			return
		case target := <-answered:
			delete(open, target)
		case <-changed:
		case <-time.After(pause):
		}
	}
}

func answer(ctx context.Context, name string, allow bool) {
	verdict := denied
	if allow {
		verdict = allowed
	} else if ctx.Err() != nil {
		return
	}
	// These fail only if the launch is over.
	_, _ = os.Chtimes(name+asked, time.Time{}, time.Now()), os.Rename(name+asked, name+verdict)
}
