package store

// Peek runs fn on a database that no daemon has open, and changes nothing. Where there is none yet, fn is not run.
func Peek(path string, fn func(*Tx) error) error {
	if IsNew(path) {
		return nil
	}
	bolt, err := openOurs(path, true)
	if err != nil {
		return explain(path, err)
	}
	db := &DB{path: path, raw: bolt}
	defer func() { _ = db.Close() }()
	return db.View(fn)
}
