package adapters

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"botmux/bridge"
)

// folder is a CLI's directory of transcripts, whose lines are Events as they are.
type folder struct {
	t       *testing.T
	dir     string
	process string
	alone   bool
	clock   time.Time
}

func newFolder(t *testing.T) *folder {
	return &folder{t: t, dir: t.TempDir(), clock: time.Now().Add(-30 * time.Second).Truncate(time.Second)}
}

func (f *folder) now() time.Time {
	f.clock = f.clock.Add(10 * time.Millisecond)
	return f.clock
}

func (f *folder) turn(conversation, prompt, answer string) {
	file, err := os.OpenFile(filepath.Join(f.dir, conversation), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		f.t.Fatal(err)
	}
	defer file.Close()
	for _, event := range []bridge.Event{{Kind: bridge.Prompt, Text: prompt}, {Kind: bridge.Said, Text: answer}} {
		event.At = f.now()
		if err := json.NewEncoder(file).Encode(event); err != nil {
			f.t.Fatal(err)
		}
	}
}

func (f *folder) follow(instance Instance, from Position) *Follower {
	instance.Wake = func() {}
	return Follow(instance, Transcripts{
		Parse: func(line []byte) []bridge.Event {
			events := make([]bridge.Event, 1)
			_ = json.Unmarshal(line, &events[0])
			return events
		},
		Locate: func(conversation string) string { return filepath.Join(f.dir, conversation) },
		Candidates: func() map[string]string {
			found := map[string]string{}
			entries, _ := os.ReadDir(f.dir)
			for _, entry := range entries {
				found[filepath.Join(f.dir, entry.Name())] = entry.Name()
			}
			return found
		},
		Process: func() (string, time.Time) { return f.process, time.Time{} },
		Alone:   func() bool { return f.alone },
	}, from)
}

// expect reads until nothing new comes, and compares the answers and the moves.
func (f *folder) expect(follower *Follower, want Want, heard ...string) {
	f.t.Helper()
	var got []string
	for busy := true; busy; {
		events, more, err := follower.Read(want)
		if err != nil {
			f.t.Fatal(err)
		}
		for _, event := range events {
			switch event.Kind {
			case bridge.Prompt:
				want.Tokens = slices.DeleteFunc(want.Tokens, func(token string) bool { return token == event.Text })
			case bridge.Said:
				got = append(got, event.Text)
			default:
				got = append(got, "-> "+event.ID)
			}
		}
		busy = more || len(events) > 0
	}
	if !slices.Equal(got, heard) {
		f.t.Fatalf("heard %q, want %q", got, heard)
	}
}

func TestTheOldFileIsDrainedAndAStaleIDCannotPullBack(t *testing.T) {
	f := newFolder(t)
	f.process = "old"
	f.turn("old", "earlier", "history")
	follower := f.follow(Instance{Conversation: "old", Started: f.now()}, Position{})
	f.turn("old", "x", "the last of the old")
	typed := f.now()
	f.turn("new", "token", "to token")
	f.expect(follower, Want{Tokens: []string{"token"}, Since: typed}, "the last of the old", "-> new", "to token")
	f.turn("new", "y", "the second of the new")
	f.expect(follower, Want{}, "the second of the new")
}

func TestOtherFilesAreNotSearchedAtOnceIfTheProcessConfirmsItsConversation(t *testing.T) {
	f := newFolder(t)
	f.process = "ours"
	follower := f.follow(Instance{Conversation: "ours", Started: f.now()}, Position{})
	typed := f.now()
	f.turn("other", "token", "to token")
	f.expect(follower, Want{Tokens: []string{"token"}, Since: time.Now().Add(50 * time.Second)})
	f.expect(follower, Want{Tokens: []string{"token"}, Since: typed}, "-> other", "to token")
}

func TestMovesMadeWhileTheDaemonWasDownAreFollowedInOrder(t *testing.T) {
	f := newFolder(t)
	f.turn("resumed", "long ago", "history")
	instance := Instance{Conversation: "first", Started: f.now()}
	follower := f.follow(instance, Position{})
	f.turn("first", "x", "one")
	f.expect(follower, Want{}, "one")
	stored := follower.Position
	f.turn("first", "x", "two")
	stored.Stated = append(stored.Stated, Statement{"cleared", f.now()})
	f.turn("cleared", "x", "three")
	f.turn("resumed", "by another process", "history too")
	stored.Stated = append(stored.Stated, Statement{"resumed", f.now()})
	f.turn("resumed", "x", "four")
	instance.Cursor = json.RawMessage("{}")
	f.expect(f.follow(instance, stored), Want{}, "two", "-> cleared", "three", "-> resumed", "four")
}

func TestTheNewestFileIsTakenOnlyWhenNoOtherProcessCouldOwnIt(t *testing.T) {
	f := newFolder(t)
	follower := f.follow(Instance{Conversation: "ours", Started: f.now()}, Position{})
	f.turn("unknown", "继续", "whose?")
	f.expect(follower, Want{Unexplained: true})
	f.alone = true
	f.expect(follower, Want{}) // a CLI that the agent started writes while our own transcript shows a turn
	f.expect(follower, Want{Unexplained: true}, "-> unknown", "whose?")
}

func TestAnAdoptedCLIBeginsWithItsLastExchange(t *testing.T) {
	f := newFolder(t)
	f.process = "theirs"
	f.turn("theirs", "x", "history")
	f.turn("theirs", "y", "the last")
	f.expect(f.follow(Instance{Adopted: true, Started: f.now()}, Position{}), Want{}, "-> theirs", "the last")
}

func TestATranscriptThatMovesIsReadOnFromTheSameLine(t *testing.T) {
	f := newFolder(t)
	follower := f.follow(Instance{Conversation: "c", Started: f.now()}, Position{})
	f.turn("c", "1", "before")
	f.expect(follower, Want{}, "before")
	f.turn("c", "2", "unread")
	moved := filepath.Join(t.TempDir(), "worktree")
	if err := os.Rename(f.dir, moved); err != nil {
		t.Fatal(err)
	}
	f.dir = moved
	f.turn("c", "3", "after")
	f.expect(follower, Want{}, "unread", "after")
}
