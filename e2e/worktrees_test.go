package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// fusedGit stands before the real git. While the fuse names the daemon and a count, it counts that daemon's calls, and at
// the last one kills it. Half of those calls then go on, as they would after a real crash, and half are never made.
const fusedGit = `#!/bin/sh
fuse=%q
if read daemon spared go 2>/dev/null <"$fuse" && [ "$daemon" = "$PPID" ]; then
	echo >>"$fuse.calls"
	if [ $(wc -l <"$fuse.calls") -gt "$spared" ] && mv "$fuse" "$fuse.blown" 2>/dev/null; then
		kill -9 "$daemon"
		[ "$go" = true ] || exit 1
	fi
fi
exec %q "$@"
`

// A shop is a world whose bot gives each topic a worktree of one repository, which has a remote.
type shop struct {
	*world
	main, remote, fuse string
	kills              int
}

func newShop(t *testing.T) *shop {
	w := newWorld(t, settings{"worktree": true})
	testtool.Need(t, "git")
	root, err := filepath.EvalSymlinks(w.work)
	must(t, err)
	s := &shop{w, filepath.Join(root, "shop"), filepath.Join(root, "remote"), filepath.Join(root, "fuse"), 0}
	git, err := exec.LookPath("git")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(root, "git"), fmt.Appendf(nil, fusedGit, s.fuse, git), 0o755))
	w.env = append(w.env, "PATH="+root+":"+os.Getenv("PATH"))
	w.bots[0]["defaultWorkingDir"] = s.main
	s.sh(root, `git init -qb main shop && cd shop && git config user.name Ann && git config user.email ann@example.com &&
		for f in a b c; do seq 3 >$f; done && git add . && git commit -qm first &&
		git init -q --bare -b main ../remote && git -C ../remote config core.logAllRefUpdates true && git remote add origin ../remote`)
	w.start()
	return s
}

func (s *shop) sh(dir, script string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_OPTIONAL_LOCKS=0"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s\n%s", script, err, out, s.Dump())
	}
	return strings.TrimSpace(string(out))
}

// arm has the daemon killed at its nth call of git from now. If it makes fewer, nothing happens.
func (s *shop) arm(n int, goesOn bool) {
	must(s.t, os.WriteFile(s.fuse+".calls", nil, 0o600))
	must(s.t, os.WriteFile(s.fuse, fmt.Appendln(nil, s.daemon.Process.Pid, n, goesOn), 0o600))
}

// await waits for the bot to say one of the texts after a message, and starts the daemon again if it is killed meanwhile.
func (s *shop) await(topic, after sim.Message, texts ...string) (said sim.Message, killed bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		found := s.Messages(sim.Under(topic), sim.After(after), sim.FromBot, func(m sim.Message) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(m.Text, text) })
		})
		if len(found) > 0 {
			_ = os.Remove(s.fuse) // first, so that it cannot blow after the look below
		}
		if os.Remove(s.fuse+".blown") == nil {
			s.kill()
			s.start()
			killed, s.kills = true, s.kills+1
		}
		if len(found) > 0 {
			return found[0], killed
		} else if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain for one of %q\n%s", texts, s.Dump())
		}
	}
}

func (s *shop) command(topic sim.Message, text string, answers ...string) sim.Message {
	s.t.Helper()
	said, _ := s.await(topic, s.reply(topic, text), answers...)
	return said
}

// press clicks, and awaits what follows. A daemon that is killed may not live to answer the click itself.
func (s *shop) press(topic, card sim.Message, label string, answers ...string) (said sim.Message, killed bool) {
	s.t.Helper()
	button, found := card.Card.Button(label)
	if !found {
		s.t.Fatalf("no %s on %s", label, card)
	}
	all := s.Messages()
	go func() {
		_, _ = s.Act(s.t.Context(), sim.Action{By: s.ann, MessageID: card.ID, Control: button, Stale: true})
	}()
	return s.await(topic, all[len(all)-1], answers...)
}

// turn has the agent run a command, and waits until its card shows what it changed.
func (s *shop) turn(topic sim.Message, script string) {
	s.t.Helper()
	s.await(topic, s.reply(topic, "[[run "+script+"]]"), "就绪")
}

