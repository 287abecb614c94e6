package e2e

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/lark/sim"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
	"botmux/terminal/testtool"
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
	trust   bool // it asks whether to trust the folder, with "No" chosen
	ready   string
	noRecap bool // its last exchange from before the adoption is not posted
}

func startByHand(w *world, cli handCLI) byHand {
	h := byHand{w, w.usersTmux()}
	h.tmux.Run(w.t, "split-window", "-h", "-l", "60", "echo sibling; exec cat")
	h.keys("cd "+w.work+" && "+cli.command, "Enter")
	if cli.trust {
		h.tmux.Await(w.t, cliPane, "Trust this folder")
		eventually(w.t, "the dialog, which ignores early keys, to close", func() bool {
			time.Sleep(300 * time.Millisecond)
			switch screen := h.shown(); {
			case strings.Contains(screen, "❯ No"):
				h.keys("Down")
			case strings.Contains(screen, "❯ Yes"):
				h.keys("Enter")
			default:
				return true
			}
			return false
		})
	}
	h.tmux.Await(w.t, cliPane, cli.ready)
	w.start()
	return h
}

func (h byHand) keys(keys ...string) {
	h.tmux.Run(h.t, append([]string{"send-keys", "-t", cliPane}, keys...)...)
}

func (h byHand) shown() string { return h.tmux.Run(h.t, "capture-pane", "-p", "-t", cliPane) }

// takeOver clicks the button, and returns botmux's word on it, be that a toast or, after a slow click, a message.
func (h byHand) takeOver(topic, card sim.Message) string {
	before := len(h.Messages(sim.Under(topic), isReply))
	if toast := h.Click(h.ann, card, "接管"); toast.Content != texts.ClickUnderWay.Zh {
		return toast.Content
	}
	return h.WaitN(before+1, sim.Under(topic), isReply)[before].Text
}

// firstTurn is a turn from before the adoption.
func (h byHand) firstTurn() {
	h.say("remember the walrus [[say said before]]")
	eventually(h.t, "the first answer", func() bool { return strings.Count(h.shown(), "said before") >= 2 })
}

// say returns once the model has the text. Gemini takes an Enter that follows a paste closely for a line break.
func (h byHand) say(text string) {
	h.enter(text)
	pressed := time.Now()
	eventually(h.t, "the model to get "+text, func() bool {
		if h.submissions(text) > 0 {
			return true
		}
		if time.Since(pressed) > 2*time.Second {
			h.t.Log("pressing Enter again on:\n" + h.shown())
			h.keys("Enter")
			pressed = time.Now()
		}
		return false
	})
}

