package jsonfile

import "strings"

// Suggest returns the known word that a mistyped one most likely means, or "".
// Case, spaces, dashes and underscores make no difference.
func Suggest(word string, known []string) string {
	typed := fold(word)
	best, least := "", min(1+len(typed)/5, 3)+1
	for _, candidate := range known {
		meant := fold(candidate)
		if max(len(typed)-len(meant), len(meant)-len(typed)) >= least {
			continue
		}
		if d := distance(typed, meant); d < least {
			best, least = candidate, d
		}
	}
	return best
}

func fold(word string) []rune {
	return []rune(strings.Join(strings.FieldsFunc(strings.ToLower(word), func(r rune) bool {
		return strings.ContainsRune(" \u00a0\u3000-_", r)
	}), ""))
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			if i == 0 || j == 0 {
				cost[i][j] = i + j
				continue
			}
			replace := cost[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			cost[i][j] = min(replace, cost[i-1][j]+1, cost[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[i][j] = min(cost[i][j], cost[i-2][j-2]+1)
			}
		}
	}
	return cost[len(a)][len(b)]
}
