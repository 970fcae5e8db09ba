package nightly

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A meddler sees, and may change or fail, each training.
type meddler struct {
	job.Engine
	meddle func(model *forecast.Model, panel *data.Panel) error
}

func (m meddler) Fit(ctx context.Context, model forecast.Model, panel data.Panel) (*forecast.Predictor, error) {
	if err := m.meddle(&model, &panel); err != nil {
		return nil, err
	}
	return m.Engine.Fit(ctx, model, panel)
}

// watch lists the trainings to come, by the last day that each sees and where it starts.
func (s *site) watch() *[]string {
	var seen []string
	s.engine = meddler{job.Local(s.job), func(model *forecast.Model, panel *data.Panel) error {
		seen = append(seen, fmt.Sprint(panel.End(), " warm=", model.From != nil))
		return nil
	}}
	return &seen
}

func TestTrainingFollowsTheSchedule(t *testing.T) {
	g, s := weekly(6, 140), newSite(t, network+"nightly: {retrain: 5}\n")
	seen := s.watch()
	var want []string
	for day := 100; day <= 120; day++ {
		summary := s.night(g.csv(day))
		due := day%5 == 0
		if summary.Trained != due || (day < 120 && (summary.Promoted != due || summary.ModelAge != day%5)) {
			t.Fatalf("day %d: %+v %+v", day, summary, summary.Training)
		}
		if due && day > 100 { // the challenger stops where the incumbent did; every fourth starts anew
			want = append(want, fmt.Sprint(date(day-6), " warm=", day < 120))
		}
		if summary.Promoted { // a new start is trained less than the incumbent by now, and may lose
			want = append(want, fmt.Sprint(date(day-1), " warm=", day > 100))
		}
	}
	if !slices.Equal(*seen, want) {
		t.Errorf("trainings:\n got %v\nwant %v", *seen, want)
	}
}

func TestASpoiledChallengerIsNotPromoted(t *testing.T) {
	// mistrain gives the series a cycle of five days in place of their week.
	mistrain := func(m *forecast.Model, p *data.Panel) error {
		m.Steps, p.Series = 200, slices.Clone(p.Series)
		for i, s := range p.Series {
			p.Series[i].Values = make([]float64, len(s.Values))
			for day := range s.Values {
				p.Series[i].Values[day] = float64(day%5*20) + s.Values[day]/100
			}
		}
		return nil
	}
	spoilers := map[string]func(*forecast.Model, *data.Panel) error{
		"trained wrongly": mistrain,
		"trained wrongly after the gate": func(m *forecast.Model, p *data.Panel) error {
			if p.End().String() != date(116) {
				return nil
			}
			return mistrain(m, p)
		},
		"blind to the season": func(m *forecast.Model, _ *data.Panel) error {
			*m = forecast.Model{Kind: forecast.Naive, Horizon: m.Horizon}
			return m.Validate()
		},
		"diverged": func(*forecast.Model, *data.Panel) error { return forecast.ErrDiverged },
	}
	g := weekly(12, 130)
	for name, spoil := range spoilers {
		s := newSite(t, network)
		s.night(g.csv(110))
		s.engine = meddler{s.engine, spoil}
		if got := s.night(g.csv(117)); !got.Trained || got.Promoted || got.Model != 1 || got.ModelAge != 7 || got.Series != 12 {
			t.Errorf("%s: %+v %+v", name, got, got.Training)
		}
		s.load()
		if early, due := s.night(g.csv(123)), s.night(g.csv(124)); early.Trained || !due.Promoted || due.Training.Warm {
			t.Errorf("%s: afterwards %+v, then %+v", name, early.Training, due.Training)
		}
	}
}

func TestAFailureOfTheEngineIsNoVerdict(t *testing.T) {
	g, s, lost := weekly(2, 70), newSite(t, network), errors.New("lost the workers")
	s.night(g.csv(60))
	s.engine = meddler{s.engine, func(*forecast.Model, *data.Panel) error { return lost }}
	s.put("data.csv", g.csv(70))
	if _, err := s.try(Options{}); !errors.Is(err, lost) {
		t.Error(err)
	}
}

