package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/control"
	"botmux/lark/feature/workflows"
	"botmux/lark/sim"
	"botmux/store/config"
	"botmux/terminal/testtool"
	"botmux/workflow"
)

// saveWorkflow stores a workflow in the home. In its nodes, << and >> stand for the markers of an agent's output.
func (w *world) saveWorkflow(id, nodes string) {
	nodes = strings.NewReplacer("<<", workflow.OutputOpen, ">>", workflow.OutputClose).Replace(nodes)
	text := fmt.Sprintf(`{"workflowId": %q, "version": 1, "params": {"p": {"type": "string", "default": ""}}, "nodes": {%s}}`, id, nodes)
	must(w.t, config.WriteFile(filepath.Join(w.home, "workflows", id+".workflow.json"), []byte(text), 0o600))
}

// latestRun returns the run that was active last.
func (w *world) latestRun() (report workflow.Report) {
	w.t.Helper()
	first, _, _ := strings.Cut(w.botmux("workflow", "ls", "--all", "--json"), "\n")
	must(w.t, json.Unmarshal([]byte(first), &report))
	must(w.t, json.Unmarshal([]byte(w.botmux("workflow", "show", report.ID)), &report))
	return report
}

func (w *world) gateCard(topic sim.Message, text string) sim.Message {
	w.t.Helper()
	return w.Wait(sim.Under(topic), sim.Titled("审批"), sim.WithButton("批准"), sim.Containing(text))
}

func (w *world) runEnds(topic sim.Message, status string) {
	w.t.Helper()
	w.Wait(sim.Under(topic), sim.Titled("工作流"), sim.Containing(status+" · "), sim.Not(sim.WithButton("取消运行")))
}

func TestTheScriptedCLIDraftsAndTheOldCardIsApprovedAfterAKill(t *testing.T) {
	t.Parallel()
	announceAcrossAKill(t, newWorld(t))
}

func TestTheRealClaudeCodeDraftsAndTheOldCardIsApprovedAfterAKill(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", announceAcrossAKill)
}

func announceAcrossAKill(t *testing.T, w *world) {
	const draft = "Version 1.4 is out"
	topic := w.start().open(`/workflow run announce topic="the 1.4 release"`)
	gate := w.gateCard(topic, draft)
	expect(t, "prompts that the model got", w.submissions("about this: the 1.4 release"), 1)
	expect(t, "agents left while the gate waits", len(w.panes()), 0)

	w.kill()
	requests := len(w.model.Requests())
	w.start()
	expect(t, "the toast", w.Submit(w.ann, gate, "批准", map[string]any{"comment": "ship it"}).Content, "已批准")
	w.Wait(sim.Is(gate), sim.Containing("Ann 已批准"), sim.Containing("ship it"), sim.Not(sim.WithButton("批准")))
	w.runEnds(topic, "已完成")
	expectIn(t, w.Click(w.ann, gate, "驳回").Content, "已经有人处理过")

	sent := w.Messages(sim.FromBot, sim.OfType("text"), sim.Containing(draft))
	expect(t, "announcements", len(sent), 1)
	expect(t, "all that the bot posted", len(w.Messages(sim.FromBot)), 3)
	expect(t, "model requests after the restart", len(w.model.Requests()), requests)
	expectIn(t, string(w.latestRun().Output), sent[0].ID)
}

func TestEachRealCLIDraftsForAWorkflow(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	eachRealCLI(t, announceAcrossAKill)
}

func TestTheRealClaudeCodeIsHeldToAToolPolicy(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		w.saveWorkflow("limited", `
			"free": {"type": "subagent", "bot": "claude", "prompt": "[[tool Bash {\"command\": \"touch allowed\"}]] [[say <<0>>]]"},
			"limited": {"type": "subagent", "bot": "claude", "depends": ["free"], "toolPolicy": {"deny": ["Bash"]},
			"modelOverrides": {"model": "claude-opus-4-6", "reasoningEffort": "low"},
			"prompt": "[[tool Bash {\"command\": \"touch denied\"}]] [[say <<1>>]]"}`)
		expectIn(t, w.start().botmux("workflow", "run", "limited"), "\n1\n")
		for name, made := range map[string]bool{"allowed": true, "denied": false} {
			_, err := os.Stat(filepath.Join(w.work, name))
			expect(t, "the file "+name+" was made", err == nil, made)
		}
		expect(t, "the model", w.lastRequest().Model, "claude-opus-4-6")
	})
}

