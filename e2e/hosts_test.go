package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/panetest"
)

// saveHosts writes config.json.
func (w *world) saveHosts(hosts map[string]settings) {
	content, err := json.Marshal(settings{"hosts": hosts})
	must(w.t, err)
	must(w.t, os.WriteFile(filepath.Join(w.home, "config.json"), content, 0o600))
}

// lookAfar has the world's helpers see the panes and the transcripts of the worker in that user's home.
func (w *world) lookAfar(user string) (home string) {
	eventually(w.t, "the worker to start", func() bool {
		locks, _ := filepath.Glob(filepath.Join(user, ".botmux", "workers", "box-*", "run", "worker.lock"))
		if len(locks) > 0 {
			home = filepath.Dir(filepath.Dir(locks[0]))
		}
		return home != ""
	})
	for _, name := range []string{"tmux", "scripted"} {
		must(w.t, os.Symlink(filepath.Join(home, name), filepath.Join(w.home, name)))
	}
	return home
}

// withCommandHost has the bot work on a host that is reached by a command, and returns its user's home.
func withCommandHost(t *testing.T, w *world) (user string) {
	user, err := os.MkdirTemp("", "far") // short, because it holds sockets
	must(t, err)
	t.Cleanup(func() {
		sockets, _ := filepath.Glob(filepath.Join(user, ".botmux", "workers", "*", "tmux", "socket"))
		if w.daemon != nil {
			w.kill()
		}
		for _, socket := range sockets {
			panetest.Socket(socket).KillServer()
		}
		_ = os.RemoveAll(user)
	})
	w.saveHosts(map[string]settings{"Box": {"command": []string{"env", "HOME=" + user}}})
	w.bots[0]["host"] = "box"
	return user
}

func TestAnAgentOnAHostGetsAndSendsFilesButNoSecretAndNoOtherSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	user := withCommandHost(t, w)
	w.env = append(w.env, "LARK_APP_SECRET="+w.bot.Secret)
	w.start()
	topic := w.Send(sim.Draft{From: w.ann, Chat: w.group, Content: sim.Captioned(
		`@Claude [[run find "$BOTMUX_HOME/data" -name '*.log' -exec botmux send --file {} \; ]] [[say sent back]]`, sim.NewFile("登录 server.log", []byte("401 at /session")))})
	expect(t, "the file", string(w.Wait(sim.Under(topic), sim.FromBot, sim.OfType("file")).Resources[0].Data), "401 at /session")
	w.answer(topic, "sent back")
	expectIn(t, w.lastRequest().Prompt, user)
	expect(t, "the host in the list", w.sessions()[0].Host, "box")

	for command, refusal := range map[string]string{
		"send --session-id 0 hello": "another session", "send --chat-id oc_other hello": "another chat", "list": "not available on this host",
	} {
		w.reply(topic, "[[run botmux "+command+" 2>&1]]")
		w.answer(topic, refusal)
	}
	w.reply(topic, "/diff")
	w.answer(topic, "不在 git 仓库里")
	must(t, filepath.WalkDir(user, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() != "botmux" {
			content, _ := os.ReadFile(path)
			expect(t, "the secret is in "+path, strings.Contains(string(content), w.bot.Secret), false)
		}
		if errors.Is(err, os.ErrNotExist) {
			return nil
		}
		return err
	}))
}

func TestAttachJoinsAPaneOnAHost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	far, user := withCommandHost(t, w), w.usersTmux()
	topic := w.start().open("[[say first answer]]")
	w.answer(topic, "first answer")
	w.lookAfar(far)
	keys := func(keys ...string) { user.Run(t, append([]string{"send-keys", "-t", "%0"}, keys...)...) }
	hasSize := func(size string) {
		eventually(t, "the size "+size, func() bool { return w.tmux("display", "-p", "-t", w.pane().id, "#{pane_width}x#{pane_height}") == size })
	}
	user.Run(t, "resize-window", "-x", "100", "-y", "30")
	keys(binary()+" attach; echo left with $?", "Enter")
	user.Await(t, "%0", "● first answer")
	hasSize("100x30")
	user.Run(t, "resize-window", "-x", "90", "-y", "28")
	hasSize("90x28")
	keys("[[say from the desk]]")
	user.Await(t, "%0", "desk]]")
	keys("Enter")
	w.answer(topic, "from the desk")
	keys("C-b", "d")
	user.Await(t, "%0", "left with 0")
	hasSize("160x50")
}
