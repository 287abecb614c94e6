package adapters

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"botmux/bridge"
)

// IsFold reports whether a draft is one marker for a long paste, with nothing typed beside it.
func IsFold(draft, opening string) bool {
	return strings.HasPrefix(draft, opening) && strings.Index(draft, "]") == len(draft)-1
}

// FoldFits reports whether a marker may stand for text, going by the lines or characters that it counts.
func FoldFits(marker, text string) bool {
	words := strings.FieldsFunc(marker, func(r rune) bool { return strings.ContainsRune("[] ~", r) })
	for i := 1; i < len(words); i++ {
		count, err := strconv.Atoi(words[i-1])
		switch {
		case err != nil:
		case words[i] == "lines":
			return count == strings.Count(text, "\n")+1
		case words[i] == "chars":
			runes := []rune(Padded(text))
			return count == len(runes) || count == len(utf16.Encode(runes))
		}
	}
	return true
}

// ShowsPartOf reports whether the input box shows what a paste of text leaves there when it is cut short or too tall to see.
func ShowsPartOf(look Look, text string) bool {
	// Fewer rows could be a person's own words that happen to be in the text.
	const tellingRows = 4
	if look.Folded {
		return FoldFits(look.Draft, text)
	}
	parts := regexp.MustCompile(`\[Pasted\s[^\]]*\]`).Split(look.Draft, -1)
	if !strings.HasPrefix(bridge.Squeeze(text), bridge.Squeeze(parts[0])) && strings.Count(look.Draft, "\n") < tellingRows-1 || len(parts) > 1 && parts[0] == "" {
		return false
	}
	whole := Letters(text)
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(whole, Letters(part)) })
}

// Letters keeps only letters and digits, which survive however a terminal wraps and decorates a text.
func Letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
