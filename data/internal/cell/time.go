package cell

import (
	"math"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A Form says what the three fields of a date mean. A column keeps to one form.
type Form uint8

// The forms of a time.
const (
	NoTime      Form = iota
	Numeric          // a bare number: a step, a year, 20240131 or Unix time
	YearFirst        // year, month, day
	ShortYear        // likewise, with two digits of the year: 31-Jan-24
	MonthYear        // likewise, but written Jan-24, where 24 might have been a day
	YearLast         // 01/02/2024: day and month in either order, then the year
	ShortFields      // 01/02/24: the year may also come first
)

// NoOffset is the offset of a time that has no zone.
const NoOffset = math.MinInt32

// A Stamp is a time as one cell gives it.
type Stamp struct {
	Form   Form
	Months uint8 // the length of the period that is named, if it is a month or a quarter
	Offset int32 // seconds east of UTC, or NoOffset
	Fields [3]int
	Clock  int64 // microseconds since midnight, up to a whole day
	Number float64
}

// Time reads a cell that holds a time or a number. Form is NoTime if it holds neither.
func Time(s string) (stamp Stamp) {
	stamp.Read(s)
	return stamp
}

func otherTime(s string) Stamp {
	if x, class := Number(s); class.IsNumber() {
		if class == CommaEither {
			x = math.Round(x * 1000)
		}
		return Stamp{Form: Numeric, Number: x, Offset: NoOffset}
	}
	return freeTime(Narrow(s))
}

// TimeIn reads a cell by a strftime format.
func TimeIn(s, format string) Stamp {
	t, err := timefmt.Parse(Narrow(s), format)
	if err != nil || t.Year() < 1 || t.Year() > 9999 {
		return Stamp{}
	}
	if format == "%s" {
		t = t.UTC()
	} else if rolledOver(t, s, format) {
		return Stamp{}
	}
	stamp := Stamp{Form: YearFirst, Fields: [3]int{t.Year(), int(t.Month()), t.Day()}, Offset: NoOffset}
	_, offset := t.Zone()
	_, stamp.Clock = civil.Split(t.UnixMicro() + int64(offset)*civil.Second)
	if strings.Contains(format, "%z") || strings.Contains(format, "%:z") {
		stamp.Offset = int32(offset)
	}
	return stamp
}

// rolledOver reports whether a day such as 31 February was carried into the next month.
func rolledOver(t time.Time, s, format string) bool {
	if t.Day() > 3 {
		return false
	}
	numbers := func(s string) (sum int) {
		for _, token := range tokenize(s, nil) {
			sum += token.number * min(1, 4/len(token.text))
		}
		return sum
	}
	return numbers(Narrow(s))-numbers(timefmt.Format(t, format)) >= 27
}

// IsClock reports whether a cell holds a time of day and no date.
func IsClock(s string) bool {
	s = Narrow(s)
	return strings.Contains(s, ":") && freeTime("2000-01-01 "+s).Form == YearFirst
}

// ValidDate reports whether the calendar has such a day, in the years 1 to 9999.
func ValidDate(year, month, day int) bool {
	return year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 &&
		(day <= 28 || day <= civil.DaysIn(civil.Month(year, month)))
}

// WeekDate returns the fields of a day, from 1 for Monday, in an ISO week.
func WeekDate(year, week, weekday int) (fields [3]int, ok bool) {
	fourth := civil.FirstDay(civil.Month(year, 1)) + 3
	day := fourth - int64(civil.Weekday(fourth)) + int64(7*(week-1)+weekday-1)
	t := time.Unix(day*86400, 0).UTC()
	y, w := t.ISOWeek()
	return [3]int{t.Year(), int(t.Month()), t.Day()}, y == year && w == week
}

// OrdinalDate returns the fields of a day of the year, from 1 for 1 January.
func OrdinalDate(year, day int) (fields [3]int, ok bool) {
	t := time.Date(year, time.January, day, 0, 0, 0, 0, time.UTC)
	return [3]int{year, int(t.Month()), t.Day()}, t.Year() == year && ValidDate(year, 1, 1)
}

// Read is [Time] without the copy, which is a tenth of the work of reading a large file.
func (s *Stamp) Read(text string) {
	if !s.readISO(text) {
		*s = otherTime(text)
	}
}

// readISO reads 2024-01-31 and 2024-01-31 13:00:00 quickly.
func (s *Stamp) readISO(text string) bool {
	if len(text) != len(time.DateOnly) && len(text) != len(time.DateTime) || text[4] != '-' || text[7] != '-' {
		return false
	}
	ok := true
	pair := func(i int) int {
		tens, ones := text[i]-'0', text[i+1]-'0'
		ok = ok && tens <= 9 && ones <= 9
		return int(tens)*10 + int(ones)
	}
	*s = Stamp{Form: YearFirst, Offset: NoOffset}
	s.Fields[0], s.Fields[1], s.Fields[2] = pair(0)*100+pair(2), pair(5), pair(8)
	if len(text) == len(time.DateTime) {
		h, m, sec := pair(11), pair(14), pair(17)
		ok = ok && (text[10] == ' ' || text[10] == 'T') && text[13] == ':' && text[16] == ':' && h < 24 && m < 60 && sec < 60
		s.Clock = int64(h*3600+m*60+sec) * civil.Second
	}
	return ok && ValidDate(s.Fields[0], s.Fields[1], s.Fields[2])
}
