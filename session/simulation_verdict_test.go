package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/bridge"
)

// verify compares what the topic heard with what the CLIs did, message by message.
func (t *simTopic) verify() error {
	errs := []error{t.verifyAnswers(), t.verifyCards()}
	for _, m := range t.submitted {
		if err := t.verifyMessage(m, t.stories[m.Token]); err != nil {
			errs = append(errs, fmt.Errorf("%s %w", m.Token, err))
		}
	}
	inLine := slices.DeleteFunc(slices.Clone(t.received), func(token string) bool { return t.stories[token].petitioned })
	if !slices.IsSorted(inLine) || len(slices.Compact(slices.Sorted(slices.Values(t.received)))) != len(t.received) {
		errs = append(errs, fmt.Errorf("the CLI took up %v: twice, or out of order", t.received))
	}
	return errors.Join(append(errs, t.garbled)...)
}

func (t *simTopic) verifyAnswers() error {
	var answers []string
	for _, answer := range only[Answer](t.heard) {
		answers = append(answers, answer.Text)
		for _, to := range answer.To {
			if !strings.Contains(answer.Text, to.Ref) {
				return fmt.Errorf("%s was given %q, which answers something else", to.Ref, answer.Text)
			}
		}
	}
	if !slices.Equal(answers, t.finished) {
		return fmt.Errorf("the CLI answered %q, and the topic heard %q", t.finished, answers)
	}
	return nil
}

func (t *simTopic) verifyCards() error {
	cards := map[string]Status{}
	for _, view := range only[View](t.heard) {
		if last, seen := cards[view.Turn]; seen && !last.Busy() {
			return fmt.Errorf("the card of %s changed after it was finished", view.Turn)
		}
		cards[view.Turn] = view.Status
	}
	for turn, status := range cards {
		if status.Busy() {
			return fmt.Errorf("the card of %s was never finished", turn)
		}
	}
	return nil
}

func (t *simTopic) verifyMessage(m bridge.Message, story *story) error {
	var settled int
	var answered, toldLate bool
	var notice Notice
	for _, answer := range only[Answer](t.heard) {
		// An answer that went out early is addressed only to the first of the messages that it covers.
		answered = answered || strings.Contains(answer.Text, m.Token)
		if slices.Contains(answer.To, m.Origin) {
			settled++
		}
	}
	for _, said := range only[Notice](t.heard) {
		toldLate = toldLate || said.Text == tooLate[story.change].With(m.Title)
		if slices.Contains(said.To, m.Origin) {
			settled, notice = settled+1, said
		}
	}
	stopped := notice.Text == texts.TurnStopped
	switch {
	case settled > 1 || settled == 0 && !answered:
		return fmt.Errorf("was settled %d times", settled)
	case len(notice.To) > 0 && !strings.Contains(notice.Words().En, m.Title):
		return fmt.Errorf("was settled by %q, which does not name it", notice.Words().En)
	case m.Guest && story.unconfined && !story.allowed:
		return errors.New("is a guest's, and ran unconfined")
	case m.Command != "":
		return nil
	case t.gentle && !answered:
		return errors.New("got no answer, though only the daemon was harmed")
	case story.refused && notice.Detail != hookReason && !stopped:
		return fmt.Errorf("was refused, and its topic not told why, but %q", notice.Text.En)
	case story.taken == "" && !story.inDoubt && !story.refused && !stopped && !saysItDidNotRun(notice, m):
		return fmt.Errorf("never ran, and its topic was told %q", notice.Text.En)
	case story.taken != "" && saysItDidNotRun(notice, m):
		return fmt.Errorf("ran, and its topic was told %q", notice.Text.En)
	case story.taken == "" || story.change == "" || story.change == bridge.Edited && strings.Contains(story.taken, "as edited"):
		return nil
	case story.overdue:
		return fmt.Errorf("ran as it was, though it was %s in good time", story.change)
	case !toldLate && !stopped:
		return fmt.Errorf("ran as it was after it was %s, and nobody said so", story.change)
	}
	return nil
}

func saysItDidNotRun(notice Notice, m bridge.Message) bool {
	return slices.Contains([]texts.Text{
		texts.Withdrawn, texts.GuestDenied, texts.PromptRefused, texts.NotTyped.With(m.Title), texts.NotSubmitted.With(m.Title, texts.SubmitKeyIgnored),
	}, notice.Text)
}
