package session

import (
	"errors"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// keepFiles is how long a session's attachments stay on disk.
const keepFiles = 30 * 24 * time.Hour

// filesDir is the one folder of attachments that a session's CLI may read unasked.
func (h *Machine) filesDir(id string) string { return filepath.Join(h.Attachments, "session-"+id) }

// ownFile is where a session has an attachment that was saved at path.
func (h *Machine) ownFile(id, path string) string {
	return filepath.Join(h.filesDir(id), filepath.Base(filepath.Dir(path)), filepath.Base(path))
}

func (h *Machine) link(path, own string) error {
	if h.afar { // path is the daemon's, which has sent the file ahead
		_, err := os.Lstat(own)
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(own), 0o700), os.Link(path, own))
}

// withOwnFiles links a message's attachments into the session's folder, and names them there.
func (d *driver) withOwnFiles(input storedInput) storedInput {
	var renames []string
	for _, path := range input.Files {
		own := d.ownFile(d.Info.ID, path)
		if err := d.link(path, own); err != nil && !errors.Is(err, fs.ErrExist) {
			d.log().Warn("an attachment stays where it was saved", "error", err)
			continue
		}
		renames = append(renames, path, own, html.EscapeString(path), html.EscapeString(own))
	}
	rename := strings.NewReplacer(renames...)
	input.Text, input.Context = rename.Replace(input.Text), rename.Replace(input.Context)
	return input
}

// pruneFiles removes the attachments that a session was given long ago.
func (h *Machine) pruneFiles(id string, now time.Time) (err error) {
	folders, _ := os.ReadDir(h.filesDir(id)) // none if it was never launched
	for _, folder := range folders {
		if info, statErr := folder.Info(); statErr == nil && now.Sub(info.ModTime()) > keepFiles {
			err = errors.Join(err, os.RemoveAll(filepath.Join(h.filesDir(id), folder.Name())))
		}
	}
	return err
}
