// Package agentfile reads and writes files that a confined agent can replace. Such
// an agent may leave a link to one of the owner's files, or a pipe that never ends.
//
// Everything that it can write lies in a folder named Folder. There, only regular files
// are opened, and no link leads out. Any other path is treated as package os treats it.
package agentfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Folder is the name of each folder whose content is a confined agent's.
const Folder = "agent-owned"

// largest is how much ReadFile takes of an agent's file.
const largest = 32 << 20

func split(path string) (folder, rest string, owned bool) {
	before, rest, owned := strings.Cut(path+"/", "/"+Folder+"/")
	return before + "/" + Folder, filepath.Clean(rest), owned
}

// Owned reports whether path is a Folder, or lies in one.
func Owned(path string) bool {
	_, _, owned := split(path)
	return owned
}

// Open opens a file for reading. What an agent has put in a file's place counts as missing.
func Open(path string) (*os.File, error) {
	folder, rest, owned := split(path)
	if !owned {
		return os.Open(path)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if file, err := root.OpenFile(rest, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, nil
		}
		_ = file.Close()
	}
	return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
}

// ReadFile returns the content of what Open opens.
func ReadFile(path string) ([]byte, error) {
	if !Owned(path) {
		return os.ReadFile(path)
	}
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, largest))
}

// within calls change with a root that holds path, and with path's name there.
func within(path string, change func(root *os.Root, name string) error) error {
	folder, rest, owned := split(path)
	if !owned {
		folder, rest = filepath.Split(path)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return change(root, rest)
}

// makeParents makes the folders above name, in place of anything else that bears their names.
func makeParents(root *os.Root, name string) error {
	parent := filepath.Dir(name)
	if parent == "." {
		return nil
	}
	if err := makeParents(root, parent); err != nil {
		return err
	}
	if info, err := root.Lstat(parent); err == nil && !info.IsDir() {
		_ = root.Remove(parent) // a failure shows below
	}
	return root.MkdirAll(parent, 0o700)
}

// Write makes a file appear whole, together with the folders above it.
func Write(path string, content io.Reader) error {
	return within(path, func(root *os.Root, name string) error {
		if err := makeParents(root, name); err != nil {
			return err
		}
		part := name + "." + rand.Text() + ".part"
		file, err := root.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		if info, statErr := root.Lstat(name); statErr == nil && info.IsDir() && Owned(path) {
			err = errors.Join(err, root.RemoveAll(name))
		}
		if err = errors.Join(err, file.Close()); err == nil {
			err = root.Rename(part, name)
		}
		if err != nil {
			_ = root.Remove(part)
		}
		return err
	})
}

// Copy is Write with the content of another file.
func Copy(from, to string) error {
	file, err := Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return Write(to, file)
}

// Symlink makes path a link to target, in place of whatever is there.
func Symlink(target, path string) error {
	return within(path, func(root *os.Root, name string) error {
		if err := makeParents(root, name); err != nil {
			return err
		}
		return errors.Join(root.RemoveAll(name), root.Symlink(target, name))
	})
}

// Remove removes a file.
func Remove(path string) error {
	return within(path, (*os.Root).Remove)
}

// RemoveAll removes a folder, also if an agent has left folders in it that may not be written, as Go's module cache does.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(name, 0o700) // a failure shows below
		}
		return nil
	})
	return os.RemoveAll(dir)
}
