package calendar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

var (
	weekdayCodes = []string{"MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"}
	monthCodes   = []string{"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"}
)

// clockUnits lists the units of elapsed time, longest first. The first alias is the name written.
var clockUnits = []struct {
	length  int64
	word    string
	aliases []string
}{
	{civil.Hour, "hour", []string{"h", "H", "HOURLY"}},
	{civil.Minute, "minute", []string{"min", "MIN", "T"}},
	{civil.Second, "second", []string{"s", "S"}},
	{civil.Millisecond, "millisecond", []string{"ms", "L"}},
	{1, "microsecond", []string{"us", "U", "US"}},
}

// ParseFrequency reads a pandas frequency name, old or new, such as D, B,
// W-MON, 5min, 5T, H, MS, M, ME, QS or A. A bare number is the distance between
// step numbers, and MS-15 is the 15th of each month. A schedule may follow, as in "D Mon-Sat".
func ParseFrequency(name string) (Frequency, error) {
	f, err := parseStep(name)
	if step, schedule, found := strings.Cut(name, " "); err != nil && found {
		plain, stepErr := parseStep(step)
		if hours, hoursErr := ParseHours(schedule); stepErr == nil && hoursErr == nil {
			return plain.Within(hours, hours[0].from)
		}
	}
	return f, err
}

// FirstMonth returns the month, from 0 for January, in which one of the periods
// starts that a name such as QS, YS-APR or Q-JUN stands for.
func FirstMonth(name string) int64 {
	code, suffix, _ := strings.Cut(strings.ToUpper(name), "-")
	month := int64(slices.Index(monthCodes, suffix))
	if month < 0 || !strings.HasSuffix(code, "S") {
		month++
	}
	return month
}

func parseStep(name string) (Frequency, error) {
	var f Frequency
	if t := new(Time); t.UnmarshalText([]byte(name)) == nil && t.IsNumber() && t.value > 0 && t.decimals <= maxDecimals {
		return Frequency{extra: t.value - 1, decimals: t.decimals}, nil
	}
	code := strings.TrimLeft(name, "0123456789")
	n, err := int64(1), error(nil)
	if code != name {
		n, err = strconv.ParseInt(name[:len(name)-len(code)], 10, 24)
	}
	f, ok := frequencyOfCode(strings.TrimSpace(code))
	if err != nil || !ok || n < 1 || float64(n)*f.length() > 10000*meanYear {
		return f, invalid.Errorf("%q is not a frequency; use a name such as 5min, h, D, B, W, MS, ME, QS or YS, or none", name)
	}
	f.extra = n*f.Count() - 1
	return f, nil
}

const maxDecimals = 9

func frequencyOfCode(code string) (Frequency, bool) {
	for _, u := range clockUnits {
		// Only letter case tells ms, milliseconds, from MS, month starts.
		if slices.Contains(u.aliases, code) || slices.Contains(u.aliases[1:], strings.ToUpper(code)) {
			return Every(u.length, Microseconds), true
		}
	}
	code, suffix, _ := strings.Cut(strings.ToUpper(code), "-")
	weekday := slices.Index(weekdayCodes, strings.TrimLeft(suffix, "1234"))
	switch code {
	case "D", "DAILY":
		return Every(1, Days), suffix == ""
	case "B", "C":
		return Every(1, BusinessDays), suffix == ""
	case "W", "WEEKLY":
		return Frequency{unit: Weeks, weekday: uint8((weekday + 7) % 7)}, suffix == "" || weekday >= 0
	case "SM", "SME":
		return Frequency{unit: HalfMonths, day: lastDay}, suffix == "" || suffix == "15"
	case "SMS":
		if suffix == "16" {
			return Frequency{unit: HalfMonths, day: 16}, true
		}
		return Frequency{unit: HalfMonths, day: 15}, suffix == "" || suffix == "15"
	case "LWOM":
		return Frequency{unit: Months, anchor: onWeekday, day: 5, weekday: uint8(weekday)}, weekday >= 0
	case "WOM":
		if weekday < 0 || len(suffix) != len("1MON") {
			return Frequency{}, false
		}
		return Frequency{unit: Months, anchor: onWeekday, day: suffix[0] - '0', weekday: uint8(weekday)}, true
	}
	return frequencyOfMonths(code, suffix)
}

