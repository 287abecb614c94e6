package daemon

import (
	"context"

	"botmux/control"
)

// parts are what more than one feature needs.
type parts struct{}

// wire builds the parts. A feature adds its routes to d.api and its long-lived work with d.keep.
func (d *daemon) wire(_ context.Context) error {
	control.GetStatus.Serve(d.api, d.status)
	d.api.Handle(control.WatchEvents, d.events.Stream)
	d.keep("config", d.followConfig)
	d.keep("watchdog", d.reassure)
	return nil
}