// killPoints tries work with a kill at every nth call of git, until one comes too late to kill it.
func killPoints(t *testing.T, stride int, work func(n int) (killed bool)) {
	n := 0
	for ; work(n); n += stride {
	}
	if t.Logf("killed up to call %d", n); n == 0 {
		t.Error("the daemon was never killed")
	}
}

func mergeUnderFire(t *testing.T, stride int) {
	s := newShop(t)
	topic := s.open("work")
	s.settled(topic)
	tree := s.main + "-wt-work"
	killPoints(t, stride, func(n int) bool {
		s.sh(tree, fmt.Sprintf("echo %d >>a && echo %[1]d >new%[1]d && git add . && git commit -qm %[1]d", n))
		s.sh(s.main, fmt.Sprintf("echo %d >b && git commit -qm main b && echo mine >c && echo staged >d && git add d", n))
		before := s.sh(s.main, "git rev-parse main")
		card := s.command(topic, "/merge", "提交（1）")
		s.arm(n, n%2 == 0)
		said, killed := s.press(topic, card, "合并", "已合并", "没有合并")
		expectIn(t, said.Text, "已合并")
		expect(t, "the merge's parents", s.sh(s.main, "git log -1 --format=%P main"), before+" "+s.sh(tree, "git rev-parse HEAD"))
		expect(t, "the user's work", s.sh(s.main, "git status --porcelain; cat c d; find .git -name '*.lock'"), "M c\nA  d\nmine\nstaged")
		s.command(topic, "/merge", "所缺的提交")
		expect(t, "times that the topic was told", len(s.Messages(sim.After(card), sim.Containing("已合并"))), 1)
		return killed
	})
}

func pushUnderFire(t *testing.T, stride int) {
	s := newShop(t)
	topic := s.open("work")
	s.settled(topic)
	tree, pushes := s.main+"-wt-work", 0
	killPoints(t, stride, func(n int) bool {
		s.sh(tree, fmt.Sprintf("echo %d >>a && git commit -qam %[1]d", n))
		s.arm(n, n%2 == 0)
		said, killed := s.await(topic, s.reply(topic, "/pr"), "已推送", "没有成功")
		pushes++
		head := s.sh(tree, "git rev-parse HEAD")
		expectIn(t, said.Text, "现在是 "+head[:7])
		expect(t, "the remote", s.sh(s.remote, "git rev-parse wt/work; git reflog wt/work | wc -l | tr -d ' '"), fmt.Sprint(head, "\n", pushes))
		s.command(topic, "/worktree", "已经在工作树")
		expect(t, "times that the topic was told", len(s.Messages(sim.Containing("已推送"))), pushes)
		return killed
	})
}

func TestAKilledMergeOrPushIsDoneOnceAndTheTopicIsTold(t *testing.T) {
	t.Parallel()
	t.Run("merge", func(t *testing.T) { t.Parallel(); mergeUnderFire(t, 15) })
	t.Run("push", func(t *testing.T) { t.Parallel(); pushUnderFire(t, 15) })
}

func TestAKillAtEachCallOfGitInAMergeOrPush(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	t.Run("merge", func(t *testing.T) { t.Parallel(); mergeUnderFire(t, 1) })
	t.Run("push", func(t *testing.T) { t.Parallel(); pushUnderFire(t, 1) })
}

// A mix is one seeded run of the property test. Every line that the user writes is unlike any other.
type mix struct {
	*shop
	*rand.Rand
	topic           sim.Message
	tree            string
	inMain, inTopic []string // the user's lines
	lines           int
}

func (m *mix) line(who string) string {
	m.lines++
	return fmt.Sprintf("%s-%d.", who, m.lines)
}

func (m *mix) file() string { return []string{"a", "b", "c", "d", "e"}[m.IntN(5)] }

// perhapsKill arms the fuse for every other move, on average.
func (m *mix) perhapsKill() {
	if n, goesOn := m.IntN(25), m.IntN(2) == 0; m.IntN(2) == 0 {
		m.arm(n, goesOn)
	}
}

func (m *mix) agentEdits() {
	m.perhapsKill()
	m.turn(m.topic, fmt.Sprintf("echo %s >>%s; echo %s >>%s", m.line("agent"), m.file(), m.line("agent"), m.file()))
}

