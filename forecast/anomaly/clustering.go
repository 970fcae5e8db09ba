package anomaly

import "math"

const (
	// Independent errors show a correlation up to the first, since a forecast reacts to a spike.
	// From the second, they surely cluster.
	independent, clustered = 0.08, 0.18

	// Fewer errors than the first cannot show that they are independent, and the second are enough.
	fewestErrors, enoughErrors = 32, 96

	sizeRows = 512 // over which the usual size of an error fades
)

// A clustering measures how far large errors follow one another. Where they do, a series' highest
// peaks are its past incidents, and say little of the next. Where they come alone, the peaks are
// the tail of its noise, which will bring higher ones.
type clustering struct {
	rows, usual float64
	lately      float64 // the share of large errors in the last few rows

	// The means of: an error being large, lately before it, its square, and their product.
	large, before, square, product float64
}

func (c *clustering) add(size float64) {
	var large float64
	if size > c.usual {
		large = 1
	}
	c.rows++
	c.usual += (size - c.usual) / min(c.rows, sizeRows)
	gain := 1 / min(c.rows, memory)
	c.large += gain * (large - c.large)
	c.before += gain * (c.lately - c.before)
	c.square += gain * (c.lately*c.lately - c.square)
	c.product += gain * (large*c.lately - c.product)
	c.lately += (large - c.lately) / 2
}

// noise is 1 while the errors' sizes look independent, and 0 where they cluster.
func (c *clustering) noise() float64 {
	shown := within((c.rows-fewestErrors)/(enoughErrors-fewestErrors), 0, 1)
	variances := c.large * (1 - c.large) * (c.square - c.before*c.before)
	if variances <= 0 {
		return shown
	}
	correlation := (c.product - c.large*c.before) / math.Sqrt(variances)
	return shown * within((clustered-correlation)/(clustered-independent), 0, 1)
}
