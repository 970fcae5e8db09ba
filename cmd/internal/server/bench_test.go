package server_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/server"
)

// BenchmarkRequest forecasts a year of days. With the naive model, nearly all the time is the request's own.
func BenchmarkRequest(b *testing.B) {
	year := "ds,y\n"
	for day := range 365 {
		at := time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC)
		year += fmt.Sprintf("%s,%.1f\n", at.Format(time.DateOnly), 200+40*math.Sin(2*math.Pi*float64(day)/7)+float64(day/5+day*day*day%23))
	}
	s := must(server.New(b.Context(), cli.Served()))
	for name, query := range map[string]string{"pretrained": "set=train.tune=false", "naive": "model=naive"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				w := httptest.NewRecorder()
				s.ServeHTTP(w, httptest.NewRequestWithContext(b.Context(), http.MethodPost, "http://localhost/v1/forecast?horizon=28&"+query, strings.NewReader(year)))
				if w.Code != http.StatusOK {
					b.Fatal(w.Body)
				}
			}
		})
	}
}
