package texts

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryTextHasBothLanguagesWithTheSameArguments(t *testing.T) {
	verb := regexp.MustCompile(`%(?:\[\d+\])?[-+0-9.]*([a-z])`)
	files, _ := filepath.Glob("*.go")
	positions, count := token.NewFileSet(), 0
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasPrefix(name, "texts") }) {
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.CompositeLit)
			if !ok || fmt.Sprint(literal.Type) != "Text" {
				continue
			}
			var verbs []string // of each language, sorted
			for _, element := range literal.Elts {
				if words := source(element); len(words) > len(`""`) {
					var found []string
					for _, match := range verb.FindAllStringSubmatch(words, -1) {
						found = append(found, strings.ReplaceAll(match[1], "q", "s")) // both take a string
					}
					slices.Sort(found)
					verbs = append(verbs, fmt.Sprint(found))
				}
			}
			if count++; len(verbs) != 2 || verbs[0] != verbs[1] {
				t.Errorf("%s: the languages take %v", positions.Position(literal.Pos()), verbs)
			}
		}
	}
	if count < 100 {
		t.Fatalf("only %d texts were found", count)
	}
}

func source(expression ast.Expr) (text string) {
	for node := range ast.Preorder(expression) {
		if literal, ok := node.(*ast.BasicLit); ok {
			text += literal.Value
		}
	}
	return text
}

func TestANestedTextFollowsTheReadersLanguage(t *testing.T) {
	err := fmt.Errorf("wrapped: %w", CauseExited.With(ExitStatus.With(3)))
	if zh, en := Of(err).In(""), Of(err).In(En); zh != "CLI 退出了（退出码 3）" || en != "the CLI exited (status 3)" {
		t.Fatal(zh, en)
	}
}
