package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/terminal/testtool"

	"golang.org/x/sys/unix"
)

func TestAFullDiskRefusesNewWorkUnackedAndLosesNoAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	topic := w.open("[[wait full]] [[say finished meanwhile]]")
	w.reach("full")
	w.Redeliver()
	w.WaitAcked()

	// To the daemon, a limit on the size of files looks like a full disk: every write to the database fails.
	var roomy unix.Rlimit
	must(t, unix.Prlimit(w.daemon.Process.Pid, unix.RLIMIT_FSIZE, nil, &roomy))
	must(t, unix.Prlimit(w.daemon.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 8 << 10, Max: roomy.Max}, nil))
	w.model.Release("full")
	eventually(t, "the checkpoint to fail", func() bool { return strings.Contains(w.output(), "will be restarted") })
	w.reply(topic, "[[say sent when full]]")
	eventually(t, "the message to be refused", func() bool { return strings.Contains(w.output(), "was not acknowledged") })
	expect(t, "unacknowledged events", w.Unacked(), 1)
	expect(t, "answers that could not be recorded", w.answers(topic, ""), 0)

	must(t, unix.Prlimit(w.daemon.Process.Pid, unix.RLIMIT_FSIZE, &roomy, nil))
	w.Redeliver()
	w.answer(topic, "sent when full")
	w.settled(topic)
	expect(t, "answers", w.answers(topic, ""), 2)
	expect(t, "submissions", w.submissions("sent when full"), 1)
}

func TestATopicThatOpensOnAFullDiskIsToldSoAndRunsOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// The daemon gets a mount namespace of its own, in which the CLIs' run directory is a small, full disk.
	run := filepath.Join(w.home, "run", "sessions")
	must(t, os.MkdirAll(run, 0o700))
	w.prefix = []string{
		testtool.Need(t, "unshare"), "-Urm", "sh", "-c",
		`mount -t tmpfs -o size=2m tmpfs "$0" && { cat /dev/zero >"$0/ballast" 2>/dev/null; exec "$@"; }`, run,
	}
	w.start()
	topic := w.open("[[say roomy]][[say  again]]")
	w.answer(topic, "磁盘已满")
	must(t, os.Remove(fmt.Sprintf("/proc/%d/root%s/ballast", w.daemon.Process.Pid, run)))
	w.answer(topic, "roomy")
	expect(t, "answers and notices", w.answers(topic, ""), 2)
}
