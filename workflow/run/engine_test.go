package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/workflow"
)

func TestAnAgentIsStoppedAtItsTimeoutAndTriedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.answer = hang
		w.start("r", `"a":{"type":"subagent","bot":"b","prompt":"p","timeoutMs":1000,"retryPolicy":{"maxAttempts":2,"backoff":"fixed","baseMs":500}}`)
		time.Sleep(1500 * time.Millisecond)
		w.want("r", "running")
		if w.works("r::work::a::att-1") || !w.works("r::work::a::att-2") {
			t.Errorf("running agents: %v", w.agents)
		}
		time.Sleep(time.Second)
		w.want("r", "failed LeaseExpired")
		if screen, err := w.archive.Terminal("r", w.report("r").Nodes[0].Attempt); screen != "screen of a" {
			t.Errorf("terminal log %q, %v", screen, err)
		}
	})
}

func TestACancelStopsTheAgentAndIsHarmlessAfterwards(t *testing.T) {
	inWorld(t, func(w *world) {
		w.answer = hang
		w.start("r", agent+","+gatedSend)
		for range 2 {
			_, err := w.engine.Cancel(w.t.Context(), "r", workflow.Person{Name: "Ann"}, "changed my mind")
			w.check(err)
			w.want("r", "cancelled")
		}
		if w.works("r::work::a::att-1") || w.calls > 0 || w.shown.CancelReason != "changed my mind" {
			t.Errorf("agents %v, %d calls, shown %+v", w.agents, w.calls, w.shown)
		}
	})
}

func TestOfManyClicksAtOnceOneDecides(t *testing.T) {
	inWorld(t, func(w *world) {
		w.start("r", gatedSend)
		gate := w.report("r").Gates[0]
		var clicks sync.WaitGroup
		var counted atomic.Int32
		for range 8 {
			clicks.Go(func() {
				if err := w.decide("r", gate, true); err == nil {
					counted.Add(1)
				} else if !errors.Is(err, texts.WorkflowGateDecided) {
					t.Error(err)
				}
			})
		}
		clicks.Wait()
		w.want("r", "succeeded")
		if counted.Load() != 1 || w.calls != 1 {
			t.Errorf("%d clicks counted, %d calls", counted.Load(), w.calls)
		}
	})
}

func TestASendWhoseAnswerWasLostIsNotDoubledByItsRetry(t *testing.T) {
	inWorld(t, func(w *world) {
		w.trouble = func() (bool, error) {
			if w.calls == 1 {
				return true, errors.New("timeout")
			}
			return true, nil
		}
		w.start("r", `"s":{`+sendInput+`,"unsafeAllowUngated":true,"retryPolicy":{"maxAttempts":2,"backoff":"fixed","baseMs":0}}`)
		w.want("r", "succeeded")
		if w.calls != 2 || len(w.effects) != 1 {
			t.Errorf("%d calls had the effects %v", w.calls, w.effects)
		}
	})
}