func TestANewConfigMeetsTheGateOutOfSample(t *testing.T) {
	g, s := weekly(8, 110), newSite(t, network)
	s.night(g.csv(100))
	s.configure("model: {kind: naive}\n")
	seen := s.watch()
	got := s.night(g.csv(100))
	// The incumbent has seen every step, so its recipe is trained again beside the challenger.
	if cut := date(92) + " warm=false"; !slices.Equal(*seen, []string{cut, cut}) || got.Promoted || got.Training.Cause != record.ConfigChanged {
		t.Errorf("trainings %v, %+v", *seen, got.Training)
	}
	if next := s.night(g.csv(101)); next.Trained || !strings.Contains(s.get("forecast.csv"), ",lstm\n") {
		t.Errorf("a rejected config was tried again at once: %+v", next)
	}
	s.configure("model: {kind: naive}\nforecast: {horizon: 5}\n")
	if got := s.night(g.csv(101)); !got.Promoted || got.Training.Cause != record.InputsChanged || len(s.published()) != 8*5 {
		t.Errorf("a new horizon must replace the model: %+v", got.Training)
	}
}

func TestTheStandInTrainsAsLongAsANewModel(t *testing.T) {
	const job = "model: {hidden: [4], dropout: [0.05], passes: 2, window: 14}\ntrain: {batch: 8}\n"
	g, s := weekly(3, 107), newSite(t, job)
	s.night(g.csv(100))
	if got := s.night(g.csv(107)); !got.Promoted || !got.Training.Warm {
		t.Fatalf("%+v", got.Training)
	}
	s.configure("model: {kind: naive}\n")
	var steps []int
	s.engine = meddler{s.engine, func(model *forecast.Model, _ *data.Panel) error {
		if model.Kind.Network() {
			steps = append(steps, model.Steps)
		}
		return nil
	}}
	if s.night(g.csv(107)); !slices.Equal(steps, []int{0}) {
		t.Errorf("the stand-in was given %v steps, where the config leaves them to the data", steps)
	}
}

func TestDriftTrainsEarly(t *testing.T) {
	g, s := weekly(10, 140).noisier(120, 7, 3), newSite(t, network+"nightly: {retrain: 100}\n")
	s.night(g.csv(100))
	for day := 101; day <= 123; day++ {
		if got := s.night(g.csv(day)); got.Trained != (day == 123) || (got.Trained && (got.Training.Cause != record.Drift || got.Training.Warm)) {
			t.Fatalf("day %d: %+v", day, got.Training)
		}
	}
}

func TestARollbackHoldsForAWholePeriod(t *testing.T) {
	g, s := weekly(10, 140).noisier(112, 7, 3), newSite(t, network+"nightly: {retrain: 10}\n")
	var old string
	for day := 100; day <= 112; day++ {
		if s.night(g.csv(day)); day == 105 {
			old = s.get("forecast.csv")
		}
	}
	if back := s.rollback(6); back.Run != 14 || back.Model != 1 || s.get("forecast.csv") != old || s.replay(14) != old {
		t.Fatalf("%+v", back)
	}
	for day := 112; day <= 122; day++ { // errors drift meanwhile
		if got := s.night(g.csv(day)); !got.Changed || got.Trained != (day == 122) || (got.Model != 1 && day < 122) {
			t.Fatalf("day %d: %+v %+v", day, got, got.Training)
		}
	}
	if first, second := s.rollback(0), s.rollback(0); first.RolledBackTo != 24 || second.RolledBackTo != 23 {
		t.Errorf("rolled back to %d, then %d", first.RolledBackTo, second.RolledBackTo)
	}
}

func TestAForecastWithdrawnBeforeItsActualsIsNotScored(t *testing.T) {
	g, s, undisturbed := weekly(4, 62), newSite(t, baseline), newSite(t, baseline)
	s.night(g.csv(60))
	s.configure(baseline + "forecast: {horizon: 4, minimum: 1000}\n")
	s.night(g.csv(60))
	s.configure(baseline)
	s.rollback(0)
	undisturbed.night(g.csv(60))
	for day := 61; day <= 62; day++ {
		got, want := s.night(g.csv(day)), undisturbed.night(g.csv(day))
		if got.Scored != want.Scored || got.MASE != want.MASE || s.get("forecast.csv") != undisturbed.get("forecast.csv") {
			t.Errorf("day %d:\n got %+v\nwant %+v", day, got, want)
		}
	}
}

