package texts

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryTextHasBothLanguagesWithTheSameArguments(t *testing.T) {
	verb := regexp.MustCompile(`%(?:\[\d+\])?[-+0-9.]*([a-z])`)
	var files []string
	err := filepath.WalkDir("../..", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !strings.Contains(name, "/testdata/") {
			files = append(files, name)
		}
		return err
	})
	if err != nil || !slices.Contains(files, "../../lark/feature/relay/texts.go") {
		t.Fatalf("the features' texts were not found: %v", err)
	}
	positions, count := token.NewFileSet(), 0
	for _, name := range files {
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.CompositeLit)
			if !ok || !isText(file, literal) {
				continue
			}
			var verbs []string // of each language, sorted
			for _, element := range literal.Elts {
				if words := source(element); words != `""` { // words are empty if they are computed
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

// isText also knows a Text whose type is left out, as in a map.
func isText(file *ast.File, literal *ast.CompositeLit) bool {
	if len(literal.Elts) == 0 {
		return false
	}
	if literal.Type == nil {
		return key(literal.Elts[0]) == "Zh" || key(literal.Elts[0]) == "En"
	}
	name := types.ExprString(literal.Type)
	return name == "texts.Text" || name == "Text" && file.Name.Name == "texts"
}

func key(element ast.Expr) string {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		return types.ExprString(pair.Key)
	}
	return ""
}

func source(expression ast.Expr) (text string) {
	ast.Inspect(expression, func(node ast.Node) bool {
		if literal, ok := node.(*ast.BasicLit); ok {
			text += literal.Value
		}
		_, call := node.(*ast.CallExpr) // it fills in its own arguments
		return !call
	})
	return text
}

func TestANestedTextFollowsTheReadersLanguage(t *testing.T) {
	err := fmt.Errorf("wrapped: %w", CauseExited.With(ExitStatus.With(3)))
	if zh, en := Of(err).In(""), Of(err).In(En); zh != "CLI 退出了（退出码 3）" || en != "the CLI exited (status 3)" {
		t.Fatal(zh, en)
	}
}
