package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

const module = "github.com/plume-forecast/plume/"

// mayImport lists, for each tree of packages, the other trees that it may import.
// The longest match counts.
var mayImport = map[string][]string{
	"data":                        {},
	"nn":                          {},
	"forecast/baseline":           {"forecast/internal/smoothing"},
	"forecast/internal/smoothing": {"forecast"},
	"forecast":                    {"forecast/baseline", "forecast/internal/smoothing", "nn", "data"},
	"eval":                        {"forecast", "forecast/baseline", "data"},
	"cmd":                         {"eval", "forecast", "forecast/baseline", "data"},
	"configs":                     {},
	"docs":                        {"cmd", "eval", "forecast", "forecast/baseline", "data"},
}

// A library does not print, exit, or read flags or a config file.
var (
	libraries        = []string{"data", "nn", "forecast", "forecast/baseline", "forecast/internal/smoothing", "eval"}
	forbiddenImports = []string{"log", "flag", "github.com/spf13/cobra", "go.yaml.in/yaml/v3"}
	forbiddenNames   = []string{"fmt.Print", "fmt.Printf", "fmt.Println", "os.Exit", "os.Stdout", "os.Stderr", "os.Args"}
)

func treeOf(pkg string) string {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		if _, ok := mayImport[pkg]; ok {
			return pkg
		}
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	for name, file := range sources(t) {
		from := treeOf(path.Dir(name))
		if from == "" {
			t.Errorf("%s is outside the layout", name)
		}
		for _, imported := range importsOf(file) {
			pkg, ours := strings.CutPrefix(imported, module)
			if to := treeOf(pkg); ours && to != from && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s may not import %s", name, pkg)
			}
		}
	}
}

func TestLibrariesKeepQuiet(t *testing.T) {
	for name, file := range sources(t) {
		if !slices.Contains(libraries, treeOf(path.Dir(name))) || file.Name.Name == "main" {
			continue
		}
		for _, imported := range importsOf(file) {
			if slices.Contains(forbiddenImports, imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if pkg, ok := selector.X.(*ast.Ident); ok && slices.Contains(forbiddenNames, pkg.Name+"."+selector.Sel.Name) {
					t.Errorf("%s uses %s.%s", name, pkg.Name, selector.Sel.Name)
				}
			}
		}
	}
}

func TestPlumeLinksNoTemporalAndNoTestCode(t *testing.T) {
	imports := map[string][]string{}
	for name, file := range sources(t) {
		imports[module+path.Dir(name)] = append(imports[module+path.Dir(name)], importsOf(file)...)
	}
	reached := []string{module + "cmd/plume"}
	for i := 0; i < len(reached); i++ {
		for _, imported := range imports[reached[i]] {
			if strings.HasPrefix(imported, "go.temporal.io/") || imported == "testing" {
				t.Errorf("plume links %s through %s", imported, reached[i])
			}
			if !slices.Contains(reached, imported) {
				reached = append(reached, imported)
			}
		}
	}
	if !slices.Contains(reached, module+"data") {
		t.Error("the walk did not reach data")
	}
}

func TestForecastLinksNoFileFormats(t *testing.T) {
	for name, file := range sources(t) {
		light := strings.HasPrefix(name, "forecast/") && file.Name.Name != "main" || strings.HasPrefix(name, "data/timeseries/")
		for _, heavy := range []string{"data", "data/internal/table", "data/internal/sink", "data/internal/layout", "data/internal/load"} {
			if light && slices.Contains(importsOf(file), module+heavy) {
				t.Errorf("%s imports %s, which links xlsx and Parquet; data/timeseries has the same types", name, heavy)
			}
		}
	}
}

// sources parses the module's Go files for every platform, by their paths. Tests are left out.
func sources(t *testing.T) map[string]*ast.File {
	root, files := testenv.Root(t), map[string]*ast.File{}
	err := filepath.WalkDir(root, func(full string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || full == root:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")):
			return filepath.SkipDir
		case strings.HasSuffix(full, ".go") && !strings.HasSuffix(full, "_test.go"):
			name := filepath.ToSlash(full[len(root)+1:])
			files[name], err = parser.ParseFile(token.NewFileSet(), full, nil, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func importsOf(file *ast.File) (paths []string) {
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, imported)
	}
	return paths
}
