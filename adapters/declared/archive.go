package declared

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"

	"botmux/adapters"
)

// opening is how much of a transcript is searched for its first prompt and its directory.
const opening = 64 << 10

// Conversations implements adapters.Archivist. A conversation's title is its first prompt.
func (a *adapter) Conversations(env map[string]string) (iter.Seq[adapters.Conversation], error) {
	t := a.Transcript
	if t == nil || len(a.ResumeArgs) == 0 {
		return nil, errors.ErrUnsupported
	}
	var skimmer adapters.Skimmer
	ids := t.find(env["HOME"], "*")
	return adapters.Newest(slices.Collect(maps.Keys(ids)), func(file adapters.StoredFile) (found adapters.Conversation) {
		for line := range bytes.Lines(skimmer.Read(file.Path, 0, opening)) {
			var record any
			if found.Dir == "" && t.Directory != "" && json.Unmarshal(line, &record) == nil {
				found.Dir = t.Directory.text(record)
			}
			if found.Title = cmp.Or(found.Title, adapters.FirstPrompt(line, t.parse)); found.Title != "" && (found.Dir != "" || t.Directory == "") {
				break
			}
		}
		found.ID = ids[file.Path]
		return found
	}), nil
}

// CanFork implements adapters.Forker.
func (a *adapter) CanFork() bool { return len(a.ForkArgs) > 0 }

// Fork implements adapters.Forker. A fork in another sandbox first gets a copy of its parent's transcript.
func (a *adapter) Fork(parent adapters.Parent, spec *adapters.LaunchSpec) error {
	if parent.Env["HOME"] != spec.Env["HOME"] {
		if err := a.Carry(parent.ID, parent.Env, spec.Env); err != nil {
			return err
		}
	}
	spec.Carried = fill(a.ForkArgs, conversationMark, parent.ID)
	return nil
}
