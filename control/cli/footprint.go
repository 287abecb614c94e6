package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"botmux/session/backoff"
)

const (
	// ballast is never touched, and so takes no memory. It keeps a heap of two megabytes from being collected twice in every turn.
	ballast = 3 << 20
	// startUp is how long the daemon's start is taken to last.
	startUp = 300 * time.Millisecond
	// The daemon is at rest once it has allocated, in a restCheck, less than one in restingShare of what it holds.
	restCheck    = 15 * time.Second
	restingShare = 12
)

// keepSmall tunes Go's runtime for a process that mostly waits, and gives memory back whenever a stretch of work is over.
func keepSmall(ctx context.Context) {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1) // waking a second thread costs more than most of our steps do
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
		defer runtime.KeepAlive(make([]byte, ballast))
	}
	allocated := func() uint64 { return heapFigure("allocs") }
	backoff.Sleep(ctx, startUp)
	shedPages()
	for worked, before := true, allocated(); backoff.Sleep(ctx, restCheck); before = allocated() {
		resting := allocated()-before < max(heapFigure("live"), ballast)/restingShare
		if resting && worked {
			debug.FreeOSMemory()
			shedPages()
		}
		worked = !resting
	}
}

func heapFigure(name string) uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/" + name + ":bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
