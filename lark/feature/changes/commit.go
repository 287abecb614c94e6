package changes

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
	"botmux/store/audit"
)

const (
	maxMessage = 8 << 10
	argWithout = "without"
)

// drafts has, by session, the commit that waits for an operator's choice or for the agent's message.
const drafts = store.Bucket[commitOrder]("changes-commit-drafts")

// A commitOrder is a /commit on its way.
type commitOrder struct {
	Ref     string       `json:"ref"` // the command's message
	Dir     string       `json:"dir"`
	Request git.Commit   `json:"request"`
	Edits   []string     `json:"edits,omitempty"` // the keys of those that it commits
	Notes   []texts.Text `json:"notes,omitempty"`
	Writing bool         `json:"writing,omitempty"` // the agent has been asked for the message
	// Parent is what was checked out when the commit began, by which a repeat after a crash knows whether it was made.
	Parent *git.Revision `json:"parent,omitempty"`
}

func (c *changes) commit(ctx context.Context, call *command.Call) (texts.Text, error) {
	order := commitOrder{Ref: call.Message.ID, Request: git.Commit{Message: typedMessage(call.Args)}}
	return c.commitAs(ctx, call, order)
}

// chooseFiles is the answer to askAboutStrangers.
func (c *changes) chooseFiles(ctx context.Context, call *command.Call) (texts.Text, error) {
	draft, found, err := drafts.Load(c.DB, call.Session.ID)
	if !found || draft.Writing || draft.Ref != call.Action.Args[argCard] {
		return texts.Text{}, errors.Join(err, texts.CardOutOfDate)
	}
	return c.commitAs(ctx, call, draft)
}

func (c *changes) commitAs(ctx context.Context, call *command.Call, draft commitOrder) (texts.Text, error) {
	if err := c.prepareCommit(ctx, call, draft); err != nil {
		return texts.Text{}, err
	}
	return later(c.finishCommit(ctx, call.Session.ID)) // so that a /merge right behind it finds it done
}

func (c *changes) prepareCommit(ctx context.Context, call *command.Call, draft commitOrder) error {
	info, err := c.idle(ctx, call.Session.ID)
	if err == nil {
		err = c.finishCommit(ctx, info.ID)
	}
	if err != nil {
		return err
	}
	repo, err := c.checkout(ctx, info)
	if err == nil {
		repo, err = c.guarded(ctx, info, repo)
	}
	if err != nil {
		return err
	}
	answered := call.Action.Name != ""
	order, strangers := c.gather(info, repo, draft, call.Action.Args[argWithout] != "")
	if answered && !slices.Equal(order.Edits, draft.Edits) {
		return git.Moved
	}
	change, err := previewOp.in(ctx, c.Hosts, repo, order.Request)
	if err == nil {
		strangers = slices.DeleteFunc(strangers, func(name string) bool {
			return !slices.ContainsFunc(change.Files, func(f git.File) bool { return f.Path == name || f.OldPath == name })
		})
	}
	switch {
	case errors.Is(err, git.NothingToCommit):
		return withNotes(c.whyNone(ctx, info, git.NothingToCommit), order.Notes)
	case len(strangers) > 0 && !answered && !isAway(err):
		return c.askAboutStrangers(call, order, strangers)
	case err != nil:
		return err
	}
	return call.Commit(func(tx *store.Tx) error {
		err := errors.Join(drafts.Delete(tx, info.ID), c.Outbox.RetireCard(tx, askKey(info.ID, order.Ref), filesChosen))
		if order.Request.Message != "" {
			return errors.Join(err, c.commits.Add(tx, info.ID, order))
		}
		order.Writing = true
		return errors.Join(err, drafts.Put(tx, info.ID, order), c.Topics.Enter(tx, call.Place, "", messagePrompt(call, order.Ref, change)))
	})
}

