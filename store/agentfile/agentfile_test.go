package agentfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// planted returns an agent's folder with a file, a pipe and links to the owner's key and its folder.
func planted(t *testing.T) (folder, key string) {
	owners := t.TempDir()
	folder, key = filepath.Join(t.TempDir(), Folder), filepath.Join(owners, "key")
	if err := errors.Join(
		os.WriteFile(key, []byte("secret"), 0o600), Write(filepath.Join(folder, "deep", "own"), strings.NewReader("own")),
		os.Symlink(key, filepath.Join(folder, "link")), os.Symlink(owners, filepath.Join(folder, "folder")),
		syscall.Mkfifo(filepath.Join(folder, "pipe"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return folder, key
}

func TestOnlyAnAgentsOwnFilesAreRead(t *testing.T) {
	folder, key := planted(t)
	for _, name := range []string{"link", "folder/key", "pipe", "deep"} {
		if content, err := ReadFile(filepath.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: read %q, %v", name, content, err)
		}
	}
	for path, want := range map[string]string{filepath.Join(folder, "deep", "own"): "own", key: "secret"} {
		if content, err := ReadFile(path); string(content) != want {
			t.Errorf("%s: read %q, %v", path, content, err)
		}
	}
}

func TestChangesStayInTheAgentsFolder(t *testing.T) {
	folder, key := planted(t)
	if Remove(filepath.Join(folder, "folder", "key")) == nil {
		t.Error("a file was removed through a link")
	}
	for _, name := range []string{"link", "folder/key", "pipe", "deep"} {
		path := filepath.Join(folder, name)
		err := Write(path, strings.NewReader("new"))
		if content, _ := ReadFile(path); string(content) != "new" {
			t.Errorf("%s holds %q: %v", name, content, err)
		}
	}
	if content, _ := os.ReadFile(key); string(content) != "secret" {
		t.Errorf("the owner's file holds %q", content)
	}
}
