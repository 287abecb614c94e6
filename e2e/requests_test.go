package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"botmux/lark/sim"
)

func TestRequestsAreAnsweredInTheChatWithTheScriptedCLI(t *testing.T) {
	t.Parallel()
	requestsInTheChat(t, newWorld(t)).plan()
}

func TestRequestsAreAnsweredInTheChatWithTheRealClaudeCode(t *testing.T) {
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		s := requestsInTheChat(t, w)
		s.enterPlanMode()
		s.plan()
	})
}

// requestScene is a topic with a bot that keeps its approvals. Bob and Cat may talk to it, and no more.
type requestScene struct {
	*world
	topic    sim.Message
	bob, cat *sim.Account
}

func requestsInTheChat(t *testing.T, w *world) requestScene {
	s := requestScene{world: w, bob: w.AddUser("Bob"), cat: w.AddUser("Cat")}
	w.Join(w.group, s.bob, w.ann)
	w.Join(w.group, s.cat, w.ann)
	w.bots[0]["disableCliBypass"], w.bots[0]["allowedChatGroups"] = true, []string{w.group.ID}
	s.topic = w.start().open("[[say hello]]")
	w.answer(s.topic, "hello")
	for _, step := range []func(){
		s.onlyAnOperatorsClickAllows, s.deny, s.openAcrossARestart, s.answeredInTheTerminal,
		s.questionForTheSender, s.freeText, s.unknownDialog, s.draft,
	} {
		w.settled(s.topic)
		step()
	}
	expect(t, "the CLIs", len(w.panes()), 1)
	return s
}

func (s requestScene) request(from *sim.Account, prompt, button string) sim.Message {
	s.t.Helper()
	return s.Wait(sim.Under(s.topic), sim.After(s.Reply(from, s.topic, prompt)), sim.WithButton(button), isRequestCard)
}

func (s requestScene) exists(name string) bool {
	_, err := os.Stat(filepath.Join(s.work, name))
	return err == nil
}

func (s requestScene) click(by *sim.Account, request sim.Message, label string) {
	s.t.Helper()
	if toast := s.Click(by, request, label); toast.Type == "error" {
		s.t.Fatalf("%s clicked %s and was told %q", by.Name, label, toast.Content)
	}
}

func (s requestScene) refuse(by *sim.Account, request sim.Message, label string) {
	s.t.Helper()
	expect(s.t, by.Name+"'s click on "+label, s.Click(by, request, label).Type, "error")
}

func (s requestScene) onlyAnOperatorsClickAllows() {
	request := s.request(s.bob, "[[run touch 'a <b> *c*']] [[say allowed done]]", "允许")
	expectIn(s.t, request.Text, "\ntouch 'a <b> *c*'\n")
	s.Wait(sim.Under(s.topic), isTurnCard, sim.Titled("等待输入"))
	s.refuse(s.bob, request, "允许")

	// Nor may he pass the approval off as the answer to a question, which is his to give.
	forged, _ := request.Card.Button("允许")
	forged.Value = map[string]any{"action": "answer", "session_id": forged.Value["session_id"], "args": forged.Value["args"]}
	toast, err := s.Act(s.t.Context(), sim.Action{By: s.bob, MessageID: request.ID, Control: forged, Stale: true})
	must(s.t, err)
	expect(s.t, "the forged click", toast.Type, "error")

	s.reply(s.topic, "1")
	s.reply(s.topic, "yes [[say words done]]")
	s.Wait(sim.Under(s.topic), sim.Titled("等待输入"), sim.Containing("2 条消息排队中"))
	expect(s.t, "it ran without approval", s.exists("a <b> *c*"), false)

	s.click(s.ann, request, "允许")
	s.Wait(sim.Is(request), sim.Containing("已允许"), sim.Mentioning(s.ann), sim.Not(sim.WithButton("允许")))
	s.answer(s.topic, "words done")
	expect(s.t, "it ran", s.exists("a <b> *c*"), true)
}

func (s requestScene) deny() {
	earlier := s.request(s.ann, "[[run touch first]] [[run touch second]] [[say denied done]]", "允许")
	s.click(s.ann, earlier, "拒绝")
	s.Wait(sim.Is(earlier), sim.Containing("已拒绝"))
	next := s.Wait(sim.After(earlier), sim.WithButton("允许"), sim.Containing("touch second"))
	s.refuse(s.ann, earlier, "允许")
	s.click(s.ann, next, "拒绝")
	s.answer(s.topic, "denied done")
	expect(s.t, "either ran", s.exists("first") || s.exists("second"), false)
}

