package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/adapters"
	"botmux/session"
)

func TestAMessageInMidTurnOutlastsARefusedCommandInTheSandbox(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		tr.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
		tr.Run()
		chat := tr.openConfined()
		first := chat.Say("[[run touch allowed]][[wait apple]][[run touch denied]]")
		allowed := asked(chat, adapters.Permission)
		decide(chat, allowed, adapters.Decision{Allow: true})
		second := tr.sayAhead(chat, "apple")
		tr.model.Release("apple")
		decide(chat, asked(chat, adapters.Permission, allowed), adapters.Decision{})
		chat.Notice(first)
		expect(t, chat, second, "apple")
		tr.sentOnce(t, "apple")
		if _, err := os.Stat(filepath.Join(tr.Dir, "denied")); err == nil {
			t.Error("the denied command ran")
		}
		settledOnce(t, chat)
	}, []string{"codex", "opencode"})
}
