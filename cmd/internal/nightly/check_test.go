package nightly

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
)

const untuned = "train: {tune: false}\nforecast: {horizon: 7}\n"

// outcome runs the job on a file, and returns how that went with all that it said.
func (s *site) outcome(file string) string {
	s.put("data.csv", file)
	got, err := s.try(Options{})
	return fmt.Sprint(outcomeOf(s, got, err), ": ", err, got.Concerns, got.LookAt, got.Notes)
}

func (s *site) requireOutcome(name, file string, want ...string) {
	s.Helper()
	got := s.outcome(file)
	if !strings.HasPrefix(got, want[0]) || slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(got, part) }) {
		s.Errorf("%s: %s; want %q", name, got, want)
	}
}

// padded returns so many days of a grid, and then zeros.
func (g grid) padded(days, zeros int) string {
	return g.changed(days, days+zeros, times(0)).csv(days + zeros)
}

func TestTheDefaultModelJudgesAFileByItsEffect(t *testing.T) {
	g, s := weekly(4, 220), newSite(t, untuned)
	some := func(series int, changed grid) string { return slices.Concat(changed[:series], g[series:]).csv(201) }
	s.night(g.csv(200))
	eve := s.memory.clone()
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"sound":                 {g.csv(201), []string{"healthy"}},
		"60 days halved in two": {some(2, g.changed(141, 201, times(0.5))), []string{"set-aside", "s1 stored values are now 0.5 times"}},
		"59 days doubled":       {g.changed(142, 201, times(2)).csv(201), []string{"refused", "now 2 times what they were, in all four series"}},
		"all 0":                 {g.changed(0, 201, times(0)).csv(201), []string{"refused", "every value is 0, in all four series", "--force"}},
		"90 days gone":          {g.changed(50, 140, times(math.NaN())).csv(201), []string{"needs-a-look", "90 of 200 stored values", "lacks 360"}},
		"one day gone":          {some(1, g.changed(50, 51, times(math.NaN()))), []string{"healthy", "lacks 1 of the values"}},
		"a ninefold value":      {some(1, g.changed(200, 201, times(9))), []string{"needs-a-look", "s0 1,"}},
		"padded":                {g.padded(201, 14), []string{"refused", "14 steps after " + date(200) + " are all 0"}},
		"one series padded":     {slices.Concat(g[:1].changed(201, 220, times(0)), g[1:].changed(201, 220, times(math.NaN()))).csv(215), []string{"set-aside", "padding"}},
	} {
		s.memory = eve.clone()
		s.requireOutcome(name, c.file, c.want...)
	}
}

func TestAPlanUnlikeAnyBeforeNeedsALook(t *testing.T) {
	file := func(days int, plan float64) string {
		text := "unique_id,ds,y,price\n"
		for day, y := range weekly(1, days+7)[0] {
			price := float64(2 + day*day%11%4)
			if day < days {
				text += fmt.Sprintf("s0,%s,%.1f,%v\n", date(day), y*3/price, price)
			} else {
				text += fmt.Sprintf("s0,%s,,%v\n", date(day), plan)
			}
		}
		return text
	}
	s := newSite(t, untuned+"data: {path: data.csv, future: [price]}\n")
	s.requireOutcome("a low price that it has had", file(100, 2), "healthy")
	if got := s.outcome(file(101, 0)); strings.HasPrefix(got, "healthy") || !strings.Contains(got, "price") {
		t.Errorf("a price of 0: %s", got)
	}
}

func TestOnlyFlaggedRowsMayBeTakenBack(t *testing.T) {
	g := weekly(4, 100)
	for name, publish := range map[string]func(*site){
		"after a break of the job": func(s *site) {
			s.waited = 20 * 24 * time.Hour
			s.requireOutcome("padded", g.padded(68, 14), "needs-a-look")
		},
		"forced": func(s *site) { s.force(g.padded(68, 14)) },
	} {
		s := newSite(t, baseline)
		s.night(g.csv(60))
		s.night(g.csv(67))
		publish(s)
		s.requireOutcome(name+", last week's export", g.csv(60), "refused", "an old export")
		s.requireOutcome(name+", mended", g.csv(69), "healthy")
		if rows := s.published(); rows[0].day != 69 || rows[0].mean != g[0][62] {
			t.Errorf("%s: %+v", name, rows[0])
		}
		s.requireOutcome(name+", yesterday's export", g.csv(68), "refused", "an old export")
	}
}

