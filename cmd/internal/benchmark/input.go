package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An input is a generated panel: seasonal, wandering and noisy.
type input struct {
	name, title     string
	series, length  int
	step            time.Duration
	season, horizon int
	scale           bool
}

const day = 24 * time.Hour

var inputs = []input{
	{"small", "1 series of 365 days", 1, 365, day, 7, 28, false},
	{"large", "1,000 series of 1,000 days", 1000, 1000, day, 7, 28, false},
	{"10k", "10,000 series of 365 days", 10_000, 365, day, 7, 28, true},
	{"100k", "100,000 series of 365 days", 100_000, 365, day, 7, 28, true},
	{"1m", "1 series of 1 million hours", 1, 1_000_000, time.Hour, 24, 48, true},
	{"10m", "1 series of 10 million hours", 1, 10_000_000, time.Hour, 24, 48, true},
}

func inputNames() string {
	var names []string
	for _, in := range inputs {
		names = append(names, in.name)
	}
	return strings.Join(names, ", ")
}

func chooseInputs(names string) (chosen []input, err error) {
	for name := range strings.SplitSeq(strings.ReplaceAll(names, "scale", "10k,100k,1m,10m"), ",") {
		i := slices.IndexFunc(inputs, func(in input) bool { return in.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no input %q; there are %s", name, inputNames())
		}
		chosen = append(chosen, inputs[i])
	}
	return chosen, nil
}

func (in input) timeAt(step int) string {
	layout := time.DateTime
	if in.step == day {
		layout = time.DateOnly
	}
	const year2020 = 1577836800
	return time.Unix(year2020+int64(step)*int64(in.step.Seconds()), 0).UTC().Format(layout)
}

// write makes dir and the files that the tasks read.
func (in input) write(dir string) error {
	const job = "data: {path: data.csv}\nnightly: {store: store, publish: published.csv}\n"
	err := errors.Join(
		os.Mkdir(dir, 0o777),
		os.WriteFile(filepath.Join(dir, "job.yaml"), []byte(job), 0o666),
		writeFile(filepath.Join(dir, "data.csv"), in.writePanel),
	)
	if err != nil || in.scale {
		return err
	}
	return writeFile(filepath.Join(dir, "points.csv"), in.writePoints)
}

// writeFile streams, and uses none of plume: Linux counts this process's memory
// in the peak of each child, so it has to stay small.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	return errors.Join(write(w), w.Flush(), file.Close())
}

func (in input) writePanel(w io.Writer) error {
	rng := rand.New(rand.NewPCG(1, 1))
	_, err := fmt.Fprintln(w, "unique_id,ds,y")
	for s := range in.series {
		level, swing, phase := 20+500*rng.Float64(), 0.4*rng.Float64(), rng.Float64()
		wander := 0.0
		for step := 0; step < in.length && err == nil; step++ {
			wander = 0.98*wander + 0.01*rng.NormFloat64()
			season := swing * math.Sin(2*math.Pi*(float64(step)/float64(in.season)+phase))
			_, err = fmt.Fprintf(w, "s%d,%s,%.2f\n", s, in.timeAt(step), level*(1+season+wander+0.05*rng.NormFloat64()))
		}
	}
	return err
}

// writePoints writes as many points around a sine as the panel has rows.
func (in input) writePoints(w io.Writer) error {
	rng := rand.New(rand.NewPCG(2, 2))
	_, err := fmt.Fprintln(w, "x,y")
	for i := 0; i < in.series*in.length && err == nil; i++ {
		x := rng.Float64()
		_, err = fmt.Fprintf(w, "%.6f,%.4f\n", x, math.Sin(2*math.Pi*x)+0.3*rng.NormFloat64())
	}
	return err
}
