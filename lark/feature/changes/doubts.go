package changes

import (
	"path"
	"slices"
	"strings"
	"time"

	"botmux/bridge"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

// doubts are the reasons to think that not all of a turn's change is its agent's. Snapshots
// show what changed and never who did it, so the files are held against the turn's steps.
type doubts struct {
	Shared      bool     `json:"shared,omitempty"`      // another topic worked in the checkout meanwhile
	Topic       string   `json:"topic,omitempty"`       // its title, if it is in the same chat
	Unexplained bool     `json:"unexplained,omitempty"` // a file is not accounted for by any step
	Strangers   []string `json:"strangers,omitempty"`   // no step names these, and somebody else probably wrote them
}

func (d doubts) any() bool { return d.Shared || d.Unexplained || len(d.Strangers) > 0 }

func (c *changes) doubt(info session.Info, repo checkout, done outcome, started time.Time, end ending) (d doubts) {
	own := false
	_ = c.DB.View(func(tx *store.Tx) error {
		own = isWorktree(tx, repo)
		d.Topic, d.Shared = neighbour(tx, info.ID, repo.site(), started)
		return nil
	})
	cli, err := c.CLIs().Find(info.CLI)
	blind := err != nil || cli.Traits().NoTranscript
	d.Unexplained = !own && done.Change.Count > len(done.Change.Files)
	for _, name := range namesIn(done.Change) {
		written, known := done.Written[name]
		if known {
			written = written.Add(-end.Skew)
		}
		named, explained, possible := account(name, written, end)
		possible = possible || blind
		d.Unexplained = d.Unexplained || !possible || !own && !explained // in its own worktree, only evidence counts
		if !named && (!possible || d.Shared) {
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

// neighbour looks for another session that has had a turn in the checkout at site since the given time. Another chat's title stays there.
func neighbour(tx *store.Tx, id, site string, since time.Time) (title string, found bool) {
	here, _, _ := topic.PlaceOf(tx, id)
	_ = histories.Each(tx, "", func(other string, h history) error {
		if other == id || h.Checkout != site {
			return nil
		}
		info, _ := session.Get(tx, other)
		unsettled := slices.ContainsFunc(h.Open, func(o opening) bool { return o.After == "" && (!o.Ahead || info.Status.Busy()) })
		if unsettled || h.Ended.After(since) {
			found = true
			if there, _, _ := topic.PlaceOf(tx, other); there.Chat == here.Chat {
				title = "“" + info.Title + "”"
			}
		}
		return nil
	})
	return title, found
}
