package store

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plume-forecast/plume/data"
)

// randomPanel draws from so few ids, starts and values that two panels share some of each.
func randomPanel(random *rand.Rand) data.Panel {
	column := func() []float64 {
		values := make([]float64, random.IntN(12))
		for i := range values {
			values[i] = []float64{0, math.Copysign(0, -1), 1e9 + 0.25, math.NaN()}[random.IntN(4)]
		}
		return values
	}
	panel := data.Panel{IDColumns: []string{"a", "b"}, Season: 3, Past: []data.Covariate{{Name: "sky", Categories: []string{"sun"}}}}
	for _, id := range random.Perm(6)[:random.IntN(6)] {
		s := data.Series{ID: fmt.Sprint("é\xff", id), Keys: []string{"", "x"}, Timeline: data.Timeline{}.Shift(random.IntN(9) - 4), Values: column(), Static: column()}
		for range random.IntN(3) {
			s.Past, s.Future = append(s.Past, column()), append(s.Future, column())
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}

func TestAPanelComesBackExactlyFromAnyBase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		base, panel := randomPanel(random), randomPanel(random)
		var e Encoder
		encodePanel(&e, panel, base)
		d := Decoder{bytes: e.bytes}
		if got := decodePanel(&d, base); d.err != nil || fmt.Sprint(got) != fmt.Sprint(panel) {
			t.Fatalf("%v\n got %v\nwant %v", d.err, got, panel)
		}
		d = Decoder{bytes: e.bytes[:random.IntN(len(e.bytes))]}
		if decodePanel(&d, base); d.err == nil {
			t.Fatal("a part was taken for the whole")
		}
	}
}

func TestNightsShareTheirHistory(t *testing.T) {
	s, _ := lockedFolder(t)
	values := make([]float64, 1100)
	for i := range values {
		values[i] = math.Sin(float64(i))
	}
	var known Snapshot
	bases := map[Ref]bool{}
	for night := range 60 {
		panel := data.Panel{Series: []data.Series{{ID: "a", Timeline: data.Timeline{}.Shift(night), Values: values[night : night+1000]}}}
		h := must(s.PutHistory(t.Context(), panel, known))
		known, bases[h.Base] = must(s.GetHistory(t.Context(), h)), true
		if fmt.Sprint(known.Panel) != fmt.Sprint(panel) {
			t.Fatalf("night %d differs", night)
		}
	}
	if len(bases) < 2 || len(bases) > 3 {
		t.Errorf("%d full copies in 60 nights of a rolling window; want 2 or 3", len(bases))
	}
}
