package adapters

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// largestEdited bounds the file that is read, at each look, to show an edit in its place.
const largestEdited = 2 << 20

// Subject picks from a tool's arguments the one that says most about the call.
func Subject(arguments map[string]any) string {
	for _, key := range []string{
		"command", "cmd", "file_path", "filePath", "pattern", "query", "url", "dir_path", "path", "description", "prompt",
	} {
		if text, _ := arguments[key].(string); text != "" {
			return text
		}
	}
	return ""
}

// Diff is the unified diff between two contents of a file. before is empty for a new one.
func Diff(path, before, after string) string {
	from := path
	if before == "" {
		from = os.DevNull
	}
	if before == after {
		return "--- " + from + "\n+++ " + path
	}
	return strings.TrimSuffix(udiff.Unified(from, path, before, after), "\n")
}

// An Edit is a change to a file that an agent asks to make.
type Edit struct {
	Path     string
	Old, New string // without Old, New is the whole file
	All      bool   // every Old is replaced
}

// Diff shows the edit among the lines that the file has now. If it cannot be placed there, it is shown without line numbers.
func (e Edit) Diff(dir string) string {
	before, known := Current(dir, e.Path)
	switch places := strings.Count(before, e.Old); {
	case known && e.Old == "":
		return Diff(e.Path, before, e.New)
	case known && (places == 1 || places > 1 && e.All):
		return Diff(e.Path, before, strings.ReplaceAll(before, e.Old, e.New))
	}
	hunk := "@@"
	if e.All {
		hunk = "@@ every occurrence"
	}
	return "--- " + e.Path + "\n+++ " + e.Path + "\n" + hunk + marked("-", e.Old) + marked("+", e.New)
}

// Current returns the text of the file that path names in dir, with LF for CRLF. A file that does not exist is known to be empty.
// Without a dir, no file is known.
func Current(dir, path string) (text string, known bool) {
	if dir == "" {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	// Reading a pipe or a device might never end.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestEdited {
		return "", errors.Is(err, fs.ErrNotExist)
	}
	content, err := os.ReadFile(path)
	return strings.ReplaceAll(string(content), "\r\n", "\n"), err == nil
}

func marked(sign, text string) string {
	if text == "" {
		return ""
	}
	return "\n" + sign + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+sign)
}
