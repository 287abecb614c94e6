package pty

import (
	"slices"
	"testing"
)

func filterInParts(parts ...string) (kept string, taken []string) {
	filter := oscFilter{take: func(number, data string) bool {
		taken = append(taken, number+"="+data)
		return number != "11"
	}}
	for _, part := range parts {
		kept += string(filter.filter([]byte(part)))
	}
	return kept, taken
}

func TestCommandsAreTakenOutOfTheOutput(t *testing.T) {
	kept, taken := filterInParts("a\x1b]0;✳ 本\ab\x1b[1m\x1b]11;?\x1b\\c")
	if kept != "ab\x1b[1m\x1b]11;?\a\x1b\\c" || !slices.Equal(taken, []string{"0=✳ 本", "11=?"}) {
		t.Errorf("kept %q, took %q", kept, taken)
	}
}

// The emulator survives any output, and where a read ends makes no difference to the filter.
func FuzzOutput(f *testing.F) {
	f.Add("a\x1b]0;✳ 本\ab\x1b\x1b]52;c;eA==\x1b\\", uint(8))
	f.Add("\x1b[1;999r\x1b[999S\x1b[999L\x1b[6n\x1b[c\x1b[?1049h中\x1b[999@", uint(3))
	f.Fuzz(func(t *testing.T, output string, cut uint) {
		cut %= uint(len(output) + 1)
		whole, wholeTaken := filterInParts(output)
		split, splitTaken := filterInParts(output[:cut], output[cut:])
		if whole != split || !slices.Equal(wholeTaken, splitTaken) {
			t.Errorf("%q and %q became %q and %q", whole, wholeTaken, split, splitTaken)
		}
		e := newEmulator()
		defer e.close()
		e.write([]byte(output))
		e.picture()
	})
}
