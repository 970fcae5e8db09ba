package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// These keep a page small enough to open. 10,000 series then have a year of days each, in under 15 MB.
const (
	maxViewerSteps  = 1_000_000 // series × horizon
	historyBudget   = 3_700_000 // values in all
	exactBudget     = 300_000   // values in all, up to which none is visibly rounded
	maxHistorySteps = 20_000    // of one series
)

// A Viewer is the part of a page in which to browse forecasts. It packs each for assets/viewer.js
// as it is added, and keeps none.
type Viewer struct {
	grid  Grid
	table forecast.Table
	truth map[string]*data.Series

	room, history int // the series that the page holds, and the steps of history of each
	axes          timeAxes
	content       viewerContent
}

type viewerContent struct {
	Step    string `json:"step"` // such as "day"
	Horizon int    `json:"horizon"`
	// Year is the steps in a year, or 0 if the data has no earlier year. Changes are measured
	// against the values Lag steps before: a year, or else the fewest whole seasons that cover the horizon.
	Lag     int  `json:"lag"`
	Year    int  `json:"year"`
	ByTime  bool `json:"byTime"` // the grid's columns are times, not steps
	Rounded bool `json:"rounded"`

	Levels  []float64      `json:"levels"` // rising, as Bands
	Bands   []curveStyle   `json:"bands"`
	Tails   []string       `json:"tails"` // the names of the quantiles, then of the chance above a value
	Chance  bool           `json:"chance"`
	Reaches *float64       `json:"reaches,omitempty"`
	Labels  []viewerLabel  `json:"labels"`
	Times   packedTimes    `json:"times"`
	Palette palette        `json:"palette"`
	Series  []viewerSeries `json:"series"` // the first is shown first
}

// A viewerLabel is a column by which to filter the series.
type viewerLabel struct {
	Name   string   `json:"name"`
	Key    bool     `json:"key"` // it is a column of the grid
	Values []string `json:"values"`
}

// A viewerSeries holds its curves as [pack] writes them.
type viewerSeries struct {
	ID     string   `json:"id"`
	Labels []int    `json:"labels"`
	Axis   int      `json:"axis"`
	Size   float32  `json:"size"`
	Change *float32 `json:"change,omitempty"`
	Counts bool     `json:"counts,omitempty"` // its history is whole and never negative
	Past   string   `json:"past"`
	Mean   string   `json:"mean"`
	Bounds []string `json:"bounds"` // low and high of each band

	LastYear string       `json:"lastYear,omitempty"` // of the steps ahead, where Past is too short to give it
	Actual   string       `json:"actual,omitempty"`
	Tails    []string     `json:"tails,omitempty"`
	Total    *viewerTotal `json:"total,omitempty"`
	Reach    string       `json:"reach,omitempty"`   // the cells of [forecast.Table.Reach]
	Running  bool         `json:"running,omitempty"` // it is a running total
	Trend    string       `json:"trend,omitempty"`
	Parts    []viewerPart `json:"parts,omitempty"` // what the mean adds to the trend
	Like     []string     `json:"like,omitempty"`  // for each rank of analog, its steps and its shares
	Notes    []string     `json:"notes,omitempty"`
}

type viewerPart struct {
	Name   string `json:"name"`
	Values string `json:"values"`
}

type viewerTotal struct {
	Steps  int    `json:"steps"`
	Values string `json:"values"` // the mean, the widest band's bounds, and the tails
}

