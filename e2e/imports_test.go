package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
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
	case within(file, "control/daemon") && within(target, "lark/feature"):
		return "the daemon gets its features from main.go"
	case within(file, "lark") && within(target, "lark"):
		return forbiddenInLark(file, target)
	}
	return ""
}

// floors are the layers inside lark/, from the client up. A package imports only from lower floors.
// The features share the top one.
var floors = [][]string{
	{"lark"}, {"lark/card", "lark/route", "lark/api"}, {"lark/contacts"}, {"lark/rights", "lark/outbox", "lark/inbox"},
	{"lark/topic"}, {"lark/command"}, {"lark/bot", "lark/feature"},
}

func floorOf(dir string) int {
	parts := strings.Split(dir, "/")
	return slices.IndexFunc(floors, func(floor []string) bool { return slices.Contains(floor, path.Join(parts[:min(2, len(parts))]...)) })
}

func forbiddenInLark(file, target string) string {
	const harness = "lark/feature/featuretest"
	dir, test := path.Dir(file), strings.HasSuffix(file, "_test.go")
	switch from, to := floorOf(dir), floorOf(target); {
	case strings.HasPrefix(target, "lark/sim") || dir == target:
		return ""
	case from < 0 || to < 0:
		return "a new folder in lark/ needs a floor in this test"
	case to < from, test && from == len(floors)-1, dir == harness && target == "lark/bot":
		return ""
	}
	return "inside lark/, a package imports only from the floors below its own"
}

func TestTheDaemonNeedsNoFeatureEvenIndirectly(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "botmux/control/daemon").Output()
	if err != nil || !strings.Contains(string(out), "botmux/lark/bot\n") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for name := range strings.FieldsSeq(string(out)) {
		if strings.HasPrefix(name, "botmux/lark/feature/") {
			t.Errorf("control/daemon depends on %s", name)
		}
	}
}

func TestLarkHasAtMostTwelveFoldersBesidesTheFeatures(t *testing.T) {
	entries, err := os.ReadDir("../lark")
	folders := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() || e.Name() == "feature" || e.Name() == "testdata" })
	if err != nil || len(folders) > 12 {
		t.Errorf("%v: %v", folders, err)
	}
}

// Only the layers above session/ can reach a Manager. Of them, the simulator has a Submit of its own, for forms.
func TestPromptsHaveOneDoor(t *testing.T) {
	var uses []string
	for _, layer := range []string{"main.go", "control", "lark", "workflow"} {
		err := fs.WalkDir(os.DirFS(".."), layer, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") ||
				strings.HasPrefix(file, "lark/sim/") || strings.HasPrefix(file, "lark/feature/featuretest/") {
				return err
			}
			source, err := os.ReadFile(path.Join("..", file))
			for range regexp.MustCompile(`\.Submit\(`).FindAll(source, -1) {
				uses = append(uses, file)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(uses, []string{"lark/topic/door.go"}) {
		t.Errorf("Submit is called in %q", uses)
	}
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
		{"lark/card/card.go", "botmux/lark/route", false},
		{"lark/outbox/lane.go", "botmux/lark/topic", false},
		{"lark/bot/bot.go", "botmux/lark/feature/relay", false},
		{"lark/feature/relay/relay.go", "botmux/lark/feature/repos", false},
		{"lark/feature/relay/relay.go", "botmux/lark/bot", false},
		{"lark/feature/relay/relay_test.go", "botmux/lark/bot", true},
		{"lark/feature/featuretest/featuretest.go", "botmux/lark/feature/relay", false},
		{"lark/novel/novel.go", "botmux/lark", false},
		{"control/daemon/wiring.go", "botmux/lark/feature/relay", false},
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
