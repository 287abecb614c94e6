package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters/scripted"
	"botmux/lark/sim"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
)

// byHand is a CLI that its user started from a shell, in a window whose other pane has the focus.
type byHand struct {
	*world
	tmux panetest.Socket
}

const (
	cliPane     = "%0"
	cliAddress  = "work:1.1"
	siblingPane = "%1"
)

// handCLI says how a person starts a CLI and gets to its prompt.
type handCLI struct {
	command string
	trust   []string // the keys that trust the folder, if it asks
	ready   string
}

func startByHand(w *world, cli handCLI) byHand {
	h := byHand{w, w.usersTmux()}
	h.tmux.Run(w.t, "split-window", "-h", "-l", "60", "echo sibling; exec cat")
	h.keys("cd "+w.work+" && "+cli.command, "Enter")
	if cli.trust != nil {
		h.tmux.Await(w.t, cliPane, "rust this folder")
		h.keys(cli.trust...)
	}
	h.tmux.Await(w.t, cliPane, cli.ready)
	w.start()
	return h
}

func (h byHand) keys(keys ...string) {
	h.tmux.Run(h.t, append([]string{"send-keys", "-t", cliPane}, keys...)...)
}

func (h byHand) say(text string) {
	h.tmux.Run(h.t, "set-buffer", text, ";", "paste-buffer", "-dp", "-t", cliPane)
	h.tmux.Await(h.t, cliPane, text)
	h.keys("Enter")
}

// setup is all that botmux must leave alone.
func (h byHand) setup() string {
	return h.tmux.Run(h.t, "show", "-g", ";", "show", "-s", ";", "show", "-gw", ";", "show", ";", "show", "-w", ";", "show", "-p", "-t", cliPane, ";",
		"list-clients", ";", "list-buffers", ";", "list-panes", "-F", "#{pane_active} #{pane_width}x#{pane_height}", ";", "capture-pane", "-p", "-t", siblingPane)
}

// adopt returns the topic, its card and the CLI's process.
func (h byHand) adopt() (topic, card sim.Message, cli process.ID) {
	topic = h.open("/adopt " + cliAddress)
	card = h.Wait(sim.Under(topic), sim.Titled("已接入"))
	foreign := h.sessions()[0].Foreign
	return topic, card, process.ID{PID: foreign.PID, Started: foreign.Started}
}

func scriptedByHand() handCLI {
	return handCLI{command: binary() + " " + scripted.Subcommand, ready: "mode on"}
}

func TestAdoptAndTakeOver(t *testing.T) {
	t.Parallel()
	t.Run("scripted", func(t *testing.T) { adoptAndTakeOver(t, newWorld(t), scriptedByHand()) })
	t.Run("claude", func(t *testing.T) {
		withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
			adoptAndTakeOver(t, w, handCLI{command: "claude --permission-mode manual", trust: []string{"Down", "Enter"}, ready: "for shortcuts"})
		})
	})
	t.Run("codex", func(t *testing.T) {
		withRealCLI(t, "codex", "codex", func(t *testing.T, w *world) {
			adoptAndTakeOver(t, w, handCLI{command: "codex --no-daemon", ready: "for shortcuts"})
		})
	})
}

