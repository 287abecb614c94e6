package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/workflow"
)

const (
	agent       = `"a":{"type":"subagent","bot":"b","prompt":"p","timeoutMs":60000}`
	sendInput   = `"type":"hostExecutor","executor":"feishu-send","input":{"larkAppId":"b","chatId":"oc_1","content":"hello"}`
	ungatedSend = `"s":{` + sendInput + `,"unsafeAllowUngated":true}`
	gatedSend   = `"s":{` + sendInput + `,"humanGate":{"stage":"before","prompt":"ok?","deadlineMs":60000}}`
)

// everything has a retry, a loop of two rounds with an effect in each, a gate, a blob, parallel nodes and two sinks.
var everything = `
	"draft":{"type":"subagent","bot":"b","prompt":"` + strings.Repeat("long ", 1000) + `","retryPolicy":{"maxAttempts":2,"backoff":"fixed","baseMs":100}},
	"preview":{"type":"hostExecutor","executor":"feishu-reply","depends":["draft"],"unsafeAllowUngated":true,
		"input":{"larkAppId":"b","rootMessageId":"om_1","content":"preview of ${draft.output.text}"}},
	"verdict":{"type":"decision","depends":["preview"],"humanGate":{"stage":"before","prompt":"good?"}},
	"rounds":{"type":"loop","maxIterations":3,"body":["draft","preview","verdict"],"terminate":{"node":"verdict","via":"humanGate"},"output":{"from":"draft"}},
	"post":{"type":"hostExecutor","executor":"feishu-send","depends":["rounds"],"humanGate":{"stage":"before","prompt":"post?"},
		"input":{"larkAppId":"b","chatId":"oc_1","content":{"$ref":"rounds.output.text"}}},
	"remind":{"type":"hostExecutor","executor":"botmux-schedule","depends":["rounds"],"unsafeAllowUngated":true,
		"input":{"name":"daily","schedule":"0 9 * * *","prompt":"p","workingDir":"/","chatId":"oc_1"}}`

// finishEverything plays the agents and the people: the first attempt crashes, and the first round is rejected.
func (w *world) finishEverything() {
	usual := w.answer
	w.answer = func(ctx context.Context, job workflow.Job) (string, error) {
		if job.ID == "r::loop::rounds.1::work::draft::att-1" {
			return "", errors.New("crashed")
		}
		return usual(ctx, job)
	}
	w.boot()
	if _, err := os.Stat(w.archive.path("r")); err != nil {
		w.start("r", everything)
	}
	report := w.report("r")
	for steps := 0; !report.Status.Finished() && steps < 10; steps++ {
		for _, gate := range report.Gates {
			if gate.Resolution == "" {
				w.check(w.decide("r", gate, gate.Round != 1))
			}
		}
		time.Sleep(time.Second)
		report = w.report("r")
	}
	if want := `{"post":{"messageId":"id of draft 2"},"remind":{"taskId":"id of daily"}}`; string(report.Output) != want {
		w.t.Errorf("%s with %s (%v), want %s", report.Status, report.Output, report.Error, want)
	}
	if got, want := slices.Sorted(maps.Values(w.effects)), []string{"daily", "draft 2", "preview of draft 1", "preview of draft 2"}; !slices.Equal(got, want) {
		w.t.Errorf("effects %q, want %q", got, want)
	}
}

