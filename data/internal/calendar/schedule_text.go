package calendar

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

// Hours is a schedule as people write it, before it is applied to steps of some length.
type Hours []span

// A span runs from one time after Monday's midnight to another, which it includes.
type span struct{ from, to int64 }

var spacedDash = regexp.MustCompile(`\s*[-–]\s*`)

// ParseHours reads days, each run of them followed by any hours, such as "Mon-Sat" or
// "Mon,Wed-Fri 09:00-12:00 14:00-17:00, Sat 22:00-02:00". Hours without days hold for every day.
func ParseHours(text string) (Hours, error) {
	var hours Hours
	var days []int64
	timed := false // the days have been given hours
	add := func(from, to int64) {
		for _, day := range days {
			hours = append(hours, span{day*civil.Day + from, day*civil.Day + to})
		}
	}
	for _, word := range strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(spacedDash.ReplaceAllString(text, "-"))) {
		if named, ok := parseDays(word); ok {
			if timed {
				days, timed = nil, false
			}
			days = append(days, named...)
			continue
		}
		from, to, ok := parseClocks(word)
		if !ok {
			return nil, invalid.Errorf("%q is neither days nor hours; write auto, none, or the first and last steps like Mon-Sat 07:00-17:00", word)
		}
		if days == nil {
			days, _ = parseDays("Mon-Sun")
		}
		add(from, to)
		timed = true
	}
	if !timed {
		add(0, civil.Day-1)
	}
	if len(hours) == 0 {
		return nil, invalid.Errorf("the schedule is empty; write auto, none, or the first and last steps like Mon-Sat 07:00-17:00")
	}
	return hours, nil
}

func dayName(day int) string { return time.Weekday((day + 1) % 7).String() }

func parseDays(word string) (days []int64, ok bool) {
	find := func(name string) int64 {
		for day := range 7 {
			if len(name) >= 2 && strings.HasPrefix(strings.ToLower(dayName(day)), strings.ToLower(name)) {
				return int64(day)
			}
		}
		return -1
	}
	from, to := ends(word)
	first, last := find(from), find(to)
	for i := range civil.Mod(last-first, 7) + 1 {
		days = append(days, (first+i)%7)
	}
	return days, first >= 0 && last >= 0
}

func parseClocks(word string) (from, to int64, ok bool) {
	first, last := ends(word)
	from, to = parseClock(first), parseClock(last)
	if last == "24:00" {
		to = civil.Day - 1
	}
	if to >= 0 && to < from { // past midnight
		to += civil.Day
	}
	return from, to, from >= 0 && to >= 0
}

// ends splits a range at its dash. A lone word is both its ends.
func ends(word string) (first, last string) {
	if first, last, found := strings.Cut(word, "-"); found {
		return first, last
	}
	return word, word
}

// parseClock returns microseconds since midnight, or -1.
func parseClock(text string) int64 {
	for _, layout := range []string{"15:04", time.TimeOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return civil.Mod(t.UnixMicro(), civil.Day)
		}
	}
	return -1
}

// spellSlots writes the open slots of a week, with the days that are alike together.
func spellSlots(step, phase int64, isOpen []bool) string {
	days := slices.Collect(slices.Chunk(isOpen, len(isOpen)/7))
	var groups []string
	for day, slots := range days {
		alike := make([]bool, 7)
		for other := range days {
			alike[other] = slices.Equal(slots, days[other])
		}
		if slices.Index(alike, true) < day || !slices.Contains(slots, true) {
			continue
		}
		group := strings.Join(spellRuns(alike, func(day int) string { return dayName(day)[:3] }), ",")
		if step < civil.Day {
			clock := func(slot int) string {
				return strings.TrimSuffix(time.UnixMicro(phase+int64(slot)*step).UTC().Format("15:04:05.999999"), ":00")
			}
			group += " " + strings.Join(spellRuns(slots, clock), " ")
		}
		groups = append(groups, group)
	}
	return strings.Join(groups, ", ")
}

// spellRuns names the first and the last of each run of true.
func spellRuns(marks []bool, name func(i int) string) (runs []string) {
	for first, end := range runsOf(marks) {
		if end-first == 1 {
			runs = append(runs, name(first))
		} else {
			runs = append(runs, name(first)+"-"+name(end-1))
		}
	}
	return runs
}
