package session_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
)

func kept(n session.Notice) bool { return n.Kept }

func TestTheFirstPromptWaitsForASlowStart(t *testing.T) {
	rig, chat := start(t, "slow-start=10s")
	expect(t, "the answer", chat.Answer(chat.Say("[[say whole]]")), "whole")
	expect(t, "submissions", len(rig.Model.Requests()), 1)
	expect(t, "requests", len(sessiontest.Heard[session.Request](chat)), 0)
}

func TestTheTopicIsToldWhenTheInputBoxNeverComesAndThePromptIsKept(t *testing.T) {
	rig, chat := start(t, "slow-start=1h")
	ref := chat.Say("[[say kept]]")
	request := sessiontest.Await(chat, func(session.Request) bool { return true })
	expectIn(t, request.Dialog.Detail, "Scripted CLI")
	rig.SetFaults("")
	chat.Do(session.Restart{})
	expect(t, "the answer", chat.Answer(ref), "kept")
}

func TestALateRecordRaisesNoAlarmAndGetsNoSecondCopy(t *testing.T) {
	rig, chat := start(t, "late=15s")
	expect(t, "the answer", chat.Answer(chat.Say("a < b && c [[say late]]")), "late")
	expect(t, "submissions", len(rig.Model.Requests()), 1)
	expect(t, "notices", len(sessiontest.Heard[session.Notice](chat)), 0)
}

func TestAMessageThatTheCLIDropsGetsOneNoticeAndBlocksNothing(t *testing.T) {
	_, chat := start(t, "deaf")
	first, second := chat.Say("one"), chat.Say("two")
	expect(t, "the notice", chat.Notice(first).Text, texts.Unconfirmed.With("one"))
	expect(t, "the next notice", chat.Notice(second).Text, texts.Unconfirmed.With("two"))
	chat.Reach(session.Ready)
	expect(t, "notices", len(sessiontest.Heard[session.Notice](chat)), 2)
}

func TestASilentToolKeepsTheTurnWorking(t *testing.T) {
	_, chat := start(t, "")
	expect(t, "the answer", chat.Answer(chat.Say("[[say I will wait.]] [[run sleep 8]] [[say woke]]")), "woke")
	expect(t, "answers", len(sessiontest.Heard[session.Answer](chat)), 1)
}

func TestACLIThatDiesAtEveryStartStopsWithOneNoticeAndKeepsTheMessage(t *testing.T) {
	rig, chat := start(t, "exit=3")
	ref := chat.Say("[[say at last]]")
	notice := sessiontest.Await(chat, kept)
	expectIn(t, notice.Text.En, "status 3")
	expectIn(t, notice.Detail, "told to fail")
	chat.Reach(session.Asleep)
	expect(t, "notices", len(sessiontest.Heard[session.Notice](chat)), 1)
	rig.SetFaults("")
	chat.Say("/cost")
	expect(t, "the kept message's answer", chat.Answer(ref), "at last")
}

func TestAMissingCLIOrDirectoryIsNamedAndTheMessageIsKept(t *testing.T) {
	rig, _ := start(t, "")
	gone := filepath.Join(rig.Dir, "gone")
	chat := rig.Open(session.Spec{Workspace: session.Workspace{Dir: gone}})
	rig.SetProfile(func(p *session.Profile) { p.Path = "no-such-cli" })
	ref := chat.Say("[[say found]]")
	expectIn(t, sessiontest.Await(chat, kept).Text.En, "no-such-cli")
	rig.SetProfile(func(p *session.Profile) { p.Path = "" })
	chat.Do(session.Restart{})
	sessiontest.Await(chat, func(n session.Notice) bool { return strings.Contains(n.Text.En, gone) })
	chat.Do(session.Reconfigure(func(w *session.Workspace) { w.Dir = rig.Dir }))
	expect(t, "the answer", chat.Answer(ref), "found")
}

