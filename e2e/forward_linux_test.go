package e2e

import (
	"slices"
	"strings"
	"testing"

	"botmux/assets/texts"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

func TestAHugeForwardIsRefusedAsItIsRead(t *testing.T) {
	testtool.Full(t) // the local Feishu builds the whole answer
	w := newWorld(t).start()
	peak := func() float64 { return number(t, procFile(t, w.daemon.Process.Pid, "status"), "VmHWM:") / 1024 }
	long := w.Send(sim.Draft{From: w.ann, Chat: w.group, Hold: true, Content: sim.Text(strings.Repeat("x", 100<<10))})
	before := peak()
	forward := w.Send(sim.Draft{From: w.ann, Chat: w.DM(w.ann, w.bot), Content: sim.Forward(slices.Repeat([]sim.Message{long}, 1000)...)})
	w.Wait(sim.Under(forward), sim.Containing(texts.ForwardTooLong.Zh))
	t.Logf("the daemon's peak memory went from %.0f to %.0f MB", before, peak())
	if peak()-before >= 50 { // a released binary starts below 30 MB
		t.Error("the forward took 50 MB or more")
	}
}