// Within four steps, seasonal naive does not come back to the newest value.
func TestAWildValueNeedsALookThoughTheModelPassesOverIt(t *testing.T) {
	for factor, want := range map[float64]string{9: "needs-a-look", 2: "healthy"} {
		g, s := weekly(4, 64).changed(0, 64, func(y float64) float64 { return 4 * (y - 150) }), newSite(t, baseline)
		s.night(g.csv(63))
		g[0][63] *= factor
		s.requireOutcome(fmt.Sprint("times ", factor), g.csv(64), want)
	}
}

// The loss alone moves nothing, and the new value is as forecast, but the average then rests on it.
func TestALossBeforeTheNewestValueNeedsALook(t *testing.T) {
	if _, missed := countFaults(t, cheap, 5021, 1, 50); len(missed) > 0 {
		t.Errorf("%q", missed)
	}
}

func TestAWildValueCanBeCorrected(t *testing.T) {
	for _, factor := range []float64{1000, 0.001} {
		g, s := weekly(1, 70), newSite(t, baseline+"forecast: {horizon: 7}\n")
		s.night(g.csv(60))
		for day := 61; day <= 64; day++ {
			if got := s.outcome(g.changed(60, 70, times(factor)).csv(day)); day == 61 && !strings.HasPrefix(got, "needs-a-look") {
				t.Errorf("times %v: %s", factor, got)
			}
		}
		if s.night(g.csv(65)); s.published()[3].mean != g[0][61] {
			t.Errorf("times %v: %+v", factor, s.published())
		}
	}
}

func TestRowsAfterTodayAreRefused(t *testing.T) {
	today := int(morning.Sub(dayZero).Hours() / 24)
	g, s := weekly(2, today+14).changed(0, today-60, times(math.NaN())), newSite(t, baseline)
	s.requireOutcome("on the first night", g.csv(today+14), "refused", "dated in the future")
	s.night(g.csv(today))
	s.requireOutcome("later", g.csv(today+14), "refused", "dated in the future, up to "+date(today+13)+", in both series")
	s.requireOutcome("a zone that is ahead", g.csv(today+2), "healthy")
}

func TestAReopeningIsPublished(t *testing.T) {
	for _, gaps := range []string{"missing", "zero"} {
		// A whole month looks like a mistyped date, but for the time that has passed.
		for closed, waited := range map[int]int{35: 0, 31: 32} {
			g, s := weekly(4, 100).changed(60, 60+closed, times(math.NaN())), newSite(t, baseline+"data: {path: data.csv, gaps: "+gaps+"}\n")
			s.night(g.csv(60))
			s.waited = time.Duration(waited) * 24 * time.Hour
			s.requireOutcome("gaps "+gaps, g.csv(61+closed), "needs-a-look", fmt.Sprintf("in the %d steps after", closed))
			s.requireOutcome("the export from before it", g.csv(60), "refused")
		}
	}
}

func TestAMissingLineEndMattersOnlyIfTheNumberDoes(t *testing.T) {
	g, s := weekly(3, 62).changed(0, 62, func(y float64) float64 { return math.Round(y / 2) }), newSite(t, baseline)
	s.night(g.csv(60))
	g[2][60] = min(g[2][53], 99)
	s.requireOutcome("a short number", strings.TrimSpace(g.csv(61)), "healthy")
	s.night(g.csv(61))
	file := g.csv(62)
	s.requireOutcome("a cut number", file[:len(file)-2], "set-aside", "cut within its last number")
}

