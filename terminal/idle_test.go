package terminal_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"botmux/terminal"
)

func TestIdleDetector(t *testing.T) {
	const never, tick = -1, 100
	done := regexp.MustCompile(`Worked for \d+s`)
	for name, c := range map[string]struct {
		detector terminal.IdleDetector
		screens  map[int]string // from this millisecond on
		idleAt   int
	}{
		"two seconds of quiet":              {screens: map[int]string{0: "a", 700: "ab"}, idleAt: 2700},
		"a repaint is no activity":          {screens: map[int]string{0: "a", 500: "a", 1500: "a"}, idleAt: 2000},
		"three seconds after a spinner":     {screens: map[int]string{0: "⠋ wait", 100: "⠙ wait", 200: "ok"}, idleAt: 3100},
		"spinner characters that stay":      {screens: map[int]string{0: "", 100: "✻ a · b\n⠋ 429", 2500: "✻ a · b\n⠋ 429\nend"}, idleAt: 4500},
		"a dot inside a line is no spinner": {screens: map[int]string{0: "", 100: "a · b"}, idleAt: 2100},
		"half a second after completion": {
			detector: terminal.IdleDetector{Completion: done},
			screens:  map[int]string{0: "✶ busy", 900: "✢ busy", 1000: "✻ Worked for 1s", 1200: "✻ Worked for 1s\nclock"}, idleAt: 1500,
		},
		"an earlier turn's mark does not count, even as it scrolls": {
			detector: terminal.IdleDetector{Completion: done},
			screens:  map[int]string{0: "Worked for 1s\nWorked for 2s", 100: "Worked for 2s\nnew"}, idleAt: 2100,
		},
		"the same mark again counts": {
			detector: terminal.IdleDetector{Completion: done},
			screens:  map[int]string{0: "Worked for 1s", 100: "Worked for 1s\nWorked for 1s"}, idleAt: 600,
		},
		"a spinner withdraws completion": {
			detector: terminal.IdleDetector{Completion: done},
			screens:  map[int]string{0: "", 100: "Worked for 1s", 300: "Worked for 1s\n⠋ more"}, idleAt: 3300,
		},
	} {
		t.Run(name, func(t *testing.T) {
			start, got := time.Now(), never
			var screen []string
			for ms := 0; ms < 20000 && got == never; ms += tick {
				if text, ok := c.screens[ms]; ok {
					screen = strings.Split(text, "\n")
				}
				if c.detector.Observe(screen, start.Add(time.Duration(ms)*time.Millisecond)) {
					got = ms
				}
			}
			if got != c.idleAt {
				t.Errorf("idle at %d ms, want %d", got, c.idleAt)
			}
		})
	}
}
