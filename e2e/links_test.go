package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// readPage returns a Markdown file's links within the repository, and its headings' anchors as GitHub makes them.
func readPage(t *testing.T, path string) (links, anchors []string) {
	t.Helper()
	source, err := os.ReadFile(path)
	must(t, err)
	punctuation := regexp.MustCompile(`[^\p{L}\p{N} _-]`)
	must(t, ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			title := punctuation.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			anchors = append(anchors, strings.ReplaceAll(title, " ", "-"))
		}
		return ast.WalkContinue, nil
	}))
	return slices.DeleteFunc(links, func(link string) bool { return strings.Contains(link, "://") }), anchors
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	readmes, _ := filepath.Glob("../README*.md")
	pages, _ := filepath.Glob("../docs/*.md")
	expect(t, "READMEs", len(readmes), 2)
	for _, page := range slices.Concat(readmes, pages) {
		links, _ := readPage(t, page)
		for _, link := range links {
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link)
			} else if anchor != "" {
				if _, anchors := readPage(t, target); !slices.Contains(anchors, anchor) {
					t.Errorf("%s links to %s, but the headings there are %q", page, link, anchors)
				}
			}
		}
	}
	for _, readme := range readmes {
		links, _ := readPage(t, readme)
		for _, page := range pages {
			if !slices.Contains(links, strings.TrimPrefix(page, "../")) {
				t.Errorf("%s does not list %s", readme, page)
			}
		}
	}
}
