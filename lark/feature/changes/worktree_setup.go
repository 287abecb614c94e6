package changes

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/topic"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/store"
	"botmux/store/config"
)

const (
	setupLimit = 15 * time.Minute
	setupShown = 3000 // the last bytes of its output
)

func worktreeCardKey(tree topic.Worktree) string {
	return store.Key("worktree", tree.Where(), strconv.FormatInt(tree.Made.UnixNano(), 36))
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
	c.Add(card.Text(wtWhere.With(tree.Where()).In(lang)))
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
func (w *worktrees) setUp(ctx context.Context, where string) error {
	tree, _, err := topic.Worktrees.Load(w.DB, where)
	if tree.Stage != topic.WorktreeMade {
		return err
	}
	bot, _ := w.Bots.Bot(tree.Place.App)
	output := &setupOutput{secrets: bot.Env}
	output.grown = func() {
		w.Outbox.Frame(worktreeCardKey(tree), func() card.Card { return setupCard(tree, bot.Lang, card.Blue, wtSettingUp, output.String()) })
	}
	repo, err := w.guard(ctx, bot.AppID, checkoutOf(tree))
	if err == nil {
		err = w.runSetup(ctx, bot, repo, tree.Worktree, output)
	}
	color, state := card.Orange, wtSetupLeftOut
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case isAway(err):
		return err
	case err == nil:
		color, state = card.Green, wtSetUp
	case errors.Is(err, git.ErrNoSandbox):
	case repo.Confined:
		state = wtSetupConfined.With(wtSetupFailed.With(texts.Of(err)))
	default:
		state = wtSetupFailed.With(texts.Of(err))
	}
	return w.DB.Update(func(tx *store.Tx) error {
		now, _, err := topic.Worktrees.Get(tx, where)
		now.Stage = topic.WorktreeReady
		return errors.Join(err, w.put(tx, now),
			w.Outbox.FinishCard(tx, worktreeCardKey(tree), tree.Place, setupCard(tree, bot.Lang, color, state, output.String())))
	})
}

func (w *worktrees) runSetup(ctx context.Context, bot config.Bot, repo checkout, tree git.Worktree, out io.Writer) error {
	_, env, err := w.Sessions.CheckOn(ctx, repo.At, bot.AppID) // without its CLI there is none, and botmux's own serves
	if isAway(err) {
		return lostAt(repo.At, err)
	}
	tree.Repo = git.Repo(repo.facts)
	job := setup{tree, setupCommand(bot), env}
	if repo.At.Host == "" {
		return job.run(ctx, out)
	}
	return lostAt(repo.At, job.runOn(ctx, w.Hosts, repo.At, out))
}

// A setup is a run of worktreeSetup. It is no op, because its output is shown while it runs.
type setup struct {
	Tree    git.Worktree
	Command string
	Env     []string
}

const setupStream = "changes.setup"

// setupNews is some output or, at last, how the command has ended.
type setupNews struct {
	Output  []byte        `json:",omitempty"`
	Failure *host.Failure `json:",omitempty"`
}

func (s setup) run(ctx context.Context, out io.Writer) error {
	limited, cancel := context.WithTimeout(ctx, setupLimit)
	defer cancel()
	err := s.Tree.SetUp(limited, s.Command, s.Env, out)
	if err != nil && limited.Err() != nil {
		return wtSetupTooLong.With(int(setupLimit.Minutes()))
	}
	return err
}

func (s setup) runOn(ctx context.Context, hosts *host.Hosts, at host.Address, out io.Writer) error {
	stream, err := hosts.Open(ctx, at, setupStream, s)
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		var news setupNews
		if err := stream.Receive(&news); err != nil {
			return err
		} else if len(news.Output) == 0 {
			return news.Failure.Err()
		}
		_, _ = out.Write(news.Output) // it takes all
	}
}

// Handler implements host.Served.
func (setup) Handler(host.Here) (string, host.Handler) {
	return setupStream, func(ctx context.Context, stream *host.Stream) error {
		var job setup
		err := stream.Receive(&job)
		if err == nil {
			err = job.run(stream.UntilHangUp(ctx), newsWriter{stream})
		}
		if ctx.Err() != nil {
			return err // it was cut short, and is run again
		}
		return stream.Send(setupNews{Failure: host.FailureOf(err)})
	}
}

type newsWriter struct{ stream *host.Stream }

func (n newsWriter) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	return len(p), n.stream.Send(setupNews{Output: p})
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
