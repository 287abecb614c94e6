package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/terminal/testtool"
)

func TestDoctorProbesARealCLIAndNoticesOneThatBreaks(t *testing.T) {
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		tools := t.TempDir()
		for _, name := range []string{"claude", "tmux", "node"} {
			must(t, os.Symlink(testtool.Need(t, name), filepath.Join(tools, name)))
		}
		w.env = append(w.env, "PATH="+tools)
		said := w.start().botmux("doctor", "--probe")
		for _, want := range []string{"ok       probe: Claude Code: ", "ok       botmux-claude: connection", "ok       API calls", w.web} {
			expectIn(t, said, want)
		}
		expect(t, "requests to the user's own model", len(w.model.Requests()), 0)

		must(t, os.Remove(filepath.Join(tools, "claude")))
		must(t, os.WriteFile(filepath.Join(tools, "claude"), []byte("#!/bin/sh\necho unknown option $1; exit 2\n"), 0o700))
		said, _, status := w.try("doctor", "--probe")
		expect(t, "exit status", status, 1)
		expectIn(t, said, "problem  probe: Claude Code: ")
		expectIn(t, said, "unknown option")
	})
}
