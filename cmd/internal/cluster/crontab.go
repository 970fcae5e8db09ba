package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron"
	"go.temporal.io/sdk/client"
)

// yearsAhead is how far a schedule is told of the nights on which clocks go forward.
const yearsAhead = 30

// specOf returns the schedule that starts at the times at which a crontab would. Given the same
// line, Temporal needs both the day of the month and the weekday to match, and skips a time
// that the clocks skip.
func specOf(line string, zone *time.Location, now time.Time) (client.ScheduleSpec, error) {
	spec := client.ScheduleSpec{TimeZoneName: zone.String()}
	if line = strings.TrimSpace(comment.ReplaceAllString(line, "")); strings.HasPrefix(line, "@every") {
		spec.CronExpressions = []string{line}
		return spec, nil
	}
	line, err := withWeekdaysListed(line)
	if err != nil {
		return spec, err
	}
	parsed, err := cron.ParseStandard(line)
	if err != nil {
		return spec, err
	}
	times, ok := parsed.(*cron.SpecSchedule)
	if !ok || times.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() { // it looks five years on
		return spec, errors.New("that date never comes")
	}
	both := client.ScheduleCalendarSpec{
		Minute: rangesOf(times.Minute), Hour: rangesOf(times.Hour), DayOfMonth: rangesOf(times.Dom), Month: rangesOf(times.Month), DayOfWeek: rangesOf(times.Dow),
	}
	if spec.Calendars = []client.ScheduleCalendarSpec{both, both}; (times.Dom|times.Dow)&star != 0 {
		spec.Calendars = spec.Calendars[:1]
	} else {
		spec.Calendars[0].DayOfWeek, spec.Calendars[1].DayOfMonth = nil, nil
	}
	spec.Calendars = append(spec.Calendars, skippedTimes(times, now.In(zone))...)
	return spec, nil
}

var (
	comment  = regexp.MustCompile(`(^|\s)#.*`)
	weekdays = regexp.MustCompile(`^([0-7]|[a-z]{3})(?:-([0-7]|[a-z]{3}))?(?:/([1-9][0-9]?))?$`)
)

// withWeekdaysListed writes out the weekdays of a line, since the parser does not know 7 for Sunday.
func withWeekdaysListed(line string) (string, error) {
	fields := strings.Fields(line)
	if len(fields) != 5 {
		return line, nil
	}
	number := func(day string) int {
		return max(slices.Index(strings.Fields("sun mon tue wed thu fri sat"), day), slices.Index(strings.Split("01234567", ""), day))
	}
	var days []string
	for item := range strings.SplitSeq(strings.ToLower(fields[4]), ",") {
		parts := weekdays.FindStringSubmatch(item)
		if strings.Contains(item, "#") {
			return "", fmt.Errorf("%q names a weekday's turn in the month, which a crontab cannot", item)
		} else if parts == nil {
			days = append(days, item) // a star, or a fault for the parser to name
			continue
		}
		first, last := number(parts[1]), number(cmp.Or(parts[2], parts[1]))
		step, _ := strconv.Atoi(cmp.Or(parts[3], "1"))
		if last == 0 && first > 0 || parts[2] == "" && parts[3] != "" {
			last = 7
		}
		if first < 0 || last < first {
			return "", fmt.Errorf("%q is not a weekday or a range of them", item)
		}
		for day := first; day <= last; day += step {
			days = append(days, strconv.Itoa(day%7))
		}
	}
	fields[4] = strings.Join(days, ",")
	return strings.Join(fields, " "), nil
}

// star is the bit with which the parser marks a field that was written with *.
const star = 1 << 63

func rangesOf(bits uint64) (ranges []client.ScheduleRange) {
	for value := range 60 {
		switch last := len(ranges) - 1; {
		case bits>>value&1 == 0:
		case last >= 0 && ranges[last].End == value-1:
			ranges[last].End = value
		default:
			ranges = append(ranges, client.ScheduleRange{Start: value, End: value})
		}
	}
	return ranges
}

// skippedTimes returns the moments at which the clocks will jump over one of the times.
func skippedTimes(times cron.Schedule, now time.Time) (jumps []client.ScheduleCalendarSpec) {
	only := func(value int) []client.ScheduleRange { return []client.ScheduleRange{{Start: value, End: value}} }
	for at := now; at.Before(now.AddDate(yearsAhead, 0, 0)); {
		_, before := at.Zone()
		_, end := at.ZoneBounds()
		if end.IsZero() {
			break
		} else if !end.After(at) { // beyond a zone's table, the last day of a leap year ends before it begins
			end = at.Add(24 * time.Hour)
		}
		at = end
		_, after := at.Zone()
		next := times.Next(at.In(time.FixedZone("", before)).Add(-time.Second))
		if !next.IsZero() && next.Sub(at) < time.Duration(after-before)*time.Second {
			jumps = append(jumps, client.ScheduleCalendarSpec{
				Year: only(at.Year()), Month: only(int(at.Month())), DayOfMonth: only(at.Day()), Hour: only(at.Hour()), Minute: only(at.Minute()),
				Comment: "the clocks go forward",
			})
		}
	}
	return jumps
}
