// Package texts has Text, a phrase in Chinese and English, and the phrases that botmux
// says in a chat, one file per subject. Those that only one feature uses lie beside it.
package texts

import (
	"errors"
	"fmt"
)

// Lang is a language of the catalogue. The zero value reads as Chinese.
type Lang string

// The languages, named as in bots.json.
const (
	Zh Lang = "zh"
	En Lang = "en"
)

// Text is one phrase in both languages. It is plain text, never markup. It is
// also an error, so that a refusal can travel up to whoever knows the reader's language.
type Text struct{ Zh, En string }

// With fills in the phrase's fmt verbs. A Text among args follows the language.
func (t Text) With(args ...any) Text {
	return Text{Zh: fill(t.Zh, Zh, args), En: fill(t.En, En, args)}
}

// In returns the phrase in lang.
func (t Text) In(lang Lang) string {
	if lang == En {
		return t.En
	}
	return t.Zh
}

func (t Text) Error() string { return t.En }

// Verbatim is a Text that reads the same in both languages.
func Verbatim(words string) Text { return Text{Zh: words, En: words} }

// Of returns the Text inside err, or else err's own words for both languages.
func Of(err error) Text {
	if text, ok := errors.AsType[Text](err); ok {
		return text
	}
	return Verbatim(err.Error())
}

func fill(format string, lang Lang, args []any) string {
	local := make([]any, len(args))
	for i, arg := range args {
		if text, ok := arg.(Text); ok {
			arg = text.In(lang)
		}
		local[i] = arg
	}
	return fmt.Sprintf(format, local...)
}