// NewViewer returns an empty viewer of a grid's forecasts, with the totals and quantiles of a
// table. The truth holds what happened after the cutoff, where that is known.
func NewViewer(g Grid, table forecast.Table, truth data.Panel) *Viewer {
	panel := g.hierarchy.Panel
	v := &Viewer{grid: g, table: table, truth: truth.ByID(), room: viewerRoom(g.horizon)}
	v.content = viewerContent{
		Step: cmp.Or(eval.PeriodName(panel.Frequency, 1), "step"), Horizon: g.horizon,
		ByTime: g.times != nil, Palette: newPalette(), Tails: []string{}, Chance: table.Above != nil, Reaches: table.Reaches,
	}
	longest := 0
	for _, s := range panel.Series {
		longest = max(longest, len(s.Values))
	}
	if year := stepsPerYear(panel.Frequency); longest >= year {
		v.content.Year, v.content.Lag = year, year
	}
	if v.content.Lag == 0 {
		season := panel.SeasonLength()
		v.content.Lag = (g.horizon + season - 1) / season * season
	}
	const usualHistory, leastHistory = 2000, 60
	rows := max(min(g.rows, v.room), 1)
	v.history = min(max(usualHistory, v.content.Year+4*g.horizon), maxHistorySteps, max(historyBudget/rows, leastHistory))
	v.content.Rounded = rows*(min(v.history, longest)+g.horizon) > exactBudget
	for _, p := range table.Quantiles {
		v.content.Tails = append(v.content.Tails, quantileName(p)+"% quantile")
	}
	if table.Above != nil {
		v.content.Tails = append(v.content.Tails, fmt.Sprint("chance above ", *table.Above))
	}
	return v
}

// ViewerOf returns the viewer of one or more forecasts of a hierarchy's series and sums.
func ViewerOf(h *reconcile.Hierarchy, forecasts []forecast.Forecast) *Viewer {
	shown := make([]data.Series, len(forecasts))
	for i, f := range forecasts {
		shown[i].Timeline = f.Timeline
	}
	v := NewViewer(NewGrid(h, shown, len(forecasts[0].Mean)), forecast.Table{}, data.Panel{})
	for _, f := range forecasts {
		_ = v.Add(f) // only a total can fail
	}
	return v
}

// viewerRoom returns the most series that a page holds. Of more, it keeps the largest.
func viewerRoom(horizon int) int { return min(max(maxViewerSteps/horizon, 10), maxSeriesRows) }

// stepsPerYear counts 52 weeks where it can, so that a day is compared with the same weekday.
// It is 0 where steps do not divide a year.
func stepsPerYear(f data.Frequency) int {
	const year = 8766 * time.Hour
	if f.StepsPerWeek() > 0 {
		return 52 * f.StepsPerWeek()
	}
	if f.Duration() == 0 {
		return 0
	}
	steps := float64(year) / float64(f.Duration())
	if math.Abs(math.Round(steps)/steps-1) > 0.01 {
		return 0
	}
	return int(math.Round(steps))
}

// Add takes in the forecast of one of the grid's series.
func (v *Viewer) Add(f forecast.Forecast) error {
	position, ok := v.grid.positions[f.ID]
	if !ok {
		return nil
	}
	c, past := &v.content, v.grid.hierarchy.Panel.Series[position]
	if c.Levels == nil {
		for i, band := range f.Intervals {
			c.Levels = append(c.Levels, band.Level)
			c.Bands = append(c.Bands, curveStyle{Label: chart.BandName(band.Level), Color: hex(chart.BandTint(chart.Color(0), i, len(f.Intervals)))})
		}
	}
	cutoff, _ := past.Timeline.Index(f.Timeline.At(-1))
	history := stepsOf(past, max(cutoff+1-v.history, 0), cutoff+1)
	historyDigits, boundDigits, coarsest := 7, 7, 0 // no whole digit is lost
	if c.Rounded {
		historyDigits, boundDigits, coarsest = 2, 4, math.MaxInt
	}
	packValues := func(values []float64, digits int) string {
		return pack(values, min(exponentOf(values, digits), coarsest))
	}
	s := viewerSeries{
		ID: f.ID, Axis: v.axes.add(f.Timeline.Shift(len(f.Mean)-1), len(history)+len(f.Mean), 1), Size: float32(min(math.Abs(stat.Mean(f.Mean, nil)), math.MaxFloat32)),
		Past: packValues(history, historyDigits), Mean: pack(f.Mean, min(exponentFor(f, 7), coarsest)), Notes: f.Warnings, Running: f.Cumulative,
	}
	s.Counts = !slices.ContainsFunc(history, func(v float64) bool { return v < 0 || v > math.Floor(v) })
	coarse := min(exponentFor(f, boundDigits), coarsest)
	for _, band := range f.Intervals {
		s.Bounds = append(s.Bounds, pack(band.Lo, coarse), pack(band.Hi, coarse))
	}
	earlier := stepsOf(past, cutoff+1-c.Lag, cutoff+1-c.Lag+len(f.Mean))
	if s.Change = changeOf(f.Mean, earlier); c.Year > v.history {
		s.LastYear = packValues(earlier, historyDigits)
	}
	if truth := v.truth[f.ID]; truth != nil {
		if actual := chart.ValuesAt(*truth, f.Timeline, len(f.Mean)); slices.ContainsFunc(actual, chart.Finite) {
			s.Actual = packValues(actual, 7)
		}
	}
	s.addExplanation(f.Explanation, coarse)
	err := s.addOutputs(f, v.table, coarse)
	if c.Series = append(c.Series, s); len(c.Series) >= 2*v.room {
		v.keepLargest()
	}
	return err
}

