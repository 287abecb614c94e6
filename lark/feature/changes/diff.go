package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
)

// A review is a change that is about to be shown.
type review struct {
	repo    checkout
	turns   []git.Turn
	title   texts.Text
	file    string // the name of its patch
	notes   []texts.Text
	buttons []card.Button
}

func (c *changes) diff(ctx context.Context, call *command.Call) (texts.Text, error) {
	if call.Session.ID == "" {
		return texts.Text{}, noSessionHere
	}
	if err := c.catchUp(ctx, call.Session.ID); err != nil {
		return texts.Text{}, err
	}
	find := c.wholeChange
	if call.Args != "" || call.Action.Name != "" {
		find = c.oneTurn
	}
	r, err := find(ctx, call)
	if err != nil {
		return texts.Text{}, err
	}
	if call.Guest { // an operator's turn may have changed what a sandbox would hide
		hidden, err := deniedOp.in(ctx, c.Hosts, r.repo, c.denied(call.Session.Bot))
		if err != nil {
			return texts.Text{}, err
		}
		for i := range r.turns {
			r.turns[i].Except = slices.Concat(r.turns[i].Except, hidden)
		}
	}
	change, err := changesOp.in(ctx, c.Hosts, r.repo, r.turns)
	if err != nil {
		return texts.Text{}, err
	}
	if change.Count == 0 {
		return withNotes(c.whyNone(ctx, call.Session, noChanges), r.notes), nil
	}
	return texts.Text{}, c.show(ctx, call, r, change)
}

func (c *changes) show(ctx context.Context, call *command.Call, r review, change git.Change) error {
	const frame = 4 << 10 // the title, the notes and the buttons
	drawn, err := c.drawDiff(ctx, r.repo, change, call.Bot.Lang, card.MaxSize-frame)
	if err != nil {
		return err
	}
	var patch []outbox.Message
	if !drawn.Whole {
		r.notes = append(r.notes, seePatch)
		patch = append(patch, c.patchFile(ctx, call.Client, r.repo, change, call.Bot.Lang, r.file))
	}
	shown := card.Card{Title: call.Say(r.title), Subtitle: call.Say(figures(change)), Color: card.Blue, Body: drawn.Body}
	shown.Summary = shown.Title + " " + shown.Subtitle
	for _, note := range r.notes {
		shown.Add(card.Note(call.Say(note)))
	}
	return call.Commit(func(tx *store.Tx) error {
		buttons, note, err := c.pageButtons(tx, call, r.repo, change, r.title)
		shown.Add(card.Buttons(append(buttons, r.buttons...)...), note)
		return errors.Join(err, c.Outbox.Post(tx, call.Place, append([]outbox.Message{outbox.Card(shown)}, patch...)...))
	})
}

// wholeChange is all that the topic has done in its present checkout, committed or not.
func (c *changes) wholeChange(ctx context.Context, call *command.Call) (r review, err error) {
	r.title, r.file = wholeTitle, "changes.patch"
	if r.repo, err = c.checkout(ctx, call.Session); err != nil {
		return r, err
	}
	edits, err := store.Read(c.DB, func(tx *store.Tx) ([]edit, error) { return ledger.Values(tx, store.Key(call.Session.ID, "")) })
	if err != nil {
		return r, err
	}
	here := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return !e.in(r.repo) })
	for _, e := range here {
		r.turns = append(r.turns, e.Turn)
	}
	if len(here) < len(edits) {
		r.notes = append(r.notes, turnsElsewhere)
	}
	r.notes = append(r.notes, gaps(here)...)
	if now, running := c.soFar(ctx, call.Session, r.repo); running {
		r.turns = append(r.turns, now)
	}
	return r, nil
}

