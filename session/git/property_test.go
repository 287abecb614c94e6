package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"botmux/assets/texts"
	"botmux/terminal/testtool"
)

func TestNoByteOfTheUsersIsEverLost(t *testing.T) {
	t.Parallel()
	run := func(t *testing.T, from, to uint64) {
		for seed := from; seed < to; seed++ {
			t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
				t.Parallel()
				newStory(t, seed).play(40)
			})
		}
	}
	run(t, 0, 4)
	t.Run("more", func(t *testing.T) {
		testtool.Full(t)
		run(t, 4, 100)
	})
}

// A story has a user, who writes lines in the main checkout and the topic's, and an agent, which
// never removes those lines. So if one goes missing, this package lost it.
type story struct {
	*rand.Rand
	t            *testing.T
	main, topic  checkout
	worktree     Worktree // its Branch is "" while the topic shares the main checkout
	done, undone []playedTurn
	uncommitted  int                 // the first of done that is not committed
	lines        map[string][]string // the user's, by checkout
	serial       int
}

type playedTurn struct {
	Turn
	before, after files
}

var storyFiles = []string{"a", "b", "d/c", "d/中 文", "e", "f"}

func newStory(t *testing.T, seed uint64) *story {
	c := newCheckout(t, files{"a": numbered(nil), "b": numbered(nil), "d/c": numbered(nil)})
	c.Confined = seed&1 != 0
	s := &story{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, main: c, topic: c, lines: map[string][]string{}}
	if s.worktree.Repo = c.Repo; seed%4 != 0 {
		s.worktree, s.topic = c.worktree("t")
	}
	return s
}

func (s *story) play(steps int) {
	moves := []func(){s.agent, s.agent, s.agent, s.user, s.user, s.undo, s.undo, s.redo, s.commit, s.commit, s.merge, s.merge, s.close}
	for range steps {
		moves[s.IntN(len(moves))]()
		s.checkLines()
	}
}

func (s *story) checkLines() {
	for dir, lines := range s.lines {
		text := strings.Join(slices.Collect(maps.Values(checkout{Repo{Dir: dir}, s.t}.files())), "")
		for _, line := range lines {
			if !strings.Contains(text, line) {
				s.t.Fatalf("%q is gone from %s", line, dir)
			}
		}
	}
}

// write adds a line that nothing else has to some file.
func (s *story) write(c checkout, who string) (name, line string) {
	s.serial++
	name, line = storyFiles[s.IntN(len(storyFiles))], fmt.Sprintf("%s %d.\n", who, s.serial)
	lines := slices.Collect(strings.Lines(c.files()[name]))
	c.put(files{name: strings.Join(slices.Insert(lines, s.IntN(len(lines)+1), line), "")})
	return name, line
}

func (s *story) user() {
	c := []checkout{s.main, s.topic}[s.IntN(2)]
	name, line := s.write(c, "user")
	s.lines[c.Dir] = append(s.lines[c.Dir], line)
	switch s.IntN(4) {
	case 0:
		c.git("add", name)
	case 1, 2:
		c.commit(nil)
	}
	s.t.Logf("the user writes %q in %s", line, c.path(name))
}

// maybeCrash sometimes begins with a call that is killed, and reports whether it did.
func (s *story) maybeCrash(c call, steps int) bool {
	s.t.Log(c.Name)
	if s.IntN(3) != 0 {
		return false
	}
	c.Worktree = s.worktree
	c.crash(s.t, 1+s.Int64N(int64(steps)))
	s.checkLines()
	return true
}

func (s *story) agent() {
	s.maybeCrash(call{Name: "snapshot"}, 40)
	played := playedTurn{before: s.topic.files()}
	played.Turn = s.topic.turn(func() {
		for range 1 + s.IntN(2) {
			s.write(s.topic, "agent")
		}
		if name := storyFiles[s.IntN(len(storyFiles))]; s.IntN(3) == 0 && !strings.Contains(played.before[name], "user") {
			s.topic.rm(name)
		}
	})
	played.after = s.topic.files()
	s.done, s.undone = append(s.done, played), nil
}

func (s *story) undo() {
	if last := len(s.done) - 1; last >= 0 {
		played := s.done[last]
		s.restore("undo", s.topic.Undo, played.Turn, played.after, played.before)
		s.done, s.undone, s.uncommitted = s.done[:last], append(s.undone, played), min(s.uncommitted, last)
	}
}

