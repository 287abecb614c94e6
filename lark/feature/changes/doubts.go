package changes

import (
	"path"
	"slices"
	"strings"
	"time"

	"botmux/bridge"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
)

// doubts are the reasons to think that not all of a turn's change is its agent's. Snapshots
// show what changed and never who did it, so the files are held against the turn's steps.
type doubts struct {
	Topic       string   `json:"topic,omitempty"`       // the title of another that worked in the checkout meanwhile
	Unexplained bool     `json:"unexplained,omitempty"` // a file is not accounted for by any step
	Strangers   []string `json:"strangers,omitempty"`   // no step names these, and somebody else probably wrote them
}

func (d doubts) any() bool { return d.Topic != "" || d.Unexplained || len(d.Strangers) > 0 }

func (c *changes) doubt(info session.Info, repo git.Repo, change git.Change, started time.Time, end ending) (d doubts) {
	own := false
	_ = c.DB.View(func(tx *store.Tx) error {
		_, own = topic.WorktreeOf(tx, repo.Dir)
		d.Topic = neighbour(tx, info.ID, repo.Dir, started)
		return nil
	})
	var names []string
	for _, file := range change.Files {
		if names = append(names, file.Path); file.OldPath != "" {
			names = append(names, file.OldPath)
		}
	}
	cli, err := c.CLIs().Find(info.CLI)
	blind := err != nil || cli.Traits().NoTranscript
	written := repo.Written(names)
	d.Unexplained = !own && change.Count > len(change.Files)
	for _, name := range names {
		named, explained, possible := account(name, written[name], end)
		possible = possible || blind
		d.Unexplained = d.Unexplained || !possible || !own && !explained // in its own worktree, only evidence counts
		if !named && (!possible || d.Topic != "") {
			d.Strangers = append(d.Strangers, name)
		}
	}
	return d
}

// account reports whether a step names the file, whether such a step ran when the file was written, and whether any did.
func account(name string, written time.Time, end ending) (named, explained, possible bool) {
	possible = end.Earlier > 0 && (len(end.Steps) == 0 || written.Before(end.Steps[0].Began))
	for _, step := range end.Steps {
		names, ran := mentions(step.Detail, path.Base(name)), during(step, written)
		named, explained, possible = named || names, explained || names && ran, possible || ran
	}
	return named, explained, possible
}

// mentions looks for the name as a whole word, so that "data.txt" does not account for "a.txt".
func mentions(detail, name string) bool {
	return slices.Contains(strings.FieldsFunc(detail, isSeparator), name) || strings.ContainsFunc(name, isSeparator) && strings.Contains(detail, name)
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t/'\"`<>|&;(),=:", r) }

// during is also true where the times are not known.
func during(step bridge.Step, written time.Time) bool {
	// A file system's clock lags, and a CLI rounds its times down.
	from, to := step.Began.Add(-50*time.Millisecond), step.Ended.Add(2*time.Millisecond)
	return written.IsZero() || !step.Ended.After(step.Began) || written.After(from) && written.Before(to)
}

// neighbour returns the title of another session that has had a turn in the checkout since the given time.
func neighbour(tx *store.Tx, id, checkout string, since time.Time) (title string) {
	_ = histories.Each(tx, "", func(other string, h history) error {
		if other == id || h.Checkout != checkout {
			return nil
		}
		info, _ := session.Get(tx, other)
		unsettled := slices.ContainsFunc(h.Open, func(o opening) bool { return o.After == "" && (!o.Ahead || info.Status.Busy()) })
		if unsettled || h.Ended.After(since) {
			title = "“" + info.Title + "”"
		}
		return nil
	})
	return title
}
