package git

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkSnapshot measures what a snapshot adds to a prompt: in a checkout that is as the last
// turn left it, and in one where three files were saved since. The first one is reported apart.
func BenchmarkSnapshot(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		b.Run(fmt.Sprint("files=", count), func(b *testing.B) {
			c := newCheckout(b, nil)
			name := func(n int) string { return fmt.Sprintf("pkg%d/sub%d/file%d.go", n/500, n/20, n) }
			yesterday := time.Now().Add(-24 * time.Hour)
			for n := range count {
				c.put(files{name(n): strings.Repeat(fmt.Sprintln("line of file", n), 40)})
				check(os.Chtimes(c.path(name(n)), yesterday, yesterday))
			}
			c.git("-c", "core.bigFileThreshold=1", "add", "-A") // into one pack, as a clone has it
			c.git("commit", "-qm", "all")
			measure := func() float64 {
				start := time.Now()
				c.snap()
				return time.Since(start).Seconds() * 1000
			}
			first := measure()
			var unchanged, edited, spent []float64
			for b.Loop() {
				for range 11 {
					unchanged = append(unchanged, measure())
					for n := range 3 {
						c.put(files{name(n * count / 3): fmt.Sprintln(len(edited))})
					}
					before := processorMilliseconds()
					edited = append(edited, measure())
					spent = append(spent, processorMilliseconds()-before)
				}
			}
			slices.Sort(unchanged)
			slices.Sort(edited)
			slices.Sort(spent)
			b.ReportMetric(spent[len(spent)/2], "edited-cpu-ms")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first, "first-ms")
			b.ReportMetric(unchanged[len(unchanged)/2], "unchanged-ms")
			b.ReportMetric(edited[len(edited)/2], "edited-ms")
		})
	}
}

// processorMilliseconds counts our time and git's. Unlike the clock, it hardly depends on the machine's load.
func processorMilliseconds() (total float64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		check(syscall.Getrusage(who, &usage))
		total += float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
	}
	return total
}
