package e2e

import (
	"archive/zip"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/lark/sim"
)

var newFixture = flag.String("new-fixture", "", "write this build's data to this file, such as testdata/format-2.zip, and test it too")

// oldWorld is the tenant of every fixture. The simulator gives it the same ids each time.
func oldWorld(t *testing.T) (w *world, bob *sim.Account, topic sim.Message) {
	w = newWorld(t, settings{"defaultWorkingDir": "/"})
	bob = w.AddUser("Bob")
	w.Join(w.group, bob, w.ann)
	return w, bob, w.Send(sim.Draft{From: w.ann, Chat: w.group, Content: sim.Text("@Claude an old topic [[say hello]]"), Hold: true})
}

// Each fixture is the data folder that a released botmux left when it was killed. None may ever be changed or removed.
func TestTheDataOfEveryReleasedFormatOpensWhole(t *testing.T) {
	t.Parallel()
	if *newFixture != "" {
		writeFixture(t, *newFixture)
	}
	fixtures, _ := filepath.Glob("testdata/format-*.zip")
	expect(t, "there are fixtures", len(fixtures) > 0, true)
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			w, bob, topic := oldWorld(t)
			// The bot is a member, or else a call about one of these ids would tell it that it has left its group.
			elsewhere := w.AddChat("Elsewhere", sim.Group, w.ann, bob, w.bot)
			for range 100 {
				w.Say(w.ann, elsewhere, "uses up the ids that the fixture has seen")
			}
			archive, err := zip.OpenReader(fixture)
			must(t, err)
			defer archive.Close()
			must(t, os.CopyFS(filepath.Join(w.home, "data"), archive))
			w.start()

			w.answer(topic, "这一轮被中断")
			w.answer(topic, "Total cost") // the message that was waiting
			w.Reply(bob, topic, "[[say an oncall member may talk]]")
			w.answer(topic, "an oncall member may talk")
			w.reply(topic, "/oncall status")
			w.answer(topic, "/usr")
			expect(t, "answers to the old topic's first message", w.answers(topic, "hello"), 0)
			expectIn(t, w.botmux("list", "--plain"), "an old topic")
			expectIn(t, w.botmux("schedule", "list"), "water the plants")
			expectIn(t, w.botmux("workflow", "ls", "--all"), "announce")
			closed, err := os.ReadFile(filepath.Join(w.home, "data", "closed-session"))
			must(t, err)
			w.botmux("resume", strings.TrimSpace(string(closed)))
			expectIn(t, w.botmux("list", "--plain"), "a closed topic")
		})
	}
}

func writeFixture(t *testing.T, path string) {
	w, _, topic := oldWorld(t)
	w.start().Push(topic)
	w.answer(topic, "hello")
	other := w.open("a closed topic [[run echo $BOTMUX_SESSION_ID > $SESSION_DATA_DIR/closed-session]] [[say bye]]")
	w.answer(other, "bye")
	w.reply(other, "/close")
	w.Wait(sim.Under(other), sim.WithButton("恢复会话"))
	w.reply(topic, "/oncall bind /usr")
	w.answer(topic, "/usr")
	w.reply(topic, "/schedule 每天9点 water the plants")
	w.Wait(sim.Under(topic), sim.FromBot, sim.Containing("water the plants"))
	w.botmux("schedule", "pause", w.onlyTask().ID)
	w.gateCard(w.open(`/workflow run announce topic="the 1.4 release"`), "Version 1.4")
	w.reply(topic, "[[wait never]]")
	w.reach("never")
	w.reply(topic, "/context")
	w.Wait(sim.Under(topic), sim.WithButton("停止"), sim.Containing("排队"))
	w.kill()

	data := filepath.Join(w.home, "data")
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(t, err)
	archive := zip.NewWriter(file)
	must(t, errors.Join(archive.AddFS(os.DirFS(data)), archive.Close(), file.Close()))
}