// gather fills in what the topic has done since its last commit. It also returns the files that others may have written.
func (c *changes) gather(info session.Info, repo checkout, draft commitOrder, withoutStrangers bool) (order commitOrder, strangers []string) {
	order = commitOrder{Ref: draft.Ref, Dir: info.Where(), Request: git.Commit{Message: draft.Request.Message}}
	var edits []edit
	_ = c.DB.View(func(tx *store.Tx) error {
		order.Request.All = isWorktree(tx, repo)
		return ledger.Each(tx, store.Key(info.ID, ""), func(key string, e edit) error {
			if !e.Committed && e.in(repo) {
				order.Edits, edits = append(order.Edits, key), append(edits, e)
			}
			return nil
		})
	})
	if order.Request.All {
		return order, nil
	}
	for _, e := range edits {
		if strangers = append(strangers, e.Strangers...); withoutStrangers {
			e.Except = slices.Concat(e.Except, e.Strangers)
		}
		order.Request.Turns = append(order.Request.Turns, e.Turn)
	}
	order.Notes = gaps(edits)
	slices.Sort(strangers)
	return order, slices.Compact(strangers)
}

func (c *changes) askAboutStrangers(call *command.Call, order commitOrder, strangers []string) error {
	action := card.Action{Name: actionCommit, Session: call.Session.ID}.With(argCard, order.Ref)
	ask := card.Card{Title: call.Say(commitQuestion), Color: card.Orange}
	ask.Add(card.Text(call.Say(strangersFound)), card.Text(listedPaths(strangers, call.Bot.Lang)), card.Buttons(
		card.Button{Label: call.Say(commitWithoutLabel), Action: action.With(argWithout, "true"), Style: card.Primary},
		card.Button{Label: call.Say(commitAllLabel), Action: action}))
	call.Deed = audit.Deed{}
	return call.Commit(func(tx *store.Tx) error {
		return errors.Join(drafts.Put(tx, call.Session.ID, order), c.Outbox.SetCard(tx, askKey(call.Session.ID, order.Ref), call.Place, ask))
	})
}

func messagePrompt(call *command.Call, ref string, change git.Change) session.Input {
	var names []string
	for _, file := range change.Files {
		names = append(names, file.Path)
	}
	return session.Input{
		Origin: bridge.Origin{Ref: ref, Title: call.Say(writeMessageTitle), Sender: bridge.Sender{ID: call.Sender.ID, Name: call.Sender.Name}},
		Text: "Write the commit message for the changes that you made to these files: " + quoted(names) + ".\n" +
			"Follow the language and style of the repository's recent commits: a short subject, and a body only if it helps.\n" +
			"Your whole reply becomes the message, so reply with nothing else. Change no file and do not commit: botmux makes the commit.",
	}
}

// heardAnswer keeps the agent's message. The commit waits for the turn's end, when no tool of the agent's runs.
func heardAnswer(tx *store.Tx, id string, answer session.Answer) error {
	order, found, _ := drafts.Get(tx, id)
	if !found || !order.Writing || len(answer.To) != 1 || answer.To[0].Ref != order.Ref {
		return nil // an answer to further messages too is no commit message
	}
	order.Request.Message = writtenMessage(answer.Text)
	return drafts.Put(tx, id, order)
}

// messageTurnEnded goes on with the commit whose message was asked for by the message ref, if there is one.
func (c *changes) messageTurnEnded(tx *store.Tx, info session.Info, ref string) error {
	order, found, _ := drafts.Get(tx, info.ID)
	if !found || !order.Writing || ref != order.Ref {
		return nil
	}
	if order.Request.Message == "" {
		return errors.Join(drafts.Delete(tx, info.ID), c.post(tx, info.ID, outbox.Text(noMessageWritten.In(c.lang(info)))))
	}
	return errors.Join(drafts.Delete(tx, info.ID), c.commits.Add(tx, info.ID, order))
}

// typedMessage also takes what a hand that is used to git types: -m "message".
func typedMessage(text string) string {
	text = strings.TrimSpace(text)
	if words := strings.Fields(text); len(words) > 0 && words[0] == "-m" {
		text = strings.TrimSpace(text[len("-m"):])
	}
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"「", "」"}} {
		rest, opens := strings.CutPrefix(text, quotes[0])
		if inside, closes := strings.CutSuffix(rest, quotes[1]); opens && closes && !strings.ContainsAny(inside, quotes[0]+quotes[1]) {
			return strings.TrimSpace(inside)
		}
	}
	return text
}

