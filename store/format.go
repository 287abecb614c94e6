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

// migrate runs the missing steps in one transaction, so a crash leaves the old format whole.
func (db *DB) migrate(steps []migration) error {
	current := len(steps) + 1
	stored, found, err := meta.Load(db, versionKey)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	case !found:
		return meta.Save(db, versionKey, current)
	case stored < 1:
		return fmt.Errorf("%w: format %d does not exist", ErrDamaged, stored)
	case stored > current:
		return fmt.Errorf("%w (format %d; this one reads up to %d)", ErrNewer, stored, current)
	case stored == current:
		return nil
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
