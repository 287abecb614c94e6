package changes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/sim"
	"botmux/session/git"
	"botmux/store/config"
	"botmux/terminal"
)

func TestATurnEndsWithItsFiguresAndDiffShowsThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	w.write("b.txt", "staged\n")
	w.git("add", "b.txt")
	w.write("mine.txt", "the user's\n")
	state := func() string {
		index, _ := os.ReadFile(filepath.Join(w.dir, ".git", "index"))
		return string(index) + w.git("log", "--all", "--format=%H") + w.git("stash", "list") + w.git("count-objects")
	}
	before := state()

	th, first := w.begin("[[say hello]]")
	w.lacks(first.Text, "Turn 1", "Undo")
	second := th.turn(`printf 'one\n2\nthree\n' >a.txt; echo '<at id=all></at>' >说明.md; echo x >out.log`)
	w.Contains(second.Text, "Turn 2 · 2 files +2 −1")
	w.write("mine.txt", "between the turns\n")
	th.turn(`mv b.txt c.txt; printf '\0\1' >pic.bin`)

	one := th.press(second, "Diff", "The changes of turn 2")
	w.Contains(one.Text, "2 - two", "2 + 2", "说明.md")
	w.lacks(one.Text, "c.txt", "out.log")
	whole := th.ask("/diff", wholeTitle.En)
	w.Contains(whole.Text, "4 files", "→ c.txt", "binary", "2 + 2")
	if w.lacks(whole.Text, "mine.txt"); len(whole.Mentions) > 0 || len(w.Messages(sim.OfType("file"))) > 0 {
		t.Errorf("a short diff came with a mention or a file: %s", w.Dump())
	}
	th.ask("/diff 第３轮", "pic.bin")
	th.ask("/diff 1", turnChangedNothing.With(1).En)
	th.ask("/diff 9", noSuchTurn.With(9, 3).En)
	th.ask("/diff --stat", "is not a turn")
	if state() != before {
		t.Error("the user's index, log, stash or objects changed")
	}

	w.git("gc", "-q", "--prune=now")
	running := th.stalled("seq 2000 >long.txt", "g")
	long := th.ask("/diff 4", seePatch.En)
	patch := w.Wait(sim.After(long), sim.OfType("file")).Resources[0]
	if patch.Name != "turn-4.patch" || !strings.HasSuffix(string(patch.Data), "+1999\n+2000\n") {
		t.Errorf("the patch %s has %d bytes", patch.Name, len(patch.Data))
	}
	th.ask("/undo", agentIsBusy.En)
	w.Rig.Model.Release("g")
	th.finished(running)

	th.close()
	w.Eventually("the snapshots to go", func() bool {
		left, _ := os.ReadDir(w.snapshots())
		return len(left) == 0
	})
}

func TestWithoutLiveCardsTheLineIsAMessageOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.DisableStreamingCard = true })
	opener := w.start().Say(w.Ann, w.Topics, "@Claude [[say nothing changed]]")
	th := &thread{w, opener, w.Input(w.Claude, opener).Session.ID}
	w.Wait(sim.FromBot, sim.Containing("nothing changed"))
	line := th.ask("[[run echo 1 >a.txt]]", "Turn 2 · 1 file +1 −3")
	w.same("lines", len(w.Messages(sim.WithButton("Undo"))), 1)
	th.press(line, "Undo", turnUndone.With(2).En)
}

func TestOutsideARepositoryNothingIsKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Must(os.RemoveAll(filepath.Join(w.dir, ".git")))
	th, first := w.start().begin("[[run echo x >a.txt]]")
	w.lacks(first.Text, "Turn 1", "snapshot")
	for _, command := range []string{"/diff", "/diff 1", "/undo", "/redo", "/commit x"} {
		th.ask(command, git.NotARepository.En)
	}
	w.Ask(w.Ann, "@Claude /undo", noSessionHere.En)
	_, kept, _ := histories.Load(w.Rig.DB, th.id)
	if _, err := os.Stat(w.snapshots()); err == nil || kept {
		t.Error("something was stored")
	}
}

