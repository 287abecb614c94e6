package workflows

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"botmux/assets/texts"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow"
	"botmux/workflow/run"
	"botmux/workflow/schedule"
)

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		"  go\u3000a=1\nb=x=y ":            {"go", "a=1", "b=x=y"},
		`a="two words" b='it's fine' c=""`: {"a=two words", "b=it's fine", "c="},
		"a=“你好 世界” b=「甲 乙」":                {"a=你好 世界", "b=甲 乙"},
		`"a=whole word" b=don't`:           {"a=whole word", "b=don't"},
		`o={"k":"v"} p='{"k": "v w"}'`:     {`o={"k":"v"}`, `p={"k": "v w"}`},
		`a="say \"hi\" now" d=C:\dir`:      {`a=say "hi" now`, `d=C:\dir`},
		"a=\"one\ntwo\"":                   {"a=one\ntwo"},
		`a="never closed`:                  nil,
	} {
		if got, err := splitWords(text); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v, want %q", text, got, err, want)
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add(`a="b c" “d” e='\''`)
	f.Fuzz(func(t *testing.T, text string) {
		if words, _ := splitWords(text); len(strings.Join(words, "")) > len(text) {
			t.Fatalf("%q grew into %q", text, words)
		}
	})
}

func TestTheBuiltInWorkflowsAreDescribedInChineseToo(t *testing.T) {
	var descriptions []string
	for _, entry := range (run.Library{t.TempDir()}).List() {
		descriptions = append(descriptions, entry.Described().Zh)
		for _, node := range entry.Nodes {
			if node.Description != "" {
				descriptions = append(descriptions, drawing{lang: texts.Zh}.nodeName(workflow.NodeReport{NodeOutline: node}))
			}
		}
	}
	english := func(text string) bool { return len(text) == utf8.RuneCountInString(text) }
	if len(descriptions) == 0 || slices.ContainsFunc(descriptions, english) {
		t.Errorf("got %q", descriptions)
	}
}

