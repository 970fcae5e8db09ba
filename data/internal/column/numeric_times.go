package column

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/civil"
)

// A numericTime is one thing that a column of bare numbers may be.
type numericTime struct {
	as       string
	kind     Kind
	decimals uint8
	months   uint8
	read     func(x float64) (key int64, ok bool)
}

func (t *Times) resolveNumbers(r *Resolved, name string) {
	number := func(row int) float64 { return math.Float64frombits(uint64(r.Keys.At(row))) }
	var sample []float64
	for row, stride := 0, r.Keys.Len()/1000+1; row < r.Keys.Len(); row += stride {
		if r.Keys.At(row) != Bad {
			sample = append(sample, number(row))
		}
	}
	meaning, ok := calendarMeaning(sample, strings.ToLower(name))
	if !ok {
		var decimals uint8
		for row := range r.Keys.Len() {
			decimals = decimalsFor(number(row), decimals)
		}
		meaning = stepNumbers(decimals)
	}
	r.Kind, r.Decimals, r.Months, r.As = meaning.kind, meaning.decimals, meaning.months, meaning.as
	for row := range r.Keys.Edit() {
		if r.Keys.At(row) == Bad {
			continue
		}
		key, ok := meaning.read(number(row))
		if !ok {
			t.quotes.keep(row, strconv.FormatFloat(number(row), 'f', -1, 64))
			key = Bad
		}
		r.Keys.Set(row, key)
	}
}

// decimalsFor raises decimals until they hold x, but for the noise of binary fractions.
func decimalsFor(x float64, decimals uint8) uint8 {
	for ; decimals < 9 && x != math.Trunc(x); decimals++ {
		scaled := math.Abs(x) * math.Pow10(int(decimals))
		if math.Abs(scaled-math.Round(scaled)) <= 1e-12*scaled {
			break
		}
	}
	return decimals
}

func stepNumbers(decimals uint8) numericTime {
	scale := math.Pow10(int(decimals))
	return numericTime{as: "step numbers", kind: Steps, decimals: decimals, read: func(x float64) (int64, bool) {
		return int64(math.Round(x * scale)), math.Abs(x*scale) < 1e18
	}}
}

// LooksLikeDates reports whether numbers can hardly be anything but dates written as 20240131.
func LooksLikeDates(sample []float64) bool { return compact(8).fits(sample) }

// LooksLikeCalendar reports whether numbers in a column of times would be read as calendar times.
func LooksLikeCalendar(sample []float64) bool {
	_, ok := calendarMeaning(sample, "")
	return ok
}

func calendarMeaning(sample []float64, name string) (numericTime, bool) {
	named := func(words ...string) bool {
		for _, word := range words {
			if strings.Contains(name, word) {
				return true
			}
		}
		return false
	}
	if len(sample) == 0 || named("step", "index") {
		return numericTime{}, false
	}
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, x := range sample {
		lowest, highest = min(lowest, x), max(highest, x)
	}
	var meanings []numericTime
	if named("week") {
		meanings = append(meanings, yearAndWeek)
	}
	if named("date", "day", "doy") {
		meanings = append(meanings, yearAndDay)
	}
	meanings = append(meanings, compact(8), compact(6), compact(10), compact(12), compact(14))
	if math.Floor(lowest/100) != math.Floor(highest/100) {
		meanings = append(meanings, yearAndWeek)
	}
	if name == "year" || name == "年" || lowest >= 1700 && highest <= 2100 {
		meanings = append(meanings, bareYear)
	}
	hasClock := slices.ContainsFunc(sample, func(x float64) bool { return x != math.Trunc(x) })
	if highest < 60000 && (named("date", "datum", "日付", "month", "week") && lowest >= 10000 || hasClock && lowest >= 36526) { // 36526 is 2000-01-01
		meanings = append(meanings, spreadsheetDay)
	}
	meanings = append(meanings, yearPointMonth, monthPointYear)
	if size := max(-lowest, highest); size >= 1e8 {
		meanings = append(meanings, unixTime(size))
	}
	for _, m := range meanings {
		if m.fits(sample) {
			return m, true
		}
	}
	return numericTime{}, false
}

