package conformance

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/session"
)

func TestApprovingAPlanMovesTheSessionFromPlanningToAsking(t *testing.T) {
	with(t, map[string]string{
		"claude-code": `[[tool ExitPlanMode {}]]`, "codex": subjects(t)["codex"].proposal, "gemini": subjects(t)["gemini"].proposal,
	}, func(t *testing.T, tr trial, proposal string) {
		tr.Run()
		chat := tr.Open(session.Spec{Workspace: session.Workspace{Dir: tr.Dir, Mode: adapters.ModePlan}})
		file := ""
		for _, part := range tr.exchange(t, chat, "apple").Parts {
			file = cmp.Or(regexp.MustCompile(`/\S+/\.claude/plans/[\w-]+\.md`).FindString(part.Text), file)
		}
		adaptertest.Write(t, cmp.Or(file, filepath.Join(tr.inHome(".gemini/tmp/work"), chat.Info().Conversation, "plans/plan.md")), "# Paint it")
		chat.Say(strings.ReplaceAll(proposal, "{plan}", "# Paint it"))
		plan := asked(chat, adapters.Plan)
		pid, before := chat.Info().PID, len(tr.model.Requests())
		decide(chat, plan, adapters.Decision{Allow: true})
		chat.Until("the work to begin", func() bool { return len(tr.model.Requests()) > before })
		chat.Say("[[run touch made]]")
		asked(chat, adapters.Permission)
		if info := chat.Info(); info.Mode != adapters.ModeAsk || info.PID != pid {
			t.Errorf("%+v", info)
		}
	})
}
