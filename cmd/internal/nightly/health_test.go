package nightly

import (
	"context"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
)

// firstScreen returns the words of the report's verdict.
func (s *site) firstScreen() string {
	_, verdict, _ := strings.Cut(s.get("forecast.html"), `<div class="verdict `)
	verdict, _, _ = strings.Cut(verdict, "</div>")
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>|">`).ReplaceAllString(verdict, " "))), " ")
}

func TestTheFirstScreenSaysHowTheNightWent(t *testing.T) {
	const job = baseline + "nightly: {metrics: job.prom, retrain: 100}\n"
	g, s := weekly(6, 70), newSite(t, job).onDisk()
	s.night(g.csv(59))
	s.night(g.csv(60))
	eve := s.files()
	one := func(changed grid) grid { return slices.Concat(g[:2], changed[2:3], g[3:]) }
	const when = ", as of Tue 2025-03-04 04:30 UTC "
	for name, c := range map[string]struct{ file, config, want string }{
		"ordinary": {file: g.changed(55, 56, times(1.02)).csv(61), want: "^good Healthy" + when +
			`.* No series needs a look\. Forecast .* total went from .* \(\+0\.\d%\)\. Moved most: s\d .* 6 new actuals, 6 revised\. Model That of run 1`},
		"nothing new":     {file: g.csv(60), want: "^good Healthy" + when + ".* Nothing was new since run 2 of Tue"},
		"one step late":   {file: one(g.changed(60, 70, times(math.NaN()))).csv(61), want: "^good Healthy"},
		"failed":          {file: g.changed(0, 70, times(0)).csv(61), want: "^bad Failed on Tue 2025-03-04 04:30 UTC .*looks broken.* Last good run Run 2 "},
		"masked":          {file: g.changed(60, 61, times(0.1)).csv(61), want: "^warn Needs a look" + when + "The last step, " + date(60) + ", was masked"},
		"vanished":        {file: g[:5].csv(61), want: "^warn .* 1 series vanished .* Look at s5: it is gone"},
		"stopped":         {file: one(g.changed(60, 70, times(math.NaN()))).csv(62), want: "^warn .* 1 series stopped.* Look at s2: no value since " + date(59)},
		"written as 0":    {file: one(g.changed(60, 70, times(0))).csv(62), want: "^warn .* 1 series stopped.* Look at s2: nothing but 0 since " + date(59)},
		"set aside":       {file: one(g.changed(0, 70, times(3))).csv(61), want: "^warn .* 1 series had to be set aside.* Look at s2: stored values are now 3 times what they were"},
		"out of bands":    {file: g.changed(60, 61, times(1.4)).csv(61), want: "^warn .* 6 of 6 series left their bands"},
		"one wild value":  {file: one(g.changed(60, 61, times(100))).csv(61), want: "^warn .* Look at s2: .* is far beyond any earlier value"},
		"config rejected": {file: g.csv(61), config: strings.Replace(job, "seasonal-", "", 1), want: "^warn .* has not passed the gate, and the older model of run 1 serves"},
	} {
		if s.restore(eve); c.config != "" {
			s.configure(c.config)
			s.night(g.csv(60)) // it stays so after the night of the verdict
		}
		s.load()
		s.put("data.csv", c.file)
		summary, err := s.try(Options{})
		if got := s.firstScreen(); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: %s", name, got)
		}
		healthy, metrics := strings.HasPrefix(c.want, "^good"), s.get("job.prom")
		if (summary.Status == record.Healthy) != healthy || strings.Contains(metrics, failed) != (err != nil) ||
			regexp.MustCompile(`needs_a_look\{.*\} 0`).MatchString(metrics) != healthy {
			t.Errorf("%s: %+v, %v, and the metrics are\n%s", name, summary, err, metrics)
		}
	}
}

func TestAnExportThatStopsNeedsALook(t *testing.T) {
	g, s := weekly(2, 62), newSite(t, baseline)
	s.night(g.csv(60))
	for _, c := range []struct {
		hours, days int
		want        record.Status
	}{{24, 60, record.Healthy}, {48, 60, record.NeedsALook}, {49, 61, record.Healthy}} {
		s.waited = time.Duration(c.hours) * time.Hour
		if got := s.night(g.csv(c.days)); got.Status != c.want {
			t.Errorf("after %d hours: %+v", c.hours, got)
		}
	}
}

func TestABandThatKeepsMissingNeedsALook(t *testing.T) {
	g, s := weekly(4, 330).noisier(300, 7, 2.5), newSite(t, baseline+"nightly: {bands: fixed}\n")
	var got Summary
	for day := 300; day <= 316; day++ {
		got = s.night(g.csv(day))
	}
	if !slices.ContainsFunc(got.Concerns, func(c string) bool { return strings.HasPrefix(c, "The 95% band has held only") }) {
		t.Errorf("%+v", got)
	}
}

func TestAnInterruptedRunTurnsThePage(t *testing.T) {
	g, s := weekly(2, 41), newSite(t, baseline+"nightly: {metrics: job.prom}\n").onDisk()
	s.night(g.csv(40))
	s.put("data.csv", g.csv(41))
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err := Tonight(ctx, s.job, s.engine, Options{})
	if !regexp.MustCompile(`^bad Failed .* interrupted Last good run Run 1 `).MatchString(s.firstScreen()) || !strings.Contains(s.get("job.prom"), failed) {
		t.Errorf("%v, and the page says %s", err, s.firstScreen())
	}
}

func TestANewValueThatMovesTheForecastFarNeedsALook(t *testing.T) {
	for factor, want := range map[float64]bool{4: true, 0.2: true, 1.3: false} {
		g, s := weekly(6, 61), newSite(t, "model: {kind: naive}\n")
		s.night(g.csv(60))
		g[2][60] *= factor
		if got := s.night(g.csv(61)); (got.Status == record.NeedsALook) != want || want && got.LookAt[0].ID != "s2" {
			t.Errorf("times %v: %+v", factor, got)
		}
	}
}