func (h byHand) enter(text string) {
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

var realByHand = map[string]handCLI{
	"claude-code": {command: "claude --permission-mode manual", trust: true, ready: "for shortcuts"},
	"codex":       {command: "codex --no-daemon", ready: "for shortcuts"},
	"gemini":      {command: "gemini --skip-trust", ready: "Type your message"},
	"opencode":    {command: "opencode", ready: "Ask anything", noRecap: true},
}

func scriptedByHand() handCLI {
	return handCLI{command: binary() + " " + scripted.Subcommand, ready: "mode on"}
}

func TestAdoptAndTakeOver(t *testing.T) {
	t.Parallel()
	t.Run("scripted", func(t *testing.T) { adoptAndTakeOver(t, newWorld(t), scriptedByHand()) })
	for id, cli := range realByHand {
		t.Run(id, func(t *testing.T) {
			if id != "claude-code" && id != "codex" {
				testtool.Full(t)
			}
			withRealCLI(t, id, strings.Fields(cli.command)[0], func(t *testing.T, w *world) { adoptAndTakeOver(t, w, cli) })
		})
	}
}

func TestAdoptedRealCLIKeepsItsDraftAndFollowsClear(t *testing.T) {
	t.Parallel()
	testtool.Full(t)
	for _, id := range []string{"claude-code", "codex"} {
		t.Run(id, func(t *testing.T) {
			withRealCLI(t, id, strings.Fields(realByHand[id].command)[0], func(_ *testing.T, w *world) {
				h := startByHand(w, realByHand[id])
				topic, _, _ := h.adopt()
				h.draftAndClear(topic)
			})
		})
	}
}

func (h byHand) draftAndClear(topic sim.Message) {
	h.keys("half a thought")
	h.tmux.Await(h.t, cliPane, "half a thought")
	h.reply(topic, "[[say after the draft]]")
	h.Wait(sim.Under(topic), sim.Containing("草稿"))
	expect(h.t, "submissions so far", h.submissions("after the draft"), 0)
	h.keys("C-c")
	h.answer(topic, "after the draft")
	expect(h.t, "glued on", h.submissions("half a thought"), 0)
	h.settled(topic)

	h.enter("/clear")
	eventually(h.t, "the screen to clear", func() bool { return !strings.Contains(h.shown(), "after the draft") })
	h.reply(topic, "[[say after clear]]")
	h.answer(topic, "after clear")
	expect(h.t, "the old conversation", h.lastRequest().Contains("after the draft"), false)
}

func adoptAndTakeOver(t *testing.T, w *world, cli handCLI) {
	h := startByHand(w, cli)
	h.firstTurn()
	before := h.setup()
	topic, card, original := h.adopt()
	posted := []string{"from the chat", "from the desk"}
	if !cli.noRecap {
		posted = append(posted, "remember the walrus")
		w.answer(topic, "said before")
	}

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
	expect(t, "taking over during a turn", h.takeOver(topic, card), texts.SessionIsBusy.Zh)
	w.model.Release("busy")
	w.answer(topic, "no longer busy")
	w.settled(topic)
	expect(t, "the original runs alone", original.Alive() && len(w.panes()) == 0, true)

	eventually(t, "the takeover", func() bool { return h.takeOver(topic, card) != texts.SessionIsBusy.Zh })
	eventually(t, "the new CLI", func() bool { return len(w.panes()) == 1 })
	expect(t, "the original still runs", original.Alive(), false)
	w.reply(topic, "[[say taken over]]")
	w.answer(topic, "taken over")
	for _, earlier := range []string{"remember the walrus", "from the chat", "from the desk"} {
		expect(t, "the model has "+earlier, w.lastRequest().Contains(earlier), true)
	}
	for _, text := range posted {
		expect(t, "answers with "+text, w.answers(topic, text), 1)
	}
	argv := process.Args(w.pane().pid)
	expect(t, "the new CLI's arguments can be read", len(argv) > 0, true)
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

	topic := w.open("/adopt")
	picker := w.Wait(sim.Under(topic), sim.Titled("接入正在运行的 CLI"))
	w.Choose(w.ann, picker, cliAddress)
	card := w.Wait(sim.Is(picker), sim.Titled("已接入"))
	original := w.sessions()[0]
	h.draftAndClear(topic)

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
	h.enter("/exit")
	w.answer(again, "已经退出")
	h.tmux.Await(t, cliPane, "launcher done")
	w.answer(w.open("/adopt"), "没有在你的 tmux")
}

func TestTakeOverNeverLeavesTwoProcessesOnAConversation(t *testing.T) {
	t.Parallel()
	refused := func(h byHand, topic, card sim.Message, cause string) {
		var word string
		eventually(h.t, "the CLI to be idle", func() bool {
			word = h.takeOver(topic, card)
			return word != texts.SessionIsBusy.Zh
		})
		expectIn(h.t, word, cause)
		expect(h.t, "CLIs that botmux started", len(h.panes()), 0)
	}
	t.Run("open in another pane", func(t *testing.T) {
		h := startByHand(newWorld(t), scriptedByHand())
		h.firstTurn()
		topic, card, _ := h.adopt()
		h.answer(topic, "said before")
		twin := h.tmux.Run(t, "new-window", "-P", "-F", "#{pane_id}", "-c", h.work, scriptedByHand().command+" --resume "+h.sessions()[0].Conversation)
		h.tmux.Await(t, twin, "mode on")
		refused(h, topic, card, "也打开着同一段对话")
	})
	t.Run("owned by a sleeping session", func(t *testing.T) {
		w := newWorld(t)
		h := byHand{w, w.usersTmux()}
		own := w.start().open("[[say said before]]")
		w.answer(own, "said before")
		w.putToSleep(own)
		eventually(t, "its CLI to stop", func() bool { return len(w.panes()) == 0 })
		h.keys("cd "+w.work+" && "+scriptedByHand().command+" --resume "+w.sessions()[0].Conversation, "Enter")
		h.tmux.Await(t, cliPane, "mode on")
		topic, card, _ := h.adopt()
		w.answer(topic, "said before")
		refused(h, topic, card, "也属于 botmux 的会话")
	})
	t.Run("held by the shared server of Codex", func(t *testing.T) {
		testtool.Full(t) // the server copies 400 MB
		withRealCLI(t, "codex", "codex", func(t *testing.T, w *world) {
			h := startByHand(w, handCLI{command: "codex", ready: "for shortcuts"})
			t.Cleanup(func() { _ = process.EndSession(context.Background(), h.shellPID(), false) }) // with its detached server
			h.firstTurn()
			topic, card, _ := h.adopt()
			w.reply(topic, "[[say from the chat]]")
			w.answer(topic, "from the chat")
			w.settled(topic)
			refused(h, topic, card, "--no-daemon")
		})
	})
}

func (h byHand) shellPID() int {
	pid, err := strconv.Atoi(h.tmux.Run(h.t, "display", "-p", "-t", cliPane, "#{pane_pid}"))
	must(h.t, err)
	return pid
}

// The programs here only bear the CLIs' names, which is all that finding goes by.
func TestAdoptFindsEveryBuiltInCLI(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	user := w.usersTmux()
	names := map[string]string{
		"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "opencode": "OpenCode",
		"cursor-agent": "Cursor", "coco": "CoCo", "aiden": "Aiden", "agy": "Antigravity",
		"qwen": "Qwen Code", "pi": "Pi", "copilot": "GitHub Copilot CLI",
	}
	start := func(program string, where ...string) {
		path := filepath.Join(w.work, program)
		must(t, os.WriteFile(path, []byte("echo running; read x\n"), 0o600))
		user.Await(t, user.Run(t, append(where, "-P", "-F", "#{pane_id}", "sh -c 'sh "+path+"; true'; true")...), "running")
	}
	for program := range names {
		start(program, "new-window")
	}
	start("claude", "new-session", "-d", "-s", "bmx-12345678")
	start("vim", "new-window")
	picker := w.Wait(sim.Under(w.start().open("/adopt")), sim.Containing("找到 11 个"))
	for _, name := range names {
		expectIn(t, picker.Content, name+" · ")
	}
}

func TestChatTextIsRefusedWhilePanesAreSynchronized(t *testing.T) {
	t.Parallel()
	h := startByHand(newWorld(t), scriptedByHand())
	h.firstTurn()
	topic, _, _ := h.adopt()
	h.answer(topic, "said before")
	h.tmux.Run(t, "set", "-w", "synchronize-panes", "on")
	h.reply(topic, "for one pane")
	h.answer(topic, "synchronize-panes")
	expect(t, "the sibling shows", h.tmux.Run(t, "capture-pane", "-p", "-t", siblingPane), "sibling")
}
