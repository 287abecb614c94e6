package e2e

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// morning is one conversation with Claude Code, which every feature touches in turn.
type morning struct {
	*world
	codex   *sim.App
	browser *browser
	topic   sim.Message
}

// Other tests try each feature alone. This one shows that none of them spoils the session for the next.
func TestOneConversationLastsThroughAMorningsWork(t *testing.T) {
	testtool.Full(t)
	testtool.Need(t, "codex")
	needBrowser(t)
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		m := &morning{world: w.inBackground(), codex: w.addCodex(), browser: newBrowser(t)}
		m.setUp(w.bot, "--cli", "claude-code", "--approvals", "ask")
		m.setUp(m.codex, "--cli", "codex")
		w.botmux("start")

		m.reportABug()
		claude := w.pane()
		for _, step := range []func(){
			m.approveAcrossARestart, m.stopATurn, m.typeOnThePhone, m.haveCodexReview, m.scheduleACheck, m.announce, m.relay,
		} {
			w.settled(m.topic)
			step()
		}
		expect(t, "Claude Code is the same process", slices.Contains(w.panes(), claude), true)
		for _, text := range []string{"the login page is blank", "run the tests", "typed on the train", "check the nightly build"} {
			expect(t, "copies of "+text+" in the conversation", w.submissions(text), 1)
		}
		for _, text := range []string{"let me look", "tests pass", "merged after review", "the build is green"} {
			expect(t, "answers that say "+text, len(w.Messages(isReply, sim.Containing(text), sim.Not(sim.Containing("[[")))), 1)
		}
	})
}

func (m *morning) setUp(app *sim.App, flags ...string) {
	setup := m.command(append([]string{
		"setup", "--base-url", m.URL, "--app-id", app.AppID, "--app-secret-file", "-", "--operator", m.ann.Email, "--dir", m.work,
	}, flags...)...)
	setup.Stdin = strings.NewReader(app.Secret)
	if output, err := setup.CombinedOutput(); err != nil {
		m.t.Fatalf("setup: %v\n%s", err, output)
	}
}

func (m *morning) reportABug() {
	var screenshot bytes.Buffer
	must(m.t, png.Encode(&screenshot, image.NewGray(image.Rect(0, 0, 120, 40))))
	m.topic = m.Send(sim.Draft{From: m.ann, Chat: m.group, Content: sim.Captioned("@Claude the login page is blank [[say let me look]]",
		sim.NewImage(screenshot.Bytes()), sim.NewFile("登录 server.log", []byte("401 at /session")))})
	m.answer(m.topic, "let me look")

	paths := regexp.MustCompile(`/[^"\n]*/attachments/[^"\n]*\.(png|log)`).FindAllString(m.lastRequest().Prompt, -1)
	expect(m.t, "paths in the prompt", len(paths), 2)
	for _, path := range paths { // they are the session's own, so Claude Code does not ask
		input, err := json.Marshal(settings{"file_path": path})
		must(m.t, err)
		m.reply(m.topic, "[[tool Read "+string(input)+"]] [[say I have read "+filepath.Base(path)+"]]")
		m.answer(m.topic, "I have read "+filepath.Base(path))
	}
	expect(m.t, "the model has the log", m.lastRequest().Contains("401 at /session"), true)
}

func (m *morning) approveAcrossARestart() {
	m.reply(m.topic, "run the tests [[run touch tested]] [[say tests pass]]")
	request := m.Wait(sim.Under(m.topic), sim.WithButton("允许"), sim.Containing("touch tested"))
	m.botmux("restart")
	tested := filepath.Join(m.work, "tested")
	_, err := os.Stat(tested)
	expect(m.t, "nothing ran before the click", os.IsNotExist(err), true)
	m.Click(m.ann, request, "允许")
	m.answer(m.topic, "tests pass")
	_, err = os.Stat(tested)
	must(m.t, err)
}

func (m *morning) stopATurn() { stopThenGoOn(m.browser.t, m.world, m.topic) }

func (m *morning) typeOnThePhone() {
	b := m.browser
	b.phone()
	b.spend(m.writeLink(m.terminalCard(m.topic)))
	b.see(readerRows, "after stop")
	b.click("#keys textarea", "")
	b.insert("typed on the train [[say safe travels]]")
	b.click("#keys button", "Enter")
	m.Wait(sim.Under(m.topic), isReply, sim.Containing("终端本地对话"), sim.Containing("safe travels"))
	b.see(readerRows, "● safe travels")
	b.fitsWidth()
	b.screenshot("morning-phone")
}

func (m *morning) haveCodexReview() {
	m.writeHandOffs()
	cliRequest(m.world, m.topic, "[[run botmux send --mention "+m.codex.OpenID(m.bot)+" --content-file there.txt]] [[say handed over]]", "允许")
	m.Wait(sim.Under(m.topic), sim.From(m.codex), isReply, sim.Containing("review sent"), sim.Not(sim.Containing("[[")))
	m.Wait(sim.Under(m.topic), sim.From(m.bot), isReply, sim.Containing("merged after review"), sim.Not(sim.Containing("[[")))
}

func (m *morning) scheduleACheck() {
	m.reply(m.topic, "/schedule 每天9点 check the nightly build [[say the build is green]]") // Codex leaves it to Claude Code
	m.answer(m.topic, "已添加定时任务")
	m.dueSoon(m.onlyTask().ID)
	m.Wait(sim.Under(m.topic), isReply, sim.Containing("the build is green"), sim.Not(sim.Containing("[[")))
}

func (m *morning) announce() {
	m.reply(m.topic, `/workflow run announce topic="the login fix"`)
	m.Click(m.ann, m.gateCard(m.topic, "Version 1.4 is out"), "批准")
	m.runEnds(m.topic, "已完成")
	m.Wait(sim.FromBot, sim.OfType("text"), sim.Containing("Version 1.4 is out"))
}

func (m *morning) relay() {
	room := m.AddChat("War room", sim.Group, m.ann, m.bot)
	m.Click(m.ann, m.selectOnlySession(room), "确认接力")
	m.Wait(sim.In(room), isReply, sim.Containing("接力到这里"))
	m.Say(m.ann, room, "where were we? [[say at the login fix]]")
	m.Wait(sim.In(room), isReply, sim.Containing("at the login fix"))
	expect(m.t, "the model has the morning's first message", m.lastRequest().Contains("the login page is blank"), true)
}
