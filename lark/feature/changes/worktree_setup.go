package changes

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/topic"
	"botmux/session/git"
	"botmux/store"
	"botmux/store/config"
)

const (
	setupLimit = 15 * time.Minute
	setupShown = 3000 // the last bytes of its output
)

func worktreeCardKey(tree topic.Worktree) string {
	return store.Key("worktree", tree.Repo.Dir, strconv.FormatInt(tree.Made.UnixNano(), 36))
}

// announce stores a worktree that has just been made, and posts its card.
func (w *worktrees) announce(tx *store.Tx, tree topic.Worktree, notes ...texts.Text) error {
	bot, _ := w.Bots.Bot(tree.Place.App)
	if tree.Notes = notes; tree.Stale {
		tree.Notes = append(tree.Notes, wtStale)
	}
	c := worktreeCard(tree, bot.Lang)
	if tree.Stage = topic.WorktreeReady; setupCommand(bot) != "" {
		tree.Stage, c = topic.WorktreeMade, setupCard(tree, bot.Lang, card.Blue, wtSettingUp, "")
	}
	return errors.Join(w.put(tx, tree), w.Outbox.SetCard(tx, worktreeCardKey(tree), tree.Place, c))
}

func setupCommand(bot config.Bot) string {
	return strings.TrimSpace(config.Of[topic.WorktreeSettings](bot).WorktreeSetup)
}

func worktreeCard(tree topic.Worktree, lang texts.Lang) card.Card {
	c := card.Card{Title: wtTitle.With(tree.Branch).In(lang), Color: card.Green}
	c.Add(card.Text(wtWhere.With(tree.Repo.Dir).In(lang)))
	for _, note := range tree.Notes {
		c.Add(card.Text(note.In(lang)))
	}
	c.Add(card.Note(wtFooter.In(lang)))
	return c
}

func setupCard(tree topic.Worktree, lang texts.Lang, color card.Color, state texts.Text, output string) card.Card {
	c := worktreeCard(tree, lang)
	footer := c.Body[len(c.Body)-1]
	c.Color, c.Body = color, append(c.Body[:len(c.Body)-1], card.Text(state.In(lang)), card.Code("", output), footer)
	return c
}

// setUp runs worktreeSetup in a worktree that has yet to see it through. It needs the worktreeLock.
// A command that fails holds nothing up: its card says so, and the agent can be asked to mend it.
func (w *worktrees) setUp(ctx context.Context, dir string) error {
	tree, _, err := topic.Worktrees.Load(w.DB, dir)
	if tree.Stage != topic.WorktreeMade {
		return err
	}
	bot, _ := w.Bots.Bot(tree.Place.App)
	output := &setupOutput{secrets: bot.Env}
	output.grown = func() {
		w.Outbox.Frame(worktreeCardKey(tree), func() card.Card { return setupCard(tree, bot.Lang, card.Blue, wtSettingUp, output.String()) })
	}
	_, env, _ := w.Sessions.Check(bot.AppID) // without its CLI there is none, and the daemon's own serves
	limited, cancel := context.WithTimeout(ctx, setupLimit)
	defer cancel()
	guarded := tree.Worktree
	guarded.Repo = w.guard(ctx, bot.AppID, tree.Repo)
	color, state := card.Orange, texts.Text{}
	switch err := guarded.SetUp(limited, setupCommand(bot), env, output); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		color, state = card.Green, wtSetUp
	case errors.Is(err, git.ErrNoSandbox):
		state = wtSetupLeftOut
	case limited.Err() != nil:
		state = wtSetupFailed.With(wtSetupTooLong.With(int(setupLimit.Minutes())))
	default:
		state = wtSetupFailed.With(texts.Of(err))
	}
	if guarded.Repo.Confined && color == card.Orange && state != wtSetupLeftOut {
		state = wtSetupConfined.With(state)
	}
	return w.DB.Update(func(tx *store.Tx) error {
		now, _, err := topic.Worktrees.Get(tx, dir)
		now.Stage = topic.WorktreeReady
		return errors.Join(err, w.put(tx, now),
			w.Outbox.FinishCard(tx, worktreeCardKey(tree), tree.Place, setupCard(tree, bot.Lang, color, state, output.String())))
	})
}

// setupOutput keeps the end of what a command prints.
type setupOutput struct {
	secrets map[string]string // whose values are not shown
	grown   func()

	mu   sync.Mutex
	kept []byte
}

func (o *setupOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	o.kept = append(o.kept, p...)
	o.kept = o.kept[max(0, len(o.kept)-4*setupShown):]
	o.mu.Unlock()
	o.grown()
	return len(p), nil
}

// String returns the last lines as a terminal would have left them.
func (o *setupOutput) String() string {
	o.mu.Lock()
	text := string(o.kept)
	o.mu.Unlock()
	for _, secret := range o.secrets {
		if len(secret) >= 8 { // a shorter value is a setting, and may be any word
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	var shown strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		shown.WriteString(line[strings.LastIndexByte(line, '\r')+1:] + "\n") // a progress bar draws over itself
	}
	text = card.Printable(shown.String())
	return strings.ToValidUTF8(strings.TrimSpace(text[max(0, len(text)-setupShown):]), "")
}
