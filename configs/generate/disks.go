package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"time"
)

// disks returns the gigabytes in use on three disks of 500.
func disks() []byte {
	const days = 180
	rng := rand.New(rand.NewPCG(5, 5))
	table := bytes.NewBufferString("date,disk,used_gb\n")
	for _, d := range []struct {
		name         string
		used, growth float64
	}{{"db", 190, 1.35}, {"logs", 260, 0.85}, {"home", 210, 0.1}} {
		for day := range days {
			d.used += d.growth + 0.5*rng.NormFloat64()
			fmt.Fprintf(table, "%s,%s,%.1f\n", date(730+day).Format(time.DateOnly), d.name, d.used+2*rng.NormFloat64())
		}
	}
	return table.Bytes()
}
