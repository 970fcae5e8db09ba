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

// changed returns the grid with a function applied to some days.
func (g grid) changed(from, to int, change func(float64) float64) grid {
	g = g.clone()
	for _, values := range g {
		for day := from; day < min(to, len(values)); day++ {
			values[day] = change(values[day])
		}
	}
	return g
}

func times(factor float64) func(float64) float64 {
	return func(y float64) float64 { return factor * y }
}

func TestABrokenFileLeavesTheLastForecast(t *testing.T) {
	g := weekly(8, 61)
	next := g.csv(61)
	upTo := func(file, text string) string {
		head, _, _ := strings.Cut(file, text)
		return head
	}
	for name, c := range map[string]struct{ file, want string }{
		"empty":                  {"", "no rows"},
		"header":                 {"unique_id,ds,y\n", "no rows"},
		"within a line":          {upTo(next, "s7,"+date(60)) + "s7,20", "cut short"},
		"within a number":        {upTo(next, "s7,"+date(0))[:len(upTo(next, "s7,"+date(0)))-5], "cut short"},
		"within a series":        {upTo(next, "s6,"+date(30)), "cut short"},
		"within the last":        {upTo(next, "s7,"+date(30)), "cut short"},
		"sorted by time":         {upTo(byTime(next, 1), "s0,"+date(55)), "cut short"},
		"sorted, newest first":   {upTo(byTime(next, -1), "s0,"+date(45)), "most stored values are gone"},
		"before the last number": {next[:strings.LastIndex(next, ",")+1], "stops within a line"},
		"within the last day":    {strings.TrimSpace(upTo(byTime(next, 1), "s5,"+date(60))), "stops within a line"},
		"every value 0":          {g.changed(0, 61, times(0)).csv(61), "every value is 0, in all eight series"},
		"times 1,000":            {g.changed(0, 61, times(1000)).csv(61), "now 1000 times what they were, in all eight"},
		"the last days 0":        {g.changed(50, 61, times(0)).csv(61), "now 0, in all eight series"},
		"two days times 1,000":   {g.changed(59, 61, times(1000)).csv(61), "1000 times what they were"},
		"old days times 1,000":   {g.changed(0, 20, times(1000)).csv(61), "20 of 60 stored values changed"},
		"five days 0":            {g.changed(55, 61, times(0)).csv(61), "5 of 60 stored values changed"},
		"old targets blank":      {strings.ReplaceAll(g.changed(0, 55, times(0)).csv(61), ",0\n", ",\n"), "most stored values are gone"},
		"the middle gone":        {g.changed(5, 55, times(math.NaN())).csv(61), "is now missing"},
		"the wrong ids":          {slices.Concat(g[1:], g[:1]).csv(61), "most stored values have changed"},
		"a day a month ahead":    {strings.ReplaceAll(next, date(60), date(91)), "a date may be mistyped"},
		"most series gone":       {g[:3].csv(61), "5 of the last run's 8 series are gone"},
		"most series bad":        {regexp.MustCompile(`(s[0-5],`+date(9)+`,)`).ReplaceAllString(next, "${1}kg"), "6 of its 8 series"},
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
				case i == 4 && day > 30, faults && (i == 1 && day >= days || i == 5 && day == days+3): // one has stopped, one has no plan, and one a hole in it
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

func TestNumberedRowsInOtherUnitsAreBroken(t *testing.T) {
	g, s := weekly(2, 61), newSite(t, baseline+"data: {path: data.csv, frequency: none}\n")
	s.night(g.csv(60))
	s.requireRefusal(g.changed(0, 61, times(1000)).csv(61), "1000 times")
}

func (s *site) requireRefusal(file, want string) {
	s.Helper()
	s.put("data.csv", file)
	if _, err := s.try(Options{}); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), want) {
		s.Fatalf("%v; want %q", err, want)
	}
}

func (s *site) force(file string) Summary {
	s.Helper()
	s.put("data.csv", file)
	summary, err := s.try(Options{Force: true})
	s.check(err)
	return summary
}

