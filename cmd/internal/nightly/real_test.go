package nightly

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

// An export is real daily data, which is delivered one night at a time.
type export struct {
	name, file, first, settings string
	date, target                int // columns
	ids                         []int
}

var exports = []export{
	{"pasta", "real/pasta.csv.gz", "2017-10-25", "", 0, 3, []int{2}},
	{"online-retail", "real/online-retail.csv.gz", "2011-05-01", ", gaps: zero", 1, 2, []int{0}},
	{"bikes", "files/bike-day.csv", "2011-10-25", "", 1, 15, nil},
	{"births", "files/us-births.csv", "1987-10-25", "", 0, 1, nil},
}

func (e export) rows(s *site) [][]string {
	file, err := os.Open(testenv.RealData(s, e.file))
	s.check(err)
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(e.file, ".gz") {
		text = must(gzip.NewReader(file))
	}
	return must(csv.NewReader(text).ReadAll())[1:]
}

// delivery returns a night's file, with up to three years of rows. The newest day's values are up to a
// fifth short, and for two weeks a tenth are off by up to 30%. One in fifty of the newest rows is late.
func (e export) delivery(s *site, rows [][]string, night time.Time) string {
	var file strings.Builder
	file.WriteString("unique_id,ds,y\n")
	for i, row := range rows {
		age := int(night.Sub(must(time.Parse(time.DateOnly, row[e.date]))).Hours() / 24)
		if age < 0 || age > 3*365 {
			continue
		}
		id, y, random := "all", s.number(row[e.target]), rand.New(rand.NewPCG(uint64(i), 1))
		for _, column := range e.ids {
			id = row[column]
		}
		if off, settles := 0.6*random.Float64()-0.3, random.IntN(140); settles < 14 && age <= settles {
			y *= 1 + off
		}
		if age == 0 {
			y *= 1 - 0.2*random.Float64()
		}
		if age > 0 || random.IntN(50) > 0 {
			fmt.Fprintf(&file, "%s,%s,%v\n", id, row[e.date], math.Round(y))
		}
	}
	return file.String()
}

// BenchmarkOrdinaryNights counts, and does not time, what 100 nights of real data with late
// revisions make of a job. It fails if one is refused. Run it with -benchtime 1x -v.
func BenchmarkOrdinaryNights(b *testing.B) {
	for _, e := range exports {
		for _, model := range [][2]string{{"default", ""}, {"seasonal-naive", baseline}} {
			b.Run(e.name+"/"+model[0], func(b *testing.B) {
				s := newSite(b, model[1]+"data: {path: data.csv"+e.settings+"}\nforecast: {horizon: 14}\n")
				rows, counts := e.rows(s), map[string]float64{}
				for night := range 100 {
					day := must(time.Parse(time.DateOnly, e.first)).AddDate(0, 0, night)
					s.waited = time.Duration(night) * 24 * time.Hour
					got := s.night(e.delivery(s, rows, day))
					for name, count := range map[string]float64{
						"need-a-look": check.OneIf[float64](got.Status != record.Healthy), "set-aside": float64(len(got.SetAside)), "revised": float64(got.Revised) * check.OneIf[float64](got.Changed),
						"trained": check.OneIf[float64](got.Trained), "promoted": check.OneIf[float64](got.Promoted), "on-a-rule": check.OneIf[float64](got.Rule != ""),
					} {
						counts[name] += count
					}
					if got.Status != record.Healthy {
						b.Log(day.Format(time.DateOnly), got.Concerns, slices.Clip(got.LookAt[:min(len(got.LookAt), 1)]))
					}
					if got.Trained && got.Training.Gate != nil {
						b.Log(day.Format(time.DateOnly), got.Training.Verdict)
					}
				}
				for name, count := range counts {
					b.ReportMetric(count, name)
				}
			})
		}
	}
}