func TestAKillNeitherRestartsAnAgentNorDoublesAMessage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.saveWorkflow("note", `
		"draft": {"type": "subagent", "bot": "Claude", "prompt": "[[wait drafting]] [[say <<{\"text\": \"the note\"}>>]]"},
		"post": {"type": "hostExecutor", "executor": "feishu-reply", "depends": ["draft"], "unsafeAllowUngated": true,
			"input": {"larkAppId": "claude", "rootMessageId": "${run.rootMessageId}", "content": "${draft.output.text}"}}`)
	topic := w.start().open("/workflow run note")
	w.reach("drafting")
	agent := w.pane()
	w.kill()
	w.start()
	expect(t, "the agent", w.pane(), agent)

	// The message arrives, and the daemon dies before it has heard so.
	daemon := w.daemon.Process
	w.Inject(sim.Fault{Containing: "the note", Times: 1, LoseResponse: true, OnHit: func() { _ = daemon.Kill() }})
	w.model.Release("drafting")
	w.answer(topic, "the note")
	w.kill()
	w.start().runEnds(topic, "已完成")
	expect(t, "notes", w.answers(topic, "the note"), 1)
	expect(t, "model requests", len(w.model.Requests()), 1)
	expectIn(t, w.botmux("workflow", "tail", w.latestRun().ID), "resumeStarted")
}

func TestAPlanIsReworkedUntilAnOperatorAcceptsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bob := w.AddUser("Bob")
	w.Join(w.group, bob, w.ann)
	w.bots[0]["allowedChatGroups"] = []string{w.group.ID}
	topic := w.start().open("/workflow run plan-first task=“add a flag”")
	first := w.gateCard(topic, "第 1 轮")

	expect(t, "a click by one who may only talk", w.Click(bob, first, "批准").Type, "error")
	w.Submit(w.ann, first, "驳回", map[string]any{"comment": "mind the docs"})
	second := w.gateCard(topic, "第 2 轮")
	expect(t, "prompts with the comment", w.submissions("mind the docs"), 1)
	expectIn(t, w.Click(w.ann, first, "批准").Content, "已经有人处理过")
	expect(t, "the run after a click on the earlier card", w.latestRun().Status, workflow.Waiting)

	w.Click(w.ann, second, "批准")
	w.Wait(sim.Under(topic), sim.Containing("Empty input has no test"), sim.Mentioning(w.ann))
	w.runEnds(topic, "已完成")
}

func TestAnotherBotsAgentAsksInTheRunsChatAndCannotSend(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBot("Careful", settings{"disableCliBypass": true})
	w.saveWorkflow("ask", `"a": {"type": "subagent", "bot": "careful", "prompt": "[[run botmux send hi; echo $? > status]] [[say <<1>>]]"}`)
	topic := w.start().open("/workflow run ask")
	request := w.Wait(sim.Under(topic), sim.From(w.bot), sim.WithButton("允许"), sim.Containing("botmux send hi"))
	w.Click(w.ann, request, "允许")
	w.runEnds(topic, "已完成")
	status, _ := os.ReadFile(filepath.Join(w.work, "status"))
	expect(t, "the status of botmux send", string(status), "2\n")

	_, stderr, exit := w.try("workflow", "run", "ask")
	expect(t, "the status of a run with no chat", exit, 1)
	expectIn(t, stderr, "no chat in which to ask")
	expect(t, "agents left", len(w.panes()), 0)
}

func TestARunIsListedAndCancelledOnlyInItsOwnChat(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.saveWorkflow("slow", `"a": {"type": "subagent", "bot": "@self", "prompt": "[[wait never]]"}`)
	topic := w.start().open("/workflow run slow")
	w.reach("never")
	id := w.latestRun().ID
	for command, answer := range map[string]string{
		"/workflow list":             id,
		"/workflow run nothing":      "找不到工作流 nothing",
		"/workflow run slow p=1 p=2": "不止一次",
		"/workflow cancel nothing":   "没有这个编号",
	} {
		w.reply(topic, command)
		w.answer(topic, answer)
	}
	w.answer(w.Say(w.ann, w.DM(w.ann, w.bot), "/workflow cancel "+id), "不是在这里")
	expect(t, "agents", len(w.panes()), 1)

	w.reply(topic, "/workflow cancel "+id)
	w.runEnds(topic, "已取消")
	expect(t, "agents", len(w.panes()), 0)
	w.reply(topic, "/workflow cancel "+id)
	w.answer(topic, "已经结束")
}

