package nightly

import (
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

func (s *site) repair() { s.ask(func(r *Runs) error { return r.Repair(s.Context()) }) }

func (s *site) list() string { return s.ask(func(r *Runs) error { return r.List(s.Context(), true) }) }

func TestALostPointerDeletesNothingAndIsRebuilt(t *testing.T) {
	g, fresh := weekly(2, 50), newSite(t, baseline+"nightly: {keep: 3}\n").onDisk()
	for day := 40; day < 45; day++ {
		fresh.night(g.csv(day))
	}
	fresh.rollback(0)
	for _, s := range []*site{fresh, siteFrom(t, "testdata/format1"), siteFrom(t, "testdata/format1-shop"), siteFrom(t, "testdata/format2-shop"), siteFrom(t, "testdata/format3-shop")} {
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

func TestAStoreWorksAgainWhicheverObjectIsDamaged(t *testing.T) {
	t.Parallel()
	g, s := weekly(2, 60), newSite(t, baseline+"forecast: {horizon: 4, quantiles: [0.9]}\nnightly: {keep: 3, retrain: 4}\n")
	for day := 40; day < 43; day++ {
		s.night(g.changed(0, 60, times(1000)).csv(day))
	}
	s.force(g.csv(43)) // which leaves an earlier ledger
	for day := 44; day < 48; day++ {
		s.night(g.csv(day))
	}
	sound := s.memory.clone()
	s.night(g.csv(48))
	want, keys := s.table(s.get("forecast.csv")), slices.Sorted(maps.Keys(sound.objects))
	keys = slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "objects/") })
	cases, kept := [][]string{keys, append(slices.Clone(keys[1:]), "current.json"), append(slices.Clone(keys), "current.json")}, 0
	for _, key := range keys {
		cases = append(cases, []string{key}, []string{key, "current.json"})
	}
	for _, damaged := range cases {
		var said strings.Builder
		s.memory, s.job.Console = sound.clone(), console.New(&said)
		for _, key := range damaged {
			s.memory.objects[key] = []byte("rot")
		}
		s.repair()
		if len(damaged) == 1 && !strings.Contains(said.String(), "warning: lost") {
			t.Errorf("%s: it said %q", damaged, said.String())
		}
		if said.Reset(); len(damaged) < 3 {
			if s.repair(); !strings.Contains(said.String(), "is sound") || s.list() == "" {
				t.Errorf("%s: a second repair said %q", damaged, said.String())
			}
			requireRunsAnswer(t, s, damaged)
		}
		got := s.night(g.csv(48))
		if len(got.New)+len(got.Ended) > 0 || s.table(s.get("forecast.csv"))[3][2] != want[3][2] || len(damaged) == 1 && got.Run != 9 || s.night(g.csv(49)).Scored == 0 {
			t.Errorf("%s: %+v", damaged, got)
		}
		if string(s.memory.objects["salvage/"+strings.TrimPrefix(damaged[0], "objects/")]) != "rot" {
			t.Errorf("%s was not kept", damaged[0])
		}
		if len(damaged) == 1 && strings.HasPrefix(s.scores(0), "6 ") {
			kept++
		}
	}
	if kept < len(keys)-5 { // all but the ledger, the history and the last forecasts leave the scores whole
		t.Errorf("the scores were whole for %d of %d objects", kept, len(keys))
	}
}

// requireRunsAnswer lets each command refuse a run that was lost, and fail in no other way.
func requireRunsAnswer(t *testing.T, s *site, damaged []string) {
	t.Helper()
	runs := s.open()
	for _, err := range []error{runs.Replay(t.Context(), 0, "", false), runs.Show(t.Context(), 0, "", ""), runs.Diff(t.Context(), 7, 8, ""), runs.List(t.Context(), false)} {
		if err != nil && !errors.Is(err, data.ErrInvalid) {
			t.Errorf("%s: %v", damaged, err)
		}
	}
}

func TestTheStoreIsAsPrivateAsTheInput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	g, s := weekly(2, 45), newSite(t, baseline).onDisk()
	s.night(g.csv(40))
	for i, mode := range []os.FileMode{0o640, 0o600} {
		s.check(os.Chmod(s.path("data.csv"), mode))
		s.night(g.csv(41 + i))
		s.rollback(0)
		s.check(os.Remove(s.path("runs/objects/" + string(must(s.open().store.Index(t.Context())).State.Object))))
		s.repair()
		for name := range s.files() {
			if got := must(os.Stat(s.path(name))).Mode(); strings.Count(name, "/") == 2 && got&^mode != 0 {
				t.Errorf("%s is %v beside an input that is %v", name, got, mode)
			}
		}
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