func TestARefusedRunLeavesNothingBehind(t *testing.T) {
	inWorld(t, func(w *world) {
		w.start("taken", agent)
		for want, r := range map[string]Request{
			"there is no bot unknown1": {Definition: w.parse(`"a":{"type":"subagent","bot":"unknown1","prompt":"p"}`)},
			"there is no parameter x":  {Definition: w.parse(agent), Arguments: []workflow.Argument{{Name: "x"}}},
			"needs the chat":           {Definition: w.parse(`"a":{"type":"subagent","bot":"b","prompt":"${run.chatId}"}`)},
			"approvers needs the chat": {Definition: w.parse(strings.Replace(gatedSend, `"stage"`, `"approvers":["ou_a"],"stage"`, 1))},
			"is not a run id":          {Definition: w.parse(agent), ID: "../outside"},
			"already has this id":      {Definition: w.parse(agent), ID: "taken"},
		} {
			if _, err := w.engine.Start(w.t.Context(), r); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		if runs, _ := w.archive.List(Filter{All: true}); len(runs) != 1 {
			t.Errorf("runs: %v", runs)
		}
	})
}

func TestLargeValuesAreBlobsAndComeBackWhole(t *testing.T) {
	inWorld(t, func(w *world) {
		output := `"` + strings.Repeat("<长>", 5000) + `"`
		w.answer = func(context.Context, workflow.Job) (string, error) { return block(output), nil }
		w.start("r", agent)
		text, _ := os.ReadFile(w.archive.path("r", eventsFile))
		blobs, _ := os.ReadDir(w.archive.path("r", blobsDir))
		if len(text) > maxPayload || !bytes.Contains(text, []byte(`"outputRef":{"outputHash":"sha256:`)) || len(blobs) != 1 {
			t.Errorf("%d blobs, and the log:\n%s", len(blobs), text)
		}
		if got := string(w.report("r").Output); got != output {
			t.Errorf("output %.40s", got)
		}
	})
}

func TestALargeRunIsNotShownAtEveryStepButItsLastStateIs(t *testing.T) {
	inWorld(t, func(w *world) {
		nodes := gatedSend
		for i := range showNodes {
			nodes += strings.Replace(","+ungatedSend, `"s"`, fmt.Sprintf(`"n%d"`, i), 1)
		}
		w.start("r", nodes)
		time.Sleep(showPause)
		w.want("r", "waiting")
		if w.showings != 2 || w.shown.Done != showNodes {
			t.Errorf("shown %d times, last as %+v", w.showings, w.shown.Summary)
		}
	})
}

func TestListingAndPruning(t *testing.T) {
	inWorld(t, func(w *world) {
		month := 30 * 24 * time.Hour
		for i, run := range [][2]string{{"old-open", gatedSend}, {"old", agent}, {"new", agent}} {
			w.start(run[0], run[1])
			w.check(os.Chtimes(w.archive.path(run[0], eventsFile), time.Time{}, time.Now().Add(time.Duration(i-2)*month)))
		}
		wantListed := func(filter Filter, want string) {
			t.Helper()
			runs, err := w.archive.List(filter)
			var ids []string
			for _, run := range runs {
				ids = append(ids, run.ID)
			}
			if got := strings.Join(ids, " "); got != want || err != nil {
				t.Errorf("%+v: got %q, %v, want %q", filter, got, err, want)
			}
		}
		wantListed(Filter{}, "old-open")
		wantListed(Filter{All: true}, "new old old-open")
		wantListed(Filter{Statuses: []workflow.Status{workflow.Succeeded}, Limit: 1}, "new")
		w.check(w.archive.Prune(time.Now().Add(-month / 2)))
		wantListed(Filter{All: true}, "new old-open")
	})
}

func TestTheFirstFileFoundWinsEvenIfItIsInvalid(t *testing.T) {
	library := Library{t.TempDir(), t.TempDir()}
	write := func(dir int, name, text string) {
		if err := os.WriteFile(filepath.Join(library[dir], name+fileSuffix), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	valid := `{"workflowId":"mine","version":1,"nodes":{` + agent + `}}`
	write(0, "broken", "{\n\n,")
	write(1, "broken", valid)
	write(1, "announce", valid)
	var got []string
	for _, entry := range library.List() {
		got = append(got, fmt.Sprint(entry.Name, "=", entry.ID, strings.Contains(entry.Error, "line 3")))
	}
	if want := "announce=minefalse broken=true plan-first=plan-firstfalse"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	if _, err := (Library{filepath.Join(library[1], "sub")}).Find("../announce"); !strings.Contains(fmt.Sprint(err), "there is no workflow") {
		t.Errorf("a path as an id: %v", err)
	}
}

func FuzzLog(f *testing.F) {
	def, err := workflow.Parse([]byte(`{"workflowId":"w","version":1,"nodes":{` + everything + `}}`))
	if err != nil {
		f.Fatal(err)
	}
	events, _ := def.Rehearse(nil, 1)
	dir := f.TempDir()
	if err := errors.Join(appendEvents(dir, events), os.WriteFile(filepath.Join(dir, definitionFile), def.Source, 0o600)); err != nil {
		f.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(dir, eventsFile))
	f.Add(text)
	f.Add(text[:len(text)/2])
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(filepath.Join(dir, eventsFile), text, 0o600); err != nil {
			t.Fatal(err)
		}
		if log, err := readLog(dir, events[0].Run); err == nil {
			log.State.Next(2)
			if report := log.State.Report(); report.Events != len(log.Events) {
				t.Fatalf("%d of %d events were applied", report.Events, len(log.Events))
			}
		}
	})
}
