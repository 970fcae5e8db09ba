package nightly

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/store"
)

func (s *site) repair() { s.ask(func(r *Runs) error { return r.Repair(s.Context()) }) }

func (s *site) list() string { return s.ask(func(r *Runs) error { return r.List(s.Context(), true) }) }

func TestALostPointerDeletesNothingAndIsRebuilt(t *testing.T) {
	g, fresh := weekly(2, 50), newSite(t, baseline+"nightly: {keep: 3}\n").onDisk()
	for day := 40; day < 45; day++ {
		fresh.night(g.csv(day))
	}
	fresh.rollback(0)
	for _, s := range []*site{fresh, siteFrom(t, "testdata/format1"), siteFrom(t, "testdata/format1-shop"), siteFrom(t, "testdata/format2-shop")} {
		pointer, objects := s.get("runs/current.json"), len(must(os.ReadDir(s.path("runs/objects"))))
		_, entries, _ := strings.Cut(pointer, ",") // after the format
		for _, damage := range []func() error{
			func() error { return os.Remove(s.path("runs/current.json")) },
			func() error { return os.Truncate(s.path("runs/current.json"), 100) },
		} {
			s.check(damage())
			if _, err := s.try(Options{Force: true}); !errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), "plume runs repair") {
				t.Fatal(err)
			}
			if left := len(must(os.ReadDir(s.path("runs/objects")))); left != objects {
				t.Fatalf("%d of %d objects are left", left, objects)
			}
			if s.repair(); !strings.HasSuffix(s.get("runs/current.json"), entries) {
				t.Errorf("got\n%s\nwant\n%s", s.get("runs/current.json"), pointer)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestARepairPassesOverWhatIsNotWhole(t *testing.T) {
	g, s := weekly(2, 50), newSite(t, baseline).onDisk()
	for day := 40; day < 43; day++ {
		s.night(g.csv(day))
	}
	want, runs := s.ledger(), strings.SplitAfter(s.list(), "\n")
	s.put("data.csv", g.csv(43))
	if err := s.runFailing(6, true); err == nil { // all but the state
		t.Fatal("the run did not fail")
	}
	index := must(s.open().store.Index(t.Context()))
	s.put("runs/objects/"+string(index.Runs[0].Object), "rot")
	if s.repair(); s.ledger() != want || s.list() != runs[1]+runs[2] || s.night(g.csv(43)).Run != 4 {
		t.Errorf("the runs are\n%s", s.list())
	}
}

func TestAFirstRunThatDiesNeedsNoRepair(t *testing.T) {
	for number := 1; ; number++ {
		s := newSite(t, baseline).onDisk()
		if s.put("data.csv", weekly(1, 20).csv(20)); s.runFailing(number, true) == nil {
			break
		}
		if got, err := s.try(Options{}); err != nil || got.Run != 1 {
			t.Fatalf("after write %d: %+v, %v", number, got, err)
		}
	}
}

func TestAJobThatCannotBeSeenIsKnownByWhatItForecasts(t *testing.T) {
	file := strings.Replace(strings.ReplaceAll(weekly(2, 40).csv(40), "\n", ",7\n"), ",7", ",other", 1)
	first, second := newSite(t, baseline), newSite(t, "")
	first.night(file)
	second.memory.objects["job.json"] = []byte(`{"config": "/on/another/machine/sales.yaml"}`)
	for key, content := range first.memory.objects {
		if key != "job.json" {
			second.memory.objects[key] = content
		}
	}
	second.configure(baseline + "data: {path: data.csv, target: other}\n")
	second.requireRefusal(file, "belongs to the job /on/another/machine/sales.yaml")
	second.configure(baseline + "forecast: {horizon: 2}\n")
	if got := second.night(file); got.Run != 2 {
		t.Errorf("the same job, moved and edited: %+v", got)
	}
}
