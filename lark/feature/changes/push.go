package changes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/session/git"
	"botmux/store"
)

// pr is /pr. It stores the intent, and land carries it out.
func (w *worktrees) pr(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	repo, _, err := w.branchHere(ctx, call)
	if err == nil {
		err = w.mayLand(repo)
	}
	if err != nil {
		return reply, err
	}
	outgoing, err := outgoingOp.in(ctx, w.Hosts, repo, none{})
	if err != nil {
		return reply, err
	}
	call.Deed.Subject = outgoing.Branch
	first := outgoing.Commits[len(outgoing.Commits)-1]
	l := landing{Repo: repo, Place: call.Place, Push: outgoing, Title: card.Line(cmp.Or(call.Args, first.Subject), 200)}
	return reply, call.Commit(func(tx *store.Tx) error { return w.begin(tx, l) })
}

// pushNow runs git and then gh or glab, and returns what stores the outcome. It fails only if that is not known.
func (w *worktrees) pushNow(ctx context.Context, l landing, lang texts.Lang) (func(*store.Tx) error, error) {
	pushed, err := pushOp.in(ctx, w.Hosts, l.Repo, l.Push.Branch)
	if isAway(err) {
		return nil, err
	} else if err != nil {
		said := prRefused.With(texts.Of(err))
		if errors.Is(err, gitTookTooLong) {
			said = prUnknown
		}
		return func(tx *store.Tx) error { return w.Outbox.Say(tx, l.Place, said) }, nil
	}
	var body strings.Builder
	for _, commit := range slices.Backward(l.Push.Commits) {
		body.WriteString("- " + card.Line(commit.Subject, 200) + "\n")
	}
	request, err := requestOp.in(ctx, w.Hosts, l.Repo, petition{pushed, l.Title, body.String()})
	if isAway(err) {
		return nil, err
	} else if err != nil {
		request = git.Request{URL: pushed.Link, Reason: new(texts.Of(err))}
	}
	c := card.Card{Title: prTitle.With(pushed.Branch).In(lang), Color: card.Green}
	c.Add(card.Text(prPushed.With(l.Repo.Remote, pushed.Branch, pushed.Head[:7]).In(lang)), listUnder(landUncommitted, l.Push.Uncommitted, 5, lang))
	if request.Reason != nil {
		c.Add(card.Text(request.Reason.In(lang)))
	}
	words, label := prToOpen, prOpenOne
	if request.Open {
		words, label = prOpened, prShow
	}
	if request.URL == "" {
		c.Add(card.Text(prNoLink.In(lang)))
	} else {
		c.Add(card.Text(words.With(request.URL).In(lang)), card.Buttons(card.Button{Label: label.In(lang), Style: card.Primary, URL: request.URL}))
	}
	return func(tx *store.Tx) error { return w.Outbox.Post(tx, l.Place, outbox.Card(c)) }, nil
}
