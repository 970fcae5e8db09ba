package nightly

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
)

// byTime sorts a file's rows by their dates.
func byTime(file string, direction int) string {
	header, body, _ := strings.Cut(file, "\n")
	lines := slices.Collect(strings.Lines(body))
	slices.SortStableFunc(lines, func(a, b string) int { return direction * strings.Compare(a[3:13], b[3:13]) })
	return header + "\n" + strings.Join(lines, "")
}

func TestABrokenFileLeavesTheLastForecast(t *testing.T) {
	g := weekly(8, 61)
	next := g.csv(61)
	upTo := func(file, text string) string {
		head, _, _ := strings.Cut(file, text)
		return head
	}
	for name, c := range map[string]struct{ file, want string }{
		"empty":                {"", "no rows"},
		"header":               {"unique_id,ds,y\n", "no rows"},
		"within a line":        {upTo(next, "s7,"+date(60)) + "s7,20", "cut short"},
		"within a number":      {upTo(next, "s7,"+date(0))[:len(upTo(next, "s7,"+date(0)))-5], "cut short"},
		"within a series":      {upTo(next, "s6,"+date(30)), "cut short"},
		"within the last":      {upTo(next, "s7,"+date(30)), "cut short"},
		"sorted by time":       {upTo(byTime(next, 1), "s0,"+date(55)), "cut short"},
		"sorted, newest first": {upTo(byTime(next, -1), "s0,"+date(45)), "cut short"},
		"most series gone":     {g[:3].csv(61), "5 of the last run's 8 series are gone"},
		"most series bad":      {regexp.MustCompile(`(s[0-5],`+date(9)+`,)`).ReplaceAllString(next, "${1}kg"), "6 of its 8 series"},
	} {
		s := newSite(t, baseline)
		s.night(g.csv(60))
		forecast, pointer := s.get("forecast.csv"), string(s.memory.objects["current.json"])
		s.put("data.csv", c.file)
		if _, err := s.try(Options{}); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v; want %q", name, err, c.want)
		}
		if s.get("forecast.csv") != forecast || string(s.memory.objects["current.json"]) != pointer {
			t.Errorf("%s: the forecast or the store changed", name)
		}
	}
}

func TestAFileSavedAnotherWayIsNothingNew(t *testing.T) {
	file, s := weekly(3, 40).csv(40), newSite(t, baseline)
	s.night(file)
	for _, saved := range []string{strings.TrimSpace(file), "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), byTime(file, 1)} {
		if s.night(saved).Changed {
			t.Errorf("%q… made a new run", saved[:40])
		}
	}
	if next := s.night(strings.TrimSpace(weekly(3, 41).csv(41))); next.Arrived != 3 {
		t.Errorf("%+v", next)
	}
}

func TestNewEndedAndStaleSeriesAreNamed(t *testing.T) {
	g, s := weekly(6, 90), newSite(t, baseline)
	g[1] = g[1][:60]
	s.night(g[:5].csv(61))
	g[2] = nil
	got := s.night(g.csv(90))
	if fmt.Sprint(got.New, got.Ended, got.Stale, got.SetAside, got.Series) != "[s5] [s2] [s1] [] 5" {
		t.Errorf("%+v", got)
	}
}

func TestFaultySeriesAreSetAside(t *testing.T) {
	const job = network + "data: {path: data.csv, future: [price]}\nnightly: {retrain: 2}\n"
	file := func(days int, faults bool) string {
		lines := []string{"unique_id,ds,y,price"}
		for i, values := range weekly(9, 70) {
			for day, value := range values[:days+4] {
				y := fmt.Sprint(value)
				switch {
				case i == 4 && day > 30, faults && i == 1 && day == days+3: // one has stopped, and one lacks a price
					continue
				case day >= days:
					y = ""
				case faults && day == 9 && i == 2:
					y = "12kg"
				case faults && day == 9 && i == 3:
					y = "1e200"
				}
				lines = append(lines, fmt.Sprintf("s%d,%s,%s,%d", i, date(day), y, 1+day%3))
			}
		}
		return strings.Join(lines, "\n") + "\n"
	}
	s := newSite(t, job)
	s.night(file(60, false))
	got := s.night(file(62, true))
	want := regexp.MustCompile(`^\[{s2 .*"12kg".*} {s3 .*too large.*} {s1 .*"price".*}\] \[s4\] \[\] 5$`)
	if !want.MatchString(fmt.Sprint(got.SetAside, got.Stale, got.Ended, got.Series)) || s.replay(2) != s.get("forecast.csv") {
		t.Errorf("%+v", got)
	}
	if again := s.night(file(62, true)); again.Changed || len(again.SetAside) != 3 {
		t.Errorf("again: %+v", again)
	}
	if mended := s.night(file(63, false)); len(mended.SetAside)+len(mended.New) > 0 || mended.Series != 8 {
		t.Errorf("mended: %+v", mended)
	}
}

func TestASeriesStillSetAsideGetsItsPresentReason(t *testing.T) {
	file, s := weekly(3, 30).csv(30), newSite(t, baseline)
	spoil := func(file string, day int, text string) string {
		return strings.Replace(file, "s1,"+date(day)+",", "s1,"+date(day)+","+text, 1)
	}
	s.night(spoil(spoil(file, 20, "second"), 5, "first"))
	if got := s.night(spoil(file, 20, "second")); got.Changed || len(got.SetAside) != 1 || !strings.Contains(got.SetAside[0].Reason, "second") {
		t.Errorf("%+v", got)
	}
}

func TestNumberedRowsThatMoveAreNotTakenForRevisions(t *testing.T) {
	const job = network + "data: {path: data.csv, frequency: none}\n"
	g, s, fresh := weekly(2, 70), newSite(t, job), newSite(t, job)
	s.night(g.csv(60))
	if grown := s.night(g.csv(61)); grown.Trained || grown.Scored != 2 {
		t.Errorf("a file that grew: %+v", grown)
	}
	for _, values := range g {
		copy(values, slices.Repeat([]float64{math.NaN()}, 3))
	}
	got := s.night(g.csv(66))
	if fresh.night(g.csv(66)); got.Scored+got.Revised > 0 || s.get("forecast.csv") != fresh.get("forecast.csv") {
		t.Errorf("a file that dropped its first rows: %+v", got)
	}
}
