package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// partial begins the name of a file that is still being written.
const partial = ".botmux-partial-"

// A folder is a directory that an agent could have written. Its paths are never
// followed through a symbolic link.
type folder struct {
	*os.Root
	job *job
}

// inFolder runs work in the directory, unless the job has failed.
func (j *job) inFolder(dir string, work func(folder)) {
	if !j.ok() {
		return
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		j.fail(err)
		return
	}
	defer root.Close()
	work(folder{root, j})
}

// obstacle returns the parent of name that is there, but is no real directory.
func (f folder) obstacle(name string) string {
	for i, c := range name {
		if c != '/' {
			continue
		}
		if info, err := f.Lstat(name[:i]); err != nil {
			break
		} else if !info.IsDir() {
			return name[:i]
		}
	}
	return ""
}

// stat returns nil if there is nothing of that name.
func (f folder) stat(name string) fs.FileInfo {
	if f.obstacle(name) != "" {
		return nil
	}
	info, err := f.Lstat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.job.fail(err)
	}
	return info
}

// openRegular opens a file, and does not wait if it is a pipe.
func openRegular(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, tampered.With(name)
	}
	return file, info, nil
}

// readInside returns a small file, or "" if it is missing or leads out of dir.
func readInside(dir, name string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	file, _, err := openRegular(root, name)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxFile))
	return string(content)
}

// copyFile copies a file, if there is one, whole or not at all. It keeps the time,
// by which git knows what in an index it can trust.
func (j *job) copyFile(fromDir, from, toDir, to string) {
	j.inFolder(fromDir, func(source folder) {
		if source.stat(from) == nil {
			return
		}
		file, info, err := openRegular(source.Root, from)
		if err != nil {
			j.fail(err)
			return
		}
		defer file.Close()
		j.inFolder(toDir, func(target folder) {
			temp := target.stage(to, file, info.Mode().Perm())
			defer target.Remove(temp) //nolint:errcheck // it is gone once it is renamed
			if j.ok() {
				j.fail(target.Chtimes(temp, info.ModTime(), info.ModTime()))
				j.fail(target.Rename(temp, to))
			}
		})
	})
}

func partialName(name string) string { return path.Join(path.Dir(name), partial+digest(name)[:12]) }

// stage writes content beside name, and returns the file to rename over it.
func (f folder) stage(name string, content io.Reader, perm fs.FileMode) string {
	temp := partialName(name)
	_ = f.Remove(temp)
	f.job.fail(f.MkdirAll(path.Dir(name), 0o777))
	file, err := f.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err == nil {
		_, err = io.Copy(file, content)
		err = errors.Join(err, file.Close())
	}
	f.job.fail(err)
	return temp
}

// holds reports whether name is as the entry says. Unless they are raw, entries
// are as the repository stores them: after its filters and line endings.
func (f folder) holds(name string, want entry, raw bool) bool {
	info := f.stat(name)
	switch {
	case info == nil || info.IsDir():
		return want == entry{}
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := f.Readlink(name)
		return err == nil && want == entry{modeLink, f.job.blobID(strings.NewReader(target), int64(len(target)))}
	case !want.regular():
		return false
	case (info.Mode()&0o100 != 0) != (want.mode == modeProgram) && (raw || f.job.setting("core.filemode") != "false"):
		return false
	}
	file, info, err := openRegular(f.Root, name)
	if err != nil {
		return false
	}
	defer file.Close()
	if f.job.blobID(file, info.Size()) == want.id {
		return true
	}
	if raw || f.job.denies(name) {
		return false
	}
	same := false
	beneath(f.Name(), name, func(_ string, content io.Reader) { // a filter gets to see it
		g := f.job.work().filtered()
		g.stdin = content
		same = g.line("hash-object", "--stdin", "--path="+name) == want.id
	})
	return same
}