func TestARunCutAtAnyEventOrMidLineEndsTheSameWithNoEffectTwice(t *testing.T) {
	whole := t.TempDir()
	var events []workflow.Event
	var effects map[string]string
	inWorld(t, func(w *world) {
		w.archive = Archive(whole)
		w.finishEverything()
		log, err := w.archive.Load("r")
		w.check(err)
		events, effects = log.Events, w.effects
	})
	text, _ := os.ReadFile(Archive(whole).path("r", eventsFile))
	lines := slices.Collect(bytes.Lines(text))

	resume := func(kept int, log []byte, openEffectsHappened bool) func(*world) {
		return func(w *world) {
			w.check(os.CopyFS(string(w.archive), os.DirFS(whole)))
			w.check(os.WriteFile(w.archive.path("r", eventsFile), log, 0o600))
			w.check(os.WriteFile(w.archive.path(unfinishedDir, "r"), nil, 0o600))
			keys, ended, settled := map[string]string{}, map[string]bool{}, 0
			for _, e := range events[:kept] {
				attempt := e.Payload.Attempt
				ended[attempt] = e.Type == workflow.ActivitySucceeded || e.Type == workflow.ActivityFailed
				if e.Type == workflow.EffectAttempted {
					keys[attempt] = e.Payload.Key
				}
			}
			for attempt, key := range keys {
				if ended[attempt] {
					settled++
				}
				if ended[attempt] || openEffectsHappened {
					w.effects[key] = effects[key]
				}
			}
			w.finishEverything()
			if w.calls != len(effects)-settled || slices.ContainsFunc(w.started, func(attempt string) bool { return ended[attempt] }) {
				w.t.Errorf("finished work ran again: %d calls after %d settled effects, agents %q", w.calls, settled, w.started)
			}
			if after, _ := os.ReadFile(w.archive.path("r", eventsFile)); !bytes.HasPrefix(after, bytes.Join(lines[:kept], nil)) {
				w.t.Error("the log was rewritten")
			}
			if left, _ := w.archive.names(unfinishedDir); len(left) > 0 || w.shown.Status != workflow.Succeeded {
				w.t.Errorf("unfinished: %v, last shown as %q", left, w.shown.Status)
			}
		}
	}
	for kept := 1; kept <= len(lines); kept++ {
		intact := bytes.Join(lines[:kept], nil)
		t.Run(fmt.Sprint(kept, " ", events[kept-1].Type), func(t *testing.T) {
			inWorld(t, resume(kept, intact, false))
			if kept < len(lines) {
				inWorld(t, resume(kept, slices.Concat(intact, lines[kept][:len(lines[kept])/2]), true))
			}
			if events[kept-1].Type == workflow.EffectAttempted {
				inWorld(t, resume(kept, intact[:len(intact)-1], true))
			}
		})
	}
}

func TestAnAgentThatIsStillWorkingIsPickedUpAfterARestart(t *testing.T) {
	inWorld(t, func(w *world) {
		w.answer = hang
		w.start("r", agent)
		w.halt()
		if !w.works("r::work::a::att-1") {
			t.Error("stopping the daemon stopped the agent")
		}
		time.Sleep(time.Hour) // past its timeout, but its answer lies waiting to be read
		w.answer = func(ctx context.Context, _ workflow.Job) (string, error) {
			time.Sleep(time.Second)
			return block("1"), ctx.Err()
		}
		w.boot()
		time.Sleep(time.Second)
		w.want("r", "succeeded")
		if len(w.started) != 1 {
			t.Errorf("agents: %q", w.started)
		}
	})
}

func TestAGatesDeadlineHoldsAcrossARestart(t *testing.T) {
	inWorld(t, func(w *world) {
		w.start("r", gatedSend)
		w.halt()
		time.Sleep(59 * time.Second)
		w.boot()
		w.want("r", "waiting")
		time.Sleep(time.Second)
		w.want("r", "failed WaitDeadlineExceeded")
		if err := w.decide("r", w.report("r").Gates[0], true); !errors.Is(err, texts.WorkflowGateTooLate) || w.calls != 0 {
			t.Errorf("a late approval gave %v and %d calls", err, w.calls)
		}
	})
}

// crashAfterSending leaves a log that ends between an effect and its record, and returns its path.
func (w *world) crashAfterSending(nodes string) string {
	w.start("r", nodes)
	w.halt()
	path := w.archive.path("r", eventsFile)
	w.rewrite(path, func(log string) string {
		before, _, _ := strings.Cut(log, "activitySucceeded")
		return before[:strings.LastIndex(before, "\n")+1]
	})
	w.check(w.archive.markUnfinished("r"))
	w.calls = 0
	return path
}

func (w *world) rewrite(path string, change func(string) string) {
	text, err := os.ReadFile(path)
	w.check(err)
	w.check(os.WriteFile(path, []byte(change(string(text))), 0o600))
}

func TestAnOpenEffectIsNotRepeatedWhenThatCouldDoubleIt(t *testing.T) {
	large := strings.Replace(ungatedSend, "hello", strings.Repeat("hello", 1000), 1)
	for want, upset := range map[string]func(*world){
		"TtlExpired": func(w *world) { w.crashAfterSending(ungatedSend); time.Sleep(time.Hour) },
		"IdempotencyInputMismatch": func(w *world) {
			w.rewrite(w.crashAfterSending(ungatedSend), func(log string) string { return strings.Replace(log, "hello", "other", 1) })
		},
		"InputUnrecoverable": func(w *world) { w.crashAfterSending(large); w.check(os.RemoveAll(w.archive.path("r", blobsDir))) },
	} {
		inWorld(t, func(w *world) {
			upset(w)
			w.boot()
			w.want("r", "failed "+want)
			if class := w.report("r").Error.Class; w.calls != 0 || class != workflow.Manual {
				t.Errorf("%s: %d calls, class %s", want, w.calls, class)
			}
		})
	}
}

