package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/data"
)

// fewSeries is the most series that Check lists even if all is well with them.
const fewSeries = 20

// Check writes to location how the data was read and what is wrong with it. It
// then fails if the other commands would refuse the data. With listAll, it lists
// every series, however many are sound.
func (j *Job) Check(ctx context.Context, location string, listAll bool) error {
	if err := j.CheckOutputs(ctx, location); err != nil {
		return err
	}
	found, err := j.inspect(ctx)
	if err != nil {
		return err
	}
	if _, err := j.Narrow(found.Panel); err != nil {
		return err
	}
	shown, all := j.shown(), examine(found)
	listed := slices.DeleteFunc(slices.Clone(all), func(s seriesHealth) bool {
		if len(j.Series) > 0 {
			return !shown(s.ID)
		}
		return !listAll && len(all) > fewSeries && len(remarks(s)) == 0
	})
	err = j.Write(ctx, location, func(w io.Writer) error {
		writeReading(w, found)
		if found.Candidates != nil {
			fmt.Fprintf(w, "No target is chosen. The series below are those of %s.\n\n", oneLine(found.Candidates[0]))
		}
		writeHealth(w, listed)
		writeVerdict(w, found.Reading, all, len(j.Series) == 0 && len(listed) < len(all))
		return nil
	})
	if err == nil && len(found.Problems) > 0 {
		return data.Invalidf("%s", strings.Join(found.Problems, "\n"))
	}
	return err
}

func (j *Job) inspect(ctx context.Context) (data.Inspection, error) {
	opts, _ := j.withOutputColumns(j.Options())
	in, err := j.openData(ctx, opts)
	if err != nil {
		return data.Inspection{}, err
	}
	defer in.Close()
	found, err := data.Inspect(ctx, in.content, in.name, in.opts)
	return found, j.Config.Locate(err)
}

func writeReading(w io.Writer, found data.Inspection) {
	r, step := found.Reading, found.Reading.Frequency.Unscheduled()
	writeAligned(w, [][]string{
		{"File", r.Name},
		{"Format", r.Format},
		{"Rows", strconv.Itoa(r.Rows)},
		{"Series", strconv.Itoa(r.Series)},
		{"Times", fmt.Sprintf("%s to %s", r.Start, r.End)},
		{"Frequency", fmt.Sprintf("%s (%s)", step, step.Describe())},
		{"Schedule", cmp.Or(r.Frequency.Schedule().String(), "none")},
		{"Season", counted(found.Season, "step")},
	})
	rows := [][]string{{"Column", "Role", "Read as"}}
	for _, column := range r.Columns {
		rows = append(rows, []string{column.Name, string(column.Role), column.As})
	}
	writeAligned(w, rows)
}

func writeHealth(w io.Writer, series []seriesHealth) {
	if len(series) == 0 {
		return
	}
	rows := [][]string{{"Series", "Start", "End", "Steps", "Findings"}}
	for _, s := range series {
		findings := "none"
		if list := remarks(s); len(list) > 0 {
			findings = strings.Join(list, "; ")
		}
		rows = append(rows, []string{s.ID, s.Start.String(), s.End.String(), strconv.Itoa(s.Steps), findings})
	}
	writeAligned(w, rows)
}

func remarks(s seriesHealth) (list []string) {
	if s.Gaps > 0 {
		list = append(list, counted(s.Gaps, "gap"))
	}
	if s.Empty > 0 {
		list = append(list, counted(s.Empty, "empty cell"))
	}
	if s.Duplicates > 0 {
		list = append(list, counted(s.Duplicates, "duplicate"))
	}
	if s.Outliers > 0 {
		list = append(list, fmt.Sprintf("%s, the largest at %s", counted(s.Outliers, "outlier"), s.Outlier))
	}
	if s.ConstantRun > 0 {
		list = append(list, "constant for "+counted(s.ConstantRun, "step"))
	}
	if s.Stale {
		list = append(list, "stale: ends "+counted(s.Behind, "step")+" early")
	}
	return list
}

func writeVerdict(w io.Writer, r data.Reading, all []seriesHealth, someUnlisted bool) {
	for _, note := range r.Notes {
		kind := "Note"
		if slices.Contains(r.Warnings, note) {
			kind = "Warning"
		}
		fmt.Fprintf(w, "%s: %s\n", kind, console.Printable(note))
	}
	flawed := 0
	for _, s := range all {
		if len(remarks(s)) > 0 {
			flawed++
		}
	}
	fmt.Fprintf(w, "Series with gaps, duplicates, outliers, constant stretches or staleness: %d of %d", flawed, len(all))
	if someUnlisted {
		fmt.Fprint(w, "; --all lists the others too")
	}
	fmt.Fprintln(w, ".")
}

// writeAligned writes a table and a blank line. text/tabwriter would take
// Japanese characters for half as wide as they are.
func writeAligned(w io.Writer, rows [][]string) {
	const widest = 60 // one long id must not pad every row
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cell)
			widths[i] = max(widths[i], min(widest, runewidth.StringWidth(row[i])))
		}
	}
	for _, row := range rows {
		last := len(row) - 1
		for i, cell := range row[:last] {
			fmt.Fprint(w, runewidth.FillRight(cell, widths[i]), "  ")
		}
		fmt.Fprintln(w, row[last])
	}
	fmt.Fprintln(w)
}

// oneLine quotes text that holds a line end or another character that does not print.
func oneLine(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
