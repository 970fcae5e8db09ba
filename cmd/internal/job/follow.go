package job

import (
	"cmp"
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
		return data.Invalidf("--follow reads CSV as it comes, and a query has an end; leave out --follow")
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
	f := following{detector: detector, shown: j.shown(), series: map[string]*followed{}, out: d.Table.Open(j.Stdout, data.CSV)}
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
	var short []string
	for id, s := range f.series {
		if !s.warm {
			short = append(short, id)
		}
	}
	slices.Sort(short)
	j.noteDetections(f.tally, short, d.Sensitivity)
	return f.out.Close()
}

// following is the state of [Job.Follow].
type following struct {
	detector anomaly.Detector
	shown    func(id string) bool
	series   map[string]*followed
	out      anomaly.Writer
	tally    detectionTally
}

type followed struct {
	*anomaly.Stream
	warm bool // a row has come after its warm-up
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
		f.tally.add(detections[i])
	}
	written := make([]int, len(detections))
	for _, i := range a.Order {
		if detections[i].Score != nil {
			if err := f.out.Row(&detections[i], written[i]); err != nil {
				return err
			}
			written[i]++
		}
	}
	return f.out.Flush()
}
