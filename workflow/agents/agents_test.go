package agents

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"botmux/adapters"
	"botmux/adapters/scripted"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
	"botmux/workflow"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

type fixture struct {
	*Agents
	t        *testing.T
	ctx      context.Context
	rig      *sessiontest.Rig
	requests chan session.Request
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	f := &fixture{t: t, ctx: ctx, rig: sessiontest.New(t), requests: make(chan session.Request, 8)}
	f.boot()
	return f
}

// boot puts new Agents and a new Manager in place of any that run.
func (f *fixture) boot() {
	f.rig.Stop()
	f.Agents = New(Config{DB: f.rig.DB, Sessions: f.rig.Manager, Enter: f.enter, Ask: func(tx *store.Tx, _ workflow.Chat, _ session.Info, r session.Request) error {
		tx.OnCommit(func() { f.requests <- r })
		return nil
	}})
	f.rig.Listen(Audience, f.Agents)
	f.rig.Run()
}

func (f *fixture) enter(tx *store.Tx, spec session.Spec, input session.Input) (session.Info, error) {
	info, err := f.rig.Create(tx, spec)
	if err != nil {
		return info, err
	}
	return info, f.rig.Submit(tx, info.ID, input)
}

func (f *fixture) job(prompt string) workflow.Job {
	return workflow.Job{
		ID: "r::work::n::att-1", Run: "r", Workflow: "w", Node: &workflow.Node{ID: "n"}, Prompt: prompt,
		Bot: workflow.Bot{App: "bot", CLI: scripted.ID, Dir: f.rig.Dir},
	}
}

func (f *fixture) start(job workflow.Job) string {
	f.t.Helper()
	id, err := f.Start(job)
	panetest.Must(f.t, err)
	return id
}

func (f *fixture) wantAnswer(job workflow.Job, want string) {
	f.t.Helper()
	if answer, err := f.Await(f.ctx, job); !strings.Contains(answer, want) {
		f.t.Fatalf("got %q, %v, want %q", answer, err, want)
	}
}

func (f *fixture) wantFailure(job workflow.Job, code workflow.Code, words string) {
	f.t.Helper()
	_, err := f.Await(f.ctx, job)
	if failure, ok := errors.AsType[*workflow.Failure](err); !ok || failure.Code != code || !strings.Contains(failure.Message, words) {
		f.t.Fatalf("got %v, want %s with %q", err, code, words)
	}
}

// busy starts a job whose agent is held in the middle of its turn, and returns that agent's session.
func (f *fixture) busy() (workflow.Job, session.Info) {
	job := f.job("[[wait held]] [[say done]]")
	id := f.start(job)
	panetest.Must(f.t, f.rig.Model.AwaitGate(f.ctx, "held"))
	info, err := f.rig.Info(id)
	panetest.Must(f.t, err)
	return job, info
}

func TestAnAgentKnowsItsStepAndIsGoneAfterwards(t *testing.T) {
	f := newFixture(t)
	job := f.job("[[run echo $BOTMUX_WORKFLOW/$BOTMUX_WORKFLOW_RUN_ID/$BOTMUX_WORKFLOW_NODE_ID]]")
	id := f.start(job)
	f.wantAnswer(job, "1/r/n")
	before, _ := f.rig.Info(id)
	agent, err := process.Identify(before.PID)
	panetest.Must(t, err)
	terminal, err := f.Stop(f.ctx, job)
	after, _ := f.rig.Info(id)
	if err != nil || !strings.Contains(terminal, "1/r/n") || after.Status != session.Closed {
		t.Errorf("%v, status %s, terminal:\n%s", err, after.Status, terminal)
	}
	if agent.Alive() {
		t.Error("the agent still runs")
	}
	f.wantAnswer(job, "1/r/n") // for a daemon that dies before it has logged the result
	if _, err := f.Stop(f.ctx, job); err != nil {
		t.Errorf("stopping again: %v", err)
	}
	panetest.Must(t, f.Forget("r"))
	if _, kept, _ := assignments.Load(f.DB, job.ID); kept {
		t.Error("the assignment outlives its run")
	}
}

