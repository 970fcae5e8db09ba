package nn

import (
	"math"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

const (
	shardRows      = 32 // enough to repay fetching the weights, few enough to stay in cache
	maxShards      = 16
	heavyBatch     = 1 << 19 // activations that repay waking a second thread
	maxShardFloats = 1 << 26 // that one thread holds
)

// shardCount depends on the shape alone.
func shardCount(cfg Config, batch int) int {
	shards := min(batch/shardRows, maxShards)
	if batch >= shardRows/2 && batch > cfg.rowsWithin(heavyBatch) {
		shards = max(shards, 2)
	}
	return max(shards, ceilDiv(batch, cfg.rowsWithin(maxShardFloats)))
}

// A batcher finds the loss and gradient of each step's batch. The shards, and the
// order in which their gradients are added, do not depend on the number of threads.
type batcher struct {
	*Training
	net      *weightSet
	packed   packedWeights
	shards   int
	workers  []shardWorker
	gradient []float32
	wave     []shardResult // of the shards that run before any is added up
	asksMiss bool          // while miss runs
}

type shardResult struct {
	loss     float64
	gradient []float32
}

// A shardWorker is one thread's instance of a network in training.
type shardWorker interface {
	// differentiate returns the shard's part of the loss, and replaces its gradient.
	differentiate(s shard) float64
}

// A shard is the rows of one step from one up to another.
type shard struct {
	step, from, to int
	seed           uint64
	gradient       []float32
	done           <-chan struct{}
	miss           bool // asks for its part of [batcher.miss] in place of the loss
}

type workerMaker func(packed packedWeights, rows int) (shardWorker, error)

func newBatcher(net *weightSet, t *Training, shards int, newWorker workerMaker) (*batcher, error) {
	b := &batcher{Training: t, net: net, packed: net.newPacked(), shards: shards, gradient: kernel.Floats(net.layout.size)}
	b.wave = make([]shardResult, min(b.shards, maxShards))
	for range min(threadCount(t.Threads), len(b.wave)) {
		w, err := newWorker(b.packed, ceilDiv(t.Batch, b.shards))
		if err != nil {
			return nil, err
		}
		b.workers = append(b.workers, w)
	}
	if len(b.workers) == 1 {
		b.wave = b.wave[:1]
	}
	return b, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// differentiate sets b.gradient and returns the loss. Once done is closed, both
// are meaningless.
func (b *batcher) differentiate(done <-chan struct{}, step int) (loss float64) {
	b.packed.pack(b.net.weights, true)
	total := kernel.Vector(b.gradient)
	for first := 0; first < b.shards; first += len(b.wave) {
		wave := b.wave[:min(len(b.wave), b.shards-first)]
		if len(wave) == 1 {
			b.runShard(b.workers[0], &wave[0], done, step, first)
		} else {
			b.runWave(wave, done, step, first)
		}
		for i, result := range wave {
			loss += result.loss
			if first+i > 0 {
				b.net.isa.Add(total, total, kernel.Vector(result.gradient))
			}
		}
	}
	for _, p := range b.net.layout.all {
		if p.perGate {
			p.keepDiagonal(b.gradient)
		}
	}
	return loss
}

// miss returns the mean of log(1 + |error|) of the point predictions that some weights make for a
// step's batch. Unlike a loss, it is not excused by a wide spread, nor decided by a few rows.
func (b *batcher) miss(weights []float32, step int) float64 {
	own := cloneFloats(b.net.weights)
	copy(b.net.weights, weights)
	b.asksMiss = true
	miss := b.differentiate(nil, step)
	b.asksMiss = false
	copy(b.net.weights, own)
	return miss
}

func logError(predicted, target float32) float64 {
	return math.Log1p(math.Abs(float64(predicted - target)))
}

func (b *batcher) runWave(wave []shardResult, done <-chan struct{}, step, first int) {
	share(len(b.workers), len(wave), func(thread, i int) { b.runShard(b.workers[thread], &wave[i], done, step, first+i) })
}

// runShard leaves the first shard's gradient in b.gradient, which saves a sum.
func (b *batcher) runShard(w shardWorker, result *shardResult, done <-chan struct{}, step, index int) {
	s := shard{step, index * b.Batch / b.shards, (index + 1) * b.Batch / b.shards, mix(mix(b.Seed, 0), step), b.gradient, done, b.asksMiss}
	if index > 0 {
		if result.gradient == nil {
			result.gradient = kernel.Floats(len(b.gradient))
		}
		s.gradient = result.gradient
	}
	select {
	case <-done:
	default:
		result.loss = w.differentiate(s)
	}
}
