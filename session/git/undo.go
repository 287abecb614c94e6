package git

import "context"

// Restored says what an undo or a redo did with each file of the turn.
type Restored struct {
	Done    []string `json:"done,omitempty"`
	Changed []string `json:"changed,omitempty"` // left alone, because somebody has changed them since
	NotKept []string `json:"notKept,omitempty"` // left alone: submodules, and files too large for a snapshot
}

// Undo takes back what the turn did to the files. It touches neither the index nor any commit.
func (r Repo) Undo(ctx context.Context, turn Turn) (Restored, error) {
	return r.restore(ctx, turn, true)
}

// Redo takes back an undo.
func (r Repo) Redo(ctx context.Context, turn Turn) (Restored, error) {
	return r.restore(ctx, turn, false)
}

func (r Repo) restore(ctx context.Context, turn Turn, back bool) (result Restored, err error) {
	err = r.inVault(ctx, func(j *job) {
		var edits []edit
		for _, e := range j.turnEdits(turn) {
			if back {
				e.from, e.to = e.to, e.from
			}
			if e.touchesModule() {
				result.NotKept = append(result.NotKept, e.path)
			} else {
				edits = append(edits, e)
			}
		}
		j.inFolder(j.Dir, func(f folder) { result.Done, result.Changed = f.apply(edits, true) })
	})
	return result, err
}
