package e2e

import (
	"slices"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// selectOnlySession sends /relay in a chat, and selects the one session on the card.
func (w *world) selectOnlySession(chat *sim.Chat) sim.Message {
	w.t.Helper()
	picker := w.Wait(sim.After(w.Say(w.ann, chat, "@Claude /relay")), sim.In(chat), sim.WithButton("选择"))
	w.Click(w.ann, picker, "选择")
	return w.Wait(sim.Is(picker), sim.WithButton("确认接力"))
}

func (w *world) chatNamed(name string) sim.ChatState {
	w.t.Helper()
	chats := w.Chats()
	i := slices.IndexFunc(chats, func(chat sim.ChatState) bool { return chat.Name == name })
	expect(w.t, "there is a chat called "+name, i >= 0, true)
	return chats[i]
}

func TestARelayedClaudeCodeKeepsItsProcessAndMemory(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		target := w.AddChat("War room", sim.Group, w.ann, w.bot)
		w.start()
		topic := w.open("remember the walrus [[say noted]]")
		w.answer(topic, "noted")
		w.settled(topic)
		w.reply(topic, "/schedule "+w.daily()+" [[say task followed]]")
		w.answer(topic, "已添加定时任务")
		cli := w.pane()

		picker := w.selectOnlySession(target)
		expectIn(t, picker.Text, "Dev")
		w.Click(w.ann, picker, "确认接力")
		// A slow click is answered before it has had its effect.
		eventually(t, "the move", func() bool { return strings.Contains(w.botmux("list", "--json"), target.ID) })
		w.kill()
		w.start()
		w.Wait(sim.In(target), sim.Containing("已从「Dev」接力到这里"))
		w.withdrawn(picker)
		left := w.answer(topic, "已接力到别处")
		w.Wait(sim.Under(topic), sim.Containing("remember the walrus"), sim.OfType("interactive"),
			func(m sim.Message) bool { return len(m.Card.Controls) == 0 })

		w.Say(w.ann, target, `@Claude [[run botmux send "sent from here"]] [[say answered here]]`)
		w.Wait(sim.In(target), isReply, sim.Containing("sent from here"))
		w.Wait(sim.In(target), isReply, sim.Containing("answered here"))
		expect(t, "the model has the earlier conversation", w.lastRequest().Contains("remember the walrus"), true)
		w.botmux("schedule", "run", w.onlyTask().ID)
		w.Wait(sim.In(target), isReply, sim.Containing("task followed"), sim.Not(sim.Containing("开始执行")))
		expect(t, "the CLI", w.pane(), cli)
		expect(t, "messages at the source since", len(w.Messages(sim.In(w.group), sim.After(left))), 0)
	})
}

func TestARefusedRelayLeavesTheSessionWhereItWas(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bob := w.AddUser("Bob")
	target := w.AddChat("Target", sim.Group, w.ann, bob, w.bot)
	w.Join(w.group, bob, w.ann)
	w.bots[0]["allowedUsers"] = []string{w.ann.OpenID(w.bot), bob.OpenID(w.bot)}
	w.start()
	topic := w.open("remember the walrus [[say noted]]")
	w.answer(topic, "noted")
	w.settled(topic)
	w.Say(bob, target, "@Claude /relay")
	w.Wait(sim.In(target), sim.Containing("没有可以接力的会话"))
	picker := w.selectOnlySession(target)
	expectIn(t, w.Click(bob, picker, "确认接力").Content, "只有发送 /relay 的人")

	w.reply(topic, "[[wait busy]] [[say still here]]")
	w.reach("busy")
	expectIn(t, w.Click(w.ann, picker, "确认接力").Content, "正在运行")
	w.model.Release("busy")
	w.answer(topic, "still here")
	w.settled(topic)

	w.Say(bob, target, "@Claude [[say occupied]]")
	w.Wait(sim.In(target), isReply, sim.Containing("occupied"))
	expectIn(t, w.Click(w.ann, picker, "确认接力").Content, "/close")

	lift := w.Inject(sim.Fault{API: sim.CreateChat, Code: 232025, Msg: "not allowed"})
	w.reply(topic, "@Claude /relay --create")
	w.answer(topic, "飞书拒绝了这个操作：not allowed")
	lift()
	w.Reply(bob, topic, "@Claude /relay --create")
	w.answer(topic, "不是你发起的")
	expect(t, "chats", len(w.Chats()), 2)

	dm := w.DM(w.ann, w.bot)
	picker = w.selectOnlySession(dm)
	w.Click(w.ann, picker, "确认接力")
	w.reply(w.Wait(sim.In(dm), sim.Containing("接力到这里"), isReply), "[[say in private]]")
	w.answer(picker, "in private")
	expect(t, "the model has the earlier conversation", w.lastRequest().Contains("remember the walrus"), true)
}