// stepsOf returns a series' values from one step up to another, with NaN for those that it lacks.
func stepsOf(s data.Series, first, end int) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, max(end-first, 0))
	for step := max(first, 0); step < min(end, len(s.Values)); step++ {
		values[step-first] = s.Values[step]
	}
	return values
}

// exponentFor returns the rounding that keeps so many digits of a forecast's means, and three of its first band's width.
func exponentFor(f forecast.Forecast, digits int) int {
	exponent := magnitude(largest(f.Mean)) + 1 - digits
	if len(f.Intervals) > 0 {
		if width := f.Intervals[0].Hi[0] - f.Intervals[0].Lo[0]; width > 0 && chart.Finite(width) {
			exponent = min(exponent, magnitude(width)-2)
		}
	}
	return exponent
}

// changeOf compares means with earlier values, over the steps that have one. It is nil unless
// half of them do, and their sum is positive.
func changeOf(means, earlier []float64) *float32 {
	var now, then float64
	known := 0
	for step, value := range earlier {
		if chart.Finite(value) {
			now, then, known = now+means[step], then+value, known+1
		}
	}
	if change := now/then - 1; 2*known >= len(means) && then > 0 && math.Abs(change) < math.MaxFloat32 {
		return new(float32(change))
	}
	return nil
}

func (s *viewerSeries) addExplanation(e *forecast.Explanation, exponent int) {
	if e == nil {
		return
	}
	s.Trend = pack(e.Trend, exponent)
	for _, part := range append([]forecast.Effect{{Name: "season", Values: e.Season()}}, e.Effects...) {
		if largest(part.Values) > 0 {
			s.Parts = append(s.Parts, viewerPart{part.Name, pack(part.Values, exponent)})
		}
	}
	for rank := 0; slices.ContainsFunc(e.Like, func(analogs []forecast.Analog) bool { return rank < len(analogs) }); rank++ {
		steps, shares := slices.Repeat([]float64{math.NaN()}, len(e.Like)), make([]float64, len(e.Like))
		for step, analogs := range e.Like {
			if rank < len(analogs) {
				steps[step], shares[step] = float64(analogs[rank].Step), analogs[rank].Share
			}
		}
		s.Like = append(s.Like, pack(steps, 0), pack(shares, -2))
	}
}

