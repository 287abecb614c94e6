package card

import (
	"strconv"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
)

// MaxQuestion is how many bytes of a question a card shows.
const MaxQuestion = 4 << 10

const (
	maxOptionButtons = 8
	maxDescription   = 150
)

// Questions asks the questions, with their options and a box for free text.
// Every click calls back with action; [ReadAnswers] reads it.
func Questions(questions []adapters.Question, action Action, lang texts.Lang) []Element {
	submit := Button{Label: texts.RequestSubmit.In(lang), Action: action, Style: Primary}
	if len(questions) == 1 && !questions[0].Multiple && len(questions[0].Options) <= maxOptionButtons {
		var buttons []Button
		for i, option := range questions[0].Options {
			buttons = append(buttons, Button{Label: option.Label, Action: action.With(ArgOption, strconv.Itoa(i))})
		}
		return []Element{
			question(questions[0]), Buttons(buttons...),
			Form("answers", []Element{freeText(0, questions[0], lang)}, submit),
		}
	}

	var fields []Element
	for i, q := range questions {
		fields = append(fields, question(q))
		list := Select{Name: choiceField(i), Placeholder: texts.RequestChoose.In(lang), Multiple: q.Multiple}
		for j, option := range q.Options {
			list.Options = append(list.Options, Option{Label: option.Label, Value: strconv.Itoa(j)})
		}
		if len(list.Options) > 0 {
			fields = append(fields, list.Element())
		}
		fields = append(fields, freeText(i, q, lang))
	}
	return []Element{Form("answers", fields, submit)}
}

func choiceField(index int) string { return "choice_" + strconv.Itoa(index) }
func textField(index int) string   { return "text_" + strconv.Itoa(index) }

func question(q adapters.Question) Element {
	lines := []string{wording(q)}
	for _, option := range q.Options {
		if option.Description != "" {
			lines = append(lines, "- "+Escape(Line(option.Label, maxLabel))+" "+grey(Escape(Line(option.Description, maxDescription))))
		}
	}
	return trusted(strings.Join(lines, "\n"))
}

// wording sets a question of one line in bold, and keeps the lines of a longer one.
func wording(q adapters.Question) string {
	text := Escape(Head(strings.TrimSpace(q.Text), MaxQuestion))
	if text == "" || strings.Contains(text, "\n") {
		return text
	}
	return "**" + text + "**"
}

func freeText(index int, q adapters.Question, lang texts.Lang) Element {
	if len(q.Options) == 0 {
		return Input(textField(index), texts.RequestTypeAnswer.In(lang), "")
	}
	return Input(textField(index), texts.RequestOwnAnswer.In(lang), "")
}

// Answers shows the questions with what was answered, if anything.
func Answers(questions []adapters.Question, answers [][]string) []Element {
	var elements []Element
	for i, q := range questions {
		markdown := wording(q)
		if i < len(answers) {
			markdown += "\n→ " + Escape(Line(strings.Join(answers[i], ", "), maxComment))
		}
		elements = append(elements, trusted(markdown))
	}
	return elements
}

// ReadAnswers returns, per question, the labels that a click on [Questions] chose
// or the text that was typed. Where one answer is wanted, typed text wins.
// The error is a [texts.Text].
func ReadAnswers(questions []adapters.Question, action Action, form map[string][]string) ([][]string, error) {
	answers := make([][]string, len(questions))
	for i, q := range questions {
		for _, index := range append([]string{action.Args[ArgOption]}, form[choiceField(i)]...) {
			if j, err := strconv.Atoi(index); err == nil && 0 <= j && j < len(q.Options) {
				answers[i] = append(answers[i], q.Options[j].Label)
			}
		}
		if typed := strings.TrimSpace(strings.Join(form[textField(i)], "")); typed != "" {
			if !q.Multiple {
				answers[i] = nil
			}
			answers[i] = append(answers[i], typed)
		}
		if len(answers[i]) == 0 {
			return nil, texts.RequestUnanswered.With(i + 1)
		}
	}
	return answers, nil
}
