// Benchmark prints one table of time and peak memory for every command of plume
// and for the Go API, each run as a whole process on generated data.
//
//	go run ./cmd/internal/benchmark                 a small and a large input
//	go run ./cmd/internal/benchmark -inputs scale   10,000 and 100,000 series; 1 and 10 million points
//	go run ./cmd/internal/benchmark -inputs small -only forecast,predict -repeat 5
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A task is one row of the table. It runs in a folder of its input's files.
type task struct {
	name  string
	args  string // the program, then its arguments; H is the input's horizon
	needs string // the task whose files it reads
	fresh string // a folder that must not be left from an earlier repeat
	scale bool   // whether it runs on the scale inputs too
}

var tasks = []task{
	{name: "check", args: "plume check data.csv", scale: true},
	{name: "init", args: "plume init data.csv"},
	{name: "forecast", args: "plume forecast data.csv --horizon H -o out.csv", scale: true},
	{name: "train", args: "plume train data.csv --horizon H -o model.plume", scale: true},
	{name: "predict", args: "plume predict model.plume data.csv -o out.csv", needs: "train", scale: true},
	{name: "predict --total", args: "plume predict model.plume data.csv --total H -o out.csv", needs: "train"},
	{name: "predict --samples 100", args: "plume predict model.plume data.csv --samples 100 -o out.csv", needs: "train"},
	{name: "predict -o xlsx", args: "plume predict model.plume data.csv -o out.xlsx", needs: "train"},
	{name: "predict -o parquet", args: "plume predict model.plume data.csv -o out.parquet", needs: "train"},
	{name: "predict --plot", args: "plume predict model.plume data.csv --series s0 --plot out.png -o out.csv", needs: "train"},
	{name: "evaluate", args: "plume evaluate data.csv --horizon H -o report"},
	{name: "regress", args: "plume regress points.csv -o out.csv"},
	{name: "detect", args: "plume detect data.csv -o out.csv"},
	{name: "nightly (first night)", args: "plume nightly -c job.yaml --horizon H --as-of EVE", fresh: "store"},
	{name: "nightly (next night)", args: "plume nightly -c job.yaml --horizon H", needs: "nightly (first night)"},
	{name: "runs list", args: "plume runs list -c job.yaml", needs: "nightly (first night)"},
	{name: "Go API", args: "api data.csv H"},
}

func main() {
	log.SetFlags(0)
	names := flag.String("inputs", "small,large", "inputs, of "+inputNames()+"; scale is the last four")
	only := flag.String("only", "", "rows to measure, by their first word (default: all)")
	repeat := flag.Int("repeat", 1, "runs of each case; the fastest counts")
	flag.Parse()
	if err := run(*names, *only, max(1, *repeat)); err != nil {
		log.Fatal(err)
	}
}

func run(names, only string, repeat int) error {
	chosen, err := chooseInputs(names)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "plume-benchmark")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	const module = "github.com/plume-forecast/plume/"
	build := exec.Command("go", "build", "-o", dir, module+"cmd/plume", module+"cmd/internal/benchmark/api")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	header, rule := "| Command |", "|---|"
	var benches []bench
	for _, in := range chosen {
		b := bench{input: in, programs: dir, dir: filepath.Join(dir, in.name), done: map[string]bool{}}
		if err := in.write(b.dir); err != nil {
			return err
		}
		benches = append(benches, b)
		header, rule = header+" "+in.title+" |", rule+"---|"
	}
	fmt.Printf("%s\n%s\n", header, rule)
	for _, t := range tasks {
		if only != "" && !slices.Contains(strings.Split(only, ","), strings.Fields(t.name)[0]) {
			continue
		}
		if err := printRow(t, benches, repeat); err != nil {
			return err
		}
	}
	return nil
}

func printRow(t task, benches []bench, repeat int) error {
	row, measured := "| "+t.name+" |", false
	for _, b := range benches {
		if b.scale && !t.scale {
			row += " |"
			continue
		}
		var costs []cost
		for range repeat {
			c, err := b.measure(t)
			if err != nil {
				return err
			}
			costs = append(costs, c)
		}
		best := slices.MinFunc(costs, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
		row, measured = row+" "+best.String()+" |", true
	}
	if measured {
		fmt.Println(row)
	}
	return nil
}

type cost struct {
	time   time.Duration
	memory int64 // peak resident bytes; 0 where the system does not say
}

func (c cost) String() string {
	text := fmt.Sprintf("%.1f s", c.time.Seconds())
	if c.time < time.Second {
		text = fmt.Sprintf("%d ms", c.time.Milliseconds())
	}
	if c.memory > 0 {
		text += fmt.Sprintf(", %d MB", c.memory/1e6)
	}
	return text
}

// A bench is an input's folder, and the tasks that have left their files there.
type bench struct {
	input
	programs, dir string
	done          map[string]bool
}

func (b bench) measure(t task) (cost, error) {
	if err := b.prepare(t); err != nil {
		return cost{}, err
	}
	args := strings.Fields(t.args)
	for i, arg := range args {
		args[i] = cmp.Or(map[string]string{"H": strconv.Itoa(b.horizon), "EVE": b.timeAt(b.length - 2)}[arg], arg)
	}
	var stderr strings.Builder
	cmd := exec.Command(filepath.Join(b.programs, args[0]), args[1:]...)
	cmd.Dir, cmd.Stderr = b.dir, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s on the %s input: %w\n%s", t.name, b.name, err, &stderr)
	}
	b.done[t.name] = true
	return cost{time.Since(start), peakMemory(cmd.ProcessState)}, nil
}

func (b bench) prepare(t task) error {
	if t.fresh != "" {
		return os.RemoveAll(filepath.Join(b.dir, t.fresh))
	}
	if t.needs == "" {
		return nil
	}
	needed := tasks[slices.IndexFunc(tasks, func(other task) bool { return other.name == t.needs })]
	// A repeat would find in the store what its own first run left.
	if b.done[needed.name] && (needed.fresh == "" || !b.done[t.name]) {
		return nil
	}
	_, err := b.measure(needed)
	return err
}