// holdSnapshots makes the session's snapshots wait, as a huge repository would.
func (th *thread) holdSnapshots() (release func()) {
	vaults, _ := filepath.Glob(filepath.Join(th.snapshots(), th.id, "*", "ready"))
	vault, err := os.Open(filepath.Dir(vaults[0]))
	th.Must(err)
	th.Must(syscall.Flock(int(vault.Fd()), syscall.LOCK_EX))
	return func() { th.Must(vault.Close()) }
}

func TestTheAnswerDoesNotWaitForTheSnapshotButTheCardDoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	th, _ := w.begin("[[say hello]]")
	prompt := th.stalled("echo 1 >a.txt", "g")
	release := th.holdSnapshots()
	w.Rig.Model.Release("g")
	w.Wait(sim.After(prompt), sim.Mentioning(w.Ann))
	release()
	w.Contains(th.finished(prompt).Text, "Turn 2 · 1 file")
	for _, call := range w.Calls() {
		if strings.Contains(call.Body, texts.CardReady.En+" ·") && strings.Contains(call.Body, "echo 1") && !strings.Contains(call.Body, "Turn 2") {
			t.Errorf("the finished card was first sent without its line: %s", call.Body)
		}
	}
}

func TestPastItsLimitATurnGoesOnWithoutUndoAndSaysSo(t *testing.T) {
	t.Parallel()
	w := worldOf(t, withPatience(time.Nanosecond)).start()
	th, first := w.begin("[[run echo 1 >a.txt]]")
	w.Contains(first.Text, git.TooSlow.En)
	th.ask("/diff", turnsMissing.With("1").En)
	th.ask("/undo", "Turn 1 has no snapshot")
	th.ask("/undo", nothingToUndo.En)
	w.holds("a.txt", "1\n")
}

func TestTurnsTypedAheadOrInTheTerminalHaveTheirOwnChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	th, _ := w.begin("[[say hello]]")
	opened := func(count int) {
		w.Eventually("the turns to be noted", func() bool {
			h, _, _ := histories.Load(w.Rig.DB, th.id)
			return len(h.Open) == count && h.running() != nil
		})
	}
	th.stalled("echo 2 >a.txt", "second")
	w.Reply(w.Ann, th.opener, "@Claude [[wait third]] [[run echo 3 >b.txt]]")
	opened(2)
	w.Rig.Model.Release("second")
	w.Wait(sim.Containing("Turn 2 · 1 file"))
	w.Rig.Model.Release("third")
	w.Wait(sim.Containing("Turn 3 · 1 file"))
	w.lacks(th.ask("/diff 3", "b.txt").Text, "a.txt")

	w.write("mine.txt", "before the turn\n")
	pane, release, err := w.Rig.Watch(t.Context(), th.id)
	w.Must(err)
	defer release()
	w.Must(pane.Paste(t.Context(), "[[wait local]] [[run echo 4 >c.txt]]"))
	w.Must(pane.Press(t.Context(), terminal.Enter))
	opened(1)
	w.Rig.Model.Release("local")
	w.Wait(sim.Containing("Turn 4 · 1 file"))
}

func TestAnyChangeFitsACard(t *testing.T) {
	for _, shape := range []struct {
		files, lines, width int
		whole               bool
	}{{1, 1, 1, true}, {1, 300, 330, false}, {8, 20, 1, true}, {21, 1, 1, false}, {1000, 1, 330, false}} {
		var files []git.File
		for n := range shape.files {
			hunk := git.Hunk{}
			for i := 1; i <= shape.lines; i++ {
				hunk.Lines = append(hunk.Lines, git.Line{Old: i * (i % 2), New: i * (1 - i%2), Text: strings.Repeat("字", shape.width)})
			}
			name := fmt.Sprint(strings.Repeat("目录/", shape.width), n)
			files = append(files, git.File{Path: name, OldPath: name + "_", Added: 1, Hunks: []git.Hunk{hunk}})
		}
		drawn := layOut(files, len(files), texts.Zh, 12<<10)
		all := card.Card{Body: drawn.Body}
		if all.Size() > 12<<10 || all.Elements() > diffElements || drawn.Whole != shape.whole {
			t.Errorf("%+v: %d bytes, %d elements, whole: %v", shape, all.Size(), all.Elements(), drawn.Whole)
		}
	}
}