// gaps names the turns whose changes are not known.
func gaps(edits []edit) []texts.Text {
	var numbers []string
	for _, e := range edits {
		if e.Before == "" {
			numbers = append(numbers, strconv.Itoa(e.Number))
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	return []texts.Text{turnsMissing.With(card.Line(strings.Join(numbers, ", "), 100))}
}

// soFar returns what the turn that still runs has done until now.
func (c *changes) soFar(ctx context.Context, info session.Info, repo checkout) (now git.Turn, running bool) {
	h, _, _ := histories.Load(c.DB, info.ID)
	o := h.running()
	if o == nil || o.Dir != info.Where() || !info.Status.Busy() {
		return now, false
	}
	taken, err := snapshotOp.in(ctx, c.Hosts, repo, shot{Limit: afterLimit})
	o.After = taken.Before
	return o.Turn, err == nil
}

func (c *changes) oneTurn(ctx context.Context, call *command.Call) (r review, err error) {
	h, _, _ := histories.Load(c.DB, call.Session.ID)
	t, err := c.named(ctx, call)
	if number, _ := turnNumber(call.Args); number == h.Count+1 {
		repo, _ := c.checkoutAt(call.Session.ID, call.Session.Where()) // a turn that has a snapshot has one
		if now, running := c.soFar(ctx, call.Session, repo); running {
			t, err = turn{Number: number, Dir: call.Session.Where(), Turn: now}, nil
		}
	}
	switch {
	case err != nil:
		return r, err
	case t.missing():
		return r, turnIsMissing.With(t.Number, t.Missing)
	case len(t.Reverted) > 0:
		r.notes, r.buttons = []texts.Text{alreadyUndone.With(t.Number)}, []card.Button{turnButton(call.Say(redoLabel), actionRedo, call.Session.ID, t.ID)}
	case t.ID != "":
		r.buttons = []card.Button{turnButton(call.Say(undoLabel), actionUndo, call.Session.ID, t.ID)}
	}
	r.turns, r.title, r.file = []git.Turn{t.Turn}, turnTitle.With(t.Number), fmt.Sprintf("turn-%d.patch", t.Number)
	r.repo, err = c.checkoutAt(call.Session.ID, t.Dir)
	return r, err
}

// named returns the turn of a button, or the one whose number follows a command.
func (c *changes) named(ctx context.Context, call *command.Call) (turn, error) {
	if call.Action.Name != "" {
		t, found, err := turns.Load(c.DB, store.Key(call.Session.ID, call.Action.Args[card.ArgTurn]))
		if !found && err == nil {
			err = snapshotsCleared
		}
		return t, err
	}
	number, valid := turnNumber(call.Args)
	if !valid {
		return turn{}, notATurn.With(card.Line(call.Args, 40))
	}
	all, err := c.turnsOf(call.Session.ID)
	if i := slices.IndexFunc(all, func(t turn) bool { return t.Number == number }); i >= 0 {
		return all[i], nil
	}
	switch h, _, _ := histories.Load(c.DB, call.Session.ID); {
	case err != nil:
		return turn{}, err
	case h.Count == 0:
		return turn{}, c.whyNone(ctx, call.Session, noChanges)
	case number > h.Count:
		return turn{}, noSuchTurn.With(number, h.Count)
	case number <= h.Cleared:
		return turn{}, snapshotsCleared
	}
	return turn{}, turnChangedNothing.With(number)
}

// turnNumber reads "2", and also "２", "#2", "turn 2" and "第2轮".
func turnNumber(text string) (number int, valid bool) {
	text = strings.Map(func(r rune) rune {
		if r >= '０' && r <= '９' {
			return r - '０' + '0'
		}
		return r
	}, strings.TrimPrefix(strings.ToLower(text), "turn"))
	number, err := strconv.Atoi(strings.Trim(text, " \u3000#＃第轮"))
	return number, err == nil && number > 0
}

// whyNone says why a topic has no changes to work with.
func (c *changes) whyNone(ctx context.Context, info session.Info, nothing texts.Text) texts.Text {
	if _, err := c.checkout(ctx, info); err != nil {
		return texts.Of(err)
	}
	if h, _, _ := histories.Load(c.DB, info.ID); h.Cleared > 0 {
		return texts.Lines.With(nothing, snapshotsCleared)
	}
	return nothing
}
