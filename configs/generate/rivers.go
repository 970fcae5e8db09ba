package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// rivers has a year of a river's daily flow at two gauges. Water takes three days from one to the other.
func rivers() []byte {
	const year, lag = 365, 3
	rng, flow := rand.New(rand.NewPCG(6, 6)), make([]float64, lag+year)
	for day := 1; day < len(flow); day++ {
		flow[day] = 0.9*flow[day-1] + 0.15*rng.NormFloat64()
	}
	table := bytes.NewBufferString("date,gauge,flow\n")
	for day := range year {
		text := date(days - year + day).Format(time.DateOnly)
		fmt.Fprintf(table, "%s,upper,%.1f\n", text, 100*math.Exp(flow[day+lag]))
		fmt.Fprintf(table, "%s,lower,%.1f\n", text, 140*math.Exp(flow[day]+0.02*rng.NormFloat64()))
	}
	return table.Bytes()
}
