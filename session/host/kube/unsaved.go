package kube

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"botmux/bridge"
	"botmux/session/git"
	"botmux/session/sandbox"
)

const (
	mostUnsaved = 5
	longestPath = 200
)

// Unsaved runs in a pod, and returns the first paths below home that hold work which exists nowhere else: repositories
// with anything uncommitted or unpushed, and files outside any repository. Of home's own hidden entries, where
// programs keep their state, only repositories and a confined session's directory count. Whatever cannot be read counts too.
func Unsaved(ctx context.Context, home string) (unsaved []string, err error) {
	scratch, err := os.MkdirTemp("", "botmux-unsaved")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	unsaved = []string{}
	checkout := "" // the outermost that the walk is in
	err = fs.WalkDir(os.DirFS(home), ".", func(path string, entry fs.DirEntry, err error) error {
		if !strings.HasPrefix(path, checkout+"/") {
			checkout = ""
		}
		switch {
		case len(unsaved) >= mostUnsaved || ctx.Err() != nil:
			return fs.SkipAll
		case path == "lost+found" && entry.IsDir(): // the file system's own, and only root's
			return fs.SkipDir
		case err != nil:
			unsaved = append(unsaved, path)
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && isCheckout(filepath.Join(home, path)):
			if checkout == "" {
				checkout = path
			}
			if !pushed(ctx, filepath.Join(home, path), scratch) {
				unsaved = append(unsaved, path)
			}
		case !entry.IsDir() && checkout == "" && (path[0] != '.' || strings.Contains(path, "/"+sandbox.StandIn+"/")):
			unsaved = append(unsaved, path)
		}
		return nil
	})
	if err == nil {
		err = ctx.Err()
	}
	return unsaved, err
}

// isCheckout passes over an empty .git, which a sandbox or a package manager leaves.
func isCheckout(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, ".git"))
	if err != nil || !info.IsDir() {
		return err == nil && info.Size() > 0
	}
	inside, err := os.ReadDir(filepath.Join(dir, ".git"))
	return err != nil || len(inside) > 0
}

func pushed(ctx context.Context, dir, scratch string) bool {
	store, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return false
	}
	repo, err := git.Open(ctx, dir, store)
	if err != nil {
		return false
	}
	repo.Confined = true // a confined agent may have written it, so nothing of it is run
	loss, err := repo.Unpushed(ctx)
	return err == nil && loss.None()
}

// readUnsaved takes what Unsaved has returned, in JSON, and trusts nothing about its size.
func readUnsaved(encoded string) (unsaved []string, valid bool) {
	if json.Unmarshal([]byte(encoded), &unsaved) != nil || unsaved == nil {
		return nil, false
	}
	unsaved = unsaved[:min(len(unsaved), mostUnsaved)]
	for i, path := range unsaved {
		unsaved[i] = bridge.Shorten(path, longestPath)
	}
	return unsaved, true
}