func (s requestScene) openAcrossARestart() {
	request := s.request(s.ann, "[[run touch restarted]] [[say restart done]]", "允许")
	s.kill()
	s.start()
	s.click(s.ann, request, "允许")
	s.answer(s.topic, "restart done")
	expect(s.t, "it ran", s.exists("restarted"), true)
	expect(s.t, "its cards", len(s.Messages(sim.Titled("请求使用"), sim.Containing("touch restarted"))), 1)
}

func (s requestScene) answeredInTheTerminal() {
	request := s.request(s.ann, "[[run touch local]] [[say terminal done]]", "允许")
	eventually(s.t, "the CLI to take the key", func() bool {
		if p := s.pane(); strings.Contains(s.screen(p), "1. Yes") { // it ignores keys for a moment after a dialog opens
			s.tmux("send-keys", "-t", p.id, "Enter")
		}
		return s.exists("local")
	})
	s.answer(s.topic, "terminal done")
	s.Wait(sim.Is(request), sim.Containing("已在终端处理"), sim.Not(sim.WithButton("允许")))
	s.refuse(s.ann, request, "拒绝")
}

func (s requestScene) questionForTheSender() {
	request := s.request(s.bob, "[[ask Which colour? | crimson | azure]]", "azure")
	s.refuse(s.cat, request, "crimson")
	s.click(s.bob, request, "azure")
	expectIn(s.t, s.answer(s.topic, "answered").Text, "azure")
	s.Wait(sim.Is(request), sim.Containing("→ azure"))
}

func (s requestScene) freeText() {
	request := s.request(s.ann, "[[ask Which size? | small | large]]", "提交")
	expectIn(s.t, s.Submit(s.ann, request, "提交", nil).Content, "还没有回答")
	s.Submit(s.ann, request, "提交", map[string]any{"text_0": "中等就好"})
	s.answer(s.topic, "中等就好")
}

func (s requestScene) unknownDialog() {
	p := s.pane() // a menu that somebody has left open in the terminal
	s.tmux("send-keys", "-t", p.id, "-l", "/model ")
	eventually(s.t, "the command", func() bool {
		return strings.Contains(s.screen(p), "\u00a0/model") || strings.Contains(s.screen(p), "❯ /model")
	})
	s.tmux("send-keys", "-t", p.id, "Enter")
	eventually(s.t, "the menu", func() bool { return regexp.MustCompile(`❯ \d\.`).MatchString(s.screen(p)) })
	request := s.request(s.ann, "[[say past the]][[say  menu]]", "Esc")
	expectIn(s.t, strings.ToLower(request.Text), "model")
	s.refuse(s.bob, request, "Esc")
	s.click(s.ann, request, "↓")
	moved := s.Wait(sim.Is(request), sim.Not(sim.Containing(request.Text)))
	s.refuse(s.ann, request, "Enter") // it showed another row
	s.click(s.ann, moved, "Esc")
	s.Wait(sim.Is(request), sim.Not(sim.WithButton("Esc")))
	s.answer(s.topic, "menu")
}

func (s requestScene) draft() {
	p := s.pane()
	s.tmux("send-keys", "-t", p.id, "-l", "half a thought")
	eventually(s.t, "the draft", func() bool { return strings.Contains(s.screen(p), "half a thought") })
	request := s.request(s.ann, "[[say draft done]]", "清空草稿")
	expectIn(s.t, request.Text, "half a thought")
	s.click(s.ann, request, "清空草稿")
	s.answer(s.topic, "draft done")
	expect(s.t, "the draft was sent", s.submissions("half a thought"), 0)
}

// enterPlanMode also writes the plan file, which is what Claude Code shows.
func (s requestScene) enterPlanMode() {
	s.reply(s.topic, "[[tool EnterPlanMode {}]] [[say planning]]")
	s.answer(s.topic, "planning")
	var path string
	for _, part := range s.lastRequest().Parts {
		path = cmp.Or(regexp.MustCompile(`/\S+/plans/[\w-]+\.md`).FindString(part.Text), path)
	}
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(s.t, os.WriteFile(path, []byte("1. **write** it"), 0o600))
}

func (s requestScene) plan() {
	const propose = `[[tool ExitPlanMode {"plan":"1. **write** it"}]] `
	first := s.request(s.ann, propose+propose+"[[say plan done]]", "批准计划")
	expectIn(s.t, first.Text, "\n1. **write** it")
	s.Submit(s.ann, first, "拒绝", map[string]any{"comment": "add a test"})
	second := s.Wait(sim.After(first), sim.WithButton("批准计划"))
	s.click(s.ann, second, "批准计划")
	s.answer(s.topic, "plan done")
	s.Wait(sim.Is(second), sim.Containing("已允许"))
	expect(s.t, "the agent heard the reason", s.lastRequest().Contains("add a test"), true)
}
