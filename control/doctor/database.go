package doctor

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"botmux/store"
)

// database also gives the warnings of a running daemon, among which are the records that it has set aside.
func (d *Doctor) database() {
	const subject = "database"
	path := d.Home.Database()
	if d.Status.Running {
		for _, warning := range d.Status.Warnings {
			if !slices.Contains(d.Config.Warnings, warning) {
				d.report(Warning, "daemon", "%s", warning)
			}
		}
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			d.report(Problem, subject, "%s was removed or emptied under the daemon; run `botmux stop`, then `botmux restore`", path)
		}
		return
	}
	warnings, err := store.Check(path)
	for _, warning := range warnings {
		d.report(Warning, subject, "%s", warning)
	}
	switch err = cmp.Or(err, d.Orphans); {
	case errors.Is(err, store.ErrInUse):
		d.report(Warning, subject, "%v", err)
	case err != nil:
		d.report(Problem, subject, "%v", err)
	case store.HasCopy(path):
		d.report(OK, subject, "%s, with a copy", path)
	}
}
