package cli

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyPagesThatTheBinaryCanGiveBackAreShed(t *testing.T) {
	var smaps string
	for i, mapping := range []struct {
		access, file       string
		anonymous, swapped int
	}{
		{"r-xp", "/a b/botmux", 0, 0}, {"r--p", "/a b/botmux", 8, 0}, {"r--p", "/a b/botmux", 0, 8}, {"rw-p", "/a b/botmux", 0, 0}, {"r--p", "/lib/c", 0, 0},
	} {
		smaps += fmt.Sprintf("%x-%x %s 0 fe:00 7    %s\nRss: 64 kB\nAnonymous: %d kB\nSwap: %d kB\n", i+10, i+11, mapping.access, mapping.file, mapping.anonymous, mapping.swapped)
	}
	if spans := unchangedSpans(smaps, "/a b/botmux"); !slices.Equal(spans, [][2]uintptr{{10, 11}}) {
		t.Errorf("got %v", spans)
	}
}
