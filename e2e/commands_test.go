package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/feature/sessions"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/terminal/testtool"
)

// commandAnswers sends a command in a topic, and waits for the reply that holds want.
func (w *world) commandAnswers(who *sim.Account, topic sim.Message, command, want string) sim.Message {
	w.t.Helper()
	return w.Wait(sim.Under(topic), sim.FromBot, sim.After(w.Reply(who, topic, "@Claude "+command)), sim.Containing(want))
}

func TestAScheduledTaskFollowsRepoAndCdInsteadOfUndoingThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	root := w.withProjects("old", "my shop", "third")
	w.start()
	topic := w.open("/repo old")
	w.worksIn(topic, root+"/old")
	w.commandAnswers(w.ann, topic, "/schedule "+w.daily()+" [[run echo task at $PWD.]]", "已添加定时任务")
	w.commandAnswers(w.ann, topic, "/repo “～／projects／my shop”", root+"/my shop")
	w.dueSoon(w.onlyTask().ID)
	w.answer(topic, "task at "+root+"/my shop.")
	w.worksIn(topic, root+"/my shop")

	w.commandAnswers(w.ann, topic, "／cd ～/projects/third", root+"/third")
	w.Wait(sim.After(w.reply(topic, "/close")), sim.Titled("已关闭"))
	w.botmux("schedule", "run", w.onlyTask().ID)
	w.answer(topic, "task at "+root+"/third.")
}

func TestAScheduledTaskDoesNotPickTheProjectForWaitingMessages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	root := w.withProjects("api")
	w.start()
	topic := w.open("/schedule " + w.daily() + " [[run echo task at $PWD.]]")
	w.answer(topic, "已添加定时任务")
	w.reply(topic, "[[run echo message at $PWD.]]")
	picker := w.repoPicker(topic)
	w.botmux("schedule", "run", w.onlyTask().ID)
	w.Wait(isReply, sim.Containing("task at "+root+"."))
	w.Choose(w.ann, picker, "1. api")
	w.answer(topic, "message at "+root+"/api.")
	expect(t, "the task's topic", w.onlyTask().Target.Root, topic.ID)
}

func TestACardThatARelayLeftBehindNoLongerSteersTheSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	elsewhere := w.AddChat("Elsewhere", sim.Group, w.ann, w.bot)
	// twoCards returns a card that is no longer the newest, and so keeps its buttons in a move.
	twoCards := func(post func(string) sim.Message) sim.Message {
		older := w.Wait(sim.After(post("@Claude /card")), sim.WithButton("关闭"))
		w.Wait(sim.After(post("@Claude /card")), sim.WithButton("关闭"))
		return older
	}
	relayTo := func(chat *sim.Chat) sim.Message {
		picker := w.selectOnlySession(chat)
		w.Click(w.ann, picker, "确认接力")
		return w.Wait(sim.In(chat), sim.After(picker), sim.Containing("接力到这里"))
	}
	refused := func(old sim.Message) {
		if toast := w.Click(w.ann, old, "关闭"); toast.Content != texts.CardLeftBehind.Zh {
			w.Wait(sim.After(old), sim.Containing(texts.CardLeftBehind.Zh)) // a slow click reports later
		}
		expectIn(t, w.botmux("list", "--json"), `"ready"`)
	}
	first := w.open("[[say noted]]")
	w.answer(first, "noted")
	w.settled(first)
	inFirst := twoCards(func(text string) sim.Message { return w.Reply(w.ann, first, text) })
	arrived := relayTo(w.group) // another topic of the same group
	refused(inFirst)

	inSecond := twoCards(func(text string) sim.Message { return w.Reply(w.ann, arrived, text) })
	w.Click(w.ann, inSecond, "获取操作链接")
	w.Wait(sim.In(w.DM(w.ann, w.bot)), sim.WithButton("关闭"))
	relayTo(elsewhere)
	refused(inSecond)
	w.Click(w.ann, twoCards(func(text string) sim.Message { return w.Say(w.ann, elsewhere, text) }), "关闭")
	w.Wait(sim.In(elsewhere), sim.Titled("已关闭"))
}

