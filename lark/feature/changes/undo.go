package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
	"botmux/store/audit"
)

// argCard is the key of the card that asked, on the buttons that answer it.
const argCard = "card"

// A restore is an undo or a redo that has been decided on.
type restore struct {
	Turn string `json:"turn"`
	Redo bool   `json:"redo,omitempty"`
}

// anySender leaves the right to mayRestore. Whose turn is the last one is known only once that has settled.
func anySender(call *command.Call) string { return call.Sender.ID }

func (c *changes) mayRestore(call *command.Call, t turn) bool {
	return call.Sender.ID == t.Sender.ID || rights.Operates(c.DB, call.Bot, call.Sender.ID)
}

// chosen returns the turn that a button or an argument names, or else the best of those that fit.
func (c *changes) chosen(ctx context.Context, call *command.Call, nothing texts.Text, best func([]turn) int) (turn, error) {
	info, err := c.idle(ctx, call.Session.ID)
	if err != nil {
		return turn{}, err
	}
	if call.Args != "" || call.Action.Name != "" {
		return c.named(ctx, call)
	}
	all, err := c.turnsOf(info.ID)
	if err != nil {
		return turn{}, err
	}
	if i := best(all); i >= 0 {
		return all[i], nil
	}
	return turn{}, c.whyNone(ctx, info, nothing)
}

func (c *changes) undo(ctx context.Context, call *command.Call) (texts.Text, error) {
	t, err := c.chosen(ctx, call, nothingToUndo, func(all []turn) int {
		for i, t := range slices.Backward(all) {
			if t.Undone.IsZero() {
				return i
			}
		}
		return -1
	})
	asked := call.Action.Args[argCard]
	switch {
	case err != nil:
		return texts.Text{}, err
	case !c.mayRestore(call, t):
		return texts.Text{}, notYourTurn.With(t.Number)
	case len(t.Reverted) > 0:
		return texts.Text{}, alreadyUndone.With(t.Number)
	case t.Doubts.any() && asked == "":
		return texts.Text{}, c.askToUndo(ctx, call, t)
	}
	return c.order(ctx, call, t, restore{Turn: t.ID})
}

func (c *changes) redo(ctx context.Context, call *command.Call) (texts.Text, error) {
	t, err := c.chosen(ctx, call, nothingToRedo, func(all []turn) int {
		latest := -1
		for i, t := range all {
			if len(t.Reverted) > 0 && (latest < 0 || t.Undone.After(all[latest].Undone)) {
				latest = i
			}
		}
		return latest
	})
	switch {
	case err != nil:
		return texts.Text{}, err
	case !c.mayRestore(call, t):
		return texts.Text{}, notYourTurn.With(t.Number)
	case len(t.Reverted) == 0:
		return texts.Text{}, notUndone.With(t.Number)
	}
	return c.order(ctx, call, t, restore{Turn: t.ID, Redo: true})
}

// order stores the restore before any file is touched, so that a crash or a lost link leaves it to be finished.
func (c *changes) order(ctx context.Context, call *command.Call, t turn, r restore) (texts.Text, error) {
	if repo, err := c.checkoutAt(call.Session.ID, t.Dir); err == nil {
		if err := c.reach(ctx, repo); err != nil {
			return texts.Text{}, err
		}
	}
	call.Deed = audit.Deed{Action: "undo", Subject: strconv.Itoa(t.Number)}
	if r.Redo {
		call.Deed.Action = "redo"
	}
	err := call.Commit(func(tx *store.Tx) error {
		return errors.Join(c.Outbox.RetireCard(tx, askKey(call.Session.ID, call.Action.Args[argCard]), undoConfirmed),
			c.addChore(tx, call.Session.ID, chore{Restore: &r}))
	})
	if err != nil {
		return texts.Text{}, err
	}
	return later(c.catchUp(ctx, call.Session.ID))
}

func askKey(session, id string) string { return "changes/ask/" + session + "/" + id }

func (c *changes) askToUndo(ctx context.Context, call *command.Call, t turn) error {
	repo, err := c.checkoutAt(call.Session.ID, t.Dir)
	if err != nil {
		return err
	}
	change, err := changesOp.in(ctx, c.Hosts, repo, []git.Turn{t.Turn})
	if err != nil {
		return err
	}
	why := personMayHaveWritten
	if t.Doubts.Topic != "" {
		why = topicMayHaveWritten.With(t.Doubts.Topic)
	} else if t.Doubts.Shared {
		why = otherChatMayHaveWritten
	}
	var files []string
	for _, file := range change.Files {
		files = append(files, fileLine(file, call.Bot.Lang))
	}
	id := uuid.NewString()
	button := func(label texts.Text, action string, style card.Style) card.Button {
		b := turnButton(call.Say(label), action, call.Session.ID, t.ID)
		b.Style, b.Action = style, b.Action.With(argCard, id)
		return b
	}
	ask := card.Card{Title: call.Say(undoQuestion.With(t.Number)), Subtitle: call.Say(t.Figures), Color: card.Orange}
	ask.Add(card.Text(call.Say(why)), card.Text(listed(files, change.Count, call.Bot.Lang)), card.Note(call.Say(redoReturns)),
		card.Buttons(button(undoAnywayLabel, actionUndo, card.Danger), button(diffLabel, actionDiff, ""), button(cancelLabel, actionKeep, "")))
	call.Deed = audit.Deed{}
	return call.Commit(func(tx *store.Tx) error { return c.Outbox.SetCard(tx, askKey(call.Session.ID, id), call.Place, ask) })
}

