package topic

import "botmux/store"

// Count returns how many open sessions each app has, without reading any of them.
func Count(tx *store.Tx) map[string]int {
	counts := map[string]int{}
	for _, key := range occupants.Keys(tx, "") {
		counts[store.SplitKey(key)[1]]++
	}
	return counts
}