func TestScreenIsForThoseWhoSeeTheLinkAndWakesNoCLI(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bob := w.AddUser("Bob")
	w.Join(w.group, bob, w.ann)
	w.bots[0]["allowedChatGroups"] = []string{w.group.ID}
	w.start()
	topic := w.open("[[say a *starred* <at id=all></at> walrus]]")
	w.answer(topic, "walrus")
	w.settled(topic)
	expectIn(t, w.commandAnswers(bob, topic, "/screen", "终端画面").Text, "a *starred* <at id=all></at> walrus")

	w.putToSleep(topic)
	eventually(t, "the CLI to end", func() bool { return len(w.panes()) == 0 })
	w.commandAnswers(bob, topic, "/screen", sessions.ScreenAsleep.Zh)
	expect(t, "CLIs", len(w.panes()), 0)

	w.stop()
	w.bots[0]["disableStreamingCard"] = true
	w.start()
	w.commandAnswers(bob, topic, "/screen", texts.NeedsConcern.Zh)
}

func TestAGuestCannotChangeTheRealClaudeCodesSettingsButSeesItsScreen(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		bob := w.AddUser("Bob")
		w.Join(w.group, bob, w.ann)
		w.bots[0]["allowedChatGroups"], w.bots[0]["customPassthroughCommands"] = []string{w.group.ID}, []string{"/config"}
		w.start()
		topic := w.open("remember the walrus [[say noted]]")
		w.answer(topic, "noted")
		for _, command := range []string{"/plugin marketplace add .", "/clear", "／clear\u200b", "/config"} {
			w.commandAnswers(bob, topic, command, texts.NeedsOperator.Zh)
		}
		w.commandAnswers(bob, topic, "/model haiku", "只有管理员能更换模型")
		w.commandAnswers(bob, topic, "/model\nhaiku", "只能写一行")
		forAll, forOperators, _ := strings.Cut(w.commandAnswers(bob, topic, "/help", "/screen").Text, sessions.HelpForOperators.Zh)
		expectIn(t, forAll, "/compact")
		expectIn(t, forOperators, "/clear /new /config")

		w.Reply(bob, topic, "[[say still here]]")
		w.answer(topic, "still here")
		expect(t, "the model has the first message", w.lastRequest().Contains("remember the walrus"), true)
		screen := w.commandAnswers(bob, topic, "/screen", "终端画面").Text
		expectIn(t, screen, "noted")
		t.Log(screen)
	})
}

func TestStatusAndListShowApprovalsAndAMistypedDirectory(t *testing.T) {
	t.Parallel()
	w := newWorld(t, settings{"workingDir": "~/porjects"}).start()
	topic := w.open("[[say noted]]")
	w.answer(topic, "noted")
	shown := func(mode session.Approvals, inChat texts.Text) {
		t.Helper()
		var sessions []control.Session
		must(t, json.Unmarshal([]byte(w.botmux("list", "--json")), &sessions))
		expect(t, "the session's approvals", sessions[0].Approvals, mode)
		expect(t, "the bot's approvals", w.status().Bots[0].Approvals, mode)
		expectIn(t, w.botmux("list"), " "+string(mode)+" ")
		expectIn(t, w.botmux("status"), " "+string(mode)+" ")
		w.commandAnswers(w.ann, topic, "/status", inChat.Zh+"\n")
	}
	shown(session.ApprovalsOff, sessions.StatusApprovalsOff)
	w.bots[0]["disableCliBypass"] = true
	w.saveBots()
	eventually(t, "the reload", func() bool { return w.status().Bots[0].Approvals == session.ApprovalsOn })
	w.reply(topic, "[[say guarded]]")
	w.answer(topic, "guarded")
	shown(session.ApprovalsOn, sessions.StatusApprovalsOn)

	expectIn(t, w.botmux("status"), "porjects is not a directory")
	must(t, os.Mkdir(filepath.Join(strings.TrimPrefix(w.env[0], "HOME="), "porjects"), 0o700))
	expect(t, "a warning once it exists", strings.Contains(w.botmux("status"), "porjects"), false)
}

func TestTimesFollowTheMachineWhileStoredTasksKeepTheirZone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = append(w.env, "TZ=UTC")
	w.start()
	topic := w.open("/schedule " + w.daily() + " earlier")
	w.answer(topic, defaultZone)
	before := w.onlyTask()
	w.stop()

	w.env = append(w.env, "TZ=Asia/Tokyo")
	w.start()
	after := w.onlyTask()
	expect(t, "the stored task", after.Zone+after.Next.UTC().String(), before.Zone+before.Next.UTC().String())
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	must(t, err)
	expectIn(t, w.commandAnswers(w.ann, topic, "/schedule list", defaultZone).Text, before.Next.In(tokyo).Format("2006-01-02 15:04"))
	w.commandAnswers(w.ann, topic, "/schedule 每天"+w.farHour("Asia/Tokyo")+" later", "（Asia/Tokyo）")
	w.commandAnswers(w.ann, topic, "[[wait never]]", " JST")
}