func TestOrdinaryRevisionsPass(t *testing.T) {
	g := weekly(4, 61)
	for name, revised := range map[string]grid{
		"a week, by half":      g.changed(53, 60, times(1.5)),
		"three days, fivefold": g.changed(57, 60, times(5)),
		"a month, by a fifth":  g.changed(32, 60, times(0.8)),
		"everything, by 3%":    g.changed(0, 61, times(1.03)),
		"a week withdrawn":     g.changed(20, 27, times(math.NaN())),
		"a window that rolls":  g.changed(0, 20, times(math.NaN())),
	} {
		s := newSite(t, baseline)
		s.night(g.csv(60))
		if got := s.night(revised.csv(61)); len(got.SetAside) > 0 || got.Scored != 4 {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAFewSeriesWithAnotherHistoryAreSetAsideUntilMendedOrForced(t *testing.T) {
	g, s := weekly(8, 70), newSite(t, baseline)
	s.night(g.csv(59))
	s.night(g.csv(60))
	bad := slices.Concat(g[3:4], g[1:3], g[:1], g[4:5].changed(0, 70, times(1000)), g[5:])
	for day := 61; day <= 62; day++ {
		got := s.night(bad.csv(day))
		if want := `^\[{s0 most stored values have changed.*} {s3 .*} {s4 .*60 of 60 stored values.*}\] \[\] 5 0$`; !regexp.MustCompile(want).MatchString(fmt.Sprint(got.SetAside, got.Ended, got.Series, got.Revised)) {
			t.Fatalf("day %d: %+v", day, got)
		}
	}
	bad[0], bad[3] = g[0], g[3]
	if got := s.night(bad.csv(63)); len(got.SetAside) != 1 || len(got.New) > 0 || s.scores(0) != "2 2 2 1" {
		t.Errorf("mended: %+v, with scores %s", got, s.scores(0))
	}
	// The forecasts in the old units are not scored against the new.
	if got := s.force(bad.csv(64)); got.Series != 8 || got.MASE > 2 || len(s.night(bad.csv(65)).SetAside) > 0 {
		t.Errorf("forced: %+v", got)
	}
}

func TestForcingAnotherHistoryLosesNoScores(t *testing.T) {
	g, s := weekly(3, 70), newSite(t, baseline)
	for day := 58; day <= 60; day++ {
		s.night(g.csv(day))
	}
	got := s.force(g.changed(0, 70, times(1000)).csv(61))
	if !got.Promoted || got.Scored > 0 || widest(got) != 1 || s.scores(1) != "2 1 0 0" {
		t.Errorf("%+v, and the first ledger has %s", got, s.scores(1))
	}
	s.requireRefusal(g.csv(62), "0.001 times")
	if got := s.force(g.csv(62)); got.Revised > 0 || s.scores(0) != "3 3 2 1" {
		t.Errorf("%+v, and the ledger has %s", got, s.scores(0))
	}
}

func TestAMistypedMonthSetsItsSeriesAside(t *testing.T) {
	for _, gaps := range []string{"missing", "zero"} {
		job := baseline + "data: {path: data.csv, gaps: " + gaps + "}\n"
		g, s := weekly(4, 62), newSite(t, job)
		s.night(g.csv(60))
		got := s.night(strings.Replace(g.csv(61), "s1,"+date(60), "s1,"+date(91), 1))
		if got.AsOf.String() != date(60) || got.Trained || len(got.Stale) > 0 || len(got.SetAside) != 1 || !strings.Contains(got.SetAside[0].Reason, date(91)) {
			t.Errorf("gaps %s: %+v", gaps, got)
		}
		if rows := s.published(); len(rows) != 3*4 || rows[0].day != 61 || rows[0].mean != g[0][54] {
			t.Errorf("gaps %s: %+v", gaps, rows)
		}
		if mended := s.night(g.csv(62)); mended.Series != 4 || s.scores(0) != "2 1 0 0" {
			t.Errorf("gaps %s: %+v, with scores %s", gaps, mended, s.scores(0))
		}
	}
}

func TestASlipOfUnitsInAFewDaysSetsItsSeriesAside(t *testing.T) {
	g, s := weekly(6, 62), newSite(t, baseline)
	s.night(g.csv(60))
	if got := s.night(slices.Concat(g[:2].changed(58, 61, times(1000)), g[2:]).csv(61)); len(got.SetAside) != 2 || got.Series != 4 {
		t.Errorf("%+v", got)
	}
	if mended := s.night(g.csv(62)); mended.Series != 6 || mended.Revised > 0 {
		t.Errorf("mended: %+v", mended)
	}
}

func TestRowsMovedAheadAreRefused(t *testing.T) {
	for _, gaps := range []string{"missing", "zero"} {
		for name, c := range map[string]struct{ series, days, from, to int }{
			"a stored day of one series":   {1, 61, 57, 88},
			"a stored day, a week ahead":   {4, 61, 38, 67},
			"a new day of a long delivery": {4, 85, 62, 93},
		} {
			g, s := weekly(c.series, 85), newSite(t, baseline+"data: {path: data.csv, gaps: "+gaps+"}\n")
			s.night(g.csv(60))
			s.requireRefusal(strings.ReplaceAll(g.csv(c.days), date(c.from), date(c.to)), "nor at "+date(c.from))
			if mended := s.night(g.csv(c.days)); mended.Series != c.series {
				t.Errorf("%s, gaps %s: %+v", name, gaps, mended)
			}
		}
	}
}

func TestALeapThatWasPublishedCanBeTakenBack(t *testing.T) {
	for _, gaps := range []string{"missing", "zero"} {
		g, s := weekly(4, 62), newSite(t, baseline+"data: {path: data.csv, gaps: "+gaps+"}\n")
		s.night(g.csv(60))
		s.night(strings.ReplaceAll(g.csv(61), date(60), date(70))) // as after a closure
		s.requireRefusal(g.csv(60), "cut short")
		if got := s.night(g.csv(62)); got.AsOf.String() != date(61) || got.Series != 4 {
			t.Errorf("gaps %s: %+v", gaps, got)
		}
	}
}

func TestACutNumberIsFoundInAnExportThatNeverEndsItsLastLine(t *testing.T) {
	g := weekly(3, 63).changed(0, 63, math.Round)
	file := func(days, cut int) string {
		text := g.csv(days)
		return text[:len(text)-1-cut]
	}
	s := newSite(t, baseline)
	s.night(file(60, 0))
	if got := s.night(file(61, 1)); len(got.SetAside) != 1 || got.SetAside[0].ID != "s2" || !strings.Contains(got.SetAside[0].Reason, "last number") {
		t.Errorf("cut: %+v", got)
	}
	if g[2][61] = 99; len(s.night(file(62, 0)).SetAside) > 0 {
		t.Error("a number that is only shorter was taken for cut")
	}
	if g[2][62] = 3; len(s.night(file(63, 0)).SetAside) > 0 {
		t.Error("a low day that no more digits would make usual was taken for cut")
	}
	s = newSite(t, baseline)
	if s.night(file(60, 1)); len(s.night(file(61, 1)).SetAside) > 0 {
		t.Error("a last step that is always unfinished was taken for cut")
	}
}
