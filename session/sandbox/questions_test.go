package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"botmux/bridge/tail"
	"botmux/terminal/panetest"
)

func TestAnOldYesHoldsOnlyWhileTheDaemonIsAway(t *testing.T) {
	runDir := t.TempDir()
	a, name := &asker{dir: questionsDir(runDir)}, filepath.Join(questionsDir(runDir), "a.test%3A443")
	panetest.Must(t, os.Mkdir(a.dir, 0o700))
	backdate := func(path string) {
		panetest.Must(t, os.WriteFile(path, nil, 0o600))
		panetest.Must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}
	backdate(name + allowed)
	if _, settled := a.look(name); settled {
		t.Fatal("an old yes was not asked about again")
	}
	if backdate(name + asked); !a.ask(t.Context(), "a.test:443") {
		t.Fatal("without a daemon, the host no longer passes")
	}
	files, err := tail.NewWatcher()
	panetest.Must(t, err)
	defer files.Close()
	ctx, stop := context.WithCancel(t.Context())
	Attend(ctx, runDir, files, func(context.Context, string) bool {
		if _, settled := a.look(name); settled {
			t.Error("the old yes holds while an operator is being asked")
		}
		stop()
		return false
	})
}
