package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/control"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

func TestATopicPicksAProjectOverSSHSchedulesThereAndComesHome(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	f := overSSH(newWorld(t))
	shop := filepath.Join(f.box.Home, "projects", "shop") // which the daemon cannot see
	must(t, os.MkdirAll(filepath.Join(shop, ".git"), 0o700))
	must(t, os.WriteFile(filepath.Join(shop, ".git", "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
	f.bots[0]["defaultWorkingDir"], f.bots[0]["workingDir"] = nil, "~/projects"
	f.world.start() // which leaves the daemon its own tmux
	eventually(t, "the link", func() bool {
		hosts := f.status().Hosts
		return len(hosts) == 1 && hosts[0].State == control.HostConnected
	})

	topic := f.open("[[run echo in $PWD.]]")
	f.Choose(f.ann, f.repoPicker(topic), "box:shop (main)")
	f.answer(topic, "in "+shop+".")
	expect(t, "the host in the list", f.sessions()[0].Host, "box")

	f.reply(topic, "[[run botmux schedule add 2h 'look again' --deliver new-topic --workdir . 2>&1]]")
	f.answer(topic, "Scheduled")
	expect(t, "the task's directory", f.onlyTask().Target.Dir, "box:"+shop)
	f.reply(topic, "[[run botmux schedule add 2h escape --workdir local:/ 2>&1]]")
	f.answer(topic, "not available on this host")
	f.expectRefusal("box:"+f.box.Home+"/nothing", "schedule", "edit", f.onlyTask().ID, "--workdir", "box:~/nothing")
	expectIn(t, f.botmux("trigger", "--chat", f.group.ID, "--dir", "box:shop", "--wait", "[[run echo triggered in $PWD.]]"), "triggered in "+shop+".")

	f.settled(topic)
	f.Click(f.ann, f.Wait(sim.After(f.reply(topic, "/host")), sim.Under(topic), sim.Containing("这个话题在 box 上运行")), "使用 local")
	f.answer(topic, "之前的对话和文件都留在 box 上")
	f.reply(topic, "[[run test -e "+shop+" || echo back home]]")
	f.answer(topic, "back home")
}
