package topic

import (
	"context"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/width"

	"botmux/assets/texts"
	"botmux/lark/outbox"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

// WorktreeSettings are fields of bots.json.
type WorktreeSettings struct {
	Worktree      bool   `json:"worktree"`
	WorktreeSetup string `json:"worktreeSetup"`
	AutoWorktree  bool   `json:"defaultWorkingDirAutoWorktree"` // Node's: Worktree, for the defaultWorkingDir alone
}

// Isolates reports whether the bot gives a worktree to each new topic that starts in dir.
func Isolates(bot config.Bot, dir string) bool {
	settings := config.Of[WorktreeSettings](bot)
	return settings.Worktree || settings.AutoWorktree && dir == bot.DefaultWorkingDir
}

// The features that make, ask for or look up worktrees share these records.
const (
	// Worktrees holds, by their Where, the git worktrees that botmux made. One that was removed
	// keeps its record, so that a session which is resumed gets it back at the same path.
	Worktrees = store.Bucket[Worktree]("worktrees")

	worktreeWishes = store.Bucket[WorktreeWish]("worktree-wishes") // by WishKey
)

// Worktree is a checkout that was made for one topic.
type Worktree struct {
	git.Worktree
	// At is the machine that has it. Its paths, and git's methods, are for that machine alone.
	At     host.Address  `json:"at,omitzero"`
	Origin git.Repo      `json:"origin"` // the checkout at Source
	Place  outbox.Place  `json:"place"`
	Title  string        `json:"title"`
	Stage  WorktreeStage `json:"stage"`
	Made   time.Time     `json:"made"`
	Notes  []texts.Text  `json:"notes,omitempty"` // on its card
	// Discard is set once an operator has agreed to the git.Loss that has this token.
	Discard string `json:"discard,omitempty"`
}

// Where is its directory, with its host.
func (w Worktree) Where() string { return workdir.Join(w.At.Host, w.Repo.Dir) }

// WorktreeStage is how far a worktree has come.
type WorktreeStage string

// The stages.
const (
	WorktreeMade    WorktreeStage = "made" // its setup command has yet to finish
	WorktreeReady   WorktreeStage = "ready"
	WorktreeRemoved WorktreeStage = "removed"
)

// WorktreeOf returns the worktree of ours that holds dir, such as a session's Where.
func WorktreeOf(tx *store.Tx, dir string) (Worktree, bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if w, found, _ := Worktrees.Get(tx, dir); found { // after damage, it is a checkout like any other
			return w, true
		}
	}
	return Worktree{}, false
}

// ReadBranch returns the branch that a person has typed, perhaps in quotes or with a Chinese input method.
func ReadBranch(ctx context.Context, typed string) (string, error) {
	name := width.Fold.String(config.PlainPath(typed))
	return name, git.CheckBranch(ctx, name)
}

// WorktreeWish asks for a worktree.
type WorktreeWish struct {
	Place  outbox.Place `json:"place"`            // set by WantWorktree
	Dir    string       `json:"dir"`              // in the checkout to make it from, with its host
	Title  string       `json:"title,omitempty"`  // gives the branch its name
	Branch string       `json:"branch,omitempty"` // replaces that name
	// AsItIs starts from the checkout's HEAD, and copies its uncommitted files. Outside a repository it does nothing.
	AsItIs bool `json:"asItIs,omitempty"`
	// ID tells one wish from the next. WantWorktree sets it.
	ID string `json:"id"`
}

// WantWorktree has a worktree made for the topic at place. The sessions there that work in that checkout move into it.
// Until they can, no CLI of theirs is launched.
func (t *Topics) WantWorktree(tx *store.Tx, place outbox.Place, wish WorktreeWish) error {
	wish.Place, wish.ID = place, uuid.NewString()
	return t.Wishes.Add(tx, WishKey(place, wish.Dir), wish)
}

// WishKey is the same for all bots in a topic that work on the host of dir, since they share one worktree.
func WishKey(place outbox.Place, dir string) string {
	if name := workdir.Host(dir); name != "" {
		return place.Anchor() + "@" + name
	}
	return place.Anchor()
}
