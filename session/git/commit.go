package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Commit asks for a commit on the branch that is checked out.
type Commit struct {
	Message string `json:"message"`
	// Turns are those since the topic's last commit that are not undone, oldest first.
	// Only their edits are committed, even in a file that holds other work too.
	Turns []Turn `json:"turns,omitempty"`
	// All commits everything instead, as "git add -A" would: for a checkout that is the topic's alone.
	All bool `json:"all,omitempty"`
}

// Committed is a commit that was made.
type Committed struct {
	ID     string `json:"id"`
	Change Change `json:"change"`
}

// Commit changes no file of the checkout, and what the user has staged stays staged.
// A repeat of one that was done is refused with [NothingToCommit].
func (r Repo) Commit(ctx context.Context, request Commit) (result Committed, err error) {
	if strings.TrimSpace(request.Message) == "" {
		return result, noMessage
	}
	err = r.inRepo(ctx, func(j *job) {
		const purpose = "botmux-commit"
		if j.holdsIndex(purpose) {
			j.editIndex(purpose, func(runner) {}) // releases the lock that a kill left
		}
		head, base, tree, history := j.plan(request)
		g := j.work()
		tree, message := j.review("pre-commit", tree, request.Message)
		id := j.commitTree(tree, message, head)
		// The index goes first: a kill then leaves the work staged, not its reverse.
		j.editIndex(purpose, func(index runner) {
			staged, entries := index.staged(), map[string]entry{}
			for _, e := range g.edits(base, tree) {
				if request.All {
					entries[e.path] = e.to
				} else if merged, clean := g.mergeFile(staged[e.path], e.from, e.to); clean {
					entries[e.path] = merged
				} else if slices.ContainsFunc(history[e.path], func(step edit) bool { return step.to == staged[e.path] }) {
					entries[e.path] = e.to // the agent had staged an earlier state
				}
			}
			index.stage(entries)
		})
		result = Committed{id, g.compare(base, tree)}
		result.Change.InRepo = true
		j.decided = j.ok()
		j.refs().run("update-ref", "-m", "commit: "+subject(message), "HEAD", id, head)
		j.tell("post-commit")
	})
	if err != nil {
		return Committed{}, err
	}
	return result, nil
}

// Head returns the commit that is checked out. Its ID is empty if there is none yet.
func (r Repo) Head(ctx context.Context) (head Revision, err error) {
	err = r.inRepo(ctx, func(j *job) {
		if head.ID = j.commitAt("HEAD"); head.ID != "" {
			_, message, _ := strings.Cut(j.work().run("cat-file", "commit", head.ID), "\n\n")
			head.Subject = subject(message)
		}
	})
	return head, err
}

// Preview returns what Commit would commit, or its refusal. It runs no hook and needs no message.
func (r Repo) Preview(ctx context.Context, request Commit) (change Change, err error) {
	err = r.inRepo(ctx, func(j *job) {
		_, base, tree, _ := j.plan(request)
		change = j.work().compare(base, tree)
		change.InRepo = true
	})
	return change, err
}

// plan returns the commit that is checked out, its tree, and the tree that the request makes of it.
func (j *job) plan(request Commit) (head, base, tree string, history map[string][]edit) {
	j.checkIdle()
	head = j.commitAt("HEAD")
	base = j.work().tree(head, nil)
	if request.All {
		tree = j.everything()
	} else {
		history = j.storedHistory(request.Turns)
		tree = j.replayOn(base, history)
	}
	if tree == base {
		j.fail(NothingToCommit)
	}
	return head, base, tree, history
}

// tell runs a hook whose answer changes nothing, for as long as the context lasts.
func (j *job) tell(hook string, args ...string) {
	if j.ok() {
		aside := &job{Repo: j.Repo, ctx: j.ctx, settings: j.settings}
		_ = aside.hook(hook, "", nil, args...)
	}
}

func subject(message string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return first
}

// unstaged lists the paths that differ from the index. Unlike "git status" and
// "git add", it starts no git in a submodule, whose settings we do not trust.
func (g runner) unstaged() []string {
	return slices.Compact(g.list("ls-files", "-z", "--modified", "--others", "--exclude-standard"))
}

// everything returns the tree of the whole checkout, without what is Denied and other repositories that lie in it.
func (j *job) everything() (tree string) {
	g := j.work().index(j.copyIndex())
	j.inFolder(j.Dir, func(f folder) {
		var present []string
		staged, gone := g.staged(), map[string]entry{}
		for _, name := range g.unstaged() {
			if strings.HasSuffix(name, "/") || strings.HasPrefix(filepath.Base(name), partial) || j.denies(name) {
				continue
			}
			if info := f.stat(name); info == nil || info.IsDir() && staged[name].mode != modeModule {
				gone[name] = entry{}
			} else {
				present = append(present, name)
			}
		}
		g.stage(gone)
		g.add(present, staged)
	})
	return g.line("write-tree")
}

