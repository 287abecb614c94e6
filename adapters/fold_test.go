package adapters

import "testing"

func TestAMarkerBesideAPersonsWordsIsNoFold(t *testing.T) {
	for draft, want := range map[string]bool{
		"[Pasted Text: 7 lines]":                        true,
		"look at [Pasted Text: 7 lines]":                false,
		"[Pasted Text: 7 lines] and then":               false,
		"[Pasted Text: 7 lines][Pasted Text: 12 lines]": false,
		"": false,
	} {
		if got := IsFold(draft, "[Pasted Text: "); got != want {
			t.Errorf("%q: %t", draft, got)
		}
	}
}

func TestAMarkerFitsOnlyATextOfItsSize(t *testing.T) {
	for marker, want := range map[string]bool{
		"[Pasted Content 6 chars]":  true,
		"[Pasted Text: 7 chars]":    true, // as JavaScript counts
		"[Pasted Text: 2 lines #2]": true,
		"[Pasted ~2 lines]":         true,
		"[Pasted text]":             true,
		"[Pasted Content 2 chars]":  false,
		"[Pasted ~6 lines]":         false,
	} {
		if got := FoldFits(marker, "你好\n😀!"); got != want {
			t.Errorf("%q: %t", marker, got)
		}
	}
}
