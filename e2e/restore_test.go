package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnEmptiedDatabaseIsRestoredWithNothingLostOrRepeated(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	topic := w.open("[[say answered before]]")
	w.answer(topic, "answered before")
	w.reply(topic, "[[wait lost]] [[say answered after]]")
	w.reach("lost")
	cli, database := w.pane(), filepath.Join(w.home, "data", "botmux.db")
	w.kill()
	must(t, os.Truncate(database, 0))

	_, refusal, status := w.try("run")
	expect(t, "exit status", status, 1)
	expectIn(t, refusal, "the file is empty")
	findings, _, _ := w.try("doctor")
	expectIn(t, findings, "run `botmux restore`")
	expectIn(t, w.botmux("restore"), database+".damaged-")

	w.start()
	w.model.Release("lost")
	w.answer(topic, "answered after")
	w.settled(topic)
	expect(t, "the CLI", w.pane(), cli)
	expect(t, "answers", w.answers(topic, ""), 2)
	expect(t, "submissions", w.submissions("answered before")+w.submissions("answered after"), 2)

	w.stop()
	must(t, os.RemoveAll(filepath.Dir(database)))
	_, refusal, status = w.try("run")
	expect(t, "exit status with no data at all", status, 1)
	expectIn(t, refusal, "1 CLI(s) still run")
}
