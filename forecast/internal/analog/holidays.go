package analog

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// holidayEffects holds, by a holiday's name, the logarithm of its factor in each of its windows,
// beyond what any holiday does. Most holidays have none.
type holidayEffects map[string][]float64

// A window is a range of days before a holiday. Negative days come after it.
type window struct{ from, to int }

// windowsFor returns the holiday's own window, then those that lead up to it and the one after. A
// step of several days is taken to be centred on its date. Steps longer than a week have none.
func windowsFor(f data.Frequency) (windows []window, stepDays int) {
	switch days := f.Duration().Hours() / 24; {
	case days < 1.5:
		return []window{{0, 0}, {1, 1}, {2, 3}, {4, 7}, {8, 14}, {-1, -1}}, 1
	case days < 7.5:
		return []window{{-3, 3}, {4, 10}, {11, 17}, {18, 24}, {-10, -4}}, int(math.Round(days))
	}
	return nil, 0
}

// flags says of each of some rising days whether it lies in the window of one of a holiday's.
func (w window) flags(holidays, days []int) []float64 {
	flags := make([]float64, len(days))
	for _, holiday := range holidays {
		first, _ := slices.BinarySearch(days, holiday-w.to)
		for i := first; i < len(days) && days[i] <= holiday-w.from; i++ {
			flags[i] = 1
		}
	}
	return flags
}

func daysOf(timeline data.Timeline, steps int) []int {
	days, latest := make([]int, steps), math.MinInt
	for step := range days {
		day, _, _ := timeline.At(step).Civil()
		latest = max(latest, day) // a clock that is put back at midnight repeats a day
		days[step] = latest
	}
	return days
}

// holidaysNear returns, for each holiday, its days that a window could reach from some rising days.
func holidaysNear(calendar *data.HolidayCalendar, days []int) [][]int {
	const reach = 31
	near := make([][]int, len(calendar.Names()))
	for day := days[0] - reach; day <= days[len(days)-1]+reach; day++ {
		if i, ok := calendar.OnDay(day); ok {
			near[i] = append(near[i], day)
		}
	}
	return near
}

// over returns the sum of the effects at each of so many steps.
func (h holidayEffects) over(calendar *data.HolidayCalendar, timeline data.Timeline, steps int) []float64 {
	sum := make([]float64, steps)
	if len(h) == 0 || steps == 0 {
		return sum
	}
	windows, _ := windowsFor(timeline.Frequency())
	days := daysOf(timeline, steps)
	near := holidaysNear(calendar, days)
	for i, name := range calendar.Names() {
		for k, size := range h[name][:min(len(h[name]), len(windows))] {
			if size != 0 {
				floats.AddScaled(sum, size, windows[k].flags(near[i], days))
			}
		}
	}
	return sum
}

// learnHolidays finds each holiday's own effects, and sets the last column and its inputs. They are
// estimated on the panel's mean, since all series share a day's luck: in a thousand shops one
// rainy Monday is still one Monday. Each series then takes its own multiple of them.
func (r *reader) learnHolidays(chosen []data.Series, sample []effect.Series) {
	if len(chosen) == 0 {
		return
	}
	windows, stepDays := windowsFor(chosen[0].Timeline.Frequency())
	if windows == nil {
		return
	}
	index, days := r.panelIndex(chosen, sample, stepDays)
	if index.Values == nil {
		return
	}
	names, near, anyHoliday := r.holidays.Names(), holidaysNear(r.holidays, days), make([]float64, len(days))
	for _, w := range windows {
		for i := range names {
			index.Inputs = append(index.Inputs, w.flags(near[i], days))
		}
	}
	for _, flags := range index.Inputs[:len(names)] {
		for step, on := range flags {
			anyHoliday[step] = max(anyHoliday[step], on)
		}
	}
	index.Inputs = append(index.Inputs, anyHoliday)
	columns := slices.Repeat([]effect.Column{{Flag: true, High: 1, Scale: 1}}, len(index.Inputs))
	r.Method.Share(columns, []effect.Series{index})

	const largest = 5 // a closure
	last := &r.Columns[len(r.Columns)-1]
	*last, r.Holidays = effect.Column{Flag: true, Scale: 1}, holidayEffects{}
	for j, c := range columns[:len(columns)-1] {
		if name := names[j%len(names)]; c.Shared != 0 {
			if r.Holidays[name] == nil {
				r.Holidays[name] = make([]float64, len(windows))
			}
			r.Holidays[name][j/len(names)] = min(max(c.Shared, -largest), largest)
		}
	}
	for i, series := range chosen {
		effects := r.Holidays.over(r.holidays, series.Timeline, len(series.Values))
		sample[i].Inputs[len(r.Columns)-1] = effects
		last.Low, last.High = min(last.Low, floats.Min(effects)), max(last.High, floats.Max(effects))
	}
	last.Span = last.High - last.Low
}

// panelIndex returns, every so many days, the mean of the series that are never negative, each over
// its own mean and without the effects that covariates share.
func (r *reader) panelIndex(chosen []data.Series, sample []effect.Series, stepDays int) (index effect.Series, days []int) {
	const mostDays = 20 * 366
	columns := slices.Clone(r.Columns)
	if len(r.future) > 0 {
		r.Method.Share(columns, sample)
	}
	byDay := map[int]*arith.Moments{}
	for i, series := range chosen {
		logs := make([]float64, len(series.Values))
		for j, c := range columns[:len(columns)-2] {
			floats.Add(logs, c.SharedEffect(sample[i].Inputs[j]))
		}
		var own arith.Moments
		centre, adjusted := arith.Median(slices.Clone(logs)), make([]float64, len(logs))
		for step, y := range series.Values {
			if adjusted[step] = math.NaN(); math.Exp(logs[step]-centre) >= effect.LeastFactor {
				adjusted[step] = y / math.Exp(logs[step]-centre)
			}
			own.Add(adjusted[step])
		}
		if !(own.Mean > 0) || slices.ContainsFunc(adjusted, func(y float64) bool { return y < 0 }) {
			continue
		}
		for step, day := range daysOf(series.Timeline, len(adjusted)) {
			if byDay[day] == nil {
				byDay[day] = new(arith.Moments)
			}
			byDay[day].Add(adjusted[step] / own.Mean)
		}
	}
	seen := slices.Sorted(maps.Keys(byDay))
	if len(seen) == 0 {
		return index, nil
	}
	last := seen[len(seen)-1]
	for day := last - min(last-seen[0], mostDays)/stepDays*stepDays; day <= last; day += stepDays {
		value := math.NaN()
		if m := byDay[day]; m != nil && m.Count > 0 {
			value = m.Mean
		}
		days, index.Values = append(days, day), append(index.Values, value)
	}
	if stepDays == 1 {
		index.Seasons = []int{7}
	}
	return index, days
}
