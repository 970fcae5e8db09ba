package anomaly_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

func ExampleDetector_Detect() {
	noise, load := rand.New(rand.NewPCG(1, 1)), make([]float64, 500)
	for i := range load {
		load[i] = 50 + 20*math.Sin(2*math.Pi*float64(i)/24) + noise.NormFloat64()
	}
	load[402] = 50 // an ordinary value, at the wrong time of day

	detector := anomaly.Detector{Warmup: 200, Sensitivity: 0.1}
	detections, err := detector.Detect(context.Background(), data.FromValues("load", load))
	if err != nil {
		log.Fatal(err)
	}
	d := detections[0]
	for _, row := range d.Anomalies() {
		fmt.Printf("row %d is %v, where about %v was expected\n", row, d.Values[row], 10*math.Round(d.Expected[row]/10))
	}
	// Output: row 402 is 50, where about 30 was expected
}

func ExampleStream_Push() {
	stream, err := anomaly.Detector{Sensitivity: 0.1}.Stream(data.Panel{})
	if err != nil {
		log.Fatal(err)
	}
	noise := rand.New(rand.NewPCG(1, 1))
	for row := range 400 {
		latency := 20 + noise.NormFloat64()
		if row == 350 {
			latency = 45
		}
		result, err := stream.Push(context.Background(), data.Step(row), latency)
		if err != nil {
			log.Fatal(err)
		}
		if result.Anomaly() {
			fmt.Println("an incident starts at row", row)
		}
	}
	// Output: an incident starts at row 350
}
