package timeseries

import (
	"bytes"
	_ "embed"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

// holidayTable is written by generate_holidays.py, which describes it.
//
//go:embed holidays.tsv.gz
var holidayTable []byte

// A HolidayCalendar knows one country's public holidays from 1950 to 2100. It is safe for concurrent use.
type HolidayCalendar struct {
	names []string
	first int // the day of on[0]
	on    []uint16
	last  Time
}

// lastCovered returns the last day on which a list has all its holidays.
func lastCovered(code string) Time {
	switch code {
	case "UA": // martial law suspended them all
		return Date(2022, time.March, 31)
	case "IN": // the Hindu dates end
		return Date(2035, time.December, 31)
	case "ID": // the Day of Silence
		return Date(2050, time.December, 31)
	case "NZ": // Matariki
		return Date(2052, time.December, 31)
	case "BJ", "KE", "SA", "TR": // the Islamic dates
		return Date(2077, time.December, 31)
	}
	return Date(2100, time.December, 31)
}

// holidayRows holds the rows of the table by code, and calendars holds the calendars made from them so far.
var (
	holidayRows = sync.OnceValue(readHolidayTable)
	calendars   sync.Map
)

func readHolidayTable() map[string][]string {
	var text strings.Builder
	unpacked, err := gzip.NewReader(bytes.NewReader(holidayTable))
	if err == nil {
		_, err = io.Copy(&text, unpacked)
	}
	if err != nil {
		panic("timeseries: the embedded holidays are damaged: " + err.Error())
	}
	rows := map[string][]string{}
	for line := range strings.Lines(text.String()) {
		codes, row, _ := strings.Cut(line, "\t")
		for code := range strings.FieldsSeq(codes) {
			rows[code] = append(rows[code], row)
		}
	}
	return rows
}

// Holidays returns the calendar of a country or a region, given its ISO 3166
// code, such as US, JP or DE-BY.
func Holidays(country string) (*HolidayCalendar, error) {
	code := strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(country), "_", "-"))
	if code == "UK" {
		code = "GB"
	}
	if holidayRows()[code] != nil {
		return calendarOf(code), nil
	}
	parent, _, _ := strings.Cut(code, "-")
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(holidayRows())), func(k string) bool {
		return strings.Contains(k, "-") && !strings.HasPrefix(k, parent+"-")
	})
	return nil, Invalidf("there is no holiday calendar for %q; choose from %s, or give your own holidays as a future covariate", country, strings.Join(known, " "))
}

func calendarOf(code string) *HolidayCalendar {
	if known, ok := calendars.Load(code); ok {
		return known.(*HolidayCalendar)
	}
	c := &HolidayCalendar{last: lastCovered(code)}
	c.first, _, _ = Date(1950, time.January, 1).Civil()
	end, _, _ := Date(2101, time.January, 1).Civil()
	c.on = make([]uint16, end-c.first)
	for _, row := range holidayRows()[code] {
		name, distances, _ := strings.Cut(row, "\t")
		day := c.first
		for distance := range strings.FieldsSeq(distances) {
			n, _ := strconv.Atoi(distance) // the table is generated
			day += n
			if c.on[day-c.first] == 0 {
				c.on[day-c.first] = uint16(len(c.names) + 1)
			}
		}
		c.names = append(c.names, name)
	}
	calendars.Store(code, c)
	return c
}

// Last returns the last day that the list covers. After it, some holidays or all are lacking.
func (c *HolidayCalendar) Last() Time { return c.last }

// Names lists the holidays, in English.
func (c *HolidayCalendar) Names() []string { return slices.Clone(c.names) }

// On returns the index in Names of the holiday that falls, or is observed, on t's day.
func (c *HolidayCalendar) On(t Time) (index int, ok bool) {
	day, _, ok := t.Civil()
	if !ok {
		return 0, false
	}
	return c.OnDay(day)
}

// OnDay is like On, for a day counted from 1970-01-01.
func (c *HolidayCalendar) OnDay(day int) (index int, ok bool) {
	if day -= c.first; day < 0 || day >= len(c.on) || c.on[day] == 0 {
		return 0, false
	}
	return int(c.on[day]) - 1, true
}
