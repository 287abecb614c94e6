package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"botmux/session/backoff"
)

const (
	// ballast is never touched, and so takes no memory. It keeps a heap of two megabytes from being collected twice in every turn.
	ballast = 8 << 20
	// garbagePercent is how far the heap, with the ballast, may grow between two collections.
	garbagePercent = 20
	// sampleEvery is the heap profile's grain in bytes. Go's own costs two megabytes in a busy daemon.
	sampleEvery = 4 << 20
	// startUp is how long the daemon's start is taken to last.
	startUp = 300 * time.Millisecond
	// The daemon is at rest once it has allocated, in a restCheck, less than one in restingShare of what it holds.
	restCheck    = 10 * time.Second
	restingShare = 10
	// shedEvery is how much a daemon may allocate without a rest, some 200 turns' worth, before it lets go of code that no longer runs.
	shedEvery = 256 << 20
)

// keepSmall tunes Go's runtime for a process that mostly waits, and gives memory back whenever a stretch of work is over.
func keepSmall(ctx context.Context) {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1) // waking a second thread costs more than most of our steps do
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
		defer runtime.KeepAlive(make([]byte, ballast))
	}
	if !strings.Contains(os.Getenv("GODEBUG"), "memprofilerate") {
		runtime.MemProfileRate = sampleEvery
	}
	allocated := func() uint64 { return heapFigure("allocs") }
	backoff.Sleep(ctx, startUp)
	shedPages()
	shed := allocated()
	for worked, before := true, allocated(); backoff.Sleep(ctx, restCheck); before = allocated() {
		resting := allocated()-before < max(heapFigure("live"), ballast)/restingShare
		if resting && worked {
			debug.FreeOSMemory()
		}
		if resting && worked || allocated()-shed >= shedEvery {
			shedPages()
			shed = allocated()
		}
		worked = !resting
	}
}

func heapFigure(name string) uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/" + name + ":bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
