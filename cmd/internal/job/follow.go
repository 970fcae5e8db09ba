package job

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// Follow scores the rows of the job's data as they arrive, and writes each at once to standard output.
func (j *Job) Follow(ctx context.Context, d Detect) error {
	if !isStdout(d.Location) || d.Plot != "" {
		return data.Invalidf("--follow writes each row to standard output as it comes, so it takes no --output or --plot; redirect it with >")
	}
	if j.Config.Data.Query != "" {
		return data.Invalidf("--follow reads text as it comes, and a query has an end; leave out --follow")
	}
	detector, opts, err := j.prepareDetector(ctx, d)
	if err = cmp.Or(err, j.Config.Locate(detector.Validate())); err != nil {
		return err
	}
	in, err := j.openData(ctx, opts)
	if err != nil {
		return err
	}
	defer in.Close()
	f := following{detector: detector, shown: j.shown(), series: map[string]*followed{}, out: d.openTable(j.Stdout, data.CSV)}
	err = data.Follow(ctx, in.content, in.name, in.opts, func(a data.Arrival) error {
		j.Console.Notes(a.Notes, a.Warnings...)
		return f.score(ctx, a)
	})
	if err != nil {
		return j.Config.Locate(err)
	}
	for _, id := range j.Series {
		if f.series[id] == nil {
			return data.Invalidf("--series: no row had the id %q", id)
		}
	}
	var short, counters []string
	for id, s := range f.series {
		if !s.warm {
			short = append(short, id)
		} else if s.counter {
			counters = append(counters, id)
		}
	}
	slices.Sort(short)
	slices.Sort(counters)
	j.noteDetections(f.tally, short, counters, d.Sensitivity)
	return f.out.Close()
}

// following is the state of [Job.Follow].
type following struct {
	detector anomaly.Detector
	shown    func(id string) bool
	series   map[string]*followed
	out      detectionTable
	tally    detectionTally

	awaited awaited
	latest  []data.Time // of the last two rows
}

type followed struct {
	*anomaly.Stream
	warm    bool // a row has come after its warm-up
	counter bool
	due     *data.Time // when to ask whether it has fallen silent; nil unless it is awaited
}

// score writes out some rows, in the order in which they came.
func (f *following) score(ctx context.Context, a data.Arrival) (err error) {
	detections := make([]anomaly.Detection, len(a.Panel.Series))
	for i, rows := range a.Panel.Series {
		if !f.shown(rows.ID) {
			continue
		}
		s := f.series[rows.ID]
		if s == nil {
			s = new(followed)
			if s.Stream, err = f.detector.Stream(a.Panel); err != nil {
				return err
			}
			f.series[rows.ID] = s
		}
		if detections[i], err = s.PushRows(ctx, rows); err != nil {
			return fmt.Errorf("series %q: %w", rows.ID, err)
		}
		s.warm = s.warm || detections[i].Warmup < len(rows.Values)
		s.counter = detections[i].Counter
		f.tally.add(detections[i])
		if s.due == nil && !a.Numbered {
			f.await(s, new(rows.Times[len(rows.Times)-1]))
		}
	}
	written := make([]int, len(detections))
	for _, i := range a.Order {
		if detections[i].Score != nil {
			if err := f.out.write(&detections[i], written[i]); err != nil {
				return err
			}
		}
		f.latest = append(f.latest[max(len(f.latest)-1, 0):], a.Panel.Series[i].Times[written[i]])
		written[i]++
	}
	return cmp.Or(f.checkSilence(), f.out.Flush())
}

// checkSilence writes out the series that have been silent for too long. The time is the earlier of
// the last two rows', so that one mistyped date does not silence them all.
func (f *following) checkSilence() error {
	var overdue []*followed
	for len(f.awaited) > 0 && f.awaited[0].due.Compare(f.now()) <= 0 {
		overdue = append(overdue, f.awaited[0])
		heap.Pop(&f.awaited)
	}
	for _, s := range overdue {
		silence, next := s.Wait(f.now())
		if f.await(s, next); silence != nil {
			f.tally.anomalies++
			if err := f.out.write(silence, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *following) now() data.Time { return slices.MinFunc(f.latest, data.Time.Compare) }

func (f *following) await(s *followed, due *data.Time) {
	if s.due = due; due != nil {
		heap.Push(&f.awaited, s)
	}
}

// awaited is a heap of series, with the one that is due first on top.
type awaited []*followed

func (a awaited) Len() int           { return len(a) }
func (a awaited) Less(i, j int) bool { return a[i].due.Compare(*a[j].due) < 0 }
func (a awaited) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *awaited) Push(s any)        { *a = append(*a, s.(*followed)) } //nolint:forcetypeassert // only await pushes

func (a *awaited) Pop() any {
	*a = (*a)[:len(*a)-1]
	return nil
}
