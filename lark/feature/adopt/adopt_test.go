package adopt

import (
	"os"
	"testing"

	"go.uber.org/goleak"

	"botmux/adapters/scripted"
	"botmux/lark/command"
	"botmux/lark/feature/featuretest"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/panetest"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

func TestACLIIsAdoptedByOneTopicAndOutlivesIt(t *testing.T) {
	var socket panetest.Socket
	w := featuretest.New(t, command.Feature{New: func(env command.Env) command.Parts {
		socket, _ = panetest.UserTmux(t, "")
		env.Home.Env["BOTMUX_ADOPT_SOCKET"] = string(socket)
		return Feature.New(env)
	}}).Start()
	w.Rig.Run()
	w.Ask(w.Ann, "@Claude /adopt", "No CLI runs in your tmux")
	w.Ask(w.Ann, "@Claude /adopt work:0.0", "No CLI that botmux knows")
	w.Ask(w.Ann, "@Claude /adopt work:7.0", "There is no pane")

	self, err := os.Executable()
	w.Must(err)
	socket.Run(t, append(append([]string{"new-window", "-c", w.Rig.Dir, "env"}, w.Rig.Environ...), self, scripted.Subcommand)...)
	socket.Await(t, "work:1.0", "mode on")
	adopted := w.Ask(w.Ann, "@Claude /adopt work:1.0", "typed into that pane")
	w.Ask(w.Ann, "@Claude /adopt work:1.0", "adopted in another topic")
	info := w.Input(w.Claude, w.Reply(w.Ann, adopted, "@Claude from the chat")).Session
	socket.Await(t, "work:1.0", "from the chat")

	w.Click(w.Ann, adopted, "Disconnect")
	w.Await(info.ID, func(info session.Info) bool { return info.Status == session.Closed })
	w.Ask(w.Ann, "@Claude /adopt", "can be adopted: 1")
}