func TestAnOpenEffectStaysOpenWhileTheNetworkIsDown(t *testing.T) {
	offline := func(w *world, until time.Time) {
		w.crashAfterSending(ungatedSend)
		w.trouble = func() (bool, error) {
			if time.Now().Before(until) {
				return false, errors.New("no route")
			}
			return true, nil
		}
		w.boot()
		time.Sleep(time.Minute)
		w.want("r", "running")
	}
	inWorld(t, func(w *world) {
		offline(w, time.Now().Add(10*time.Minute))
		time.Sleep(time.Hour)
		w.want("r", "succeeded")
		if len(w.effects) != 1 {
			t.Errorf("effects: %v", w.effects)
		}
	})
	inWorld(t, func(w *world) {
		offline(w, time.Now().Add(59*time.Minute))
		time.Sleep(time.Hour)
		w.want("r", "failed TtlExpired")
	})
	inWorld(t, func(w *world) {
		offline(w, time.Now().Add(time.Hour))
		_, err := w.engine.Cancel(w.t.Context(), "r", workflow.Person{}, "")
		w.check(err)
		w.want("r", "failed UnknownProviderError")
	})
}

func TestADamagedOrNewerRunIsLeftUntouchedAndHidesNoOther(t *testing.T) {
	damage := map[string]func(string) string{
		"garbled": func(log string) string { return strings.Replace(log, `"runStarted"`, "\x00\x00", 1) },
		"gap":     func(log string) string { return strings.Join(slices.Delete(strings.SplitAfter(log, "\n"), 1, 2), "") },
		"empty":   func(string) string { return "" },
		"newer":   func(log string) string { return log + `{"schemaVersion":2,"payload":[]}` + "\n" + `{"torn` },
	}
	inWorld(t, func(w *world) {
		before := map[string]string{}
		w.start("sound", gatedSend)
		for id := range damage {
			w.start(id, gatedSend)
		}
		w.halt()
		for id, change := range damage {
			w.rewrite(w.archive.path(id, eventsFile), func(log string) string { before[id] = change(log); return before[id] })
		}
		w.boot()
		runs, err := w.archive.List(Filter{Statuses: []workflow.Status{Unreadable}})
		if err != nil || len(runs) != len(damage) {
			t.Errorf("listed as unreadable: %v, %v", runs, err)
		}
		w.check(w.decide("sound", w.report("sound").Gates[0], true))
		w.want("sound", "succeeded")
		w.check(w.archive.Prune(time.Now().AddDate(100, 0, 0)))
		for id := range damage {
			_, err := w.engine.Cancel(w.t.Context(), id, workflow.Person{}, "")
			after, _ := os.ReadFile(w.archive.path(id, eventsFile))
			if err == nil || errors.Is(err, ErrNewer) != (id == "newer") || string(after) != before[id] {
				t.Errorf("%s: %v, and the log is now %q", id, err, after)
			}
		}
	})
}

func TestACrashWhileCreatingARunLeavesItsIDFree(t *testing.T) {
	inWorld(t, func(w *world) {
		w.check(errors.Join(w.archive.markUnfinished("r"), os.Mkdir(w.archive.path(draftPrefix+"r"), 0o700)))
		w.boot()
		if left, _ := filepath.Glob(w.archive.path("*r")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
		w.start("r", ungatedSend)
		w.want("r", "succeeded")
	})
}

func TestAMendedRunCanBeResumed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.crashAfterSending(ungatedSend)
		frozen := w.archive.path("r", definitionFile)
		w.rewrite(frozen, func(text string) string { return strings.Replace(text, "hello", "edited", 1) })
		w.boot()
		if _, err := w.engine.Resume(w.t.Context(), "r"); !strings.Contains(fmt.Sprint(err), "copy of the workflow has been changed") {
			t.Fatalf("got %v", err)
		}
		w.rewrite(frozen, func(text string) string { return strings.Replace(text, "edited", "hello", 1) })
		_, err := w.engine.Resume(w.t.Context(), "r")
		w.check(err)
		w.want("r", "succeeded")
	})
}

func TestARunIsShownEvenIfShowingFailedAtItsEnd(t *testing.T) {
	inWorld(t, func(w *world) {
		w.showError = errors.New("the disk is full")
		w.start("r", ungatedSend)
		w.mu.Lock()
		w.showError = nil
		w.mu.Unlock()
		time.Sleep(troublePause)
		w.want("r", "succeeded")
		if w.shown.Status != workflow.Succeeded || len(w.effects) != 1 {
			t.Errorf("shown as %q, effects %v", w.shown.Status, w.effects)
		}
	})
}
