package adapters

import (
	"strconv"
	"strings"
	"unicode/utf16"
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