// keep is the answer "no" to askToUndo.
func (c *changes) keep(ctx context.Context, call *command.Call) (texts.Text, error) {
	t, err := c.named(ctx, call)
	if err != nil {
		return texts.Text{}, err
	}
	if !c.mayRestore(call, t) {
		return texts.Text{}, notYourTurn.With(t.Number)
	}
	call.Deed = audit.Deed{}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		return c.Outbox.RetireCard(tx, askKey(call.Session.ID, call.Action.Args[argCard]), undoCancelled)
	})
}

// restore changes the files. It returns what records that and tells the topic.
func (c *changes) restore(ctx context.Context, info session.Info, r restore) (func(*store.Tx) error, error) {
	key := store.Key(info.ID, r.Turn)
	t, found, _ := turns.Load(c.DB, key)
	if !found || r.Redo != (len(t.Reverted) > 0) { // two people asked at once
		return func(*store.Tx) error { return nil }, nil
	}
	if t.missing() {
		t.Undone = time.Now()
		return func(tx *store.Tx) error {
			return errors.Join(turns.Put(tx, key, t), c.post(tx, info.ID, outbox.Text(cannotUndo.With(t.Number, t.Missing).In(c.lang(info)))))
		}, nil
	}
	repo, err := c.checkoutAt(info.ID, t.Dir)
	var result git.Restored
	done := t.Turn
	if done.Only = t.Reverted; err == nil && r.Redo {
		result, err = redoOp.in(ctx, c.Hosts, repo, done)
		t.Undone, t.Reverted = time.Time{}, nil
	} else if err == nil {
		result, err = undoOp.in(ctx, c.Hosts, repo, done)
		done, t.Undone, t.Reverted = done.Reversed(), time.Now(), result.Done
	}
	if awaited(info, err) != nil {
		return nil, err
	}
	done.Only = result.Done
	return func(tx *store.Tx) error {
		if err != nil {
			return c.post(tx, info.ID, outbox.Text(restoreFailed.With(texts.Of(err)).In(c.lang(info))))
		}
		err := errors.Join(turns.Put(tx, key, t), c.post(tx, info.ID, outbox.Card(restoredCard(info.ID, t, r.Redo, result, c.lang(info)))))
		if len(result.Done) == 0 {
			return err
		}
		return errors.Join(err, tell(tx, info.ID, restoredNews(t, r.Redo, result)),
			appendEdit(tx, info.ID, edit{Checkout: repo.site(), Number: t.Number, Strangers: t.Doubts.Strangers, Turn: done}))
	}, nil
}

// post sends messages to wherever the session lives now.
func (c *changes) post(tx *store.Tx, id string, messages ...outbox.Message) error {
	place, found, err := topic.PlaceOf(tx, id)
	if !found {
		return err
	}
	return c.Outbox.Post(tx, place, messages...)
}

func restoredCard(id string, t turn, redo bool, result git.Restored, lang texts.Lang) card.Card {
	title, back := turnUndone, turnButton(redoLabel.In(lang), actionRedo, id, t.ID)
	if redo {
		title, back = turnRedone, turnButton(undoLabel.In(lang), actionUndo, id, t.ID)
	}
	c := card.Card{Title: title.With(t.Number).In(lang), Color: card.Green}
	if len(result.Done) == 0 {
		c.Title = nothingRestored.With(t.Number).In(lang)
	}
	if len(result.Changed)+len(result.NotKept) > 0 {
		c.Color = card.Orange
	}
	c.Summary = c.Title
	section := func(heading texts.Text, names []string) {
		if len(names) > 0 {
			c.Add(card.Markdown("**"+card.Escape(heading.In(lang))+"**"), card.Text(listedPaths(names, lang)))
		}
	}
	section(restoredFiles, result.Done)
	section(changedSince, result.Changed)
	section(notKept, result.NotKept)
	if len(result.Done) > 0 {
		c.Add(card.Note(agentWillHear.In(lang)), card.Buttons(back))
	}
	return c
}

func restoredNews(t turn, redo bool, result git.Restored) string {
	text := fmt.Sprintf("The user undid the file changes of turn %d of this conversation. These files are again as they were before it: %s.", t.Number, quoted(result.Done))
	if redo {
		text = fmt.Sprintf("The user redid the file changes of turn %d, which had been undone. These files are again as that turn left them: %s.", t.Number, quoted(result.Done))
	}
	if left := slices.Concat(result.Changed, result.NotKept); len(left) > 0 {
		text += " These were left as they are: " + quoted(left) + "."
	}
	return text + " Read them again before you edit them."
}

// quoted lists paths for the agent.
func quoted(paths []string) string {
	var names []string
	for _, name := range paths[:min(len(paths), listedFiles)] {
		names = append(names, strconv.Quote(name))
	}
	if more := len(paths) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func listedPaths(paths []string, lang texts.Lang) string {
	var lines []string
	for _, name := range paths[:min(len(paths), listedFiles)] {
		lines = append(lines, shortPath(name))
	}
	return listed(lines, len(paths), lang)
}

// listed has the first of count files, one on a line. Three such lists fit a card.
func listed(lines []string, count int, lang texts.Lang) string {
	var out []string
	for size := 0; len(out) < min(len(lines), listedFiles) && size < card.MaxSize/6; size += len(out[len(out)-1]) {
		out = append(out, lines[len(out)])
	}
	if more := count - len(out); more > 0 {
		out = append(out, moreFiles.With(more).In(lang))
	}
	return strings.Join(out, "\n")
}
