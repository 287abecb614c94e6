package pty

import (
	"os"
	"syscall"
	"testing"

	"botmux/terminal"
)

func TestClosingTheBackendWaitsUntilEveryProgramHasEnded(t *testing.T) {
	var backend Backend
	var pids []int
	for _, id := range []string{"a", "b"} {
		p, err := backend.Start(t.Context(), terminal.Spec{ID: id, Dir: t.TempDir(), Argv: []string{"/bin/sleep", "600"}, Env: os.Environ()})
		if err != nil {
			t.Fatal(err)
		}
		pids = append(pids, p.PID())
	}
	if err := backend.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, pid := range pids {
		if syscall.Kill(pid, 0) == nil {
			t.Errorf("process %d is still there", pid)
		}
	}
}