func TestRelayCreateMovesEveryMentionedBotToOneNewGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	second := w.addBot("Second")
	w.addBot("Idle")
	w.start()
	topic := w.open("@Second remember the walrus [[say noted]]")
	w.WaitN(2, sim.Under(topic), isReply, sim.Containing("noted"))
	w.settled(topic)
	before := w.panes()

	// The daemon dies after the group was made and before anything moved.
	made := make(chan struct{})
	lift := w.Inject(sim.Fault{API: sim.CreateChat, LoseResponse: true, Times: 1, OnHit: func() { _ = w.daemon.Process.Kill(); close(made) }})
	w.reply(topic, "@Claude @Second @Idle /relay --create Login rewrite")
	<-made
	w.kill()
	lift()
	w.start()

	report := w.answer(topic, "已创建群「Login rewrite」")
	group := w.chatNamed("Login rewrite")
	for _, line := range []string{"openChatId=" + group.ID, "Claude：已接力", "Second：已接力", "Idle：没有可以接力的会话"} {
		expectIn(t, report.Text, line)
	}
	expect(t, "chats", len(w.Chats()), 2)
	expect(t, "the owner", group.Owner, w.ann)
	expect(t, "members", len(group.Members), 4)
	w.Say(w.ann, group.Chat, "@Second [[say second is here]]")
	w.Wait(sim.In(group.Chat), sim.From(second), isReply, sim.Containing("second is here"))
	expect(t, "the model has the earlier conversation", w.lastRequest().Contains("remember the walrus"), true)
	expect(t, "the same CLIs", slices.Equal(w.panes(), before), true)
}

func TestGroupsAreCreatedFromTheChatAndTheShell(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBot("Second")
	w.start()
	w.answer(w.open("/g Planning @Second"), "已创建群「Planning」")
	expect(t, "members", len(w.chatNamed("Planning").Members), 3)

	id := strings.TrimSpace(w.botmux("create-group", "--bot", "claude", "--bot", "second", "--name", "Incident", "--working-dir", "."))
	group := w.chatNamed("Incident")
	expect(t, "what it printed", id, group.ID)
	expect(t, "the owner", group.Owner, w.ann)
	bob := w.AddUser("Bob")
	w.Join(group.Chat, bob, w.ann)
	w.Say(bob, group.Chat, "@Second [[say on call]]")
	w.Wait(sim.In(group.Chat), isReply, sim.Containing("on call"))

	_, stderr, _ := w.try("create-group", "--bot", "claude", "--working-dir", "missing")
	expectIn(t, stderr, "no directory")
	expect(t, "chats", len(w.Chats()), 3)
}

func TestABotThatIsMentionedAfterAStrangerSaysWhyItMakesNoGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Join(w.group, w.AddApp("Alerts"), w.ann)
	w.start()
	for _, command := range []string{"/group", "/relay --create"} {
		expectIn(t, w.answer(w.Say(w.ann, w.group, "@Alerts @Claude "+command), "请先 @ 我").Text, "Alerts")
	}
	expect(t, "chats", len(w.Chats()), 1)
}
