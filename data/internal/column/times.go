package column

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/civil"
)

// Bad is the key of a row whose cell is not a time.
const Bad = math.MinInt64

// Times is a column of times, as they were written.
type Times struct {
	Format string // strftime; empty for any usual spelling

	form    cell.Form
	months  uint8
	example string
	packed  Chunks[int64] // a number's bits; a date's key, or its fields and clock while they leave something open
	offsets Chunks[int32] // empty while no cell has one
	quotes  quotes

	month, firstDay int64 // of the last date
}

// Add appends a cell.
func (t *Times) Add(text string) {
	var stamp cell.Stamp
	if t.Format != "" {
		stamp = cell.TimeIn(text, t.Format)
	} else {
		stamp.Read(text)
	}
	row := t.packed.Len()
	if t.form == cell.NoTime && stamp.Form != cell.NoTime {
		t.form = stamp.Form
	}
	if stamp.Form != t.form || stamp.Form == cell.NoTime {
		t.quotes.keep(row, text)
		t.packed.Append(Bad)
		return
	}
	if t.example == "" {
		t.example, t.months = strings.Clone(Shorten(text)), stamp.Months
	}
	t.packed.Append(t.pack(&stamp))
	if stamp.Offset != cell.NoOffset {
		for t.offsets.Len() < row {
			t.offsets.Append(cell.NoOffset)
		}
		t.offsets.Append(stamp.Offset)
	}
}

// NewTimes returns a column that expects cells of a form. NoTime takes that of the first cell.
func NewTimes(format string, form cell.Form) *Times { return &Times{Format: format, form: form} }

// clocks is above every clock, of which 24:00 is one. It is whole hours, so that round times pack well.
const clocks = civil.Day + civil.Hour

func (t *Times) pack(s *cell.Stamp) int64 {
	first, last := s.Fields[0], s.Fields[2]
	if s.Form == cell.YearFirst {
		return t.key(first, s.Fields[1], last, s.Clock)
	}
	if s.Form == cell.Numeric {
		return int64(math.Float64bits(s.Number + 0)) // +0 keeps -0 from being Bad
	}
	if s.Form >= cell.YearLast {
		first, last = last, first
	}
	return int64((first*100+s.Fields[1])*100+last)*clocks + s.Clock
}

func (t *Times) key(year, month, day int, clock int64) int64 {
	if m := civil.Month(year, month); m != t.month { // no valid date is in month 0
		t.month, t.firstDay = m, civil.FirstDay(m)
	}
	return (t.firstDay+int64(day-1))*civil.Day + clock
}

// An Order is a way to read dates such as 01/02/03.
type Order string

// The orders of a date's fields.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

// fields unpacks a date, in the order given if its form leaves that open.
func (t *Times) fields(date int, order Order) (year, month, day int) {
	a, b, c := date/10000, date/100%100, date%100
	switch {
	case t.form < cell.YearLast || order == DayFirst:
		return a, b, c
	case order == MonthFirst:
		return a, c, b
	}
	return c, b, a
}

// Orders returns the orders under which the fewest cells are impossible dates.
// It is one empty order if the column's form leaves no choice.
func (t *Times) Orders() []Order {
	if t.form < cell.YearLast {
		return []Order{""}
	}
	var best []Order
	fewest := math.MaxInt
	for _, order := range []Order{DayFirst, MonthFirst, YearFirst}[:2+t.form-cell.YearLast] {
		impossible := 0
		for row := 0; row < t.packed.Len() && impossible <= fewest; row++ {
			if p := t.packed.At(row); p != Bad {
				if y, m, d := t.fields(int(p/clocks), order); !cell.ValidDate(2000+y%400, m, d) {
					impossible++
				}
			}
		}
		if impossible < fewest {
			best, fewest = nil, impossible
		}
		if impossible == fewest {
			best = append(best, order)
		}
	}
	return best
}

// Example returns the first cell that is a time.
func (t *Times) Example() string { return t.example }

