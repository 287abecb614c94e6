package cli

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/alecthomas/kong"
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Base(path)] = string(content)
	}
	return pages
}

// mentions looks for words that are no part of a longer word or flag.
func mentions(page, words string) bool {
	joins := func(c byte) bool {
		return c == '-' || c == '_' || c < 128 && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)))
	}
	parts := strings.Split(" "+page+" ", words)
	for i := 1; i < len(parts); i++ {
		if before, after := parts[i-1], parts[i]; before != "" && after != "" && !joins(before[len(before)-1]) && !joins(after[0]) {
			return true
		}
	}
	return false
}

// undocumented lists the commands below node that no page names, and the flags that are on no page about their command.
func undocumented(node *kong.Node, line string, pages []string) (missing []string) {
	for _, flag := range node.Flags {
		if !flag.Hidden && !slices.ContainsFunc(pages, func(page string) bool { return mentions(page, "--"+flag.Name) }) {
			missing = append(missing, line+" --"+flag.Name)
		}
	}
	for _, child := range node.Children {
		if child.Hidden {
			continue
		}
		full := line + " " + child.Name
		about := slices.DeleteFunc(slices.Clone(pages), func(page string) bool {
			// On its parent's page, a subcommand may stand alone.
			return !mentions(page, full) && (node.Parent == nil || !mentions(page, "`"+child.Name))
		})
		if len(about) == 0 {
			missing = append(missing, full)
			continue
		}
		missing = append(missing, undocumented(child, full, about)...)
	}
	return missing
}

func TestEveryCommandAndFlagIsInTheManual(t *testing.T) {
	parser, err := newParser()
	if err != nil {
		t.Fatal(err)
	}
	pages := slices.Collect(maps.Values(manual(t)))
	for _, missing := range undocumented(parser.Model.Node, "botmux", pages) {
		t.Errorf("no page in docs/ has: %s", missing)
	}
	for i := range pages {
		pages[i] = strings.NewReplacer("--lines", "--lines-of-code", "botmux lang", "botmux language").Replace(pages[i])
	}
	if got := undocumented(parser.Model.Node, "botmux", pages); !slices.Contains(got, "botmux logs --lines") || !slices.Contains(got, "botmux lang") {
		t.Errorf("with a flag and a command taken out of the manual, the check finds only %q", got)
	}
}
