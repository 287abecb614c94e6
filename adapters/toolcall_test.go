package adapters

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAnEditIsShownWhereItFallsInItsFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f"), []byte("1\r\n2\r\n3\r\n4\r\nx = a\r\nx = b\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	for edit, want := range map[Edit]string{
		{Path: "f", Old: "a", New: "c"}:            "--- f\n+++ f\n@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-x = a\n+x = c\n x = b",
		{Path: "f", Old: "x", New: "y", All: true}: "--- f\n+++ f\n@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-x = a\n-x = b\n+y = a\n+y = b",
		{Path: "f", New: "1\n2\n3\n4\n"}:           "--- f\n+++ f\n@@ -2,5 +2,3 @@\n 2\n 3\n 4\n-x = a\n-x = b",
		{Path: "new", New: "a\nb\n"}:               "--- /dev/null\n+++ new\n@@ -0,0 +1,2 @@\n+a\n+b",
		{Path: "f", Old: "x", New: "y"}:            "--- f\n+++ f\n@@\n-x\n+y",
		{Path: "f", Old: "z", New: "y"}:            "--- f\n+++ f\n@@\n-z\n+y",
		{Path: "pipe", New: "y"}:                   "--- pipe\n+++ pipe\n@@\n+y",
	} {
		if got := edit.Diff(dir); got != want {
			t.Errorf("%+v:\n%s", edit, got)
		}
	}
}
