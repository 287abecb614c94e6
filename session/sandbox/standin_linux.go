package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// standIns are what was made so that a missing path could be mounted on. Most are empty
// folders, which git does not see. Each has the sticky bit for a mark, and is locked by every
// sandbox that needs it. The last of those removes it, and so also one that a crash has left.
type standIns []*os.File

// take returns the rules, without those for a path that neither we nor the agent can make.
func (s *standIns) take(rules []Rule) (kept []Rule, err error) {
	for _, rule := range rules {
		if rule.Pinned {
			if err := s.hold(rule.Place); err != nil && unmakeable(rule.Path, err) {
				continue
			} else if err != nil {
				return nil, fmt.Errorf("guard %s: %w", rule.Path, err)
			}
		}
		kept = append(kept, rule)
	}
	return kept, nil
}

func unmakeable(path string, err error) bool {
	folder, statErr := os.Stat(filepath.Dir(path))
	others := statErr == nil && int(folder.Sys().(*syscall.Stat_t).Uid) != os.Geteuid()
	return errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission) && others
}

func (s *standIns) hold(place Place) error {
	for range 100 {
		info, err := os.Lstat(place.Path)
		if errors.Is(err, fs.ErrNotExist) {
			if err = makeStandIn(place); err == nil || errors.Is(err, fs.ErrExist) {
				continue
			}
		}
		switch {
		case err != nil:
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			return errors.New("it is a symbolic link")
		case info.Mode()&fs.ModeSticky == 0:
			return nil
		}
		file, err := os.OpenFile(place.Path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
		if err != nil {
			continue
		}
		if syscall.Flock(int(file.Fd()), syscall.LOCK_SH) == nil && current(file) {
			*s = append(*s, file)
			return nil
		}
		_ = file.Close() // another sandbox has just removed it
	}
	return errors.New("it keeps changing")
}

func makeStandIn(place Place) error {
	if !place.File {
		return os.Mkdir(place.Path, 0o755|fs.ModeSticky)
	}
	// Git must never find the file empty.
	file, err := os.CreateTemp(filepath.Dir(place.Path), ".botmux")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(blankOf(place.Path))
	if err = errors.Join(err, file.Chmod(0o644|fs.ModeSticky), file.Close()); err != nil {
		return err
	}
	return os.Link(file.Name(), place.Path)
}

func current(file *os.File) bool {
	held, err := file.Stat()
	named, nameErr := os.Lstat(file.Name())
	return err == nil && nameErr == nil && os.SameFile(held, named)
}

// release leaves what the owner has filled meanwhile.
func (s *standIns) release() {
	for _, file := range slices.Backward(*s) {
		info, err := file.Stat()
		blank := err == nil && (info.IsDir() || info.Size() == int64(len(blankOf(file.Name()))))
		if blank && syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil && current(file) && os.Remove(file.Name()) != nil {
			_ = file.Chmod(info.Mode() &^ fs.ModeSticky)
		}
		_ = file.Close()
	}
}

// blankOf is the content with which one of git's files means the same as none.
func blankOf(path string) string {
	if filepath.Base(path) == "commondir" {
		return ".\n"
	}
	return "\n"
}

// watchAbsent returns when one of the paths has appeared.
func watchAbsent(paths []string) error {
	fd, err := syscall.InotifyInit1(syscall.IN_CLOEXEC)
	for _, path := range paths {
		if err == nil {
			_, err = syscall.InotifyAddWatch(fd, filepath.Dir(path), syscall.IN_CREATE|syscall.IN_MOVED_TO)
		}
	}
	for events := make([]byte, 4096); ; {
		for _, path := range paths {
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s may not be made while a sandbox runs, so it is moved to %s*", path, path+asideMark)
			}
		}
		if err != nil { // a user may have few watchers
			time.Sleep(200 * time.Millisecond)
		} else {
			_, _ = syscall.Read(fd, events)
		}
	}
}

const asideMark = ".set-aside-"

// setAside renames those of the paths that have appeared, once nothing runs in the sandbox any more.
func setAside(paths []string) {
	for _, path := range paths {
		aside := path + asideMark + rand.Text()[:6]
		if err := os.Rename(path, aside); errors.Is(err, fs.ErrPermission) { // the agent has locked the folder
			_, _ = os.Chmod(filepath.Dir(path), 0o700), os.Rename(path, aside)
		}
	}
}
