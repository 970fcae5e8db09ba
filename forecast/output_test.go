package forecast

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
)

// tabled is a forecast of steps 4 and 5 in which every number is different.
func tabled() Forecast {
	return Forecast{
		ID: "a,b/007", Keys: []string{"a,b", "007"}, Method: "lstm",
		Timeline: data.FromValues("", nil).Series[0].Timeline.Shift(3),
		Mean:     []float64{1e9 + 0.25, 20}, Minimum: math.Inf(-1),
		VarDropout: []float64{1, 3}, VarMembers: []float64{2, 4}, VarNoise: []float64{6, 9},
		Intervals: []Interval{
			{Level: 80, Lo: []float64{8, 18}, Hi: []float64{12, 22}},
			{Level: 97.5, Lo: []float64{7, 17}, Hi: []float64{13, 23}},
		},
	}
}

func TestTableLayouts(t *testing.T) {
	const (
		header = "unique_id,ds,plume,plume-lo-97.5,plume-lo-80,plume-hi-80,plume-hi-97.5"
		row    = `"a,b/007",4,1000000000.25,7,8,12,13`
	)
	for _, test := range []struct {
		table Table
		want  string
	}{
		{Table{IDColumns: []string{"shop", "item"}}, header + "\n" + row + "\n" + `"a,b/007",5,20,17,18,22,23` + "\n"},
		{Table{Cutoff: true}, header + ",cutoff,method\n" + row + ",3,lstm\n"},
		{
			Table{Details: true, IDColumns: []string{"shop", "method"}},
			header + ",sd,var_dropout,var_members,var_noise,method,shop,method_id\n" + row + `,3,1,2,6,lstm,"a,b",007` + "\n",
		},
		{Table{Total: 2}, header + "\n" + `"a,b/007",5,1000000020.25,`},
		{Table{Samples: 2}, "unique_id,ds,sample,value\n" + `"a,b/007",4,1,`},
	} {
		var got strings.Builder
		if err := test.table.Write(&got, data.CSV, []Forecast{tabled()}); err != nil || !strings.HasPrefix(got.String(), test.want) {
			t.Errorf("%+v: %v\n got %s\nwant %s", test.table, err, &got, test.want)
		}
	}
}

func TestATableThatCannotBeMadeWritesNothing(t *testing.T) {
	other := tabled()
	other.Intervals[0].Level = 50
	for _, test := range []struct {
		table  Table
		second Forecast
	}{
		{Table{}, other},
		{Table{Total: 3}, tabled()},
		{Table{Samples: 1 << 30}, tabled()},
		{Table{Samples: 1, Details: true}, tabled()},
	} {
		var got strings.Builder
		if err := test.table.Write(&got, data.CSV, []Forecast{tabled(), test.second}); !errors.Is(err, data.ErrInvalid) || got.Len() > 0 {
			t.Errorf("%+v: wrote %q, error %v", test.table, &got, err)
		}
	}
}

func TestADataFrameKeepsEveryDigit(t *testing.T) {
	frame, err := Table{Details: true}.DataFrame([]Forecast{tabled(), tabled()})
	if err != nil {
		t.Fatal(err)
	}
	if rows, columns := frame.Dims(); rows != 4 || columns != 12 {
		t.Fatalf("%d rows of %v", rows, frame.Names())
	}
	if mean, id := frame.Col("plume").Float()[2], frame.Col("unique_id").Records()[2]; mean != 1e9+0.25 || id != "a,b/007" {
		t.Errorf("got %v for %q", mean, id)
	}
}
