package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// requests has four weeks of a site's hourly traffic, with a spike, an outage and some hours without values.
func requests() []byte {
	rng := rand.New(rand.NewPCG(6, 6))
	table := bytes.NewBufferString("time,requests\n")
	for hour := range 28 * 24 {
		usual := 1000 - 400*math.Cos(2*math.Pi*float64(hour-2)/24)
		cell := fmt.Sprintf("%.0f", usual*(1+0.03*rng.NormFloat64()))
		switch {
		case hour == 14*24+3:
			cell = fmt.Sprintf("%.0f", 2*usual)
		case hour >= 19*24+10 && hour < 19*24+19:
			cell = "0"
		case hour >= 25*24 && hour < 25*24+16:
			cell = ""
		}
		fmt.Fprintf(table, "%s,%s\n", date(0).Add(time.Duration(hour)*time.Hour).Format("2006-01-02 15:04"), cell)
	}
	return table.Bytes()
}