func (s *story) redo() {
	if last := len(s.undone) - 1; last >= 0 {
		played := s.undone[last]
		s.restore("redo", s.topic.Redo, played.Turn, played.before, played.after)
		s.done, s.undone = append(s.done, played), s.undone[:last]
	}
}

func (s *story) restore(name string, do func(context.Context, Turn) (Restored, error), turn Turn, from, to files) {
	want := s.topic.files()
	var left []string
	for _, name := range storyFiles {
		switch {
		case from[name] == to[name] || want[name] == to[name]:
		case want[name] != from[name]:
			left = append(left, name)
		case to[name] == "":
			delete(want, name)
		default:
			want[name] = to[name]
		}
	}
	s.maybeCrash(call{Name: name, Turn: turn}, 25)
	same(s.t, "left alone", must(do(s.t.Context(), turn)).Changed, left)
	same(s.t, "files", s.topic.files(), want)
}

// usersLines returns the user's lines in a commit, or in the index for "".
func (s *story) usersLines(c checkout, commit string) (lines []string) {
	if commit == "" {
		commit = "--cached"
	}
	for line := range strings.Lines(c.git("grep", "-h", "-e", "", commit) + "\n") {
		if strings.HasPrefix(line, "user") {
			lines = append(lines, line)
		}
	}
	return slices.Sorted(slices.Values(lines))
}

func (s *story) commit() {
	request := Commit{Message: "m"}
	for _, played := range s.done[s.uncommitted:] {
		request.Turns = append(request.Turns, played.Turn)
	}
	state := func() []any { return []any{s.topic.files(), s.usersLines(s.topic, "HEAD"), s.usersLines(s.topic, "")} }
	want := state()
	s.maybeCrash(call{Name: "commit", Commit: request}, 80)
	_, err := s.topic.Commit(s.t.Context(), request)
	if s.t.Log(err); err != nil && !errors.Is(err, NothingToCommit) {
		refused(s.t, err, entangled)
	}
	s.uncommitted = len(s.done)
	same(s.t, "the files, and the user's lines in HEAD and in the index", state(), want)
}

func (s *story) merge() {
	if s.worktree.Branch == "" {
		return
	}
	p, err := s.topic.Propose(s.t.Context(), "main")
	if err != nil {
		refused(s.t, err, nothingToMerge)
		return
	}
	if s.IntN(4) == 0 {
		s.user()
	}
	before, tip, staged := s.main.files(), s.main.git("rev-parse", "main"), s.usersLines(s.main, "")
	s.maybeCrash(call{Name: "merge", Proposal: p}, 75)
	_, err = s.topic.Merge(s.t.Context(), p)
	if s.t.Log(err); err == nil {
		same(s.t, "the tree", s.main.git("rev-parse", "main^{tree}"), p.Change.To)
		after := s.usersLines(s.main, "")
		same(s.t, "staged lines that are gone", slices.DeleteFunc(staged, func(line string) bool { return slices.Contains(after, line) }), nil)
		return
	}
	if !slices.ContainsFunc([]texts.Text{Moved, conflicting, inTheWay}, func(want texts.Text) bool { return strings.HasPrefix(err.Error(), want.En[:15]) }) {
		s.t.Fatal(err)
	}
	same(s.t, "after a refusal", []any{s.main.files(), s.main.git("rev-parse", "main")}, []any{before, tip})
}

func (s *story) close() {
	if s.worktree.Branch == "" {
		return
	}
	s.maybeCrash(call{Name: "close"}, 40)
	loss := must(s.worktree.Close(s.t.Context()))
	same(s.t, "removed", !exists(s.topic.Dir), loss.None())
	if s.t.Log(loss.Files, len(loss.Commits)); loss.None() { // then its lines must be in the main checkout
		s.lines[s.main.Dir] = append(s.lines[s.main.Dir], s.lines[s.topic.Dir]...)
		delete(s.lines, s.topic.Dir)
		s.worktree = must(s.main.AddWorktree(s.t.Context(), Place{s.topic.Dir, s.worktree.Branch}))
		s.topic.Repo = s.worktree.Repo
	}
}
