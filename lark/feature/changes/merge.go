package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
)

const (
	proposals = store.Bucket[proposal]("merge-proposals") // by id

	actionMerge        = "merge"
	actionMergeAnew    = "merge_anew"
	actionMergeResolve = "merge_resolve"
)

// A proposal is a merge that a card shows.
type proposal struct {
	git.Proposal
	ID      string       `json:"id"`
	Repo    checkout     `json:"repo"`
	Session string       `json:"session,omitempty"`
	Place   outbox.Place `json:"place"`
	Card    card.Card    `json:"card"` // without its buttons
	Shown   time.Time    `json:"shown"`
	Tries   int          `json:"tries,omitempty"`   // so that another try is not taken for a double click
	Lagging bool         `json:"lagging,omitempty"` // it is merged, but the files of the target's checkout have yet to follow
}

func (p proposal) cardKey() string { return store.Key("merge", p.ID) }

func (p proposal) button(label texts.Text, name string, lang texts.Lang) card.Element {
	action := card.Action{Name: name, Session: p.Session}.With("proposal", p.ID).With("try", strconv.Itoa(p.Tries))
	return card.Buttons(card.Button{Label: label.In(lang), Style: card.Primary, Action: action})
}

// ending returns the card with more below it.
func (p proposal) ending(color card.Color, more ...card.Element) card.Card {
	c := p.Card
	c.Color, c.Body = color, slices.Concat(c.Body, more)
	return c
}

// branchHere returns the checkout whose branch a topic lands, and that branch's target if it is known.
// A topic that is closed may still land the worktree that it has kept.
func (w *worktrees) branchHere(ctx context.Context, call *command.Call) (repo checkout, target string, err error) {
	if err := w.finishCommit(ctx, call.Session.ID); err != nil {
		return repo, "", err
	}
	tree, own := w.worktreeHere(call)
	switch open := call.Session.ID != ""; {
	case own && (!open || worksIn(coming(call.Session), checkoutOf(tree))):
		err = w.restored(ctx, &tree, call.Place)
		repo, target = checkoutOf(tree), tree.Target
	case open:
		repo, err = w.checkout(ctx, call.Session)
	default:
		err = texts.NoSessionHere
	}
	if err == nil {
		repo, err = w.guard(ctx, call.Bot.AppID, repo)
	}
	return repo, target, err
}

// restored brings back the worktree of a session that was resumed and has had no message since.
func (w *worktrees) restored(ctx context.Context, tree *topic.Worktree, place outbox.Place) (err error) {
	if tree.Stage == topic.WorktreeRemoved {
		err = w.ready(ctx, tree.Where(), place)
		*tree, _ = w.worktreeOf(tree.Where())
	}
	return err
}

// propose is /merge.
func (w *worktrees) propose(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	repo, target, err := w.branchHere(ctx, call)
	switch {
	case err != nil:
	case call.Args != "":
		target, err = topic.ReadBranch(ctx, call.Args)
	case target == "":
		target, err = trunkOp.in(ctx, w.Hosts, repo, none{})
	}
	if err != nil {
		return reply, err
	}
	if branch, err := branchOp.in(ctx, w.Hosts, repo, none{}); err != nil {
		return reply, err
	} else if target == "" {
		return reply, mergeNeedsTarget
	} else if branch == target {
		return reply, mergeIntoItself.With(branch)
	}
	return reply, w.show(ctx, call, repo, target)
}

func (w *worktrees) proposeAnew(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	p, err := w.clicked(call)
	if err == nil {
		p.Repo, err = w.guard(ctx, call.Bot.AppID, p.Repo)
	}
	if err != nil {
		return reply, err
	}
	return reply, w.show(ctx, call, p.Repo, p.Target)
}