// An earlier release stored the part day as a value.
func TestAPartLastDayThatIsNowLeftOutIsNoLoss(t *testing.T) {
	log := "unique_id,ds,y\n"
	for hour := range 30*24 + 3 {
		log += fmt.Sprintf("s0,%s %02d:00,%d\n", date(hour/24), hour%24, 5+hour%7)
	}
	s := newSite(t, baseline+"data: {path: data.csv, frequency: D, duplicates: sum}\n")
	s.night(log)
	runs := s.open()
	old := must(runs.load(t.Context()))
	old.known.Panel.Series[0].Values = append(old.known.Panel.Series[0].Values, 21)
	old.state.File.End = old.known.Panel.End()
	old.state.History, old.state.File.Flags = must(runs.store.PutHistory(t.Context(), old.known.Panel, standing{}.known)), nil
	s.check(runs.commit(t.Context(), &old))
	s.requireOutcome("unchanged", log, "healthy")
}

func TestRareSalesAreJudgedTogether(t *testing.T) {
	sales := func(shift, from int) string {
		g := weekly(20, 101).changed(0, 101, times(0))
		for i := from; i < len(g); i++ {
			g[i][10+i+shift], g[i][40+i+shift] = 1, 1
		}
		return g.csv(100 + min(shift+from, 1))
	}
	s := newSite(t, baseline)
	s.night(sales(0, 0))
	s.requireOutcome("all 0", sales(0, 20), "refused")
	s.requireOutcome("the wrong ids", sales(1, 0), "refused", "40 of its 40 stored values")
	s.requireOutcome("a few cancelled", sales(0, 4), "healthy")
}

func TestOnlyASeriesThatNearlyAlwaysSoldStops(t *testing.T) {
	for name, c := range map[string]struct {
		series, stopped int
		sells           func(series, day int) bool
	}{
		"one of several":       {3, 1, func(series, day int) bool { return series > 0 || day < 65 }},
		"the only one":         {1, 1, func(_, day int) bool { return day < 65 }},
		"with weekends closed": {3, 1, func(series, day int) bool { return day%7 < 5 && (series > 0 || day < 65) }},
		"only the weekend":     {3, 0, func(_, day int) bool { return day%7 < 5 }},
		"a slow seller":        {3, 0, func(series, day int) bool { return series > 0 || day < 60 && day%2 == 0 }},
	} {
		g, s := weekly(c.series, 73), newSite(t, baseline)
		for i := range g {
			for day := range g[i] {
				g[i][day] *= check.OneIf[float64](c.sells(i, day))
			}
		}
		s.night(g.csv(65))
		s.waited = 7 * 24 * time.Hour
		first, again := s.night(g.csv(72)), s.night(g.csv(73))
		if news := "1 series stopped."; len(again.Stopped) != c.stopped || slices.Contains(first.Concerns, news) != (c.stopped > 0) || slices.Contains(again.Concerns, news) {
			t.Errorf("%s: %+v, then %+v", name, first, again)
		}
	}
}

func TestOnlyNewWarningsArePrinted(t *testing.T) {
	g, s := weekly(4, 100), newSite(t, baseline)
	g[3] = g[3][:30]
	night := func(days int, bad ...string) string {
		var mail strings.Builder
		s.job.Console = console.New(&mail).Quiet()
		file := g.csv(days)
		for _, id := range bad {
			file = strings.Replace(file, id+","+date(5)+",", id+","+date(5)+",kg", 1)
		}
		if got := s.night(file); len(bad) > 0 && got.Status != record.NeedsALook {
			t.Errorf("%+v", got)
		}
		return mail.String()
	}
	if got := night(80, "s1"); !strings.Contains(got, `warning: published, with 1 series set aside, such as "s1"`) {
		t.Errorf("the first night: %q", got)
	}
	if got := night(80, "s1") + night(81, "s1"); got != "" {
		t.Errorf("the same again: %q", got)
	}
	if got := night(82, "s1", "s2"); !strings.Contains(got, `2 series set aside, such as "s2"`) {
		t.Errorf("one more: %q", got)
	}
}
