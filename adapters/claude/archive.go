package claude

import (
	"bytes"
	"cmp"
	"iter"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"botmux/adapters"
)

// Conversations implements adapters.Archivist.
func (a Adapter) Conversations(env map[string]string) (iter.Seq[adapters.Conversation], error) {
	var skimmer adapters.Skimmer
	paths := adapters.Below(filepath.Join(a.ConfigDir(env), "projects"), 1, ".jsonl")
	return adapters.Newest(paths, func(file adapters.StoredFile) adapters.Conversation { return skim(&skimmer, file) }), nil
}

// skim reads a transcript's two ends. The CLI repeats the title near the end, where the latest directory is too.
func skim(skimmer *adapters.Skimmer, file adapters.StoredFile) adapters.Conversation {
	const end, firstRecords = 32 << 10, 1 << 20 // the first prompt may follow a long record, or be one
	id := strings.TrimSuffix(file.Name(), ".jsonl")
	if uuid.Validate(id) != nil {
		return adapters.Conversation{} // a subagent's, in older versions
	}
	tail := skimmer.Read(file.Path, file.Size()-end, end)
	found := adapters.Conversation{ID: id, Title: titleIn(tail), Dir: adapters.LastTextAfter(tail, `cwd":`)}
	for _, size := range []int{end / 4, firstRecords} {
		if found.Title != "" && found.Dir != "" {
			return found
		}
		head := skimmer.Read(file.Path, 0, size)
		found.Dir = cmp.Or(found.Dir, adapters.TextAfter(head, `cwd":`))
		if found.Title = cmp.Or(found.Title, titleIn(head)); found.Title == "" {
			found.Title = firstPrompt(head)
		}
	}
	if found.Title == "" {
		return adapters.Conversation{} // nothing was ever asked in it
	}
	return found
}

// titleIn prefers a person's title to the CLI's own. Each mark begins with a rare letter, which makes the search fast.
func titleIn(records []byte) string {
	var named, made string
	const mark = `Title":`
	for at := bytes.Index(records, []byte(mark)); at >= 0; at = bytes.Index(records, []byte(mark)) {
		if text := adapters.TextAfter(records[at:], mark); bytes.HasSuffix(records[:at], []byte(`"custom`)) {
			named = text
		} else if bytes.HasSuffix(records[:at], []byte(`"ai`)) {
			made = text
		}
		records = records[at+len(mark):]
	}
	return cmp.Or(named, made)
}

func firstPrompt(records []byte) (prompt string) {
	for line := range bytes.Lines(records) {
		if bytes.Contains(line, []byte(`"user"`)) {
			if prompt = adapters.FirstPrompt(line, parse); prompt != "" {
				break
			}
		}
	}
	return prompt
}

// Holds implements adapters.Holder.
func (a Adapter) Holds(pid int, env map[string]string) []string {
	if s := readStatus(filepath.Join(a.ConfigDir(env), "sessions", strconv.Itoa(pid)+".json")); s.Conversation != "" {
		return []string{s.Conversation}
	}
	return nil
}

// CanFork implements adapters.Forker.
func (Adapter) CanFork() bool { return true }

// Fork implements adapters.Forker. It makes the copy at once: --fork-session would make
// it with the first prompt, and until then a restart would lose it.
func (a Adapter) Fork(parent adapters.Parent, spec *adapters.LaunchSpec) error {
	path, _ := files{a.ConfigDir(parent.Env), parent.Env["PWD"]}.transcript(parent.ID)
	id, project := uuid.NewString(), files{a.ConfigDir(spec.Env), spec.Dir}.project()
	// The CLI shortens a very long folder's name in a way of its own, and finds a conversation in any folder.
	const longestName = 200
	if len(filepath.Base(project)) > longestName {
		project = filepath.Join(filepath.Dir(project), filepath.Base(filepath.Dir(path)))
	}
	if err := parent.CopyAs(path, filepath.Join(project, id+".jsonl"), id, parse); err != nil {
		return err
	}
	spec.Conversation = id
	return nil
}
