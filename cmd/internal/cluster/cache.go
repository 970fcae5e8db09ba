package cluster

import (
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A jobCache is what a runner keeps from one step of a job to the next.
type jobCache struct {
	folder *folder
	spec   spec

	panel     memo[shards, data.Panel]
	plan      memo[int, *meteredPlan]
	predictor memo[int, *forecast.Predictor]
}

func (c *jobCache) clear() {
	*c = jobCache{}
}

// A memo holds the last value that was made, and its key.
type memo[K comparable, V any] struct {
	key   K
	value V
	ok    bool
}

func (m *memo[K, V]) get(key K, build func() (V, error)) (V, error) {
	if m.ok && m.key == key {
		return m.value, nil
	}
	m.forget() // before the next is made, so as never to hold two
	value, err := build()
	*m = memo[K, V]{key, value, err == nil}
	return value, err
}

func (m *memo[K, V]) forget() { *m = memo[K, V]{} }
