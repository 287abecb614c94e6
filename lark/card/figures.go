package card

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/session"
)

// Figures reads like "Sonnet · high · 34% · $0.42", with whichever of them the CLI has told.
func Figures(f session.Figures, tokens int, lang texts.Lang) string {
	facts := []string{Line(modelName(f.Model), maxTitle), Line(f.Effort, maxTitle)}
	switch {
	case tokens <= 0:
	case f.Window <= 0:
		facts = append(facts, texts.CardTokens.With(thousands(tokens)).In(lang))
	default: // rounded up, so that a conversation never looks empty
		facts = append(facts, fmt.Sprintf("%.0f%%", min(100, math.Ceil(100*float64(tokens)/float64(f.Window)))))
	}
	if f.Cost > 0 {
		facts = append(facts, fmt.Sprintf("$%.2f", max(f.Cost, 0.01)))
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

// modelName shortens us.anthropic.claude-sonnet-5-6-v1:0 to Sonnet, and leaves other makers' names as they are.
func modelName(id string) string {
	_, rest, _ := strings.Cut(id, "claude-")
	for word := range strings.SplitSeq(rest, "-") {
		if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
			return strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return id
}
