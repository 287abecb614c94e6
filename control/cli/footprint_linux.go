package cli

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// shedPages lets go of the binary's pages that have been read so far. Those that are needed again come back from the system's cache.
func shedPages() {
	maps, _ := os.ReadFile("/proc/self/smaps") // without it they stay, which does no harm
	self, _ := os.Executable()
	for _, span := range unchangedSpans(string(maps), self) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, span[0], span[1]-span[0], unix.MADV_DONTNEED)
	}
}

// unchangedSpans finds the read-only mappings of a file that are just as it has them. In a position-independent build, the loader has written to one.
func unchangedSpans(smaps, file string) (spans [][2]uintptr) {
	var span [2]uintptr
	readOnly := false
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &span[0], &span[1])
			readOnly = err == nil && !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+file+"\n")
		case fields[0] == "Anonymous:" || fields[0] == "Swap:":
			if readOnly = readOnly && fields[1] == "0"; readOnly && fields[0] == "Swap:" {
				spans = append(spans, span)
			}
		}
	}
	return spans
}
