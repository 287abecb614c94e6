package changes

import (
	"path/filepath"
	"slices"
	"strings"

	"botmux/session/git"
)

// Another machine may answer anything. These take only what git could have said, so that the code
// behind them can store it and put it on a card. The link itself limits how long a list may be.
const (
	longestPath = 4096
	longestName = 1024
	mostFiles   = 1000 // of a git.Change
	mostCommits = 100
)

func every[T any](items []T, sound func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !sound(item) })
}

func soundName(name string) bool { return len(name) <= longestName }

func soundNames(names ...string) bool { return every(names, soundName) }

func soundPath(path string) bool { return len(path) <= longestPath && !strings.Contains(path, "\x00") }

func soundPaths(paths []string) bool { return len(paths) <= mostFiles && every(paths, soundPath) }

func soundLists(lists ...[]string) bool {
	return every(lists, func(paths []string) bool { return every(paths, soundPath) })
}

// soundDir takes only the one spelling of a directory, since that becomes a key.
func soundDir(dir string) bool {
	return soundPath(dir) && filepath.IsAbs(dir) && filepath.Clean(dir) == dir
}

// soundID takes an object's full name.
func soundID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

func soundLink(link string) bool {
	return link == "" || len(link) <= longestPath && (strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://"))
}

func soundRepo(r git.Repo) bool {
	return every([]string{r.Dir, r.GitDir, r.CommonDir}, soundDir) && soundPath(r.Store) && soundNames(r.Format, r.Remote, r.RemotePin, r.LayoutPin)
}

func soundOpening(t git.Turn) bool {
	return soundID(t.Before) && t.After == "" && len(t.Only) == 0 && soundPaths(t.Except)
}

func soundOutcome(o outcome) bool { return soundID(o.After) && soundChange(o.Change) }

func soundFiles(files []git.File) bool {
	return len(files) <= mostFiles && every(files, func(f git.File) bool {
		return soundPath(f.Path) && soundPath(f.OldPath) && len(f.Status+f.Kind+f.OldMode+f.Mode) < 40
	})
}

func soundChange(c git.Change) bool {
	return soundNames(c.From, c.To) && c.Count >= len(c.Files) && soundFiles(c.Files) && every(c.Files, func(f git.File) bool { return len(f.Hunks) == 0 })
}

func soundPatch(patch []byte) bool { return len(patch) <= maxPatch }

func soundRestored(r git.Restored) bool { return soundLists(r.Done, r.Changed, r.NotKept) }

func soundTip(t tip) bool {
	return (t.Revision == git.Revision{} || soundID(t.ID)) && soundName(t.Branch)
}

func soundCommitted(c git.Committed) bool { return soundID(c.ID) && soundChange(c.Change) }

func soundCommits(commits []git.Revision) bool {
	return len(commits) <= mostCommits && every(commits, func(r git.Revision) bool { return soundID(r.ID) })
}

func soundPlace(p git.Place) bool { return soundDir(p.Dir) && soundName(p.Branch) }

func soundWorktree(w git.Worktree) bool {
	return soundRepo(w.Repo) && soundDir(w.Source) && soundNames(w.Branch, w.Target)
}

func soundLoss(l git.Loss) bool {
	return soundLists(l.Files, l.Ignored) && soundCommits(l.Commits) && soundName(l.Token)
}

func soundProposal(p git.Proposal) bool {
	return soundNames(p.Branch, p.Head, p.Target, p.TargetHead) && soundCommits(p.Commits) && soundChange(p.Change) && soundLists(p.Conflicts, p.Uncommitted)
}

func soundMerged(m git.Merged) bool { return soundID(m.ID) && soundLists(m.Changed) }

func soundOutgoing(o git.Outgoing) bool {
	return soundName(o.Branch) && len(o.Commits) > 0 && soundCommits(o.Commits) && soundLists(o.Uncommitted)
}

func soundPushed(p git.Pushed) bool {
	return soundID(p.Head) && soundNames(p.Branch, p.Base, p.Tool) && soundLink(p.Project) && soundLink(p.Link)
}

func soundRequest(r git.Request) bool {
	return soundLink(r.URL) && (r.Reason == nil || len(r.Reason.Zh) <= longestPath && len(r.Reason.En) <= longestPath)
}