func TestAnAgentStartsAWorkflowInItsTopicWhichAddsATask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.saveWorkflow("remind", `"add": {"type": "hostExecutor", "executor": "botmux-schedule", "humanGate": {"stage": "before", "prompt": "Add it?"},
		"input": {"name": "stand-up", "schedule": "0 9 * * *", "parsed": {"kind": "cron", "expr": "0 9 * * *", "display": "daily"},
			"prompt": "report", "workingDir": "/", "chatId": "${run.chatId}", "rootMessageId": "${run.rootMessageId}"}}`)
	topic := w.start().open("[[run botmux workflow run remind]]")
	w.answer(topic, "on its card in the chat")
	gate := w.gateCard(topic, "Add it?")
	expect(t, "the gate calls whoever asked", sim.Mentioning(w.ann)(gate), true)
	w.Click(w.ann, gate, "批准")
	w.runEnds(topic, "已完成")
	expectIn(t, w.botmux("schedule", "list"), "stand-up")
}

func TestWorkflowsInTheShell(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.saveBots()
	w.saveWorkflow("ungated", `"post": {"type": "hostExecutor", "executor": "feishu-send", "input": {}, "depends": ["draft"]}`)
	w.saveWorkflow("greet", `"a": {"type": "subagent", "bot": "@self", "prompt": "[[say <<\"${params.p}\">>]]", "humanGate": {"stage": "before", "prompt": "Go?"}}`)
	fails := func(part string, args ...string) {
		t.Helper()
		_, stderr, status := w.try(append([]string{"workflow"}, args...)...)
		expectIn(t, stderr, part)
		expect(t, "the status", status, 1)
	}
	fails("$.nodes.post: has a side effect", "validate", filepath.Join(w.home, "workflows", "ungated.workflow.json"))
	fails("$.nodes.post.depends[0]: there is no node", "validate", "ungated")
	expect(t, "validate", w.botmux("workflow", "validate", "greet"), "greet is valid: 1 node(s)\n")
	expectIn(t, w.botmux("workflow", "run", "greet", "--bot-resolver", "echo", "--param", "p=a, b"), "a, b")
	fails("botmux is not running", "run", "greet")
	expect(t, "runs after a dry run", w.botmux("workflow", "ls", "--all"), "")

	w.start()
	fails("is not a chat's id", "run", "greet", "--chat", "Dev")
	fails("must be a string", "run", "greet", "--param-json", "p=1")
	expect(t, "a run that waits", w.botmux("workflow", "run", "greet", "--run-id", "one", "--param", "p=hello"), "one\n")
	fails("already has this id", "run", "greet", "--run-id", "one")
	w.botmux("workflow", "resume", "one")
	expectIn(t, w.botmux("workflow", "list", "--status", "waiting", "--wide"), "one")

	var followed strings.Builder
	follower := w.command("workflow", "tail", "one", "--follow", "--json", "--from", "3")
	follower.Stdout = &followed
	must(t, follower.Start())
	t.Cleanup(func() { _ = follower.Process.Kill() })
	client := control.NewClient(config.Home{Dir: w.home}, 0)
	_, err := workflows.DecideGate.Call(t.Context(), client, workflows.GateDecision{ID: "one", Gate: w.latestRun().Gates[0].ID, Resolution: workflow.Approved})
	must(t, err)
	must(t, follower.Wait())
	expect(t, "the first event followed", strings.HasPrefix(followed.String(), `{"eventId":"one-3"`), true)
	expectIn(t, followed.String(), `"type":"runSucceeded","payload":{"output":"hello"}`)
	screen, err := workflows.GetRunTerminal.Call(t.Context(), client, workflows.AttemptRef{ID: "one", Attempt: w.latestRun().Nodes[0].Attempt})
	must(t, err)
	expectIn(t, screen.Text, "hello")
	expectIn(t, w.botmux("workflow", "cancel", "one"), "succeeded")

	w.botmux("workflow", "run", "greet", "--run-id", "two", "--detach")
	expectIn(t, w.botmux("workflow", "cancel", "two", "--reason", "not today"), "cancelled")
	expect(t, "the reason", w.latestRun().CancelReason, "not today")
	expect(t, "unfinished runs", w.botmux("workflow", "ls"), "")
}