func adoptAndTakeOver(t *testing.T, w *world, cli handCLI) {
	h := startByHand(w, cli)
	h.say("remember the walrus [[say said before]]")
	eventually(t, "the first answer", func() bool {
		return strings.Count(h.tmux.Run(t, "capture-pane", "-p", "-t", cliPane), "said before") >= 2
	})
	before := h.setup()
	topic, card, original := h.adopt()
	w.answer(topic, "said before")

	w.reply(topic, "!touch pwned [[say from the chat]]")
	w.answer(topic, "from the chat")
	expect(t, "the message is wrapped", strings.Contains(w.lastRequest().Prompt, "<"), false)
	_, err := os.Stat(filepath.Join(w.work, "pwned"))
	expect(t, "nothing ran", os.IsNotExist(err), true)
	w.settled(topic)

	w.kill()
	w.start()
	h.say("[[say from the desk]]")
	w.Wait(sim.Under(topic), isReply, sim.Containing("🖥️ 终端本地对话"), sim.Containing("from the desk"))
	w.reply(topic, "[[wait busy]] [[say no longer busy]]")
	w.reach("busy")
	expect(t, "taking over during a turn", w.Click(w.ann, card, "接管").Type, "error")
	w.model.Release("busy")
	w.answer(topic, "no longer busy")
	w.settled(topic)
	expect(t, "the original runs alone", original.Alive() && len(w.panes()) == 0, true)

	eventually(t, "the takeover", func() bool { return w.Click(w.ann, card, "接管").Type != "error" })
	eventually(t, "the new CLI", func() bool { return len(w.panes()) == 1 })
	expect(t, "the original still runs", original.Alive(), false)
	w.reply(topic, "[[say taken over]]")
	w.answer(topic, "taken over")
	for _, earlier := range []string{"remember the walrus", "from the chat", "from the desk"} {
		expect(t, "the model has "+earlier, w.lastRequest().Contains(earlier), true)
		expect(t, "answers with "+earlier, w.answers(topic, earlier), 1)
	}
	argv, _, err := process.ID{PID: w.pane().pid}.Command()
	must(t, err)
	expect(t, "approvals are skipped", slices.ContainsFunc(argv, func(arg string) bool {
		return strings.HasPrefix(arg, "--dangerously") && !strings.Contains(arg, "hook")
	}), false)
	expect(t, "the old card's disconnect", w.Click(w.ann, card, "断开").Type, "error")
	expect(t, "the user's tmux", h.setup(), before)
}

func TestAdoptedCLIKeepsItsDraftFollowsClearAndOutlivesDisconnect(t *testing.T) {
	t.Parallel()
	w, cli := newWorld(t), scriptedByHand()
	launcher := filepath.Join(w.work, "launcher")
	must(t, os.WriteFile(launcher, []byte(cli.command+"; echo launcher done\n"), 0o600))
	cli.command = "sh " + launcher
	h := startByHand(w, cli)
	h.keys("half a thought")
	h.tmux.Await(t, cliPane, "half a thought")

	topic := w.open("/adopt")
	picker := w.Wait(sim.Under(topic), sim.Titled("接入正在运行的 CLI"))
	w.Choose(w.ann, picker, cliAddress)
	card := w.Wait(sim.Is(picker), sim.Titled("已接入"))
	original := w.sessions()[0]
	w.reply(topic, "[[say after the draft]]")
	w.Wait(sim.Under(topic), sim.Containing("草稿"))
	expect(t, "requests so far", len(w.model.Requests()), 0)
	h.keys("C-c")
	w.answer(topic, "after the draft")
	expect(t, "glued on", w.submissions("half a thought"), 0)
	w.settled(topic)

	h.say("/clear")
	w.reply(topic, "[[say after clear]]")
	w.answer(topic, "after clear")
	expect(t, "the old conversation", w.lastRequest().Contains("after the draft"), false)

	for command, refusal := range map[string]string{"/adopt": "已经接入了窗格", "/restart": "不归 botmux 管理"} {
		w.reply(topic, command)
		w.answer(topic, refusal)
	}
	for address, refusal := range map[string]string{"": "都已经接入", cliAddress: "另一个话题", "work:1.2": "没有 botmux 认识的 CLI", "wo:1.1": "找不到窗格"} {
		w.answer(w.open("/adopt "+address), refusal)
	}
	own := w.open("[[say my own]]")
	w.answer(own, "my own")
	w.reply(own, "/adopt")
	w.answer(own, "已经有自己的会话")

	w.Click(w.ann, card, "断开")
	w.Wait(sim.Under(topic), sim.Titled("已断开"))
	w.expectRefusal("adopt_unsupported", "resume", original.ID)
	again, _, cliProcess := h.adopt()
	expect(t, "the CLI", cliProcess.PID, original.PID)
	h.say("/exit")
	w.answer(again, "已经退出")
	h.tmux.Await(t, cliPane, "launcher done")
	w.answer(w.open("/adopt"), "没有在你的 tmux")
}