func (r Repo) blobID(content io.Reader, size int64) string {
	hash := sha1.New()
	if r.Format == "sha256" {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", size)
	_, _ = io.Copy(hash, content) // a short read gives an id that matches nothing
	return hex.EncodeToString(hash.Sum(nil))
}

// blocked returns the paths that the edits could not be applied to without losing something.
func (f folder) blocked(edits []edit) (paths []string) {
	going := map[string]bool{}
	for _, e := range edits {
		going[e.path] = e.to == entry{} && f.holds(e.path, e.from, false)
	}
	for _, e := range edits {
		free := writable(e.path) && (f.holds(e.path, e.from, false) || f.holds(e.path, e.to, false))
		if free && e.to != (entry{}) {
			parent := f.obstacle(e.path)
			free = parent == "" || going[parent]
			if info := f.stat(e.path); info != nil && info.IsDir() {
				_ = fs.WalkDir(f.FS(), e.path, func(name string, item fs.DirEntry, err error) error {
					free = free && err == nil && (item.IsDir() || going[name])
					return nil
				})
			}
		}
		if !free {
			paths = append(paths, e.path)
		}
	}
	return paths
}

func writable(name string) bool {
	return !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git")
	})
}

// apply takes each file from its old state to its new one, and leaves alone
// any that is in neither. Each file changes at once, so it can be repeated after a kill.
func (f folder) apply(edits []edit, raw bool) (done, left []string) {
	// Removals go first, to make room where a file and a directory change places.
	for _, removals := range []bool{true, false} {
		for _, e := range edits {
			if (e.to == entry{}) != removals || !f.job.ok() {
				continue
			}
			if writable(e.path) && (f.holds(e.path, e.to, raw) || f.replace(e, raw)) {
				done = append(done, e.path)
			} else {
				left = append(left, e.path)
			}
		}
	}
	slices.Sort(done)
	slices.Sort(left)
	return done, left
}

func (f folder) replace(e edit, raw bool) bool {
	j := f.job
	if f.obstacle(e.path) != "" {
		return false
	}
	if e.to == (entry{}) {
		if !f.holds(e.path, e.from, raw) || !j.ok() {
			return false
		}
		j.fail(f.Remove(e.path))
		for dir := path.Dir(e.path); dir != "." && f.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return true
	}
	defer f.Remove(partialName(e.path)) //nolint:errcheck // it is gone once it is renamed
	if !f.holds(e.path, e.from, raw) {
		return false
	}
	temp := f.prepare(e, raw)
	if info := f.stat(e.path); info != nil && info.IsDir() && !f.removeEmpty(e.path) {
		return false
	}
	// Writing took time, in which somebody may have saved the file.
	if !j.ok() || !f.holds(e.path, e.from, raw) || j.err != nil {
		return false
	}
	j.fail(f.Rename(temp, e.path))
	return true
}

// removeEmpty removes a directory that holds only directories.
func (f folder) removeEmpty(dir string) bool {
	items, _ := fs.ReadDir(f.FS(), dir)
	for _, item := range items {
		if !item.IsDir() || !f.removeEmpty(path.Join(dir, item.Name())) {
			return false
		}
	}
	return f.Remove(dir) == nil
}

// prepare stages the new state of a file.
func (f folder) prepare(e edit, raw bool) string {
	j := f.job
	var content string
	switch {
	case raw:
		content = j.snapshots().run("cat-file", "blob", e.to.id)
	case e.to.mode == modeLink:
		content = j.work().run("cat-file", "blob", e.to.id)
	default:
		content = j.work().filtered().run("cat-file", "--filters", "--path="+e.path, e.to.id)
	}
	if !j.ok() {
		return ""
	}
	perm, old := fs.FileMode(0o666), f.stat(e.path)
	keep := old != nil && old.Mode().IsRegular()
	if keep {
		perm = old.Mode().Perm()
	}
	if e.to.mode != modeProgram {
		perm &^= 0o111
	} else if perm&0o100 == 0 {
		perm |= perm&0o444>>2 | 0o100
	}
	temp := f.stage(e.path, strings.NewReader(content), perm)
	if e.to.mode == modeLink {
		j.fail(errors.Join(f.Remove(temp), f.Symlink(content, temp)))
	} else if keep {
		j.fail(f.Chmod(temp, perm)) // whatever the umask
	}
	return temp
}
