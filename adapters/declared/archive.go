package declared

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/google/uuid"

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
	ids := t.candidates(env)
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
func (a *adapter) CanFork() bool { return len(a.ForkArgs) > 0 || a.portable() }

func (a *adapter) portable() bool { return a.Transcript != nil && a.Transcript.Portable }

// Fork implements adapters.Forker. A fork in another sandbox first gets a copy of its parent's transcript.
func (a *adapter) Fork(parent adapters.Parent, spec *adapters.LaunchSpec) error {
	if len(a.ForkArgs) == 0 {
		id := uuid.NewString()
		if err := a.Transcript.copy(parent, id, spec.Env, spec.Dir); err != nil {
			return err
		}
		spec.Conversation = id
		return nil
	}
	if parent.Env["HOME"] != spec.Env["HOME"] {
		if err := a.Carry(parent.ID, parent.Env, spec.Env); err != nil {
			return err
		}
	}
	spec.Carried = fill(a.ForkArgs, conversationMark, parent.ID)
	return nil
}

// Move implements adapters.Mover.
func (a *adapter) Move(conversation string, env map[string]string, _, to string) error {
	if !a.portable() {
		return nil
	}
	return a.Transcript.copy(adapters.Parent{ID: conversation, Env: env}, conversation, env, to)
}
