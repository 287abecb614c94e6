package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// The daemon can see none of these files, so all of it is done by git on the host.
func TestATopicOverSSHIsReviewedUndoneCommittedAndLanded(t *testing.T) {
	testtool.Full(t)
	testtool.Need(t, "git")
	t.Parallel()
	f := overSSH(newWorld(t, settings{"worktree": true, "worktreeSetup": `echo "set up for $BOTMUX_BRANCH"`}))
	s := &shop{world: f.world, main: filepath.Join(f.work, "shop"), remote: filepath.Join(f.work, "remote")}
	s.sh(f.work, `git init -qb main shop && cd shop && git config user.name Ann && git config user.email ann@example.com &&
		seq 3 >a && git add . && git commit -qm first && git init -q --bare -b main ../remote && git remote add origin ../remote && git push -q origin main`)
	f.bots[0]["defaultWorkingDir"] = s.main
	f.start()

	topic := f.open("Fix it\n[[run echo 4 >>a]]")
	f.answer(topic, "set up for wt/fix-it")
	f.Wait(sim.Under(topic), sim.Containing("第 1 轮 · 1 个文件 +1 −0"))
	tree := f.sessions()[0].Dir
	expectIn(t, tree, s.main+"-wt-fix-it")
	f.reply(topic, "[[run seq 2000 >long; git switch -qc renamed]]")
	f.Wait(sim.Under(topic), sim.Containing("第 2 轮 · 1 个文件 +2000"))
	expect(t, "the branch in the list", f.sessions()[0].Branch, "renamed")
	f.commandAnswers(f.ann, topic, "/diff", "其余见补丁文件")
	expectIn(t, string(f.Wait(sim.Under(topic), sim.OfType("file")).Resources[0].Data), "+1999\n+2000\n")

	f.commandAnswers(f.ann, topic, "/undo", "已撤销第 2 轮")
	expect(t, "what is left", s.sh(tree, "git status --porcelain"), "M a")
	f.commandAnswers(f.ann, topic, "/commit Add a line", "已提交")
	f.commandAnswers(f.ann, topic, "/pr", "renamed 现在是")
	head := s.sh(tree, "git rev-parse HEAD")
	expect(t, "what was pushed", s.sh(s.remote, "git rev-parse renamed"), head)

	// The link is cut when main has moved and the daemon does not know it yet.
	mark := filepath.Join(f.work, "merged")
	must(t, os.WriteFile(filepath.Join(s.main, ".git", "hooks", "post-merge"), []byte("#!/bin/sh\necho >>"+mark+"; sleep 600\n"), 0o755))
	f.Click(f.ann, f.commandAnswers(f.ann, topic, "/merge", "Add a line"), "合并")
	eventually(t, "the merge", func() bool { _, err := os.Stat(mark); return err == nil })
	f.box.Cut()
	f.answer(topic, "连接中途断开")
	f.commandAnswers(f.ann, topic, "/diff", "连不上主机 box")
	f.box.Restore()
	merged := []sim.Filter{sim.Under(topic), sim.OfType("text"), sim.Containing("已合并：renamed → main")}
	f.Wait(merged...)
	expect(t, "main", s.sh(s.main, "git status --porcelain; git rev-parse HEAD"), head)

	f.commandAnswers(f.ann, topic, "/close", "已删除")
	expect(t, "notices of the merge", len(f.Messages(merged...)), 1)
	eventually(t, "the worktree and the snapshots to go", func() bool {
		_, gone := os.Stat(tree)
		left, err := os.ReadDir(filepath.Join(f.worker, "data", "snapshots"))
		return os.IsNotExist(gone) && err == nil && len(left) == 0
	})
}