func TestACLIThatDiesIsResumedAndItsTurnIsNeverRunAgain(t *testing.T) {
	rig, chat := start(t, "")
	chat.Answer(chat.Say("remember the walrus [[say ok]]"))
	ref := chat.Say("deploy [[wait never]]")
	panetest.Must(t, rig.Model.AwaitGate(t.Context(), "never"))
	first := chat.Info().PID
	panetest.Must(t, syscall.Kill(first, syscall.SIGKILL))
	expectIn(t, chat.Notice(ref).Text.En, "cut off")
	chat.Until("a new CLI", func() bool { info := chat.Info(); return info.Status == session.Ready && info.PID != first })
	chat.Answer(chat.Say("[[say again]]"))
	expect(t, "remembered", lastRequest(rig).Contains("walrus"), true)
	expect(t, "turns that the model was asked for", len(rig.Model.Requests()), 3)
}

func TestAConversationThatIsGoneStartsFreshAndSaysSo(t *testing.T) {
	rig, chat := start(t, "")
	chat.Answer(chat.Say("remember the walrus [[say ok]]"))
	other := rig.Open()
	other.Answer(other.Say("another topic's secret [[say ok]]"))
	chat.Reach(session.Ready)
	paths, _ := filepath.Glob(filepath.Join(rig.Home, "scripted", "projects", "*", chat.Info().Conversation+".jsonl"))
	panetest.Must(t, os.Remove(paths[0]))
	chat.Do(session.Restart{})
	expect(t, "the answer", chat.Answer(chat.Say("[[say fresh]]")), "fresh")
	sessiontest.Await(chat, func(n session.Notice) bool { return n.Text == texts.ContextLost })
	expect(t, "context", lastRequest(rig).Contains("walrus") || lastRequest(rig).Contains("secret"), false)
}

func TestALostTmuxServerStartsNothingUntilTheNextMessage(t *testing.T) {
	rig, chat := start(t, "")
	other := rig.Open()
	chat.Answer(chat.Say("remember the walrus [[say ok]]"))
	other.Answer(other.Say("[[say ok]]"))
	chat.Reach(session.Ready)
	other.Reach(session.Ready)
	rig.Stop()
	rig.Tmux.Run(t, "kill-server")
	rig.Run()
	chat.Reach(session.Asleep)
	other.Reach(session.Asleep)
	chat.Answer(chat.Say("[[say back]]"))
	expect(t, "remembered", lastRequest(rig).Contains("walrus"), true)
	expect(t, "the other session", other.Info().Status, session.Asleep)
}

func TestATmuxThatDoesNotAnswerClosesNothingAndStartsNoSecondCLI(t *testing.T) {
	t.Parallel()
	rig := sessiontest.New(t)
	flaky := &flakyBackend{Backend: rig.Backends[session.Tmux]}
	rig.Backends[session.Tmux] = flaky
	rig.Run()
	chat := rig.Open()
	chat.Answer(chat.Say("[[say one]]"))
	first := chat.Info().PID
	rig.Stop()
	flaky.failures = 3
	rig.Run()
	expect(t, "the answer", chat.Answer(chat.Say("[[say two]]")), "two")
	expect(t, "the CLI", chat.Info().PID, first)
	expect(t, "failures left", flaky.failures, 0)
}

type flakyBackend struct {
	terminal.Backend
	failures int
}

func (b *flakyBackend) Find(ctx context.Context, id string) (terminal.Pane, error) {
	if b.failures > 0 {
		b.failures--
		return nil, context.DeadlineExceeded
	}
	return b.Backend.Find(ctx, id)
}

func TestWhatTheCLIFinishedWhileTheDaemonWasDownIsPostedOnce(t *testing.T) {
	for _, faults := range []string{"", "no-hooks"} {
		t.Run(faults, func(t *testing.T) {
			rig, chat := start(t, faults)
			missed := chat.Say("[[wait down]] [[say missed]]")
			panetest.Must(t, rig.Model.AwaitGate(t.Context(), "down"))
			first := chat.Info().PID
			rig.Stop()
			queued := chat.Say("[[say queued]]")
			rig.Model.Release("down")
			chat.Until("the CLI to finish", func() bool { return strings.Contains(chat.Screen(), "● missed") })
			rig.Run()
			expect(t, "the answers", chat.Answer(missed)+" "+chat.Answer(queued), "missed queued")
			chat.Reach(session.Ready)
			expect(t, "the CLI", chat.Info().PID, first)
			expect(t, "answers", len(sessiontest.Heard[session.Answer](chat)), 2)
			expect(t, "submissions", len(rig.Model.Requests()), 2)
		})
	}
}

