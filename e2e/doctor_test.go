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

func TestEachDeclaredCLIIsProbedAndRunsTheDemo(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	for id, name := range map[string]string{"qwen": "Qwen Code", "pi": "Pi", "copilot": "GitHub Copilot CLI"} {
		t.Run(id, func(t *testing.T) {
			needBrowser(t)
			withRealCLI(t, id, id, func(t *testing.T, w *world) {
				tools := t.TempDir()
				for _, program := range []string{id, "tmux", "node"} {
					must(t, os.Symlink(testtool.Need(t, program), filepath.Join(tools, program)))
				}
				w.env = append(w.env, "PATH="+tools)
				said, _, _ := w.start().try("doctor", "--probe") // its other checks need more on PATH
				expectIn(t, said, "ok       probe: "+name+": ")

				d, b := startDemo(t, os.Getenv("PATH"), "--cli", id, "--mock-model"), newBrowser(t)
				b.open(d.link)
				b.see(".daemon", "The real "+name+", with a mock model")
				b.write("#chat", "Give me a tour of this project")
				b.see("#topic .card:not(:has(header)) td", "Two tests")
				b.write("#topic", "Run the tests and tell me how they went")
				b.see("#topic .card:has(header.orange) pre", "sh test.sh")
				b.click("#topic .card button", "Allow")
				b.see("#topic .card:not(:has(header))", "FAIL greets without a name")
				d.end()
			})
		})
	}
}