// Keys returns, until the column is resolved, numbers that are equal for rows with the same time as written.
func (t *Times) Keys() *Chunks[int64] { return &t.packed }

// Text returns the cell of a row that is Bad, for a message.
func (t *Times) Text(row int) string { return t.quotes.text(row) }

// Resolve reads the column in one of its Orders. The column's name helps to tell
// what bare numbers are. Unless keep is set, the result takes over the column's memory.
func (t *Times) Resolve(order Order, name string, keep bool) *Resolved {
	for t.offsets.Len() > 0 && t.offsets.Len() < t.packed.Len() {
		t.offsets.Append(cell.NoOffset)
	}
	r := &Resolved{Keys: t.packed, Offsets: t.offsets, Months: t.months, Clock: -1, As: "times like " + t.example}
	if keep {
		r.Keys, r.Offsets = t.packed.clone(), t.offsets.clone()
	}
	if t.form == cell.Numeric {
		t.resolveNumbers(r, name)
		return r
	}
	r.As += map[Order]string{DayFirst: ", day first", MonthFirst: ", month first", YearFirst: ", year first"}[order]
	if t.form != cell.YearFirst {
		t.resolveDates(r, order)
	}
	return r
}

func (t *Times) resolveDates(r *Resolved, order Order) {
	century := t.centuries(order)
	for row := range r.Keys.Edit() {
		p := r.Keys.At(row)
		if p == Bad {
			continue
		}
		date := int(p / clocks)
		y, m, d := t.fields(date, order)
		if y = century(y); !cell.ValidDate(y, m, d) {
			t.quotes.keep(row, fmt.Sprintf("%02d/%02d/%02d", date%100, date/100%100, date/10000))
			r.Keys.Set(row, Bad)
			continue
		}
		r.Keys.Set(row, t.key(y, m, d, p%clocks))
	}
}

// centuries returns the function that completes a year. Two digits mean 1950 to
// 2049, or earlier where the column's years run on across that boundary.
func (t *Times) centuries(order Order) func(year int) int {
	if t.form == cell.YearLast {
		return func(year int) int { return year }
	}
	var present [100]bool
	for row := range t.packed.Len() {
		if p := t.packed.At(row); p != Bad {
			year, _, _ := t.fields(int(p/clocks), order)
			present[year] = true
		}
	}
	first := 50
	for first > 0 && present[first] && present[first-1] {
		first--
	}
	return func(year int) int { return 1900 + first + (year-first+100)%100 }
}

// LacksYear reports whether cells such as Jan-24 count days rather than years.
func (t *Times) LacksYear() bool {
	if t.form != cell.MonthYear {
		return false
	}
	sameMonth, otherMonth := 0, 0
	for row := 1; row < t.packed.Len(); row++ {
		switch a, b := t.packed.At(row-1)/clocks, t.packed.At(row)/clocks; {
		case a%10000 != b%10000:
			otherMonth++
		case a != b:
			sameMonth++
		}
	}
	return sameMonth > otherMonth
}

// FormatOf returns the strftime format that reads the column's dates in an order.
func (t *Times) FormatOf(order Order) string {
	codes := map[Order][]string{DayFirst: {"%d", "%m", "%y"}, MonthFirst: {"%m", "%d", "%y"}, YearFirst: {"%y", "%m", "%d"}}[order]
	if t.form == cell.YearLast {
		codes[2] = "%Y"
	}
	codes = append(codes, "%H", "%M", "%S", "%f")
	format := regexp.MustCompile(`\d+`).ReplaceAllStringFunc(t.example, func(digits string) string {
		if len(codes) > 0 {
			digits, codes = codes[0], codes[1:]
		}
		return digits
	})
	if twelveHours := regexp.MustCompile(`(?i)[ap]m`); twelveHours.MatchString(format) {
		return twelveHours.ReplaceAllString(strings.Replace(format, "%H", "%I", 1), "%p")
	}
	return format
}
