package data

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rickar/cal/v2"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A HolidayCalendar knows one country's public holidays. It is safe for concurrent use.
type HolidayCalendar struct {
	holidays []*cal.Holiday
	names    []string
	blocks   [calendarBlocks]atomic.Pointer[holidayBlock] // worked out when first needed
}

// A holidayBlock holds, for each of a run of days, one more than the index of its holiday.
type holidayBlock [blockDays]uint8

const (
	blockDays      = 2048
	firstDay       = -719162 // 0001-01-01
	calendarBlocks = 10000*366/blockDays + 1
)

// holidayRules guards the library's rules, some of which write to their Holiday.
var holidayRules sync.Mutex

// Holidays returns the calendar of a country or a region, given its ISO 3166
// code, such as US, JP or DE-BY.
func Holidays(country string) (*HolidayCalendar, error) {
	lists, code := holidayLists(), strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(country), "_", "-"))
	lists["UK"] = lists["GB"]
	for _, holiday := range lists["AU-NSW"] { // the library lists only Australia's states
		if slices.ContainsFunc(lists["AU-WA"], func(h *cal.Holiday) bool { return h.Name == holiday.Name && h.Month == holiday.Month }) {
			lists["AU"] = append(lists["AU"], holiday)
		}
	}
	c := &HolidayCalendar{holidays: lists[code]}
	if c.holidays == nil {
		parent, _, _ := strings.Cut(code, "-")
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(lists)), func(k string) bool {
			return strings.Contains(k, "-") && !strings.HasPrefix(k, parent+"-")
		})
		return nil, Invalidf("there is no holiday calendar for %q; choose from %s, or give your own holidays as a future covariate", country, strings.Join(known, " "))
	}
	for _, h := range c.holidays {
		if !slices.Contains(c.names, h.Name) {
			c.names = append(c.names, h.Name)
		}
	}
	return c, nil
}

// Names lists the holidays.
func (c *HolidayCalendar) Names() []string { return slices.Clone(c.names) }

// On returns the index in Names of the holiday that falls, or is observed, on t's day.
func (c *HolidayCalendar) On(t Time) (index int, ok bool) {
	day, _ := civil.Split(t.value)
	if day -= firstDay; t.isNumber() || day < 0 || day >= calendarBlocks*blockDays {
		return 0, false
	}
	block := c.blocks[day/blockDays].Load()
	if block == nil {
		block = c.workOut(day - day%blockDays + firstDay)
		c.blocks[day/blockDays].Store(block)
	}
	entry := int(block[day%blockDays])
	return max(0, entry-1), entry > 0
}

func (c *HolidayCalendar) workOut(start int64) *holidayBlock {
	holidayRules.Lock()
	defer holidayRules.Unlock()
	var block holidayBlock
	mark := func(midnight time.Time, index int, overwrite bool) {
		// The library works in the machine's zone, where a change of clocks may move midnight.
		day, _ := civil.Split(WallClock(midnight).value + 2*civil.Hour)
		if day -= start; !midnight.IsZero() && day >= 0 && day < blockDays && (overwrite || block[day] == 0) {
			block[day] = uint8(index + 1)
		}
	}
	month, _ := civil.MonthOf(start)
	for year := max(1, int(month/12)-1); year <= int(month/12)+blockDays/365+2; year++ {
		for _, h := range c.holidays {
			actual, observed := h.Calc(year)
			mark(actual, slices.Index(c.names, h.Name), true)
			mark(observed, slices.Index(c.names, h.Name), false)
		}
	}
	return &block
}
