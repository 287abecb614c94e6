package codex

import (
	"bytes"
	"encoding/json"
	"iter"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/bridge/tail"
	"botmux/terminal/process"
)

// Conversations implements adapters.Archivist.
func (Adapter) Conversations(env map[string]string) (iter.Seq[adapters.Conversation], error) {
	var skimmer adapters.Skimmer
	names := threadNames(home(env))
	return adapters.Newest(adapters.Below(filepath.Join(home(env), "sessions"), 3, ".jsonl"), func(file adapters.StoredFile) adapters.Conversation {
		const headerStart = 4 << 10 // the model's instructions follow, and fill the rest of the header
		head := skimmer.Read(file.Path, 0, headerStart)
		if source := adapters.TextAfter(head, `"thread_source":`); source != "" && source != "user" {
			return adapters.Conversation{}
		}
		id := idOf(file.Path)
		found := adapters.Conversation{ID: id, Title: names[id], Dir: adapters.TextAfter(head, `"cwd":`)}
		// Instructions and tools, about 70 KB of them, stand before the first prompt.
		for size := 80 << 10; found.Title == "" && size < 1<<20; size *= 8 {
			found.Title = firstPrompt(skimmer.Read(file.Path, 0, size))
		}
		return found
	}), nil
}

func firstPrompt(records []byte) string {
	if _, rest, found := bytes.Cut(records, []byte(`UserMessage"`)); found {
		return adapters.TextAfter(rest, `"text":`)
	}
	_, rest, _ := bytes.Cut(records, []byte(`"user_message"`)) // in older versions
	return adapters.TextAfter(rest, `"message":`)
}

// threadNames returns the titles that Codex or a person has given, by conversation. The last one counts.
func threadNames(home string) map[string]string {
	names := map[string]string{}
	for offset, more := int64(0), true; more; {
		var err error
		offset, more, err = tail.Read(filepath.Join(home, "session_index.jsonl"), offset, func(line []byte) {
			names[adapters.TextAfter(line, `"id":`)] = adapters.TextAfter(line, `"thread_name":`)
		})
		more = more && err == nil // first prompts then stand in
	}
	return names
}

// idOf returns the conversation whose rollout is at path, or "" if that is no rollout.
func idOf(path string) string {
	const length = 36
	name, is := strings.CutPrefix(strings.TrimSuffix(filepath.Base(path), ".jsonl"), "rollout-")
	if !is || len(name) < length {
		return ""
	}
	return name[len(name)-length:]
}

// Holds implements adapters.Holder.
func (Adapter) Holds(pid int, _ map[string]string) (conversations []string) {
	for _, path := range process.OpenFiles(pid) {
		if id := idOf(path); id != "" {
			conversations = append(conversations, id)
		}
	}
	return conversations
}

// CanFork implements adapters.Forker.
func (Adapter) CanFork() bool { return true }

// Fork implements adapters.Forker. It copies the rollout: one made by `codex fork`
// only points into its parent's, and so could not be taken into a sandbox.
func (Adapter) Fork(parent adapters.Parent, spec *adapters.LaunchSpec) error {
	id, err := uuid.NewV7()
	if err != nil {
		return err
	}
	name := time.Now().Format("2006/01/02/rollout-2006-01-02T15-04-05-") + id.String() + ".jsonl"
	if err := parent.CopyAs(locate(home(parent.Env), parent.ID), filepath.Join(home(spec.Env), "sessions", name), id.String(), parseStarts); err != nil {
		return err
	}
	spec.Conversation = id.String()
	return nil
}

// parseStarts has a prompt begin with the first of its records. Codex keeps the model's copy of it ahead of the one that parse reads.
func parseStarts(line []byte) []bridge.Event {
	var r record
	if json.Unmarshal(line, &r) == nil && (r.Payload.Type == "task_started" || r.Payload.Role == "user") {
		return []bridge.Event{{Kind: bridge.Prompt, At: r.Timestamp}}
	}
	return parse(line)
}
