package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/terminal/testtool"
)

func TestNothingIsLostOrDoubledWithTheRealClaudeCode(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		// The wrapper moves the CLI's files, where the user has a hook that refuses some prompts.
		config := filepath.Join(w.home, "elsewhere")
		hook := `if grep -q FORBIDDEN; then echo no secrets here >&2; exit 2; fi`
		must(t, os.Mkdir(config, 0o700))
		for name, content := range map[string]string{
			"claude":        "#!/bin/sh\nexport CLAUDE_CONFIG_DIR=" + config + "\nexec claude \"$@\"\n",
			".claude.json":  `{"hasCompletedOnboarding":true}`,
			"settings.json": `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"` + hook + `"}]}]}}`,
		} {
			must(t, os.WriteFile(filepath.Join(config, name), []byte(content), 0o700))
		}
		w.bots[0]["cliPathOverride"] = filepath.Join(config, "claude")
		w.start()
		topic := w.open("remember the walrus [[say rea]][[say dy]]")
		w.answer(topic, "ready")

		w.reply(topic, "FORBIDDEN words")
		w.reply(topic, "[[say allo]][[say wed]]")
		expectIn(t, w.answer(topic, "no secrets here").Text, "FORBIDDEN words")
		w.answer(topic, "allowed")

		w.reply(topic, "[[wait never]]")
		w.reach("never")
		w.reply(topic, "queued-one")
		w.reply(topic, "queued-two [[say after]][[say wards]]")
		eventually(t, "the CLI to queue both", func() bool {
			return strings.Count(w.screen(w.pane()), "Queued") > 0 && strings.Contains(w.screen(w.pane()), "queued-two")
		})
		w.reply(topic, "/restart")
		w.answer(topic, "afterwards")
		expect(t, "the conversation was kept", w.lastRequest().Contains("remember the walrus"), true)
		expect(t, "submissions", [2]int{w.submissions("queued-one"), w.submissions("queued-two")}, [2]int{1, 1})

		w.reply(topic, "/context")
		w.answer(topic, "Context usage")
		w.reply(topic, "opening\n"+strings.Repeat("short line\n", 20_000)+"[[say hu]][[say ge]]")
		w.answer(topic, "huge")
		expect(t, "lines of the huge message", w.submissions("short line"), 20_000)
		expect(t, "answers to the message behind the refused one", w.answers(topic, "allowed"), 1)
		expect(t, "the model saw the refused one", w.submissions("FORBIDDEN"), 0)
	})
}

func TestOneBadByteInASessionsRecordCostsOnlyThatSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	topic, other := w.open("unlucky [[say one]]"), w.open("[[say two]]")
	w.settled(topic)
	w.settled(other)
	w.stop()
	path := filepath.Join(w.home, "data", "botmux.db")
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.ReplaceAll(content, []byte(`"lark","title":"unlucky`), []byte(`"lark"!"title":"unlucky`)), 0o600))

	w.start()
	w.answer(topic, "已被单独保存")
	expectIn(t, w.botmux("list", "--json"), `"failed"`)
	report, _, _ := w.try("doctor")
	expectIn(t, report, "set aside")
	w.reply(other, "[[say unharmed]]")
	w.answer(other, "unharmed")
	w.reply(topic, "/close")
	eventually(t, "its CLI to end", func() bool { return len(w.panes()) == 1 })
	w.reply(topic, "[[say afresh]]")
	w.answer(topic, "afresh")
	w.botmux("delete", "all")
}