// panicky is an Audience that panics at one session's first answer.
type panicky struct {
	panicked bool
	answers  chan string
}

func (p *panicky) Show(session.Info, session.View) {}

func (p *panicky) Prepare(_ session.Info, out session.Output) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		if answer, ok := out.(session.Answer); ok {
			if !p.panicked {
				p.panicked = true
				panic("a bug in a card")
			}
			tx.OnCommit(func() { p.answers <- answer.Text })
		}
		return nil
	}
}

func TestAPanicRestartsOneSessionFromItsCheckpoint(t *testing.T) {
	t.Parallel()
	rig, audience := sessiontest.New(t), &panicky{answers: make(chan string, 2)}
	rig.Listen("panicky", audience)
	rig.Run()
	var info session.Info
	panetest.Must(t, rig.DB.Update(func(tx *store.Tx) (err error) {
		info, err = rig.Create(tx, session.Spec{Audience: "panicky", Workspace: session.Workspace{Dir: rig.Dir}})
		return errors.Join(err, rig.Submit(tx, info.ID, session.Input{Text: "[[say survived]]"}))
	}))
	expect(t, "the answer", <-audience.answers, "survived")
	expect(t, "submissions", len(rig.Model.Requests()), 1)
}

func TestLimitsAreRefusedAtOnceByName(t *testing.T) {
	t.Parallel()
	rig := sessiontest.New(t) // not running, so everything waits
	chat := rig.Open()
	err := rig.DB.Update(func(tx *store.Tx) error {
		expectIn(t, rig.Submit(tx, chat.ID, session.Input{Text: strings.Repeat("x", session.MaxText+1)}).Error(), "256 KB")
		for range session.MaxWaiting {
			panetest.Must(t, rig.Submit(tx, chat.ID, session.Input{Text: "x"}))
		}
		return rig.Submit(tx, chat.ID, session.Input{Text: "one too many"})
	})
	expect(t, "the refusal", texts.Of(err), texts.TooManyWaiting.With(200))
}

func TestIdleCLIsAboveTheLimitAreSuspendedButNeverBusyOrWatchedOnes(t *testing.T) {
	rig, busy := start(t, "")
	rig.SetProfile(func(p *session.Profile) { p.MaxLive = 3 })
	busy.Say("[[wait long]]")
	panetest.Must(t, rig.Model.AwaitGate(t.Context(), "long"))
	watched, idle := rig.Open(), rig.Open()
	ref := watched.Say("[[wait seen]] [[say ok]]")
	panetest.Must(t, rig.Model.AwaitGate(t.Context(), "seen"))
	_, release, err := rig.Watch(t.Context(), watched.ID)
	panetest.Must(t, err)
	rig.Model.Release("seen")
	watched.Answer(ref)
	idle.Answer(idle.Say("remember the walrus [[say ok]]"))
	rig.SetProfile(func(p *session.Profile) { p.MaxLive = 1 })
	rig.Reconsider()

	idle.Reach(session.Asleep)
	expect(t, "the busy one", busy.Info().Status, session.Working)
	expect(t, "the watched one", watched.Info().Status, session.Ready)
	release()
	watched.Reach(session.Asleep)
	rig.Model.Release("long")
	idle.Answer(idle.Say("[[say awake]]"))
	expect(t, "remembered", lastRequest(rig).Contains("walrus"), true)
}

