package workflows

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// closingQuote pairs the quotes that keyboards and input methods produce. It is 0 for any other character.
func closingQuote(opening rune) rune {
	return map[rune]rune{'"': '"', '\'': '\'', '“': '”', '‘': '’', '「': '」'}[opening]
}

// splitWords splits at spaces. A quote counts only where a word or its value
// begins, and closes only where a word ends, so apostrophes and JSON need no escapes.
func splitWords(text string) (words []string, err error) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var word string
		if word, text, err = cutWord(text); err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

func cutWord(text string) (word, rest string, err error) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		end = len(text)
	}
	start := 0
	if first, _ := utf8.DecodeRuneInString(text); closingQuote(first) == 0 {
		start = strings.IndexByte(text[:end], '=') + 1
	}
	opening, size := utf8.DecodeRuneInString(text[start:])
	closing := closingQuote(opening)
	if closing == 0 {
		return text[:end], text[end:], nil
	}
	quoted := text[start+size:]
	for i, r := range quoted {
		if r != closing {
			continue
		}
		rest = quoted[i+utf8.RuneLen(r):]
		if next, _ := utf8.DecodeRuneInString(rest); (rest == "" || unicode.IsSpace(next)) && !strings.HasSuffix(quoted[:i], `\`) {
			return text[:start] + strings.ReplaceAll(quoted[:i], `\`+string(closing), string(closing)), rest, nil
		}
	}
	return "", "", workflowOpenQuote.With(text[:end])
}
