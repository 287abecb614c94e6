package e2e

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// waits matches the calls that touch the disk or the network, sleep, or begin another transaction.
// A function that takes a context is taken to wait, which covers Feishu and tmux.
var waits = regexp.MustCompile(`^(os\.(Stat|Lstat|Open|Read|Write|Create|Mkdir|Remove|Rename|Ch|Symlink|Link|Truncate)\w*` +
	`|path/filepath\.(EvalSymlinks|Glob|Walk|WalkDir)|os/exec\.\w+|net\.(Dial|Listen|Lookup)\w*|\(\*net/http\.Client\)\.\w+|time\.Sleep` +
	`|\(\*botmux/store\.DB\)\.(View|Update|UpdateFirst)|.* takes a context)$`)

// Writers take turns, so one that waits, as for a mount that hangs, stalls every bot.
func TestATransactionWaitsForNothing(t *testing.T) {
	t.Parallel()
	g := readCalls(t)
	maps.DeleteFunc(g.inTransaction, func(_ string, counts bool) bool { return !counts })
	if len(g.inTransaction) < 100 {
		t.Fatalf("found only %d functions that take a transaction", len(g.inTransaction))
	}
	caller, queue := map[string]string{}, slices.Sorted(maps.Keys(g.inTransaction))
	for ; len(queue) > 0; queue = queue[1:] {
		for _, callee := range g.uses[queue[0]] {
			if _, seen := caller[callee]; waits.MatchString(callee) {
				chain := callee
				for at := queue[0]; at != ""; at = caller[at] {
					chain = at + "\n\t-> " + chain
				}
				t.Errorf("inside a transaction:\n%s", chain)
				break
			} else if !seen && !g.inTransaction[callee] {
				caller[callee], queue = queue[0], append(queue, callee)
			}
		}
	}
}

// calls is which function may run which. An interface's method leads to every method
// that looks like it, and a field to the functions that are put into it.
type calls struct {
	files         *token.FileSet
	uses          map[string][]string
	inTransaction map[string]bool // the functions that take a *store.Tx
}

func readCalls(t *testing.T) calls {
	t.Helper()
	list := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Dir,GoFiles,Export", "botmux")
	out, err := list.Output()
	must(t, err)
	g := calls{token.NewFileSet(), map[string][]string{}, map[string]bool{}}
	exports := map[string]string{}
	checker := types.Config{Importer: importer.ForCompiler(g.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })}
	for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); {
		var p struct {
			ImportPath, Dir, Export string
			GoFiles                 []string
		}
		must(t, packages.Decode(&p))
		if exports[p.ImportPath] = p.Export; !strings.HasPrefix(p.ImportPath, "botmux/") {
			continue
		}
		var files []*ast.File
		for _, name := range p.GoFiles {
			file, err := parser.ParseFile(g.files, filepath.Join(p.Dir, name), nil, 0)
			must(t, err)
			files = append(files, file)
		}
		info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{}}
		_, err := checker.Check(p.ImportPath, g.files, files, info)
		must(t, err)
		for _, file := range files {
			g.read(info, "", file)
		}
	}
	return g
}

func (g calls) read(info *types.Info, from string, within ast.Node) {
	enter := func(name string, signature types.Type, body ast.Node) {
		for param := range signature.(*types.Signature).Params().Variables() {
			switch param.Type().String() {
			case "*botmux/store.Tx":
				// An import has the database to itself: it refuses to run beside a daemon.
				g.inTransaction[name] = !strings.Contains(name, "control/nodeimport")
			case "context.Context":
				g.uses[name] = append(g.uses[name], name+" takes a context")
			}
		}
		g.read(info, name, body)
	}
	ast.Inspect(within, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			f := info.Defs[node.Name].(*types.Func)
			g.uses[shape(f)] = append(g.uses[shape(f)], f.FullName())
			enter(f.FullName(), f.Type(), node.Body)
			return false
		case *ast.FuncLit:
			name := g.files.Position(node.Pos()).String()
			g.uses[from] = append(g.uses[from], name)
			enter(name, info.TypeOf(node), node.Body)
			return false
		case *ast.GoStmt:
			return false
		case *ast.CallExpr: // these run their argument later, or elsewhere
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && slices.Contains([]string{"OnCommit", "Go", "AfterFunc", "spawn"}, method.Sel.Name) {
				return false
			}
		case *ast.KeyValueExpr:
			if key, ok := node.Key.(*ast.Ident); ok && g.name(info.Uses[key]) != "" {
				g.read(info, g.name(info.Uses[key]), node.Value)
				return false
			}
		case *ast.Ident:
			if name := g.name(info.Uses[node]); name != "" {
				g.uses[from] = append(g.uses[from], name)
			}
		}
		return true
	})
}

// name is "" for anything but a function, or a field that holds one.
func (g calls) name(object types.Object) string {
	switch object := object.(type) {
	case *types.Func:
		if receiver := object.Signature().Recv(); receiver != nil && types.IsInterface(receiver.Type()) {
			if object.Pkg() != nil && object.Pkg().Path() == "io" { // a hash is a Writer too
				return ""
			}
			return shape(object)
		}
		return object.Origin().FullName()
	case *types.Var:
		if _, holdsFunc := object.Type().Underlying().(*types.Signature); holdsFunc && object.IsField() {
			at := g.files.Position(object.Pos())
			return object.Pkg().Path() + "/" + filepath.Base(at.Filename) + ": field " + object.Name()
		}
	}
	return ""
}

// shape is what a method has in common with the interfaces that it serves.
func shape(f *types.Func) string {
	words := []string{"method", f.Name()}
	if f.Signature().Recv() == nil {
		words[0] = "function"
	}
	for _, v := range slices.Concat(slices.Collect(f.Signature().Params().Variables()), slices.Collect(f.Signature().Results().Variables())) {
		words = append(words, v.Type().String())
	}
	return strings.Join(words, " ")
}
