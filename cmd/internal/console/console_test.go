package console

import (
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/forecast"
)

func TestALogGetsAFewPlainLines(t *testing.T) {
	for step, want := range map[time.Duration]string{
		time.Millisecond: "",
		time.Second:      "training: 2%, 1m38s left\ntraining: 25%, 1m15s left\ntraining: 50%, 50s left\ntraining: 75%, 25s left\n",
	} {
		var log strings.Builder
		m := meter{console: New(&log), label: "training"}
		for done := range 101 {
			m.report(forecast.Progress{Done: done, Total: 100}, time.Duration(done)*step)
		}
		if log.String() != want {
			t.Errorf("at %v a step: got\n%s", step, &log)
		}
	}
}

func TestASlowStartGivesNoEstimate(t *testing.T) {
	if got := status(1, 1000, 10*time.Second); got != "0%" {
		t.Errorf("got %q", got)
	}
}

func TestANoteSurvivesABar(t *testing.T) {
	var shown strings.Builder
	c := &Console{screen: &screen{w: &shown, terminal: true}}
	m := meter{console: c, label: "training"}
	m.report(forecast.Progress{Done: 1, Total: 4}, time.Second)
	c.Notef("during")
	m.close()
	c.Notef("after")
	if got := shown.String(); !strings.Contains(got, "during\n") || !strings.HasSuffix(got, "after\n") {
		t.Errorf("got %q", got)
	}
}

func TestTextCannotDriveTheTerminal(t *testing.T) {
	var log strings.Builder
	New(&log).Notef("series %s", "東京\x1b[2J")
	if got := log.String(); got != "series 東京\ufffd[2J\n" {
		t.Errorf("got %q", got)
	}
}

func TestAQuietConsoleShowsOnlyNewWarnings(t *testing.T) {
	var log strings.Builder
	c := New(&log).Knowing(func(warning string) bool { return warning == "old" })
	for _, c := range []*Console{c, c.Quiet(), nil} {
		c.Notes([]string{"plain", "old", "new"}, "old", "new")
		c.Relay("warning: far")
		c.Relay("training")
	}
	if got := log.String(); got != "note: plain\nnote: old\nwarning: new\nwarning: far\ntraining\n"+"warning: new\nwarning: far\n" {
		t.Errorf("got %q", got)
	}
}
