package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/lark/sim"
)

// BenchmarkSnapshots compares turns that each edit three files of a repository with the same turns outside one, in alternation.
func BenchmarkSnapshots(b *testing.B) {
	for _, size := range []struct {
		files  int
		target string
	}{{1000, "25 ms"}, {100_000, "400 ms"}} {
		b.Run(fmt.Sprint(size.files), func(b *testing.B) {
			plain, w := newWorld(b), newWorld(b)
			fillRepository(b, w.work, size.files)
			plainTopic, topic := plain.start().open("[[say warm]]"), w.start().open("[[say warm]]")
			plain.answer(plainTopic, "warm")
			w.answer(topic, "warm")
			time.Sleep(10 * rest) // the first snapshot goes on behind the turn
			var floor, with turnTimes
			for i := range 21 {
				floor.take(plain, plainTopic, i)
				with.take(w, topic, i)
			}
			expect(b, "turns with their figures", len(w.Messages(isTurnCard, sim.Containing("3 个文件"))), 21)
			name := fmt.Sprintf("%d files, ", size.files)
			report("no repository, message to prompt", floor.prompt, "")
			report(name+"message to prompt", with.prompt, "")
			report(name+"delay of the prompt", (with.prompt.percentile(50) - floor.prompt.percentile(50)).Round(100*time.Microsecond), size.target)
			report("no repository, last token to answer", floor.answer, "")
			report(name+"last token to answer", with.answer, "the same")
			report(name+"Feishu calls, with and without", fmt.Sprint(with.calls, " and ", floor.calls), "the same")
		})
	}
}

type turnTimes struct {
	prompt, answer samples
	calls          int
}

func (t *turnTimes) take(w *world, topic sim.Message, i int) {
	time.Sleep(rest)
	done, calls, began := fmt.Sprintf("done-%d.", i), w.QuotaUsed(), time.Now()
	w.reply(topic, fmt.Sprintf("[[run echo %d | tee a b c]] [[say %s]]", i, done))
	answer := w.answer(topic, done)
	w.settled(topic)
	t.prompt, t.answer = append(t.prompt, w.request(done).At.Sub(began)), append(t.answer, answer.Created.Sub(w.lastRequest().Done))
	t.calls += w.QuotaUsed() - calls
}

func fillRepository(b *testing.B, dir string, files int) {
	yesterday := time.Now().Add(-24 * time.Hour)
	for n := range files {
		path := filepath.Join(dir, fmt.Sprintf("pkg%d/sub%d/file%d.go", n/500, n/20, n))
		must(b, os.MkdirAll(filepath.Dir(path), 0o755))
		must(b, os.WriteFile(path, []byte(strings.Repeat(fmt.Sprintln("line of file", n), 40)), 0o644))
		must(b, os.Chtimes(path, yesterday, yesterday))
	}
	commitAll(b, dir)
}
