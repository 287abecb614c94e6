package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers are the top-level folders. Each may import only those after it.
var layers = []string{"e2e", "control", "lark", "workflow", "session", "adapters", "bridge", "terminal", "store", "assets"}

// forbiddenImport says why the file may not import the package, or "" if it may.
func forbiddenImport(file, imported string) string {
	within := func(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }
	layer := func(name string) int {
		return slices.IndexFunc(layers, func(dir string) bool { return within(name, dir) })
	}
	target, ours := strings.CutPrefix(imported, "botmux/")
	switch {
	case imported == "C":
		return "the binary builds without cgo"
	case !ours:
		return ""
	case layer(target) < layer(file):
		return "imports go one way: " + strings.Join(layers, " > ")
	case within(file, "lark/sim") && within(target, "lark") && !within(target, "lark/sim"):
		return "the simulator must not share the mistakes of the code that it checks"
	}
	return ""
}

func TestImportsGoOneWay(t *testing.T) {
	root := os.DirFS("..")
	err := fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == ".git"):
			return fs.SkipDir
		case path.Ext(file) != ".go":
			return nil
		}
		source, err := parser.ParseFile(token.NewFileSet(), path.Join("..", file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range source.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if reason := forbiddenImport(file, imported); reason != "" {
				t.Errorf("%s imports %s: %s", file, imported, reason)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportRulesTellRightFromWrong(t *testing.T) {
	for _, c := range []struct {
		file, imported string
		allowed        bool
	}{
		{"main.go", "botmux/control/cli", true},
		{"lark/bot/bot.go", "botmux/lark/card", true},
		{"lark/sim/simtest/simtest.go", "botmux/lark/sim", true},
		{"session/actor.go", "botmux/store", true},
		{"store/store_test.go", "botmux/session", false},
		{"control/api.go", "botmux/e2e", false},
		{"lark/sim/sim.go", "botmux/lark", false},
		{"terminal/pty/pty.go", "C", false},
	} {
		if reason := forbiddenImport(c.file, c.imported); (reason == "") != c.allowed {
			t.Errorf("%s importing %s: %q", c.file, c.imported, reason)
		}
	}
}

func TestThereIsNoOtherTopLevelFolder(t *testing.T) {
	entries, err := os.ReadDir("..")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := entry.Name()
		known := slices.Contains(layers, name) || name == "docs" || name == "dist" || strings.HasPrefix(name, ".")
		if entry.IsDir() && !known {
			t.Errorf("%s/ belongs inside one of %s", name, strings.Join(layers, ", "))
		}
	}
}
