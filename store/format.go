package store

import "fmt"

// A migration turns the format before it into the next one.
type migration func(*Tx) error

// migrations[i] turns format i+1 into format i+2. Append one for any change to
// stored data that the code of today would otherwise misread.
var migrations []migration

const (
	meta       = Bucket[int]("meta")
	versionKey = "format"
)

// format returns the stored format if steps can bring it up to date, and 0 for a new database.
func (db *DB) format(steps []migration) (int, error) {
	stored, found, err := meta.Load(db, versionKey)
	switch current := len(steps) + 1; {
	case err != nil:
		return 0, fmt.Errorf("%w: %w", ErrDamaged, err)
	case found && stored < 1:
		return 0, fmt.Errorf("%w: format %d does not exist", ErrDamaged, stored)
	case stored > current:
		return 0, fmt.Errorf("%w (format %d; this one reads up to %d)", ErrNewer, stored, current)
	}
	return stored, nil
}

// migrate runs the missing steps in one transaction, so a crash leaves the old format whole.
// The copy is taken up in between: only of a database that has a format, and before any step.
func (db *DB) migrate(steps []migration) error {
	current := len(steps) + 1
	stored, err := db.format(steps)
	if err == nil && stored == 0 {
		stored, err = current, meta.Save(db, versionKey, current)
	}
	if err == nil {
		err = db.keepCopy()
	}
	if err != nil || stored == current {
		return err
	}
	return db.Update(func(tx *Tx) error {
		for from := stored; from < current; from++ {
			if err := steps[from-1](tx); err != nil {
				return fmt.Errorf("migrate from format %d: %w", from, err)
			}
		}
		return meta.Put(tx, versionKey, current)
	})
}