// addOutputs adds what else the table asks for. Its tails are of the total, if there is one.
func (s *viewerSeries) addOutputs(f forecast.Forecast, table forecast.Table, exponent int) error {
	const chanceExponent = -4
	if table.Above != nil {
		exponent = min(exponent, chanceExponent)
	}
	if table.Reaches != nil {
		s.Reach = pack(table.Reach(f), chanceExponent)
	}
	if table.Summed() {
		total, err := table.Rows(f)
		if err != nil {
			return err
		}
		last, _ := f.Timeline.Index(total.Timeline.At(0))
		widest := total.Intervals[len(total.Intervals)-1]
		s.Total = &viewerTotal{last + 1, pack(slices.Concat(total.Mean, widest.Lo, widest.Hi, table.Tails(total, 0)), exponent)}
		return nil
	}
	tails := make([][]float64, len(table.TailColumns()))
	for step := range f.Mean {
		for i, value := range table.Tails(f, step) {
			tails[i] = append(tails[i], value)
		}
	}
	for _, values := range tails {
		s.Tails = append(s.Tails, pack(values, exponent))
	}
	return nil
}

// keepLargest sorts the series by size, after any total, and drops those for which there is no room.
func (v *Viewer) keepLargest() {
	rank := func(s viewerSeries) float64 {
		if s.ID == reconcile.TotalID && len(v.grid.hierarchy.Levels) > 0 {
			return math.Inf(1)
		}
		return float64(s.Size)
	}
	all := v.content.Series
	slices.SortStableFunc(all, func(a, b viewerSeries) int { return cmp.Compare(rank(b), rank(a)) })
	v.content.Series = all[:min(len(all), v.room)]
}

// json returns what the script reads. Marshal escapes what could end a script element.
func (v *Viewer) json() (template.JS, error) {
	v.keepLargest()
	c, h := v.content, v.grid.hierarchy
	c.Times, c.Series = v.axes.packed(), slices.Clone(c.Series)
	columns := slices.Clone(v.grid.keys)
	for _, static := range h.Panel.Static {
		if valueAt, _ := h.Label(static.Name); !slices.Contains(h.Panel.IDColumns, static.Name) {
			columns = append(columns, labelColumn{static.Name, valueAt})
		}
	}
	if len(h.Levels) > 0 {
		columns = append(columns, labelColumn{"group", func(position int) string {
			if level := h.LevelOf(position); level >= 0 {
				return h.Levels[level].Name
			}
			return "single series"
		}})
	}
	for k, column := range columns {
		label, codes := viewerLabel{Name: column.name, Key: k < len(v.grid.keys)}, map[string]int{}
		for i := range c.Series {
			value := column.valueAt(v.grid.positions[c.Series[i].ID])
			if _, seen := codes[value]; !seen {
				codes[value], label.Values = len(codes), append(label.Values, value)
			}
			c.Series[i].Labels = append(c.Series[i].Labels, codes[value])
		}
		c.Labels = append(c.Labels, label)
	}
	text, err := json.Marshal(c)
	return template.JS(text), err
}

// Omission says which series the viewer lacks, or is "" if it has them all.
func (v *Viewer) Omission() string {
	if v.grid.rows <= v.room {
		return ""
	}
	return fmt.Sprintf("the page holds the %s largest of %s series; a table holds them all", Count(v.room), Count(v.grid.rows))
}

// ForecastPage returns the page of a viewer. The conditions, such as a scenario, go under its title.
func ForecastPage(v *Viewer, source Source, conditions, warnings []string) Page {
	step := v.content.Step
	scope := []string{Count(v.grid.rows) + " series", plural(v.grid.horizon, step, step+"s") + " ahead"}
	page := Page{
		Kicker: "Forecast", Title: source.Data, Subtitle: strings.Join(append(scope, conditions...), " · "), Viewer: v,
		Footer: strings.TrimSpace("Made with plume " + source.Version),
	}
	if len(warnings) > 0 {
		page.Subtitle += " · " + plural(len(warnings), "warning", "warnings") + ", below"
		page.Sections = []Section{{Title: "Warnings", Notes: warnings}}
	}
	page.Sections = append(page.Sections, Section{Title: "How this was made", Facts: []Fact{{"Data", source.Reading}}, Code: source.Config})
	return page
}
