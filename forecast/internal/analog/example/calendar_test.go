package example

import (
	"slices"
	"testing"
	"time"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

func dayOfText(t *testing.T, text string) int {
	t.Helper()
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		t.Fatal(err)
	}
	return int(date.Unix() / 86400)
}

func TestFeastsFallOnTheirDates(t *testing.T) {
	for feast, c := range []struct {
		slack int
		dates []string
	}{
		{0, []string{"1818-03-22", "1943-04-25", "1954-04-18", "1981-04-19", "2000-04-23", "2008-03-23", "2024-03-31", "2025-04-20", "2038-04-25", "2285-03-22"}},
		{1, []string{"2020-05-24", "2021-05-13", "2022-05-02", "2023-04-21", "2024-04-10", "2025-03-30"}},
		{1, []string{"2020-01-25", "2021-02-12", "2022-02-01", "2023-01-22", "2024-02-10", "2025-01-29", "2026-02-17"}},
	} {
		for _, date := range c.dates {
			if _, offset, ok := Feasts[feast].Near(dayOfText(t, date)); !ok || max(offset, -offset) > c.slack {
				t.Errorf("feast %d is %d days off on %s", feast, offset, date)
			}
		}
	}
}

func TestAnalogsFallOnTheirDates(t *testing.T) {
	first := dayOfText(t, "2021-01-01")
	for _, c := range []struct {
		target string
		kind   string
		want   []string // the newest first
	}{
		{"2024-12-24", "same-date", []string{"2023-12-24", "2022-12-24", "2021-12-24"}},
		{"2024-02-29", "same-date", []string{"2023-02-28", "2022-02-28", "2021-02-28"}},
		{"2024-11-28", "same-weekday", []string{"2023-11-23", "2022-11-24", "2021-11-25"}},  // the fourth Thursday
		{"2023-05-29", "same-weekday", []string{"2022-05-30", "2021-05-31"}},                // the last Monday
		{"2024-03-29", "moving-feasts", []string{"2023-04-07", "2022-04-15", "2021-04-02"}}, // Good Friday
		{"2024-04-01", "shown-month-start", []string{"2024-03-01", "2024-02-01", "2024-01-01"}},
		{"2024-03-31", "shown-month-end", []string{"2024-02-29", "2024-01-31", "2023-12-31"}},
		{"2024-07-05", "holidays", []string{"2023-07-05", "2022-07-05", "2021-07-05"}},
		{"2024-07-05", "short-season", []string{"2024-06-28", "2024-06-21", "2024-06-14"}},
	} {
		const lead, perDay = 3, 2
		target := perDay*(dayOfText(t, c.target)-first) + 1 // its second half
		calendar := NewCalendar(target+1, 1.0/perDay, func(step int) int { return first + step/perDay }, func(day int) int {
			return int(arith.OneIf[float32](DateOf(day).Format("01-02") == "07-04"))
		})
		known := target + 1 - lead
		b := *nn.NewSet(current.Sizes)
		var steps Steps
		h := NewHistory(Series{Layout: current, Values: noise(known), Calendar: calendar, Seasons: Seasons{Short: 7 * perDay}}, known)
		h.monthly = true
		h.Fill(&b, known, lead, &steps)
		view := slices.IndexFunc(b.Views, func(v nn.View) bool { return current.Views()[v.Kind] == c.kind })
		if view < 0 {
			t.Errorf("%s has no view by %s", c.target, c.kind)
			continue
		}
		for k, want := range c.want {
			if step := steps[view][mostRows-1-k]; step != perDay*(dayOfText(t, want)-first)+1 {
				t.Errorf("%s by %s: step %d of %s, want the second of %s", c.target, c.kind, step%perDay+1, DateOf(first+step/perDay), want)
			}
		}
	}
}
