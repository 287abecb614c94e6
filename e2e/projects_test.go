package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// withProjects gives the first bot a picker over repositories with these paths, under ~/projects.
func (w *world) withProjects(paths ...string) (root string) {
	root = filepath.Join(strings.TrimPrefix(w.env[0], "HOME="), "projects")
	for _, path := range paths {
		git := filepath.Join(root, path, ".git")
		must(w.t, os.MkdirAll(git, 0o700))
		must(w.t, os.WriteFile(filepath.Join(git, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
	}
	w.bots[0]["defaultWorkingDir"], w.bots[0]["workingDir"] = nil, "~/projects"
	return root
}

func (w *world) repoPicker(topic sim.Message, filters ...sim.Filter) sim.Message {
	w.t.Helper()
	return w.Wait(append(filters, sim.Under(topic), sim.Titled("选择项目"))...)
}

// worksIn has the topic's CLI say where it is.
func (w *world) worksIn(topic sim.Message, dir string) {
	w.t.Helper()
	asked := w.reply(topic, "@"+w.bot.Name+" [[run echo in $PWD.]]")
	w.Wait(sim.Under(topic), isReply, sim.After(asked), sim.Containing("in "+dir+"."))
}

// withdrawn waits until a used card has lost its controls. It is not recalled, which would leave a line saying so.
func (w *world) withdrawn(card sim.Message) {
	w.t.Helper()
	w.Until("the card to be retired", func() bool { now, _ := w.Message(card.ID); return !now.Recalled && len(now.Card.Controls) == 0 })
}

func TestHeldMessagesSurviveAKillAndGoAsOnePrompt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	root := w.withProjects("api", "team/web 前端")
	w.start()
	w.Redeliver() // the bot joined the group while it was offline, and that ack is waited for below
	topic := w.open("first")
	picker := w.repoPicker(topic)
	recalled := w.reply(topic, "never mind")
	w.answer(topic, "请先在上面的卡片里选择项目")
	must(t, w.Recall(recalled.ID))
	w.reply(topic, "second [[say both read]]")
	w.WaitN(2, sim.Under(topic), sim.Containing("请先在上面的卡片里选择项目"))
	w.WaitAcked()
	w.kill()
	w.start()

	w.Choose(w.ann, picker, "2. web 前端 (main)")
	w.answer(topic, "both read")
	expectIn(t, w.lastRequest().Prompt, "first\n\nsecond")
	w.withdrawn(picker)

	other := w.open("/repo api")
	w.answer(other, root+"/api")
	w.stop()
	w.start()
	w.worksIn(other, root+"/api")
	w.worksIn(topic, root+"/team/web 前端")
}

func TestOnlyTheOpenerOrAnOperatorPicksAmong500Repositories(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var names []string
	for i := range 500 {
		names = append(names, fmt.Sprintf("team%d/repo-%03d", i%7, i+1))
	}
	root := w.withProjects(names...)
	bob, eve := w.AddUser("Bob"), w.AddUser("Eve")
	w.Join(w.group, bob, w.ann)
	w.Join(w.group, eve, w.ann)
	w.bots[0]["allowedChatGroups"] = []string{w.group.ID}
	w.start()
	topic := w.Say(bob, w.group, "@Claude [[run pwd]]")
	picker := w.repoPicker(topic, sim.Containing("共 500 个"))
	expect(t, "another member's choice", w.Choose(eve, picker, "repo-001").Type, "error")
	w.Click(bob, picker, "下一页")
	picker = w.repoPicker(topic, sim.Containing("第 51–100 个"))
	w.Submit(bob, picker, "搜索", map[string]any{"query": "TEAM2 repo-49"})
	w.Choose(bob, w.repoPicker(topic, sim.Not(sim.WithButton("下一页"))), "493. repo-493")
	w.WaitN(2, sim.Under(topic), isReply, sim.Containing(root+"/team2/repo-493"))
}

func TestRepoSwitchesToANewSessionAndCdKeepsTheConversation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	root := w.withProjects("api", "a/web", "b/web")
	w.start()
	topic := w.open("remember the walrus [[say noted]]")
	w.repoPicker(topic)
	w.reply(topic, "/repo")
	w.answer(topic, "noted")
	w.worksIn(topic, root)

	for command, refusal := range map[string]string{"/cd nowhere": "目录 nowhere 不存在", "/repo 4": "没有第 4 项", "/repo web": root + "/b/web"} {
		w.reply(topic, command)
		w.answer(topic, refusal)
	}
	w.reply(topic, "/cd ~/projects/api")
	w.worksIn(topic, root+"/api")
	expect(t, "it remembers after /cd", w.lastRequest().Contains("remember the walrus"), true)

	stale := w.repoPicker(topic, sim.After(w.reply(topic, "/repo")), sim.Containing("会结束"))
	w.reply(topic, "/repo 3")
	w.worksIn(topic, root+"/b/web")
	expect(t, "it remembers after /repo", w.lastRequest().Contains("remember the walrus"), false)
	w.withdrawn(stale)

	w.Choose(w.ann, w.repoPicker(topic, sim.After(w.reply(topic, "/repo"))), "a/web")
	w.answer(topic, root+"/a/web 开始新会话")
	must(t, os.RemoveAll(root+"/a/web"))
	w.reply(topic, "anyone there?")
	w.answer(topic, "已经不存在了")
}

func TestAMissingRootKeepsTheMessageAndAnEmptyOneNeedsNoPicker(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	root := w.withProjects()
	w.start()
	topic := w.open("remember the walrus")
	w.answer(topic, root+" 不存在")
	expect(t, "CLIs", len(w.panes()), 0)
	must(t, os.Mkdir(root, 0o700))
	w.worksIn(topic, root)
	expect(t, "submissions", w.submissions("remember the walrus"), 1)

	doomed := filepath.Join(root, "doomed")
	must(t, os.Mkdir(doomed, 0o700))
	w.reply(topic, "/cd doomed")
	changed := w.answer(topic, doomed)
	must(t, os.Remove(doomed))
	w.reply(topic, "and now?")
	w.Wait(sim.Under(topic), isReply, sim.After(changed), sim.Containing(doomed))
}

func TestTheRealClaudeCodeRemembersAfterCd(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		dir := filepath.Join(w.work, "另一个 project")
		must(t, os.Mkdir(dir, 0o700))
		w.start()
		topic := w.open("remember the walrus [[say noted]]")
		w.answer(topic, "noted")
		w.settled(topic) // the answer comes ahead of the transcript
		w.reply(topic, "/cd 另一个 project")
		w.worksIn(topic, dir)
		expect(t, "the model has the first message", w.lastRequest().Contains("remember the walrus"), true)
	})
}
