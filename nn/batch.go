package nn

import (
	"runtime"
	"sync"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// A batch is split into shards of at least shardRows rows, and at most maxShards
// of them unless they would outgrow maxShardFloats of activations. One thread
// gains too: a shard's activations stay in cache.
var (
	shardRows      = 32
	maxShards      = 16
	maxShardFloats = 1 << 26
)

// A batcher finds the loss and gradient of each step's batch. The shards, and the
// order in which their gradients are added, do not depend on the number of threads.
type batcher struct {
	*Training
	net      *Network
	packed   packedWeights
	shards   int
	workers  []*shardWorker
	gradient []float32
}

type shardWorker struct {
	*loss
	ownGradient []float32
}

func newBatcher(net *Network, t *Training) (*batcher, error) {
	b := &batcher{Training: t, net: net, packed: newPackedWeights(net), gradient: kernel.Floats(net.layout.size)}
	b.shards = max(min(t.Batch/shardRows, maxShards), ceilDiv(t.Batch, net.cfg.rowsWithin(maxShardFloats)))
	rows := ceilDiv(t.Batch, b.shards)
	for range min(threadCount(t.Threads), b.shards) {
		w := newWorker(net, rows, net.cfg.Dropout)
		shard := &shardWorker{loss: newLoss(w, t.Batch)}
		if b.shards > 1 {
			shard.ownGradient = kernel.Floats(net.layout.size)
		}
		if err := w.build(net.layout, b.packed, rows, shard.loss); err != nil {
			return nil, err
		}
		b.workers = append(b.workers, shard)
	}
	return b, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func threadCount(threads int) int {
	if threads > 0 {
		return threads
	}
	return runtime.GOMAXPROCS(0)
}

// differentiate sets b.gradient and returns the loss. Once done is closed, both
// are meaningless.
func (b *batcher) differentiate(done <-chan struct{}, step int) (loss float64) {
	b.packed.pack(b.net.weights, true)
	total := kernel.Vector(b.gradient)
	for first := 0; first < b.shards; first += len(b.workers) {
		wave := b.workers[:min(len(b.workers), b.shards-first)]
		if len(wave) == 1 {
			b.runShard(wave[0], done, step, first)
		} else {
			inParallel(len(wave), func(i int) { b.runShard(wave[i], done, step, first+i) })
		}
		for i, w := range wave {
			loss += w.total
			if first+i > 0 {
				b.net.isa.Add(total, total, kernel.Vector(w.gradient))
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

func (b *batcher) runShard(w *shardWorker, done <-chan struct{}, step, shard int) {
	w.done, w.gradient, w.rows = done, w.ownGradient, w.rows[:0]
	if shard == 0 {
		w.gradient = b.gradient
	}
	if w.cancelled() {
		return
	}
	seed := mix(mix(b.Seed, 0), step)
	from, to := shard*b.Batch/b.shards, (shard+1)*b.Batch/b.shards
	for row := from; row < to; row++ {
		b.Fill(step, row, w.example(row-from))
		w.addRow(row-from, mix(seed, row))
	}
	clear(w.gradient)
	kernel.FlushingDenormals(func() {
		w.runExamples(to - from)
		w.runRows()
	})
}

// inParallel calls f(0) to f(n−1), the first on this goroutine, and waits.
func inParallel(n int, f func(i int)) {
	var others sync.WaitGroup
	for i := 1; i < n; i++ {
		others.Go(func() { f(i) })
	}
	f(0)
	others.Wait()
}