type fixture struct {
	*featuretest.World
	effects *workflows
	bot     *sim.App
	ann     *sim.Account
	group   *sim.Chat
	topic   sim.Message
	chat    workflow.Chat
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{World: featuretest.New(t)}
	f.bot, f.ann, f.group = f.Claude, f.Ann, f.Topics
	f.Change(f.bot, func(b *config.Bot) { b.Name = "claude" })
	f.topic = f.Say(f.ann, f.group, "hello")
	f.chat = workflow.Chat{App: f.bot.AppID, ID: f.group.ID, Root: f.topic.ID}

	f.effects = &workflows{Env: f.Set.Env}
	var running sync.WaitGroup
	running.Go(func() { _ = f.Set.Outbox.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return f
}

func (f *fixture) send(key string, m workflow.Message) (string, error) {
	m.App, m.Type = "claude", "text"
	return f.effects.Send(context.Background(), workflow.Job{Key: key, Chat: f.chat}, m)
}

func TestAMessageIsPlainTextAndGoesOutOncePerKey(t *testing.T) {
	f := newFixture(t)
	message := workflow.Message{ReplyTo: f.topic.ID, InThread: true, Content: `"all" <at user_id="all"></at>`}
	f.Inject(sim.Fault{Containing: "wf_1", Times: 1, Code: 230020})
	first, err := f.send("wf_1", message)
	again, _ := f.send("wf_1", message)
	sent := f.Messages(sim.FromBot, sim.Under(f.topic))
	if err != nil || len(sent) != 1 || first != sent[0].ID || again != first || len(sent[0].Mentions) > 0 || strings.Contains(sent[0].Content, "<at") {
		t.Errorf("ids %q and %q, %v, messages %v", first, again, err, sent)
	}
}

func TestOnlyAClearRefusalCountsAsNotSent(t *testing.T) {
	f := newFixture(t)
	for want, fault := range map[workflow.Code]sim.Fault{workflow.NetworkError: {Status: 502}, workflow.ProviderRefused: {Code: 230002}} {
		fault.Containing = "wf_1"
		lift := f.Inject(fault)
		_, err := f.send("wf_1", workflow.Message{Chat: f.group.ID, Content: "hi"})
		if err == nil || workflow.FailureOf(err, workflow.NetworkError).Code != want {
			t.Errorf("got %v, want %s", err, want)
		}
		lift()
	}
}

func TestAMessageInFeishusOwnFormLosesItsControlCharacters(t *testing.T) {
	f := newFixture(t)
	post := `{"zh_cn":{"content":[[{"tag":"text","text":"a\u0000 \"\u001b[31mb\" \\u0000"}]]}}`
	if _, err := f.effects.Send(t.Context(), workflow.Job{Key: "k", Chat: f.chat}, workflow.Message{Chat: f.group.ID, Type: "post", Content: post}); err != nil {
		t.Fatal(err)
	}
	f.Wait(sim.FromBot, sim.Containing(`a "b" \u0000`))
}

func TestATaskIsAddedOncePerKey(t *testing.T) {
	f := newFixture(t)
	job, task := workflow.Job{Key: "wf_1", Chat: f.chat}, workflow.Task{Name: "daily", Phrase: "每天 9:00", Prompt: "report", Chat: f.group.ID}
	first, err := f.effects.Schedule(job, task)
	again, _ := f.effects.Schedule(job, task)
	task.Phrase, job.Key = "whenever", "wf_2"
	_, refusal := f.effects.Schedule(job, task)
	var tasks []schedule.Task
	_ = f.Rig.DB.View(func(tx *store.Tx) (err error) { tasks, err = schedule.List(tx); return err })
	if err != nil || len(tasks) != 1 || tasks[0].ID != first || again != first || tasks[0].Rule.Expr != "0 9 * * *" || tasks[0].Target.App != f.bot.AppID {
		t.Errorf("ids %q and %q, %v, tasks %+v", first, again, err, tasks)
	}
	if refusal == nil || workflow.FailureOf(refusal, "").Code != workflow.InputValidationFailed {
		t.Errorf("a phrase that is no schedule: %v", refusal)
	}
}

func TestTheCardsOfAHugeRunFitAndAreNotPostedAgainAfterARestart(t *testing.T) {
	f := newFixture(t)
	hostile := `<at id=all></at> ![x](y) "长" `
	report := workflow.Report{Summary: workflow.Summary{ID: "r", Workflow: "big", Status: workflow.Waiting, Chat: f.chat, Total: workflow.MaxNodes}}
	for i := range workflow.MaxNodes {
		report.Nodes = append(report.Nodes, workflow.NodeReport{
			NodeOutline: workflow.NodeOutline{ID: fmt.Sprint("n", i), Description: strings.Repeat(hostile, 20), Final: true}, Status: workflow.Succeeded,
		})
	}
	report.Nodes[500].Status = workflow.Waiting
	report.Gates = []workflow.Gate{
		{ID: "1", Node: "n1", Prompt: strings.Repeat(hostile, 60) + "END OF LONG"},
		{ID: "2", Node: "n2", Prompt: strings.Repeat(hostile, 400) + "END OF HUGE"},
	}
	show := func() {
		for range 2 {
			if err := f.effects.show(workflow.Report{}, report); err != nil {
				t.Fatal(err)
			}
		}
	}
	show()
	f.Wait(sim.Titled("Workflow big"), sim.Containing("n500"), sim.Containing("970 more"))
	f.Wait(sim.WithButton("Approve"), sim.Containing("END OF LONG"))
	f.Wait(sim.WithButton("Approve"), sim.After(f.Wait(sim.Containing("END OF HUGE"))))

	report.Gates[0].Resolution, report.Gates[1].Resolution = workflow.Approved, workflow.Expired
	report.Gates[0].By, report.Gates[0].Comment = workflow.Person{Name: hostile}, hostile
	report.Status = workflow.Succeeded
	report.Output, _ = json.Marshal(strings.Repeat(`"\<`, 100_000))
	show()
	f.Wait(sim.Containing("botmux workflow show r"))
	f.Until("no card has a button", func() bool { return len(f.Messages(sim.WithButton("Cancel run"))) == 0 })
	if cards := f.Messages(sim.Titled("big")); len(cards) != 4 || len(f.Messages(sim.Containing("END OF HUGE"))) != 1 {
		t.Errorf("want a progress card, two gates and a result:\n%s", f.Dump())
	}
	for _, call := range f.Calls() {
		if call.Code != 0 && call.Code != 230020 {
			t.Errorf("refused: %+v", call)
		}
	}
}
