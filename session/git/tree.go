package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	modeFile    = "100644"
	modeProgram = "100755"
	modeLink    = "120000"
	modeModule  = "160000"
)

// An entry is one state of a path. The zero value says that nothing is there.
type entry struct{ mode, id string }

func (e entry) regular() bool { return e.mode == modeFile || e.mode == modeProgram }

// An edit takes a path from one state to another.
type edit struct {
	path     string
	from, to entry
}

func (e edit) touchesModule() bool { return e.from.mode == modeModule || e.to.mode == modeModule }

// parseRaw reads a line such as ":100644 100644 ID ID M".
func parseRaw(line string) (from, to entry, status byte) {
	fields := strings.Fields(line[1:])
	state := func(mode, id string) entry {
		if mode == "000000" {
			return entry{}
		}
		return entry{mode, id}
	}
	return state(fields[0], fields[2]), state(fields[1], fields[3]), fields[4][0]
}

// edits compares two trees.
func (g runner) edits(from, to string) (edits []edit) {
	items := g.list("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--end-of-options", from, to, "--")
	for i := 0; i+1 < len(items); i += 2 {
		from, to, _ := parseRaw(items[i])
		edits = append(edits, edit{items[i+1], from, to})
	}
	return edits
}

// staged reads an index. A path in conflict has a state that equals no other.
func (g runner) staged() map[string]entry {
	entries := map[string]entry{}
	for _, item := range g.list("ls-files", "-z", "--stage") {
		state, path, _ := strings.Cut(item, "\t")
		if fields := strings.Fields(state); fields[2] == "0" {
			entries[path] = entry{fields[0], fields[1]}
		} else {
			entries[path] = entry{mode: "conflict"}
		}
	}
	return entries
}

// stage sets entries of an index.
func (g runner) stage(entries map[string]entry) {
	var removals, others []string
	for path, e := range entries {
		// A removal also clears a conflict, and the flags that tell git not to look.
		removals = append(removals, fmt.Sprintf("0 %s\t%s", g.noID(), path))
		if e != (entry{}) {
			others = append(others, fmt.Sprintf("%s %s\t%s", e.mode, e.id, path))
		}
	}
	if len(entries) > 0 {
		g.input(joined(removals)+joined(others)).run("update-index", "-z", "--index-info")
	}
}

// tree returns base, which may be "", with the entries set.
func (g runner) tree(base string, entries map[string]entry) string {
	g = g.index(g.temp())
	if base != "" {
		g.run("read-tree", base)
	}
	g.stage(entries)
	return g.line("write-tree", "--missing-ok")
}

func (r Repo) noID() string {
	if r.Format == "sha256" {
		return strings.Repeat("0", 64)
	}
	return strings.Repeat("0", 40)
}

// replay applies the edits of one path to a state that may hold other work, or lack
// some that they were made on. It reports false where the two touch the same lines.
func (g runner) replay(state entry, edits []edit) (entry, bool) {
	for i, e := range slices.Backward(edits) {
		if e.to == state {
			edits = edits[i+1:] // it has those already
			break
		}
	}
	for i := 0; i < len(edits); i++ {
		from := edits[i].from
		for i+1 < len(edits) && edits[i+1].from == edits[i].to {
			i++
		}
		var clean bool
		if state, clean = g.mergeFile(state, from, edits[i].to); !clean {
			return edits[len(edits)-1].to, false
		}
	}
	return state, true
}

func (g runner) mergeFile(ours, base, theirs entry) (entry, bool) {
	switch {
	case ours == base:
		return theirs, true
	case theirs == base || theirs == ours:
		return ours, true
	case !ours.regular() || !base.regular() || !theirs.regular():
		return entry{}, false
	}
	merged := ours
	if theirs.mode != base.mode {
		merged.mode = theirs.mode
	}
	if ours.id == base.id {
		return entry{merged.mode, theirs.id}, true
	}
	args := []string{"merge-file", "-p"}
	for _, e := range []entry{ours, base, theirs} {
		args = append(args, g.temp())
		g.write(args[len(args)-1], g.run("cat-file", "blob", e.id))
	}
	content, _, code := g.exec("git", args...)
	if code != 0 {
		return entry{}, false
	}
	merged.id = g.input(content).line("hash-object", "-w", "--stdin")
	return merged, true
}

// copyIndex returns a copy of the user's index.
func (j *job) copyIndex() string {
	path := j.temp()
	j.copyFile(j.GitDir, "index", filepath.Dir(path), filepath.Base(path))
	return path
}

// copySharedIndex brings along the other half of a split index.
func (j *job) copySharedIndex(dir string) {
	items, _ := os.ReadDir(j.GitDir)
	for _, item := range items {
		if strings.HasPrefix(item.Name(), "sharedindex.") {
			j.copyFile(j.GitDir, item.Name(), dir, item.Name())
		}
	}
}

const indexLock = "index.lock"

// editIndex holds git's lock on the user's index while work edits a copy, which
// then replaces it. The lock is a link to the purpose, so that a repeat after a kill
// knows it for its own. Until then it keeps the user from committing half of the work.
func (j *job) editIndex(purpose string, work func(runner)) {
	j.inFolder(j.GitDir, func(f folder) {
		if !j.holdsIndex(purpose) && f.Symlink(purpose, indexLock) != nil {
			j.fail(busy.With(filepath.Join(j.GitDir, indexLock)))
			return
		}
		defer f.Remove(indexLock) //nolint:errcheck // a repeat removes it
		path := j.copyIndex()
		work(j.work().index(path))
		j.copyFile(filepath.Dir(path), filepath.Base(path), j.GitDir, "index")
	})
}

func (r Repo) holdsIndex(purpose string) bool {
	holder, _ := os.Readlink(filepath.Join(r.GitDir, indexLock))
	return holder == purpose
}
