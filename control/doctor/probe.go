package doctor

import (
	"context"
	"os/exec"
	"time"

	"botmux/adapters/scratch"
	"botmux/control/demo"
)

// Probe drives each installed CLI that has a mock through one turn.
func (d *Doctor) Probe(ctx context.Context) {
	tried := false
	for _, cli := range d.CLIs {
		traits := cli.Traits()
		path, err := exec.LookPath(traits.Binary)
		if err != nil || !scratch.Supports(traits.ID) || ctx.Err() != nil {
			continue
		}
		tried = true
		began := time.Now()
		if err := demo.Probe(ctx, d.Self, cli, d.Config.CLIs); err != nil {
			d.report(Problem, "probe: "+traits.Name, "%v; if %s was upgraded, go back to its earlier version or upgrade botmux", err, path)
			continue
		}
		d.report(OK, "probe: "+traits.Name, "%s answered in %s", path, time.Since(began).Round(100*time.Millisecond))
	}
	if !tried {
		d.report(Warning, "probe", "no CLI that the mock model can serve is on PATH; install one")
	}
}