// clicked returns the proposal of a click, and gives the call its Place.
func (w *worktrees) clicked(call *command.Call) (proposal, error) {
	p, found, err := proposals.Load(w.DB, call.Action.Args["proposal"])
	if !found {
		return p, cmp.Or[error](err, texts.CardOutOfDate)
	}
	if p.Session == "" {
		call.Place = p.Place
	}
	if tree, own := w.worktreeOf(p.Repo.where()); own && tree.At == p.Repo.At {
		if p.Repo = checkoutOf(tree); tree.Stage == topic.WorktreeRemoved {
			return p, wtIsGone.With(tree.Where())
		}
	}
	p.Repo = w.distrusted(p.Repo)
	return p, nil
}

// show posts the card of a merge, and changes nothing.
func (w *worktrees) show(ctx context.Context, call *command.Call, repo checkout, target string) (err error) {
	p := proposal{ID: uuid.NewString(), Repo: stored(repo), Session: call.Session.ID, Place: call.Place, Shown: time.Now()}
	if p.Proposal, err = proposeOp.in(ctx, w.Hosts, repo, target); err != nil {
		return err
	}
	lang := call.Bot.Lang
	p.Card.Title = mergeTitle.With(p.Branch, p.Target).In(lang)
	p.Card.Add(listUnder(mergeCommits, subjects(p.Commits), 15, lang), listUnder(landUncommitted, p.Uncommitted, 5, lang))
	var patch []outbox.Message
	mergeable := p.Change.To != ""
	if mergeable {
		const forTheRest = 4 << 10 // buttons, and the words of a refusal
		diff, err := w.drawDiff(ctx, repo, p.Change, lang, card.MaxSize-p.Card.Size()-forTheRest)
		if err != nil {
			return err
		}
		if !diff.Whole {
			patch = append(patch, w.patchFile(ctx, call.Client, repo, p.Change, lang, "merge.patch"))
		}
		p.Card.Subtitle = figures(p.Change).In(lang)
		p.Card.Add(slices.Concat([]card.Element{card.Rule()}, diff.Body)...)
	}
	return call.Commit(func(tx *store.Tx) (err error) {
		c := p.ending(card.Blue, p.button(mergeNow, actionMerge, lang))
		if !mergeable {
			p.Card.Add(listUnder(mergeConflicts, p.Conflicts, 15, lang))
			c = p.ending(card.Red, card.Text(mergeConflictAdvice.In(lang)), p.button(mergeResolve, actionMergeResolve, lang))
		} else if p.Session != "" && isOpen(call.Session) { // a page goes with its session
			buttons, note, err := w.pageButtons(tx, call, p.Repo, p.Change, mergeTitle.With(p.Branch, p.Target))
			if err != nil {
				return err
			}
			c.Add(card.Buttons(buttons...), note)
		}
		if err = errors.Join(proposals.Put(tx, p.ID, p), w.Outbox.SetCard(tx, p.cardKey(), p.Place, c)); len(patch) > 0 {
			err = errors.Join(err, w.Outbox.Post(tx, p.Place, patch...))
		}
		return err
	})
}

// merge is the card's button. It stores the intent, and land carries it out.
func (w *worktrees) merge(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	p, err := w.clicked(call)
	if err == nil {
		err = cmp.Or(w.mayLand(p.Repo), w.reach(ctx, p.Repo))
	}
	if err != nil {
		return reply, err
	}
	call.Deed.Subject = p.Branch + " → " + p.Target
	return mergeUnderWay, call.Commit(func(tx *store.Tx) error {
		if !proposals.Has(tx, p.ID) {
			return texts.CardOutOfDate
		}
		return errors.Join(w.begin(tx, landing{Repo: p.Repo, Place: call.Place, Proposal: p.ID, Checked: p.Lagging}),
			w.Outbox.SetCard(tx, p.cardKey(), p.Place, p.ending(card.Blue, card.Text(call.Say(mergeUnderWay)))))
	})
}

