package pty

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// maxOSC is the longest command that is understood. The longest in use is a copy to the clipboard.
const maxOSC = 1 << 20

// An oscFilter takes operating system commands (ESC ] number ; data BEL) out of a
// program's output. The emulator would end one at the byte 0x9C, which is part of
// "✳" and "本", and print the rest.
type oscFilter struct {
	// take returns false for a command that should stay in the output.
	take    func(number, data string) bool
	state   oscState
	command []byte
}

type oscState int

const (
	inText oscState = iota
	afterEscape
	inCommand
)

func (f *oscFilter) filter(output []byte) []byte {
	kept := make([]byte, 0, len(output)+1)
	for _, b := range output {
		if f.state == afterEscape && b != ']' {
			kept, f.state = append(kept, ansi.ESC), inText
		}
		switch {
		case f.state == afterEscape:
			f.state = inCommand
		case f.state == inCommand && b != ansi.BEL && b != ansi.ESC && b != ansi.CAN:
			if len(f.command) <= maxOSC {
				f.command = append(f.command, b)
			}
		case f.state == inCommand:
			kept = append(kept, f.finish()...)
			if f.state = inText; b == ansi.ESC { // ESC \ alone means nothing to the emulator
				f.state = afterEscape
			}
		case b == ansi.ESC:
			f.state = afterEscape
		default:
			kept = append(kept, b)
		}
	}
	return kept
}

// finish returns what of the command stays in the output.
func (f *oscFilter) finish() string {
	command := string(f.command)
	f.command = nil
	if number, data, _ := strings.Cut(command, ";"); len(command) > maxOSC || f.take(number, data) {
		return ""
	}
	return "\x1b]" + command + "\a"
}