// frequencyOfMonths reads names such as MS, BME, Q-DEC and YS. The month in a
// suffix is not kept, since the times themselves show it.
func frequencyOfMonths(code, suffix string) (Frequency, bool) {
	if slices.Contains([]string{"MONTHLY", "QUARTERLY", "YEARLY", "ANNUAL"}, code) {
		code = code[:1] + "S"
	}
	code, business := strings.CutPrefix(code, "B")
	code, start := strings.CutSuffix(code, "S")
	if !start {
		code = strings.TrimSuffix(code, "E")
	}
	n, ok := map[string]int64{"M": 1, "Q": 3, "Y": 12, "A": 12}[code]
	f := Every(n, Months)
	switch day, _ := strconv.Atoi(suffix); {
	case start && !business && day >= 1 && day <= lastDay:
		f.day, suffix = uint8(day), ""
	case start && business:
		f.anchor = onFirstBusinessDay
	case business:
		f.anchor = onLastBusinessDay
	case start:
		f.day = 1
	default:
		f.day = lastDay
	}
	return f, ok && (suffix == "" || slices.Contains(monthCodes, suffix))
}

// String returns the frequency's pandas name, which [ParseFrequency] reads.
func (f Frequency) String() string {
	if f.unit == Numbers {
		return Time{value: f.Count(), decimals: f.decimals}.String()
	}
	n, code, _ := f.spell()
	if n > 1 {
		code = strconv.FormatInt(n, 10) + code
	}
	return strings.TrimSpace(code + " " + f.schedule.String())
}

// Describe returns the frequency in words, such as "daily" or "every 5 minutes".
func (f Frequency) Describe() string {
	if f.unit == Numbers {
		return "step numbers"
	}
	n, _, word := f.spell()
	switch {
	case f.schedule.week != nil:
		return f.Unscheduled().Describe() + " on " + f.schedule.String()
	case n > 1:
		return fmt.Sprintf("every %d %ss", n, word)
	case f.unit == Days:
		return "daily"
	case f.unit == Weeks:
		return "weekly on " + time.Weekday((f.weekday+1)%7).String()
	case f.unit == Months || word == "hour":
		return word + "ly"
	}
	return "every " + word
}

// spell returns a calendar frequency as a multiple of a pandas code and of a word.
func (f Frequency) spell() (n int64, code, word string) {
	n = f.Count()
	switch f.unit {
	case Days:
		return n, "D", "day"
	case BusinessDays:
		return n, "B", "business day"
	case Weeks:
		return n, "W-" + weekdayCodes[f.weekday], "week"
	case HalfMonths:
		return n, map[uint8]string{15: "SMS", 16: "SMS-16", lastDay: "SME"}[f.day], "half month"
	case Months:
		return f.spellMonths()
	}
	i := 0
	for n%clockUnits[i].length != 0 {
		i++
	}
	return n / clockUnits[i].length, clockUnits[i].aliases[0], clockUnits[i].word
}

func (f Frequency) spellMonths() (n int64, code, word string) {
	n, code, word = f.Count(), "M", "month"
	switch {
	case f.anchor == onWeekday && f.day == 5:
		return n, "LWOM-" + weekdayCodes[f.weekday], word
	case f.anchor == onWeekday:
		return n, fmt.Sprintf("WOM-%d%s", f.day, weekdayCodes[f.weekday]), word
	case n%12 == 0:
		n, code, word = n/12, "Y", "year"
	case n%3 == 0:
		n, code, word = n/3, "Q", "quarter"
	}
	switch {
	case f.anchor == onFirstBusinessDay:
		return n, "B" + code + "S", word
	case f.anchor == onLastBusinessDay:
		return n, "B" + code + "E", word
	case f.day == 1:
		return n, code + "S", word
	case f.day == lastDay:
		return n, code + "E", word
	}
	return n, fmt.Sprintf("%sS-%d", code, f.day), word
}

// MarshalText writes the frequency's name.
func (f Frequency) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads a name as [ParseFrequency] does.
func (f *Frequency) UnmarshalText(text []byte) (err error) {
	*f, err = ParseFrequency(string(text))
	return err
}