// stillHolds returns git.Moved unless a new card would show the same.
func (w *worktrees) stillHolds(ctx context.Context, p proposal, repo checkout) error {
	now, err := proposeOp.in(ctx, w.Hosts, repo, p.Target)
	if err == nil && (now.Branch != p.Branch || now.Head != p.Head || now.TargetHead != p.TargetHead || !slices.Equal(now.Uncommitted, p.Uncommitted)) {
		return git.Moved
	}
	return err
}

// mergeNow runs git, and returns what stores the outcome. It fails only if that is not known.
func (w *worktrees) mergeNow(ctx context.Context, l landing, lang texts.Lang) (func(*store.Tx) error, error) {
	p, found, _ := proposals.Load(w.DB, l.Proposal)
	if !found {
		return func(tx *store.Tx) error { return w.Outbox.Say(tx, l.Place, mergeUnknown) }, nil
	}
	var merged git.Merged
	var err error
	if !l.Checked {
		if err = w.stillHolds(ctx, p, l.Repo); err == nil {
			checked := l
			checked.Repo, checked.Checked = stored(l.Repo), true
			err = w.landings.Bucket.Save(w.DB, l.Repo.site(), checked)
		}
	}
	if err == nil {
		merged, err = mergeOp.in(ctx, w.Hosts, l.Repo, p.Proposal)
	}
	if isAway(err) {
		return nil, err
	}
	return func(tx *store.Tx) error {
		switch {
		case errors.Is(err, git.Moved) && merged.ID == "":
			c := p.ending(card.Grey, card.Text(mergeMoved.In(lang)), p.button(mergeLookAgain, actionMergeAnew, lang))
			return errors.Join(w.Outbox.FinishCard(tx, p.cardKey(), p.Place, c), w.Outbox.Say(tx, l.Place, mergeMoved))
		case err != nil: // the button stays, for when the cause is gone
			p.Tries++
			said := mergeRefused.With(texts.Of(err))
			if p.Lagging = merged.ID != ""; p.Lagging {
				said = texts.Of(err)
			}
			c := p.ending(card.Orange, card.Text(card.Head(said.In(lang), 1500)), p.button(mergeNow, actionMerge, lang))
			return errors.Join(proposals.Put(tx, p.ID, p), w.Outbox.SetCard(tx, p.cardKey(), p.Place, c), w.Outbox.Say(tx, l.Place, said))
		}
		done := mergeDone.With(p.Branch, p.Target, merged.ID[:7])
		said := done
		if len(merged.Changed) > 0 {
			said = mergeDoneBut.With(done, someOf(merged.Changed, 10, ", "))
		}
		return errors.Join(proposals.Delete(tx, p.ID), w.Outbox.Say(tx, l.Place, said),
			w.Outbox.FinishCard(tx, p.cardKey(), p.Place, p.ending(card.Green, card.Text(done.In(lang)))))
	}, nil
}

// handOver asks the agent to resolve a conflict, on its own branch.
func (w *worktrees) handOver(_ context.Context, call *command.Call) (reply texts.Text, err error) {
	p, err := w.clicked(call)
	if err != nil {
		return reply, err
	} else if call.Session.ID == "" {
		return reply, mergeNeedsSession
	}
	lang := call.Bot.Lang
	input := session.Input{
		Origin: bridge.Origin{Ref: "merge-" + p.ID, Title: mergeResolveTitle.In(lang), Sender: bridge.Sender{ID: call.Sender.ID, Name: call.Sender.Name}},
		Text:   mergeResolvePrompt.With(fmt.Sprintf("%q", p.Target), fmt.Sprintf("%q", p.Branch)).In(lang),
	}
	c := p.ending(card.Grey, card.Text(mergeHandedOver.In(lang)), p.button(mergeLookAgain, actionMergeAnew, lang))
	return reply, call.Commit(func(tx *store.Tx) error {
		return errors.Join(w.Topics.Enter(tx, call.Place, "", input), w.Outbox.FinishCard(tx, p.cardKey(), p.Place, c))
	})
}
