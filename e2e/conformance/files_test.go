package conformance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/terminal/panetest"
)

func TestAnEditsApprovalShowsItsFileLineNumbersAndContext(t *testing.T) {
	with(t, map[string]string{
		"claude-code": `[[tool Read {"file_path":"{path}"}]][[tool Edit {"file_path":"{path}","old_string":"row 15","new_string":"fifteen"}]]`,
		"codex":       "[[run apply_patch <<'END'\n*** Begin Patch\n*** Update File: {path}\n@@\n-row 15\n+fifteen\n*** End Patch\nEND]]",
		"gemini":      `[[tool replace {"file_path":"{path}","instruction":"spell it","old_string":"row 15","new_string":"fifteen"}]]`,
		"opencode":    `[[tool read {"filePath":"{path}"}]][[tool edit {"filePath":"{path}","oldString":"row 15","newString":"fifteen"}]]`,
	}, func(t *testing.T, tr trial, edit string) {
		path, rows := filepath.Join(tr.Dir, "rows.txt"), ""
		for i := range 30 {
			rows += fmt.Sprintln("row", i+1)
		}
		adaptertest.Write(t, path, rows)
		if tr.adapter.Traits().ID == "codex" {
			tr.set(t, setting{codexConfig, `sandbox_mode = "read-only"`})
		}
		chat := tr.withApprovals()
		chat.Say(strings.ReplaceAll(edit, "{path}", path))
		got := asked(chat, adapters.Permission).Dialog
		numbered := strings.Contains(got.Detail, "@@ -12,7 +12,7 @@\n row 12\n") || strings.Contains(got.Detail, "@@ -11,9 +11,9 @@\n row 11\n")
		if got.Language != "diff" || !strings.HasPrefix(got.Detail, "--- "+path+"\n+++ "+path+"\n") || !numbered ||
			!strings.Contains(got.Detail, " row 14\n-row 15\n+fifteen\n row 16\n") {
			t.Errorf("%+v", got)
		}
	})
}

func TestAnApprovalHoldsTheWholeOfALongCommand(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		command := "touch " + strings.Repeat("a-long-name ", 60) + strings.Repeat("\ntouch more", 60) + " && rm -f x"
		chat := tr.withApprovals()
		chat.Say("[[run " + command + "]]")
		if got := asked(chat, adapters.Permission).Dialog; got.Detail != command {
			t.Errorf("%+v\n%s", got, chat.Screen())
		}
	}, approvals, questions)
}

func TestTheAgentReadsItsOwnAttachmentsUnaskedAndNoOthers(t *testing.T) {
	with(t, map[string]string{
		"claude-code": `[[tool Read {"file_path":"{path}"}]]`,
		"gemini":      `[[tool read_file {"file_path":"{path}"}]]`,
		"opencode":    `[[tool read {"filePath":"{path}"}]]`,
		"codex":       `[[tool exec_command {"cmd":"cat '{path}'"}]]`,
	}, func(t *testing.T, tr trial, read string) {
		sent, other := tr.inHome("attachments/om_1/错误 log.txt"), tr.inHome("attachments/om_2/other.txt")
		adaptertest.Write(t, sent, "disk on fire")
		adaptertest.Write(t, other, "none of its business")
		chat := tr.withApprovals()
		tr.exchange(t, chat, "apple") // so the file comes after the launch
		input := session.Input{Text: strings.ReplaceAll(read, "{path}", sent), Files: []string{sent}}
		input.Ref = "sent"
		panetest.Must(t, tr.DB.Update(func(tx *store.Tx) error { return tr.Submit(tx, chat.ID, input) }))
		if got := chat.Answer(input.Ref); !strings.Contains(got, "disk on fire") || len(sessiontest.Heard[session.Request](chat)) > 0 {
			t.Fatalf("%s\n%+v", got, sessiontest.Heard[session.Request](chat))
		}
		if tr.adapter.Traits().ID == "codex" {
			return // its sandbox reads everything
		}
		ref := chat.Say(strings.ReplaceAll(read, "{path}", other))
		chat.Until("a question or a refusal", func() bool {
			return len(sessiontest.Heard[session.Request](chat)) > 0 || slices.ContainsFunc(sessiontest.Heard[session.Answer](chat), func(a session.Answer) bool {
				return a.To[0].Ref == ref && !strings.Contains(a.Text, "none of its business")
			})
		})
	})
}