// writtenMessage takes the message out of the code block in which an agent may have put it, alone or after "Here it is:".
func writtenMessage(answer string) string {
	answer = strings.TrimSpace(answer)
	if block := regexp.MustCompile("^(?:.*[:：]\\s*)?```\\w*\n((?s).*)```$").FindStringSubmatch(answer); block != nil {
		answer = block[1]
	}
	return strings.TrimSpace(card.Printable(card.Head(answer, maxMessage)))
}

// finishCommit makes the commit that has been ordered, if there is one, and tells the topic how that ended.
func (c *changes) finishCommit(ctx context.Context, id string) error {
	unlock, err := c.locks.lock(ctx, commitLock+id)
	if err != nil {
		return err
	}
	defer unlock()
	order, found, err := c.commits.Bucket.Load(c.DB, id)
	if !found {
		return err
	}
	info, _ := c.Sessions.Info(id)
	made, failure := c.makeCommit(ctx, info, &order)
	if failure != nil && ctx.Err() != nil {
		return ctx.Err()
	} else if isAway(failure) {
		return failure
	}
	lang := c.lang(info)
	return c.DB.Update(func(tx *store.Tx) error {
		err := c.commits.Bucket.Delete(tx, id)
		if failure != nil {
			refusal := card.Card{Title: commitFailed.In(lang), Color: card.Red, Summary: commitFailed.In(lang)}
			refusal.Add(card.Text(texts.Of(failure).In(lang)))
			return errors.Join(err, c.post(tx, id, outbox.Card(refusal)))
		}
		for _, key := range order.Edits {
			if e, found, _ := ledger.Get(tx, key); found {
				e.Committed = true
				err = errors.Join(err, ledger.Put(tx, key, e))
			}
		}
		return errors.Join(err, c.post(tx, id, outbox.Card(made.card(order.Notes, lang))),
			tell(tx, id, fmt.Sprintf("The user committed your changes so far, as %s.", made.ID)))
	})
}

// A madeCommit is what the topic is told. Its Change is empty if a crash or a lost link came between.
type madeCommit struct {
	git.Revision
	branch string
	change git.Change
}

func (c *changes) makeCommit(ctx context.Context, info session.Info, order *commitOrder) (made madeCommit, err error) {
	repo, err := c.checkoutAt(info.ID, order.Dir)
	if err == nil {
		repo, err = c.guarded(ctx, info, repo)
	}
	if err != nil {
		return made, err
	}
	head, err := headOp.in(ctx, c.Hosts, repo, none{})
	if err != nil {
		return made, err
	}
	if order.Parent == nil {
		order.Parent = &head.Revision
		if err := c.commits.Bucket.Save(c.DB, info.ID, *order); err != nil {
			return made, err
		}
	}
	if repo.Confined && len(repo.Sandbox) == 0 {
		order.Notes = append(order.Notes, hooksNotRun)
	}
	made.Revision, made.branch = head.Revision, head.Branch
	moved := head.ID != order.Parent.ID && head.ID != ""
	subject, _, _ := strings.Cut(order.Request.Message, "\n")
	if moved && head.Subject == subject {
		return made, nil
	}
	result, err := commitOp.in(ctx, c.Hosts, repo, order.Request)
	if moved && errors.Is(err, git.NothingToCommit) { // a hook had changed the subject
		return made, nil
	}
	made.Revision, made.change = git.Revision{ID: result.ID, Subject: subject}, result.Change
	return made, err
}

func (m madeCommit) card(notes []texts.Text, lang texts.Lang) card.Card {
	c := card.Card{Title: committedAs.With(m.ID[:7]).In(lang), Subtitle: card.Line(m.branch, 60), Color: card.Green}
	c.Summary = c.Title
	c.Add(card.Text(card.Line(m.Subject, 200)))
	if m.change.Count > 0 {
		var files []string
		for _, file := range m.change.Files {
			files = append(files, fileLine(file, lang))
		}
		c.Add(card.Panel(figures(m.change).In(lang), card.Text(listed(files, m.change.Count, lang))))
	}
	for _, note := range notes {
		c.Add(card.Note(note.In(lang)))
	}
	return c
}

func withNotes(text texts.Text, notes []texts.Text) texts.Text {
	for _, note := range notes {
		text = texts.Lines.With(text, note)
	}
	return text
}
