package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Deadline is how long a prompt should wait for a snapshot.
	Deadline = 2 * time.Second

	maxFile  = 8 << 20 // a larger file is noticed, but not kept
	maxTotal = 1 << 30 // the bytes, before compression, that a checkout's snapshots may take in
	batch    = 2000    // so many files are kept at a time, so that a snapshot that is cut short is not in vain

	// A file that is not kept is recorded as a submodule whose id begins with this.
	standInMark = "b16f11e0b16f11e0"
)

// vault is the git directory of this checkout's snapshots. Each is a commit with
// no parent. It has the files' bytes as they are, with no filter applied, and its
// message lists what was there but ignored.
func (r Repo) vault() string { return filepath.Join(r.Store, digest(r.Dir)[:16]) }

func (j *job) snapshots() runner {
	env := []string{
		"GIT_DIR=" + j.vault(), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0",
		"GIT_AUTHOR_NAME=botmux", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=botmux", "GIT_COMMITTER_EMAIL=",
	}
	if !exists(j.Dir) { // a worktree that was removed still has its diffs
		return runner{job: j, dir: j.scratch, env: env}
	}
	return runner{job: j, dir: j.Dir, env: append(env, "GIT_WORK_TREE="+j.Dir)}
}

// Snapshot records the checkout's files and returns their id. It gives up with
// [TooSlow] after the limit. The first one takes longest, so take it while the CLI starts.
func (r Repo) Snapshot(ctx context.Context, limit time.Duration) (id string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, TooSlow)
	defer cancel()
	err = r.inVault(ctx, func(j *job) {
		_ = os.Remove(filepath.Join(j.vault(), indexLock)) // left by a kill, since we hold the vault
		if !exists(filepath.Join(j.vault(), "ready")) {
			j.seed()
		}
		j.copyExcludes(j.vault())
		id = j.snapshot()
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

func (j *job) snapshot() string {
	g, found := j.snapshots(), j.survey()
	used, _ := strconv.ParseInt(readInside(j.vault(), "used"), 10, 64)
	if used += found.bytes; used > maxTotal {
		j.fail(full.With(maxTotal >> 20))
	}
	g.stage(found.entries)
	for some := range slices.Chunk(found.paths, batch) {
		j.keep(some)
	}
	if found.bytes > 0 {
		j.write(filepath.Join(j.vault(), "used"), strconv.FormatInt(used, 10))
	}
	if slices.ContainsFunc(found.paths, func(name string) bool { return path.Base(name) == ".gitignore" }) {
		found.ignored = append(found.ignored, j.dropIgnored()...)
	}
	var message strings.Builder
	for _, name := range found.ignored {
		message.WriteString(strconv.Quote(name) + "\n")
	}
	id := readInside(j.vault(), "HEAD")
	if found.ahead || len(found.paths)+len(found.entries) > 0 || readInside(j.vault(), "last") != digest(id, message.String()) {
		id = g.input(message.String()).line("commit-tree", g.line("write-tree", "--missing-ok"))
		j.write(filepath.Join(j.vault(), "HEAD"), id)
		j.write(filepath.Join(j.vault(), "last"), digest(id, message.String()))
	}
	return id
}

// findings are what has changed since the last snapshot.
type findings struct {
	paths   []string         // for git to read
	bytes   int64            // in those
	entries map[string]entry // to set by hand
	ignored []string
	ahead   bool // the vault's index has more than its HEAD
}

func (j *job) survey() findings {
	found := findings{entries: map[string]entry{}}
	for _, item := range j.snapshots().list("status", "--porcelain=v2", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty") {
		name, have := item[2:], entry{}
		if item[0] == '!' || strings.HasSuffix(name, "/") { // the latter is another repository
			found.ignored = append(found.ignored, strings.TrimSuffix(name, "/"))
			continue
		}
		if item[0] == '1' { // 1 XY sub modeHEAD modeIndex modeFile idHEAD idIndex path
			fields := strings.SplitN(item, " ", 9)
			name, have = fields[8], entry{fields[4], fields[7]}
			found.ahead = found.ahead || fields[1][0] != '.'
			if fields[1][1] == 'D' {
				found.entries[name] = entry{}
			}
			if fields[1][1] == 'D' || fields[1][1] == '.' {
				continue
			}
		}
		file := filepath.Join(j.Dir, name)
		info, err := os.Lstat(file)
		switch {
		case err != nil || info.IsDir() || info.Mode().Type() == fs.ModeSymlink:
			found.paths = append(found.paths, name)
		case info.Mode().IsRegular() && info.Size() <= maxFile && unix.Access(file, unix.R_OK) == nil:
			found.paths, found.bytes = append(found.paths, name), found.bytes+info.Size()
		case j.standIn(info) != have:
			found.entries[name] = j.standIn(info)
		}
	}
	return found
}

func (r Repo) standIn(info fs.FileInfo) entry {
	id := standInMark + digest(fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
	return entry{modeModule, id[:len(r.noID())]}
}

func (e entry) isStandIn() bool { return e.mode == modeModule && strings.HasPrefix(e.id, standInMark) }

// dropIgnored stops following the files that have come to be ignored, unless the user tracks them.
func (j *job) dropIgnored() (dropped []string) {
	ignored := j.snapshots().list("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	if len(ignored) == 0 {
		return nil
	}
	tracked, entries := j.work().index(j.copyIndex()).staged(), map[string]entry{}
	for _, name := range ignored {
		if _, ok := tracked[name]; !ok {
			entries[name], dropped = entry{}, append(dropped, name)
		}
	}
	j.snapshots().stage(entries)
	return dropped
}

// seed starts the vault from the user's index, so that files which git already has
// are not read. Their objects are hard links: they take no room, and outlive a "git gc".
func (j *job) seed() {
	j.guard()
	vault, g := j.vault(), j.snapshots()
	j.initialize(vault, "* -text !eol !crlf !filter !ident !working-tree-encoding !diff\n")
	config := filepath.Join(vault, "config")
	j.write(config, readInside(vault, "config")+fmt.Sprintf(
		"[core]\nuntrackedCache=false\nlooseCompression=1\nbigFileThreshold=%d\n", maxFile))
	for _, key := range []string{"core.excludesfile", "core.ignorecase", "core.precomposeunicode"} {
		if value := j.setting(key); value != "" {
			g.run("config", "--file", config, "--", key, value)
		}
	}
	j.linkObjects()
	_ = os.Remove(filepath.Join(vault, "index"))
	j.copySharedIndex(vault)
	j.copyFile(j.GitDir, "index", vault, "index")
	g.stage(j.doubtful())
	g.run("update-index", "--split-index") // so that a snapshot writes only the entries that changed
	j.write(filepath.Join(vault, "ready"), "")
}

// linkObjects does what it can. What is missing, as on another disk, is read from the checkout.
func (j *job) linkObjects() {
	objects := filepath.Join(j.CommonDir, "objects")
	dirs, _ := os.ReadDir(objects)
	for _, dir := range dirs {
		if !dir.IsDir() || len(dir.Name()) != 2 && dir.Name() != "pack" || !j.ok() {
			continue
		}
		target := filepath.Join(j.vault(), "objects", dir.Name())
		j.fail(os.MkdirAll(target, 0o700))
		files, _ := os.ReadDir(filepath.Join(objects, dir.Name()))
		for _, file := range files {
			kind := filepath.Ext(file.Name())
			if file.Type().IsRegular() && (kind == ".pack" || kind == ".idx" || dir.Name() != "pack") {
				_ = os.Link(filepath.Join(objects, dir.Name(), file.Name()), filepath.Join(target, file.Name()))
			}
		}
	}
}

// doubtful returns the entries of the user's index that may not be the file's own
// bytes, each with an id that makes git read the file.
func (j *job) doubtful() map[string]entry {
	g := j.snapshots()
	items := g.list("ls-files", "-z", "--stage", "-v") // tag mode id stage\tpath
	var ids strings.Builder
	for _, item := range items {
		ids.WriteString(strings.SplitN(item, " ", 4)[2] + "\n")
	}
	sizes := strings.Split(g.input(ids.String()).line("cat-file", "--buffer", "--batch-check=%(objectsize)"), "\n")
	unknown := entry{modeFile, strings.Repeat("1", len(j.noID()))}
	entries := map[string]entry{}
	for _, name := range j.refs().list("ls-files", "-z", "--", ":(exclude,attr:!filter)") {
		entries[name] = unknown
	}
	if !j.ok() {
		return nil
	}
	for i, item := range items {
		state, name, _ := strings.Cut(item, "\t")
		fields := strings.Fields(state)
		if fields[1] == modeModule {
			entries[name] = entry{modeModule, fields[2]}
			continue
		}
		info, err := os.Lstat(filepath.Join(j.Dir, name))
		if err != nil || fields[0] != "H" || fields[3] != "0" || info.Size() == 0 || sizes[i] != strconv.FormatInt(info.Size(), 10) {
			entries[name] = unknown
		}
	}
	return entries
}

// Turn names the snapshots that were taken before and after a turn.
type Turn struct {
	Before string `json:"before"`
	After  string `json:"after"`
	// Only, if set, has the files that count. Except has files and directories that do not.
	Only   []string `json:"only,omitempty"`
	Except []string `json:"except,omitempty"`
}

// Reversed is the change that undoing the turn makes.
func (t Turn) Reversed() Turn {
	t.Before, t.After = t.After, t.Before
	return t
}

func (t Turn) choose(edits []edit) []edit {
	only := map[string]bool{}
	for _, name := range t.Only {
		only[name] = true
	}
	return slices.DeleteFunc(edits, func(e edit) bool {
		return len(only) > 0 && !only[e.path] || among(e.path, t.Except)
	})
}

// among reports whether a file is one of the names, or lies in one. "." is the whole checkout.
func among(file string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name == "." || within(file, name) })
}

// Written returns when each of the checkout's files last changed. One that is gone is left out.
func (r Repo) Written(paths []string) map[string]time.Time {
	times := map[string]time.Time{}
	for _, name := range paths {
		var stat unix.Stat_t
		if unix.Lstat(filepath.Join(r.Dir, name), &stat) == nil {
			times[name] = time.Unix(stat.Ctim.Unix()) // unlike the time of modification, a move sets it too
		}
	}
	return times
}

// turnEdits returns what a turn changed. A file that merely began or ceased to be
// ignored, or to lie in another repository, was neither made nor removed.
func (j *job) turnEdits(turn Turn) []edit {
	if turn.Before == turn.After {
		return nil
	}
	edits := turn.choose(j.snapshots().edits(turn.Before, turn.After))
	before, after := j.ignoredAt(turn.Before), j.ignoredAt(turn.After)
	for _, e := range edits {
		if e.from.mode == modeModule && !e.from.isStandIn() {
			before[e.path] = true
		}
	}
	return slices.DeleteFunc(edits, func(e edit) bool {
		for name := e.path; e.from == (entry{}) && name != "." && name != "/"; name = path.Dir(name) {
			if before[name] {
				return true
			}
		}
		return e.to == entry{} && e.from.mode != modeModule && after[e.path]
	})
}

func (j *job) ignoredAt(snapshot string) map[string]bool {
	ignored := map[string]bool{}
	_, message, _ := strings.Cut(j.snapshots().run("cat-file", "--end-of-options", "commit", snapshot), "\n\n")
	for line := range strings.Lines(message) {
		name, _ := strconv.Unquote(strings.TrimSpace(line))
		ignored[name] = true
	}
	return ignored
}

// history returns the edits of each path that the turns changed, oldest first.
func (j *job) history(turns []Turn) map[string][]edit {
	history := map[string][]edit{}
	for _, turn := range turns {
		for _, e := range j.turnEdits(turn) {
			history[e.path] = append(history[e.path], e)
		}
	}
	return history
}
