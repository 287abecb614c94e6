package cli

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// shedPages lets go of the binary's pages that have been read so far. Those that are needed again come back from the system's cache.
func shedPages() {
	maps, _ := os.ReadFile("/proc/self/maps") // without it they stay, which does no harm
	self, _ := os.Executable()
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); err == nil && access[1] != 'w' && strings.HasSuffix(line, " "+self+"\n") {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
	}
}
