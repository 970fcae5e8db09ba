package main

import (
	"bufio"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

var (
	jobLength  = flag.Duration("length", 75*time.Second, "how long BenchmarkTwoWorkers' job should take on one machine")
	panelWidth = flag.Int("series", 50_000, "the series in BenchmarkCosts' panel")
	trainSteps = flag.Int("steps", 0, "the training steps in BenchmarkCosts; 0 is the default")
)

// dailySite returns a site whose job forecasts 28 days of so many series of 365.
func dailySite(b *testing.B, series int) *site {
	s := &site{t: b, queue: testenv.Queue(b), store: testenv.Bucket(b)}
	path := filepath.Join(b.TempDir(), "daily.csv")
	file, err := os.Create(path)
	must(b, err)
	days := make([]string, 365)
	for day := range days {
		days[day] = time.Date(2023, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	w, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	fmt.Fprintln(w, "unique_id,ds,y")
	for id := range series {
		level, phase := 50+100*random.Float64(), 7*random.Float64()
		for day, date := range days {
			fmt.Fprintf(w, "s%d,%s,%.2f\n", id, date, level*(1+0.2*math.Sin(2*math.Pi*(float64(day)+phase)/7)+0.05*random.NormFloat64()))
		}
	}
	must(b, w.Flush())
	must(b, file.Close())
	s.job = []string{"forecast", path, "--horizon=28"}
	return s
}

// coreTime waits for a process to succeed, however long that takes, and returns the processor time that it used.
func coreTime(p *process) time.Duration {
	<-p.exited
	p.output(0)
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

func dismiss(worker *process) *process {
	must(worker.t, worker.cmd.Process.Signal(syscall.SIGTERM))
	return worker
}

// BenchmarkTwoWorkers times one job on two threads of plume, and on two workers of one
// thread. Two short runs first choose the steps that make the job last -length.
func BenchmarkTwoWorkers(b *testing.B) {
	s := dailySite(b, 5000)
	s.job = append(s.job, "--dropout=0.05,0.1,0.15,0.2")
	withSteps := func(steps int) string { return fmt.Sprint("--set=train.steps=", steps) }
	local := func(steps int) *process {
		return start(b, nil, slices.Concat([]string{"plume"}, s.job, []string{"--threads=2", withSteps(steps)})...)
	}
	const pilot = 500
	fixed := coreTime(local(1))
	steps := max(int(pilot*(2**jobLength-fixed)/(coreTime(local(pilot))-fixed)), 1)
	for b.Loop() {
		began, plume := time.Now(), local(steps)
		aloneCores, alone := coreTime(plume), time.Since(began)

		first, second := s.worker(), s.worker()
		first.await("working on")
		second.await("working on")
		began, client := time.Now(), s.client(withSteps(steps))
		spreadCores, spread := coreTime(client), time.Since(began)
		spreadCores += coreTime(dismiss(first)) + coreTime(dismiss(second))
		if client.output(0) != plume.output(0) {
			b.Fatal("the forecasts differ")
		}
		for unit, value := range map[string]float64{
			"ns/op": 0, "steps": float64(steps), "ratio": float64(spread) / float64(alone),
			"plume-s": alone.Seconds(), "plume-core-s": aloneCores.Seconds(), "cluster-s": spread.Seconds(), "cluster-core-s": spreadCores.Seconds(),
		} {
			b.ReportMetric(value, unit)
		}
	}
}

// BenchmarkCosts gives the processor time and the peak memory of each role in a default
// forecast. One worker trains, and a fresh one predicts.
func BenchmarkCosts(b *testing.B) {
	s := dailySite(b, *panelWidth)
	if s.job = append(s.job, "-o", os.DevNull); *trainSteps > 0 {
		s.job = append(s.job, fmt.Sprint("--set=train.steps=", *trainSteps))
	}
	for b.Loop() {
		trainer, client := s.worker(), s.client()
		for !strings.Contains(strings.Join(objects(b, s.store), " "), "/models/") {
			select {
			case <-client.exited:
				b.Fatal("the job ended early")
			case <-time.After(500 * time.Millisecond):
			}
		}
		dismiss(trainer).output(0)
		predictor := s.worker()
		coreTime(client)
		dismiss(predictor)
		for role, p := range map[string]*process{"client": client, "train": trainer, "predict": predictor} {
			b.ReportMetric(coreTime(p).Seconds(), role+"-core-s")
			b.ReportMetric(float64(p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, role+"-MB")
		}
	}
}