// storedHistory is the history of the turns with each state as the repository would store it.
// A file that is ignored by now is left out.
func (j *job) storedHistory(turns []Turn) map[string][]edit {
	history := j.history(turns)
	var made []string
	j.inFolder(j.Dir, func(f folder) {
		for path, edits := range history {
			if edits[0].from == (entry{}) && f.stat(path) != nil {
				made = append(made, path)
			}
		}
	})
	for _, path := range j.ignoredAmong(made) {
		delete(history, path)
	}
	for path, edits := range history {
		known := map[entry]entry{}
		for i := range edits {
			for _, state := range []*entry{&edits[i].from, &edits[i].to} {
				if _, ok := known[*state]; !ok {
					known[*state] = j.stored(path, *state)
				}
				*state = known[*state]
			}
		}
	}
	return history
}

func (j *job) ignoredAmong(paths []string) (ignored []string) {
	if len(paths) == 0 {
		return nil
	}
	var input strings.Builder
	for _, path := range paths {
		input.WriteString("./" + path + "\x00") // a leading colon would mean something
	}
	out, _ := j.work().input(input.String()).ask("check-ignore", "-z", "--stdin")
	for _, path := range split(out) {
		ignored = append(ignored, strings.TrimPrefix(path, "./"))
	}
	return ignored
}

// stored copies a state from the snapshots into the repository, through its filters.
func (j *job) stored(path string, state entry) entry {
	g, args := j.work().filtered(), []string{"hash-object", "-w", "--stdin", "--path=" + path}
	switch {
	case state.isStandIn(): // it can be had only while the file is unchanged
		beneath(j.Dir, path, func(mode string, content io.Reader) {
			if file, regular := content.(*os.File); regular {
				if info, err := file.Stat(); err == nil && j.standIn(info) == state {
					g.stdin = file
					state = entry{mode, g.line(args...)}
				}
			}
		})
	case state.mode == modeLink:
		state.id = g.input(j.snapshots().run("cat-file", "blob", state.id)).line(args[:3]...)
	case state.regular():
		state.id = g.input(j.snapshots().run("cat-file", "blob", state.id)).line(args...)
	}
	return state
}

// replayOn returns the tree with the history applied.
func (j *job) replayOn(base string, history map[string][]edit) string {
	g := j.work().index(j.temp())
	g.run("read-tree", base)
	have, entries := g.staged(), map[string]entry{}
	var tangled []string
	for path, edits := range history {
		state, clean := g.replay(have[path], edits)
		if !clean || state.isStandIn() {
			tangled = append(tangled, path)
		} else if state != have[path] {
			entries[path] = state
		}
	}
	if slices.Sort(tangled); len(tangled) > 0 {
		j.fail(entangled.With(named(tangled)))
	}
	g.stage(entries)
	return g.line("write-tree")
}

// review runs the hooks that come before a commit, and returns the tree and the message
// as they left them. Their files lie in the git directory, where a sandbox can reach them.
func (j *job) review(first, tree, message string) (string, string) {
	const indexName, messageName = "botmux-index", "botmux-message"
	message = strings.TrimSpace(message) + "\n"
	if j.hookPath(first)+j.hookPath("prepare-commit-msg")+j.hookPath("commit-msg") == "" {
		return tree, message
	}
	index := j.copyIndex() // for its record of which files are unchanged
	g := j.work().index(index)
	g.run("read-tree", "--reset", tree)
	j.inFolder(j.GitDir, func(f folder) {
		defer func() { _, _ = f.Remove(indexName), f.Remove(messageName) }()
		_ = f.Remove(indexName + ".lock")
		j.copyFile(filepath.Dir(index), filepath.Base(index), j.GitDir, indexName)
		j.fail(f.Rename(f.stage(messageName, strings.NewReader(message), 0o600), messageName))
		env, file := []string{"GIT_INDEX_FILE=" + filepath.Join(j.GitDir, indexName)}, filepath.Join(j.GitDir, messageName)
		j.fail(j.hook(first, "", env))
		j.fail(j.hook("prepare-commit-msg", "", env, file, "message"))
		j.fail(j.hook("commit-msg", "", env, file))
		j.copyFile(j.GitDir, indexName, filepath.Dir(index), filepath.Base(index))
		if message = readInside(j.GitDir, messageName); strings.TrimSpace(message) == "" {
			j.fail(noMessage)
		}
	})
	j.guard()
	return g.line("write-tree"), message
}

func (j *job) commitTree(tree, message string, parents ...string) string {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	g := j.work().input(message)
	if slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(j.setting("commit.gpgsign"))) {
		args, g.foreign = append(args, "-S"), true
	}
	return g.line(args...)
}
