package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"botmux/control"
	"botmux/store/config"
	"botmux/terminal/process"
)

// samples are the times that one thing took.
type samples []time.Duration

func (s samples) percentile(p int) time.Duration {
	sorted := slices.Sorted(slices.Values(s))
	return sorted[max(0, (len(sorted)*p+99)/100-1)]
}

func (s samples) String() string {
	ms := func(p int) float64 { return float64(s.percentile(p).Microseconds()) / 1000 }
	return fmt.Sprintf("median %.1f ms, p95 %.1f ms, max %.1f ms (n=%d)", ms(50), ms(95), ms(100), len(s))
}

func (s samples) against(floor samples) string {
	return fmt.Sprintf("%s; %.2f x the floor", s, float64(s.percentile(50))/float64(floor.percentile(50)))
}

func report(what string, figure any, target string) {
	if target != "" {
		target = "  [target: " + target + "]"
	}
	fmt.Printf("%-46s %v%s\n", what, figure, target)
}

// number returns the number that follows label in text.
func number(b testing.TB, text, label string) float64 {
	_, rest, found := strings.Cut(text, label)
	expect(b, "the text has "+label, found, true)
	value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	must(b, err)
	return value
}

func procFile(b testing.TB, pid int, name string) string {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	must(b, err)
	return string(content)
}

// bridgePIDs are the daemon and its tmux server.
func (w *world) bridgePIDs() (daemon, tmux int) {
	return w.daemon.Process.Pid, int(number(w.t, w.tmux("display", "-p", "pid #{pid}"), "pid"))
}

func (w *world) memory() string {
	daemon, tmux := w.bridgePIDs()
	pss := func(pid int) float64 { return number(w.t, procFile(w.t, pid, "smaps_rollup"), "Pss:") / 1024 }
	ours, server := pss(daemon), pss(tmux)
	for _, pid := range descendants(w.t, daemon) { // the standing client, and the shell that guards it
		server += pss(pid)
	}
	return fmt.Sprintf("%.1f MB: daemon %.1f, tmux %.1f", ours+server, ours, server)
}

func descendants(b testing.TB, pid int) []int {
	table, err := process.List()
	must(b, err)
	all := slices.Clone(table.Children(pid))
	for i := 0; i < len(all); i++ {
		all = append(all, table.Children(all[i])...)
	}
	return all
}

// cpuOf is how long a process has run and, if asked, the children that it has waited for.
func cpuOf(b testing.TB, pid int, children bool) time.Duration {
	const tick = 10 * time.Millisecond
	var own unix.Timespec
	must(b, unix.ClockGettime(int32(^pid<<3|2), &own)) // the process's clock, which is finer than ticks
	total := time.Duration(own.Nano())
	_, stat, _ := strings.Cut(procFile(b, pid, "stat"), ") ")
	for _, column := range strings.Fields(stat)[13:15] {
		if ticks, _ := strconv.Atoi(column); children {
			total += time.Duration(ticks) * tick
		}
	}
	return total
}

// meterCPU returns a function that tells how long the daemon, with all that it starts, and the tmux server have run since.
func (w *world) meterCPU() func() (ours, server time.Duration) {
	daemon, tmux := w.bridgePIDs()
	read := func() (ours, server time.Duration) { return cpuOf(w.t, daemon, true), cpuOf(w.t, tmux, false) }
	oursBefore, serverBefore := read()
	return func() (time.Duration, time.Duration) {
		ours, server := read()
		return ours - oursBefore, server - serverBefore
	}
}

// cpuDuring returns the share of one core that the bridge uses while work runs.
func (w *world) cpuDuring(work func()) string {
	used, began := w.meterCPU(), time.Now()
	work()
	ours, server := used()
	share := func(cpu time.Duration) float64 { return 100 * float64(cpu) / float64(time.Since(began)) }
	return fmt.Sprintf("%.3f%% over %v, of which tmux %.3f%%", share(ours+server), time.Since(began).Round(time.Second), share(server))
}

func (w *world) idleCPU() string {
	time.Sleep(35 * time.Second) // for the daemon to come to rest
	return w.cpuDuring(func() { time.Sleep(time.Minute) })
}

// holdings are what a daemon that leaks would hold more and more of.
func (w *world) holdings() string {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", control.SocketPath(config.Home{Dir: w.home}))
	}
	client := http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	profile := func(name string) string {
		response, err := client.Get("http://botmux/debug/pprof/" + name + "?debug=1&gc=1")
		must(w.t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(w.t, err)
		return string(text)
	}
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", w.daemon.Process.Pid))
	must(w.t, err)
	profile("heap") // pools are emptied by the second collection
	return fmt.Sprintf("%.0f goroutines, %d descriptors, %.2f MB of heap",
		number(w.t, profile("goroutine"), "total"), len(descriptors), number(w.t, profile("heap"), "# HeapAlloc =")/(1<<20))
}

// flush writes out what building and copying have left in memory. The system would do
// that half a minute later, and hold up every fsync meanwhile.
func (w *world) flush() *world {
	syscall.Sync()
	return w
}

// probeDisk times a small write with its fsync, again and again until stop is called. No ack can be faster.
func (w *world) probeDisk() (stop func() samples) {
	file, err := os.OpenFile(filepath.Join(w.home, "probe"), os.O_WRONLY|os.O_CREATE|syscall.O_DSYNC, 0o600)
	must(w.t, err)
	done := make(chan samples)
	go func() {
		var times samples
		for ticks := time.Tick(50 * time.Millisecond); ; {
			select {
			case done <- times:
				return
			case <-ticks:
			}
			began := time.Now()
			if _, err := file.WriteAt(make([]byte, 4<<10), 0); err != nil {
				w.t.Error(err)
			}
			times = append(times, time.Since(began))
		}
	}()
	return func() samples {
		defer file.Close()
		return <-done
	}
}

// separateCLI has the scripted CLIs run a copy of the binary, or they would share, and so hide, the daemon's pages.
func (w *world) separateCLI() {
	path := filepath.Join(w.t.TempDir(), "cli")
	must(w.t, exec.Command("cp", binary(), path).Run())
	for _, bot := range w.bots {
		bot["cliPathOverride"] = path
	}
}
