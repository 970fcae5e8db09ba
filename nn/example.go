package nn

// An Example is one input of a network and, when training, its target. Its
// slices belong to this package and hold stale values: overwrite every element.
// N is [Config.Values].
type Example struct {
	Encoder, Decoder []float32 // [step][width]
	Linear           []float32 // a linear map of these, starting at zero, is added to the means
	Offset           []float32 // [N]; mean = Offset + head + linear map
	LogSpread        float32   // log σ = LogSpread + head

	// The loss is Σ Weight·loss / (batch × N). A weight of 0 hides its target.
	Target, Weight []float32 // [N]

	// Counts scores this example by the negative binomial's log-likelihood:
	// the mean stands for log μ and log σ for log α, the variance is μ + αμ²,
	// and Target holds counts.
	Counts bool
}