func (m *mix) userEditsMain() {
	line, file := m.line("user"), m.file()
	m.inMain = append(m.inMain, line)
	// The user writes at the top, so that git can merge it with what the agent adds at the end.
	m.sh(m.main, fmt.Sprintf("touch %[2]s; (echo %[1]s; cat %[2]s) >../new; mv ../new %[2]s; ", line, file)+
		[]string{"true", "git add " + file, "git add . && git commit -qm user", "git add . && git commit -qm user"}[m.IntN(4)])
}

func (m *mix) userEditsTopic() {
	line := m.line("user")
	m.inTopic = append(m.inTopic, line)
	m.sh(m.tree, "echo "+line+" >>"+m.file())
}

func (m *mix) restore(command string) func() {
	return func() {
		m.perhapsKill()
		if said := m.command(m.topic, command, "撤销", "重做", "恢复"); sim.WithButton("确认撤销")(said) {
			m.press(m.topic, said, "确认撤销", "撤销", "恢复")
		}
	}
}

func (m *mix) commit() {
	m.perhapsKill()
	m.command(m.topic, "/commit "+m.line("commit"), "已提交", "没有")
}

func (m *mix) merge() {
	m.commit()
	card := m.command(m.topic, "/merge", "提交（", "所缺的提交")
	if !sim.WithButton("合并")(card) {
		return
	}
	before := m.sh(m.main, "git rev-parse main")
	m.perhapsKill()
	said, _ := m.press(m.topic, card, "合并", "已合并", "没有合并")
	told := strings.Contains(said.Text, "已合并")
	expect(m.t, "merged, as the topic was told", m.sh(m.main, "git rev-list --count main..wt/work") == "0", told)
	expect(m.t, "main has moved", m.sh(m.main, "git rev-parse main") != before, told)
}

func (m *mix) closeAndResume() {
	m.perhapsKill()
	command := m.reply(m.topic, "/close")
	said, _ := m.await(m.topic, command, "已保留", "已删除")
	_, err := os.Stat(m.tree)
	expect(m.t, "it is there, as the topic was told", err == nil, strings.Contains(said.Text, "已保留"))
	m.check()
	closed, _ := m.await(m.topic, command, "会话已关闭")
	m.press(m.topic, closed, "恢复会话", "会话已恢复")
	m.agentEdits()
}

// check looks for each of the user's lines in the files where they put it or, once that worktree has been removed, in main's.
func (m *mix) check() {
	m.t.Helper()
	if _, err := os.Stat(m.tree); err != nil {
		m.inMain, m.inTopic = append(m.inMain, m.inTopic...), nil
	}
	for dir, lines := range map[string][]string{m.main: m.inMain, m.tree: m.inTopic} {
		for _, line := range lines {
			expectIn(m.t, m.sh(dir, "cat *"), line)
		}
	}
}

func mixMoves(t *testing.T, seed uint64, rounds int) {
	m := &mix{shop: newShop(t), Rand: rand.New(rand.NewPCG(seed, 17))}
	m.topic, m.tree = m.open("work"), m.main+"-wt-work"
	m.settled(m.topic)
	moves := []func(){
		m.agentEdits, m.agentEdits, m.userEditsMain, m.userEditsTopic, m.restore("/undo"), m.restore("/redo"), m.commit, m.merge, m.closeAndResume,
	}
	for range rounds {
		for _, i := range m.Perm(len(moves)) {
			moves[i]()
			m.check()
		}
	}
	t.Logf("%d kills, %d merges, %d undos", m.kills, m.answers(m.topic, "已合并"), len(m.Messages(sim.Titled("已撤销"))))
}

func TestNoMixOfEditsUndoMergeCloseAndCrashesLosesTheUsersWork(t *testing.T) {
	t.Parallel()
	mixMoves(t, 3, 2)
}

func TestNoLongerMixLosesTheUsersWork(t *testing.T) {
	testtool.Full(t)
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed+2), func(t *testing.T) { t.Parallel(); mixMoves(t, seed+2, 4) })
	}
}

func TestListAndDoctorShowAWorktreeWithOrWithoutADaemon(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	topic := s.open("work")
	s.settled(topic)
	s.turn(topic, "head -c 2100000 /dev/zero >big")
	expect(t, "its branch", s.sessions()[0].Branch, "wt/work")
	s.command(topic, "/close", "已保留")
	for _, between := range []func(){s.stop, func() {}} {
		out, _, _ := s.try("doctor")
		expectIn(t, out, s.main+"-wt-work (wt/work, 2.0 MB) is kept")
		between()
	}
}