func TestAnIdleCLIIsSuspendedAfterItsTime(t *testing.T) {
	rig, _ := start(t, "")
	rig.SetProfile(func(p *session.Profile) { p.SuspendAfter = 300 * time.Millisecond })
	chat := rig.Open()
	expect(t, "the answer", chat.Answer(chat.Say("[[run sleep 1]] [[say slow]]")), "slow")
	chat.Reach(session.Asleep)
	expect(t, "notices", len(sessiontest.Heard[session.Notice](chat)), 0)
}

func TestAChangedCLISettingLeavesAConversationWithItsOwnCLI(t *testing.T) {
	t.Parallel()
	rig := sessiontest.New(t)
	self, _ := os.Executable()
	other := scripted.New(self)
	other.ID = "other"
	rig.Adapters = append(rig.Adapters, other)
	rig.SetProfile(func(p *session.Profile) { p.Model, p.StartupCommands = "small", []string{"/model large"} })
	rig.Run()
	chat := rig.Open()
	chat.Answer(chat.Say("remember the walrus [[say ok]]"))
	expect(t, "the model that the start-up command chose", lastRequest(rig).Model, "large")
	rig.SetProfile(func(p *session.Profile) { p.CLI = "other" })
	chat.Do(session.Restart{})
	chat.Answer(chat.Say("[[say ok]]"))
	expect(t, "its CLI", chat.Info().CLI, scripted.ID)
	expect(t, "remembered", lastRequest(rig).Contains("walrus"), true)
	fresh := rig.Open()
	fresh.Answer(fresh.Say("[[say ok]]"))
	expect(t, "a new session's CLI", fresh.Info().CLI, "other")
}

func TestPruneDropsOnlyLongClosedSessions(t *testing.T) {
	t.Parallel()
	rig := sessiontest.New(t)
	now := time.Now()
	panetest.Must(t, rig.DB.Update(func(tx *store.Tx) (err error) {
		for id, closed := range map[string]time.Time{"open": {}, "recent": now.Add(-time.Hour), "old": now.Add(-session.KeepClosed)} {
			_, err = rig.Import(tx, session.Info{ID: id, Closed: closed})
		}
		return err
	}))
	var forgotten string
	panetest.Must(t, rig.Prune(now, func(_ *store.Tx, info session.Info) error { forgotten += info.ID; return nil }))
	left, err := rig.List()
	panetest.Must(t, err)
	expect(t, "forgotten", forgotten, "old")
	expect(t, "left", len(left), 2)
}

// It counts the whole process's goroutines and descriptors, so it does not run in parallel.
func TestRestartingAndClosingLeavesNothingBehind(t *testing.T) {
	rig := sessiontest.New(t)
	rig.Run()
	cycle := func() {
		chat := rig.Open()
		children := []string{chat.Answer(chat.Say(serverInTheBackground))}
		first := chat.Info().PID
		chat.Do(session.Restart{})
		children = append(children, chat.Answer(chat.Say(serverInTheBackground)))
		expect(t, "the old CLI runs beside the new", running(first), false)
		chat.Do(session.Close{})
		chat.Until("the run directory to go", func() bool { return countFiles(filepath.Join(rig.Home, "run")) == 0 })
		for _, answer := range children {
			expect(t, "a child server outlived its CLI", running(numberIn(t, answer)), false)
		}
	}
	cycle()
	goroutines, descriptors := runtime.NumGoroutine(), countFiles("/dev/fd")
	for range 25 {
		cycle()
	}
	rig.Open().Until("goroutines and descriptors to be released", func() bool {
		return runtime.NumGoroutine() <= goroutines && countFiles("/dev/fd") <= descriptors
	})
}

const serverInTheBackground = "[[run sleep 600 >/dev/null 2>&1 & echo $!]]"

func countFiles(dir string) int {
	entries, _ := os.ReadDir(dir)
	return len(entries)
}

func running(pid int) bool {
	id, err := process.Identify(pid)
	return err == nil && id.Alive()
}

func numberIn(t *testing.T, text string) int {
	number, err := strconv.Atoi(strings.TrimFunc(text, func(r rune) bool { return r < '0' || r > '9' }))
	panetest.Must(t, err)
	return number
}
