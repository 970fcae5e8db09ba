package nn_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/plume-forecast/plume/nn"
)

// A network learns the next value of a sine wave from the eight before it.
func Example() {
	net, err := nn.New(nn.Config{
		Hidden:  []int{16},
		Encoder: nn.Shape{Steps: 8, Width: 1},
		Decoder: nn.Shape{Steps: 1, Width: 1},
		Outputs: 1,
		Dropout: nn.Dropout{Rate: 0.05, Output: true},
	}, 1)
	if err != nil {
		log.Fatal(err)
	}
	window := func(phase float64, ex *nn.Example) {
		for t := range ex.Encoder {
			ex.Encoder[t] = float32(math.Sin(phase + float64(t-8)/2))
		}
		ex.Decoder[0], ex.Offset[0] = 0, 0
		ex.Target[0], ex.Weight[0] = float32(math.Sin(phase)), 1
	}

	const steps, batch = 300, 16
	trainer, err := nn.NewTrainer(net, nn.Training{
		Steps: steps, Batch: batch, LearningRate: nn.OneCycle(0.02, steps), Clip: 1,
		Fill: func(step, row int, ex *nn.Example) { window(float64(step*batch+row), ex) },
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := trainer.Run(context.Background(), steps, nil); err != nil {
		log.Fatal(err)
	}

	err = trainer.Network().Sample(context.Background(), nn.Sampling{
		Examples: 1, Passes: 200,
		Fill: func(_ int, ex *nn.Example) uint64 {
			window(math.Pi/6, ex)
			return 1
		},
		Emit: func(_ int, means, _ []float32) {
			var sum float32
			for _, mean := range means {
				sum += mean
			}
			fmt.Printf("sin(π/6) is about %.1f\n", sum/float32(len(means)))
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: sin(π/6) is about 0.5
}

func ExampleNetwork_Weights() {
	net, err := nn.New(nn.Config{
		Cell: nn.GRU, Hidden: []int{10}, Encoder: nn.Shape{Steps: 3, Width: 1}, Outputs: 1, Loss: nn.MSE,
	}, 1)
	if err != nil {
		log.Fatal(err)
	}
	for _, tensor := range net.Weights() {
		fmt.Println(tensor.Name, tensor.Shape)
	}
	// Output:
	// encoder.0.input.weight [1 30]
	// encoder.0.input.bias [30]
	// encoder.0.recurrent.weight [10 30]
	// head.output.weight [10 1]
	// head.output.bias [1]
}
