package daemon

import (
	"os"
	"path/filepath"

	"botmux/store/config"
)

// installCommand makes bin/botmux lead to this binary. A script that is there
// is the wrapper of botmux for Node, and is kept for the way back.
func installCommand(home config.Home, self string) error {
	link := filepath.Join(home.BinDir(), "botmux")
	if sameFile(link, self) {
		return nil
	}
	if err := os.MkdirAll(home.BinDir(), 0o700); err != nil {
		return err
	}
	if info, err := os.Lstat(link); err == nil && info.Mode().IsRegular() {
		if err := config.BackUp(link, link+".node"); err != nil {
			return err
		}
	}
	draft := link + ".new"
	_ = os.Remove(draft)
	if err := os.Symlink(self, draft); err != nil {
		return err
	}
	return os.Rename(draft, link)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