func TestAnAgentIsFoundAgainAfterARestartAndAskedOnce(t *testing.T) {
	f := newFixture(t)
	job, before := f.busy()
	f.rig.Stop()
	f.rig.Model.Release("held")
	f.boot()
	if id := f.start(job); id != before.ID {
		t.Errorf("session %s, then %s", before.ID, id)
	}
	f.wantAnswer(job, "done")
	if after, _ := f.rig.Info(before.ID); after.PID != before.PID || len(f.rig.Model.Requests()) != 1 {
		t.Errorf("pid %d, then %d; %d requests", before.PID, after.PID, len(f.rig.Model.Requests()))
	}
}

func TestAQuestionGoesToTheRunsChat(t *testing.T) {
	f := newFixture(t)
	job := f.job("[[ask Which colour? | Red | Blue]]")
	job.Chat.ID = "oc_1"
	id := f.start(job)
	select {
	case r := <-f.requests:
		decision := adapters.Decision{Allow: true, Answers: [][]string{{"Blue"}}}
		panetest.Must(t, f.rig.Do(f.ctx, id, session.Decide{Request: r.ID, Dialog: r.Dialog.ID, Decision: decision}))
	case <-f.ctx.Done():
		t.Fatal("nothing was asked")
	}
	f.wantAnswer(job, "Blue")
}

func TestAnAttemptThatGetsNoAnswerSaysWhy(t *testing.T) {
	for _, c := range []struct {
		prompt, dir string
		code        workflow.Code
		words       string
	}{
		{"[[ask Which colour? | Red | Blue]]", "", workflow.NobodyToAsk, "Which colour?"},
		{"[[fail 400]]", "", workflow.WorkerCrashed, "400"},
		{"[[say BOTMUX_NOTHING_TO_SEND]]", "", workflow.OutputSchemaViolation, "without an answer"},
		{"hello", "missing", workflow.WorkerCrashed, "missing"},
	} {
		t.Run(c.prompt, func(t *testing.T) {
			f := newFixture(t)
			job := f.job(c.prompt)
			job.Bot.Dir = filepath.Join(job.Bot.Dir, c.dir)
			f.start(job)
			f.wantFailure(job, c.code, c.words)
		})
	}
}

func TestACLIThatDiesIsRetryableButOneThatAPersonClosesIsNot(t *testing.T) {
	for code, end := range map[workflow.Code]func(*fixture, session.Info) error{
		workflow.WorkerCrashed: func(_ *fixture, info session.Info) error { return syscall.Kill(info.PID, syscall.SIGKILL) },
		workflow.AgentStopped:  func(f *fixture, info session.Info) error { return f.rig.Do(f.ctx, info.ID, session.Close{}) },
	} {
		t.Run(string(code), func(t *testing.T) {
			f := newFixture(t)
			job, info := f.busy()
			if info.PID <= 1 {
				t.Fatalf("pid %d", info.PID)
			}
			panetest.Must(t, end(f, info))
			f.wantFailure(job, code, "")
		})
	}
}

type plainCLI struct{ adapters.Adapter }

func (plainCLI) Traits() adapters.Traits { return adapters.Traits{Name: "Plain"} }

func TestWhatABotCannotDoIsRefusedBeforeTheRun(t *testing.T) {
	dir := t.TempDir()
	a := Agents{Config: Config{
		Hosts: host.New(t.Context(), host.Config{}),
		Bot: func(name string) (config.Bot, bool) {
			return config.Bot{AppID: "cli_1", CLI: name, WorkingDir: dir, Model: "usual"}, name != "nobody"
		},
		Adapter: func(cli string) (adapters.Adapter, error) {
			return map[string]adapters.Adapter{"plain": plainCLI{}, "able": scripted.New("botmux")}[cli], nil
		},
	}}
	for want, node := range map[string]workflow.Node{
		"{cli_1 able " + dir + " other} <nil>":       {Bot: "able", Model: "other", Effort: "high", DenyTools: []string{"Bash"}},
		"{cli_1 able " + dir + "/later usual} <nil>": {Bot: "able", WorkingDir: "later", Depends: []string{"m"}},
		"later does not exist":                       {Bot: "able", WorkingDir: "later"},
		"there is no bot nobody":                     {Bot: "nobody"},
		"toolPolicy: Plain cannot apply":             {Bot: "plain", AllowTools: []string{"Read"}},
		"reasoningEffort: Plain cannot apply":        {Bot: "plain", Effort: "high"},
	} {
		if got := fmt.Sprintln(a.Resolve(node.Bot, "", &node)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
