package e2e

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"botmux/control"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/terminal/panetest"
)

func (w *world) sessions(flags ...string) (sessions []control.Session) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(w.botmux(append([]string{"list", "--json"}, flags...)...)), &sessions))
	return sessions
}

// putToSleep changes a topic's workspace, which ends its CLI until the next message.
func (w *world) putToSleep(topic sim.Message) { w.reply(topic, "/model another") }

// usersTmux starts the user's own tmux server, which is the only one that the world's daemon scans. It comes before start.
func (w *world) usersTmux() panetest.Socket {
	w.t.Helper()
	socket, dir := panetest.UserTmux(w.t, "set -g prefix C-a\nset -g base-index 1\nsetw -g pane-base-index 1\nset -g mouse on\n", w.env...)
	w.env = append(w.env, "TMUX_TMPDIR="+dir)
	return socket
}

func (w *world) expectRefusal(cause string, args ...string) {
	w.t.Helper()
	_, stderr, status := w.try(args...)
	expect(w.t, "exit status", status, 1)
	expectIn(w.t, stderr, cause)
}

func TestListDeleteAndResume(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	expect(t, "an empty list", strings.TrimSpace(w.botmux("list", "--json")), "[]")
	first := w.open("第一个 [[say one]]")
	w.answer(first, "one")
	second := w.open("second [[say two]]")
	w.answer(second, "two")

	sessions := w.sessions()
	newer, older := sessions[0], sessions[1]
	table := strings.Split(w.botmux("ls"), "\n")
	expect(t, "heading", strings.Join(strings.Fields(table[0]), " "), "ID BOT TITLE DIRECTORY PID UPTIME APPROVALS STATUS")
	for _, cell := range []string{older.ID[:8], "claude", "第一个", w.work, strconv.Itoa(older.PID)} {
		expectIn(t, table[2], cell)
	}
	w.expectRefusal("not_found", "delete", "zz")
	w.expectRefusal("not_found", "delete", "")
	w.expectRefusal("not_closed", "resume", older.ID[:8])
	w.expectRefusal("needs a terminal", "attach", "second")

	w.botmux("rm", older.ID[:8])
	eventually(t, "the CLI to end", func() bool { return len(w.panes()) == 1 })
	expect(t, "open sessions", len(w.sessions()), 1)
	expect(t, "its status", w.sessions("--all")[1].Status, session.Closed)
	w.botmux("resume", older.ID[:8])
	w.answer(first, "恢复")
	expectIn(t, w.botmux("delete", "stopped"), older.ID[:8])
	expect(t, "the survivor", w.sessions()[0].ID, newer.ID)

	w.reply(first, "@Claude [[say three]]")
	w.answer(first, "three")
	w.expectRefusal("anchor_occupied", "resume", older.ID[:8])
	w.botmux("delete", "all")
	eventually(t, "every CLI to end", func() bool { return len(w.panes()) == 0 })
}

func TestAttachAndThePickerWorkInsideAnotherTmux(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	user := w.usersTmux()
	w.start()
	topic := w.open("fix the login [[say first answer]]")
	w.answer(topic, "first answer")
	w.answer(w.open("fix the 文档 [[say second answer]]"), "second answer")
	w.putToSleep(topic)
	eventually(t, "the session to sleep", func() bool { return w.sessions()[1].Status == session.Asleep })
	keys := func(keys ...string) { user.Run(t, append([]string{"send-keys", "-t", "%0"}, keys...)...) }
	user.Run(t, "resize-window", "-x", "100", "-y", "30")

	keys(binary()+" attach fix the", "Enter")
	user.Await(t, "%0", "matches 2 sessions")
	keys("clear; "+binary()+" attach LOGIN; echo left with $?", "Enter")
	user.Await(t, "%0", "❯")
	size := func() string {
		return w.tmux("display", "-p", "-t", "=bmx-"+w.sessions()[1].ID[:8]+":", "#{pane_width}x#{pane_height}")
	}
	expect(t, "the size while attached", size(), "100x30")
	keys("[[say from the desk]]")
	user.Await(t, "%0", "desk]]")
	keys("Enter")
	w.answer(topic, "from the desk")
	keys("C-b", "d")
	user.Await(t, "%0", "left with 0")
	expect(t, "the size afterwards", size(), "160x50")

	keys("clear; "+binary()+" list", "Enter")
	user.Await(t, "%0", "q quits")
	t.Log("the picker shows:\n" + user.Run(t, "capture-pane", "-p", "-t", "%0"))
	keys("j", "d", "n", "k", "d")
	user.Await(t, "%0", "Close "+w.sessions()[0].ID[:8])
	keys("y")
	user.Await(t, "%0", "Closed ")
	expect(t, "open sessions", len(w.sessions()), 1)
	keys("Enter")
	user.Await(t, "%0", "● from the desk")
}