func TestGoingBackNeedsForceAndLeaksNothing(t *testing.T) {
	g, s, fresh := weekly(3, 80).noisier(70, 7, 5), newSite(t, network), newSite(t, network)
	for day := 70; day <= 80; day++ {
		s.night(g.csv(day))
	}
	s.job.AsOf = date(71)
	if _, err := s.try(Options{}); !errors.Is(err, data.ErrInvalid) {
		t.Fatal(err)
	}
	got, err := s.try(Options{Force: true})
	s.check(err)
	if fresh.night(g.csv(72)); got.Training.Cause != record.WentBack || s.get("forecast.csv") != fresh.get("forecast.csv") {
		t.Errorf("%+v", got.Training)
	}
}

// A straight line is clearly worse than repeating the week.
func TestTheBestSimpleRuleIsPublishedWhileNothingBeatsIt(t *testing.T) {
	g, s := weekly(6, 200), newSite(t, "model: {kind: polynomial, degree: 0}\n")
	s.night(g.csv(60))
	got := s.night(g.csv(67))
	if got.Promoted || got.Rule == "" || got.Model != 2 || got.Status != record.NeedsALook || strings.Contains(s.get("forecast.csv"), "polynomial") {
		t.Fatalf("%+v %+v", got, got.Training)
	}
	if gate := got.Training.Gate; gate.Rule > gate.SeasonalNaive || gate.Challenger < 2*gate.Rule || s.replay(2) != s.get("forecast.csv") {
		t.Errorf("%+v", gate)
	}
	if between, due := s.night(g.csv(68)), s.night(g.csv(74)); between.Rule == "" || between.Status != record.Healthy || !due.Trained || due.Rule == "" {
		t.Errorf("%+v, then %+v", between, due)
	}
	s.configure(baseline)
	if got := s.night(g.csv(74)); got.Promoted == (got.Rule != "") {
		t.Errorf("a rule that the config names: %+v %+v", got, got.Training)
	}
}

func TestAChallengerIsNotPromotedUntested(t *testing.T) {
	g, s := weekly(3, 80), newSite(t, network)
	s.night(g.csv(60))
	got := s.night(g.changed(60, 69, times(math.NaN())).csv(70))
	if !got.Trained || got.Promoted || !strings.Contains(got.Training.Verdict, "too few") || !strings.Contains(fmt.Sprint(got.Concerns), "9 steps") {
		t.Errorf("%+v %+v", got, got.Training)
	}
}

// As after a release that has another default network.
func TestAModelOfAnotherNetworkServesUntilAFreshOnePasses(t *testing.T) {
	g, s := weekly(4, 120), newSite(t, "model: {dropout: [0.05], passes: 2}\ntrain: {steps: 2}\n")
	s.engine = meddler{s.engine, func(m *forecast.Model, _ *data.Panel) error {
		m.Hidden, m.Window = []int{4}, 14
		return nil
	}}
	s.night(g.csv(100))
	s.load()
	sameFamily := func() bool {
		runs := s.open()
		last := must(runs.Get(t.Context(), 0))
		return s.job.Config.Recipe().SameFamily(must(runs.loadModel(t.Context(), last.Predictor, last.Prediction)))
	}
	if got := s.night(g.csv(101)); got.Trained || got.Status != record.Healthy || sameFamily() {
		t.Errorf("before training is due: %+v", got)
	}
	if got := s.night(g.csv(107)); !got.Trained || got.Training.Warm || got.Training.Gate == nil || sameFamily() != got.Promoted {
		t.Errorf("%+v %+v", got, got.Training)
	}
}

// The first model stands for one that an earlier release trained from the weights that it shipped.
func TestNewShippedWeightsMeetTheGate(t *testing.T) {
	g, s := weekly(3, 120), newSite(t, "train: {tune: false}\nnightly: {retrain: 100}\n")
	earlier := must(forecast.Pretraining{Steps: 1}.Run(t.Context()))
	s.engine = meddler{s.engine, func(m *forecast.Model, _ *data.Panel) error {
		m.Weights = earlier
		return nil
	}}
	s.night(g.csv(100))
	s.load()
	if got := s.night(g.csv(101)); got.Trained {
		t.Errorf("with one step to judge on: %+v", got.Training)
	}
	if got := s.night(g.csv(105)); !got.Promoted || got.Training.Cause != record.NewWeights || got.Training.Warm || got.Training.Gate.Steps != 5 {
		t.Errorf("%+v %+v", got, got.Training)
	}
	if got := s.night(g.csv(115)); got.Trained {
		t.Errorf("again: %+v", got.Training)
	}
}
