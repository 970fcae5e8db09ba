package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

// codeBlocks returns the fenced blocks of one language in a page of the manual.
func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), page))
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

// withExamples returns an empty folder but for a copy of configs/.
func withExamples(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "configs"), os.DirFS(filepath.Join(testenv.Root(t), "configs"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

// briefly defines the programs that the manual calls. plume is the one under test, made
// to skip tuning; go runs only that, as the rest would fetch or test this again.
const briefly = `
plume() {
	case $1 in
	forecast | train | evaluate | nightly) command plume "$@" --set train.tune=false ;;
	*) command plume "$@" ;;
	esac
}
go() {
	case "$1 $2" in
	"run ./cmd/plume") shift 2 && plume "$@" ;;
	"test ./..." | "install "*) ;;
	*) return 1 ;;
	esac
}
`

func TestTheManualsCommandsRun(t *testing.T) {
	for _, page := range []string{"README.md", "docs/tutorial.md", "docs/drivers.md", "docs/orders.md", "docs/growth.md", "docs/sums.md", "docs/baselines.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command("sh", "-exc", briefly+strings.Join(codeBlocks(t, page, "sh"), ""))
			cmd.Dir = withExamples(t)
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output[max(0, len(output)-2000):])
			}
		})
	}
}

func TestAnotherModuleRunsTheReadmesExample(t *testing.T) {
	t.Parallel()
	root, dir := testenv.Root(t), withExamples(t)
	requirements, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	sums, _ := os.ReadFile(filepath.Join(root, "go.sum"))
	plume := strings.TrimSuffix(module, "/")
	for name, text := range map[string]string{
		"main.go": codeBlocks(t, "README.md", "go")[0],
		"go.sum":  string(sums),
		"go.mod": strings.Replace(string(requirements), plume, "example.com/shop", 1) +
			"\nrequire " + plume + " v0.0.0\nreplace " + plume + " => \"" + filepath.ToSlash(root) + "\"\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("go", "run", ".")
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil || !regexp.MustCompile(`north +2024-12-31 +\d`).Match(output) {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestTheManualsLinksLead(t *testing.T) {
	root := testenv.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "CONTRIBUTING.md"), filepath.Join(root, "CHANGELOG.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			if _, err := os.Stat(target); err != nil || match[2] != "" && !slices.Contains(anchorsOf(target), match[2]) {
				t.Errorf("%s has the link %s, which leads nowhere", filepath.Base(page), match[0][1:])
			}
		}
	}
}

// anchorsOf returns the names that GitHub gives to the headings of a page.
func anchorsOf(page string) (anchors []string) {
	text, _ := os.ReadFile(page)
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, match := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(string(text), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}
