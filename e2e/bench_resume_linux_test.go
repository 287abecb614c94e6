package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"botmux/lark/sim"
)

// BenchmarkResume searches 5,000 conversations of each real CLI, from the command to the list. They are
// copies of one that the CLI wrote itself: hard links, or in OpenCode's database rows.
func BenchmarkResume(b *testing.B) {
	for id, cli := range realByHand {
		b.Run(id, func(b *testing.B) {
			withRealCLI(b, id, strings.Fields(cli.command)[0], func(b *testing.B, w *world) {
				topic := w.start().open("[[say hello]]")
				w.answer(topic, "hello")
				w.Wait(sim.After(w.reply(topic, "/close")), sim.WithButton("恢复会话"))
				eventually(b, "the CLI to end", func() bool { return len(w.panes()) == 0 })
				multiply(b, w, id, 5000)
				for what, query := range map[string]string{"the newest": "", "a word that none has": " nowhere"} {
					var times samples
					for range 5 {
						began := time.Now()
						w.Wait(sim.After(w.reply(topic, "/resume"+query)), sim.Titled("接着哪段对话"))
						times = append(times, time.Since(began))
					}
					report("/resume, "+id+", "+what, times, "1 s")
				}
			})
		})
	}
}

func multiply(b *testing.B, w *world, cli string, count int) {
	if cli == "opencode" {
		insert := exec.Command("opencode", "db", "--pure", fmt.Sprintf(`with recursive n(i) as (select 1 union all select i + 1 from n where i < %d)
			insert into session (id, project_id, slug, directory, title, version, time_created, time_updated)
			select id || i, project_id, slug, directory, title || i, version, time_created, time_updated from session, n`, count))
		insert.Env = w.env
		must(b, insert.Run())
		return
	}
	pattern := map[string]string{"claude-code": ".claude/projects/*/*.jsonl", "codex": ".codex/sessions/*/*/*/*.jsonl", "gemini": ".gemini/tmp/*/chats/*.jsonl"}[cli]
	paths, _ := filepath.Glob(filepath.Join(strings.TrimPrefix(w.env[0], "HOME="), pattern))
	expect(b, "transcripts", len(paths), 1)
	prefix := map[string]string{"codex": "rollout-", "gemini": "session-"}[cli]
	for range count {
		must(b, os.Link(paths[0], filepath.Join(filepath.Dir(paths[0]), prefix+uuid.NewString()+".jsonl")))
	}
}
