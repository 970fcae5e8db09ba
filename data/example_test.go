package data_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/plume-forecast/plume/data"
)

func ExampleRead() {
	export := `Monthly sales
Month;Units
30.11.2023;1.204,5
31.01.2024;987,25
31.10.2023;1.100
`
	panel, reading, err := data.Read(context.Background(), strings.NewReader(export), "sales.csv", data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reading.Summary())
	s := panel.Series[0]
	fmt.Println(s.Values, "then", s.Timeline.At(len(s.Values)))
	// Output:
	// sales.csv: 3 rows, 1 series, monthly, 2023-10-31 to 2024-01-31, 1 missing; time "Month" (day first); target "Units" (decimal comma)
	// [1100 1204.5 NaN 987.25] then 2024-02-29
}

func ExampleNewPanel() {
	businessDays, _ := data.ParseFrequency("B")
	timeline, _ := data.NewTimeline(data.Date(2024, time.March, 7), businessDays)
	panel, err := data.NewPanel(data.Series{ID: "calls", Timeline: timeline, Values: []float64{31, 28, 35}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(panel.End(), panel.SeasonLength())
	fmt.Println(panel.Until(data.Date(2024, time.March, 9)).Series[0].Values)
	// Output:
	// 2024-03-11 5
	// [31 28]
}

func ExampleTableWriter() {
	w := data.NewTableWriter(os.Stdout, data.CSV, []data.Column{{Name: "ds", Kind: data.TimeColumn}, {Name: "y", Kind: data.NumberColumn}})
	w.Time(data.Date(2024, time.March, 1))
	w.Number(1e9 + 0.25)
	if err := w.EndRow(); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ds,y
	// 2024-03-01,1000000000.25
}

func ExampleHolidays() {
	calendar, err := data.Holidays("US")
	if err != nil {
		log.Fatal(err)
	}
	if i, ok := calendar.On(data.Date(2024, time.November, 28)); ok {
		fmt.Println(calendar.Names()[i])
	}
	// Output: Thanksgiving Day
}
