package gemini

import (
	"bytes"
	"iter"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"botmux/adapters"
)

// Conversations implements adapters.Archivist.
func (Adapter) Conversations(env map[string]string) (iter.Seq[adapters.Conversation], error) {
	var skimmer adapters.Skimmer
	var paths []string
	projects := map[string]string{} // by the folder of their chats
	for project, slug := range adapters.FirstRecord[struct{ Projects map[string]string }](filepath.Join(home(env), "projects.json")).Projects {
		chats := filepath.Join(home(env), "tmp", filepath.Base(slug), "chats")
		projects[chats], paths = project, append(paths, adapters.Below(chats, 0, ".jsonl")...)
	}
	return adapters.Newest(paths, func(file adapters.StoredFile) adapters.Conversation {
		const end = 2 << 10 // where Gemini adds a summary, once the conversation is over
		found := adapters.Conversation{Dir: projects[filepath.Dir(file.Path)]}
		found.Title = adapters.LastTextAfter(skimmer.Read(file.Path, file.Size()-end, end), `{"$set":{"summary":`)
		// The first prompt follows a description of the project, which may be long.
		for size := 16 << 10; size <= 1<<20 && (found.ID == "" || found.Title == ""); size *= 8 {
			head := skimmer.Read(file.Path, 0, size)
			if adapters.TextAfter(head[:min(len(head), end)], `"kind":`) == "subagent" {
				return adapters.Conversation{}
			}
			if found.ID = adapters.TextAfter(head, `"sessionId":`); found.Title == "" {
				found.Title = firstPrompt(head)
			}
		}
		if found.Title == "" {
			return adapters.Conversation{} // nothing was ever asked in it
		}
		return found
	}), nil
}

// firstPrompt decodes only the records that may be one.
func firstPrompt(records []byte) (prompt string) {
	for line := range bytes.Lines(records) {
		start := line[:min(len(line), 200)]
		if bytes.Contains(start, []byte(`"user"`)) && !bytes.Contains(start, []byte("<session_context>")) {
			if prompt = adapters.FirstPrompt(line, parse); prompt != "" {
				break
			}
		}
	}
	return prompt
}

// CanFork implements adapters.Forker.
func (Adapter) CanFork() bool { return true }

// Fork implements adapters.Forker. Gemini has no way of its own, but resumes a copy that lies among a directory's chats.
func (Adapter) Fork(parent adapters.Parent, spec *adapters.LaunchSpec) error {
	id, path, target := uuid.NewString(), chatsOf(parent.Env, parent.Env["PWD"]).locate(parent.ID), chatsOf(spec.Env, spec.Dir)
	if path == "" {
		return adapters.ErrNoConversation
	}
	if err := target.create(); err != nil {
		return err
	}
	// A resume makes a short-lived file that is named after its minute, and locate must find the copy to be the older.
	name := time.Now().UTC().Add(-time.Minute).Format("session-2006-01-02T15-04-") + id[:8] + ".jsonl"
	if err := parent.CopyAs(path, filepath.Join(target.dir, name), id, parse); err != nil {
		return err
	}
	spec.Conversation = id
	return nil
}