// fits allows a few numbers that are not times of this sort, which are then reported as typing errors.
func (m numericTime) fits(sample []float64) bool {
	misfits := 0
	for _, x := range sample {
		if _, ok := m.read(x); !ok {
			if misfits++; misfits > (len(sample)+15)/20 {
				return false
			}
		}
	}
	return len(sample) > 0
}

func whole(x float64) (int, bool) {
	return int(math.Round(x)), math.Abs(x) < 1e15 && math.Abs(x-math.Round(x)) < 1e-6
}

func dayKey(year, month, day int) (int64, bool) {
	if !cell.ValidDate(year, month, day) {
		return 0, false
	}
	return (civil.FirstDay(civil.Month(year, month)) + int64(day-1)) * civil.Day, true
}

func usualYear(year int) bool { return year >= 1700 && year <= 2300 }

// compact reads the first so many digits of 20240131130509.
func compact(digits int) numericTime {
	m := numericTime{as: "times like " + "20240131130509"[:digits], read: func(x float64) (int64, bool) {
		n, ok := whole(x * math.Pow10(14-digits))
		if digits == 6 {
			n += 1e6
		}
		h, minute, s := n/1e4%100, n/100%100, n%100
		key, valid := dayKey(n/1e10, n/1e8%100, n/1e6%100)
		return key + int64(h*3600+minute*60+s)*civil.Second, ok && valid && x == math.Trunc(x) && usualYear(n/1e10) && h < 24 && minute < 60 && s < 60
	}}
	if digits == 6 {
		m.months = 1
	}
	return m
}

var (
	bareYear = numericTime{as: "years", kind: Years, months: 12, read: func(x float64) (int64, bool) {
		year, ok := whole(x)
		key, valid := dayKey(year, 1, 1)
		return key, ok && valid
	}}
	yearAndWeek = numericTime{as: "ISO weeks like 202405", read: func(x float64) (int64, bool) {
		n, ok := whole(x)
		f, exists := cell.WeekDate(n/100, n%100, 1)
		key, _ := dayKey(f[0], f[1], f[2])
		return key, ok && exists && usualYear(n/100)
	}}
	yearAndDay = numericTime{as: "days of the year like 2024031", read: func(x float64) (int64, bool) {
		n, ok := whole(x)
		f, exists := cell.OrdinalDate(n/1000, n%1000)
		key, _ := dayKey(f[0], f[1], f[2])
		return key, ok && exists && usualYear(n/1000)
	}}
	yearPointMonth = numericTime{as: "months like 2024.01", months: 1, read: func(x float64) (int64, bool) {
		n, ok := whole(x * 100)
		key, valid := dayKey(n/100, n%100, 1)
		return key, ok && valid && usualYear(n/100)
	}}
	monthPointYear = numericTime{as: "months like 01.2024", months: 1, read: func(x float64) (int64, bool) {
		n, ok := whole(x * 10000)
		key, valid := dayKey(n%10000, n/10000, 1)
		return key, ok && valid && n%10000 >= 1900 && n%10000 <= 2100
	}}
	spreadsheetDay = numericTime{as: "spreadsheet day numbers", read: func(x float64) (int64, bool) {
		const daysTo1970 = 25569
		return int64(math.Round((x-daysTo1970)*86400)) * civil.Second, x > 60 && x < 1e6
	}}
)

// unixTime picks the unit by the size of the largest number.
func unixTime(size float64) numericTime {
	unit := min(3, max(0, int(math.Log10(size)-8)/3))
	micros := math.Pow10(6 - 3*unit)
	as := "Unix " + [...]string{"seconds", "milliseconds", "microseconds", "nanoseconds"}[unit]
	return numericTime{as: as, kind: Unix, read: func(x float64) (int64, bool) {
		return int64(math.Round(x * micros)), math.Abs(x*micros) < 6e16
	}}
}
