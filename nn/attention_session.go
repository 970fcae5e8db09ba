package nn

import (
	"sync"
	"time"
	"weak"

	"gorgonia.org/tensor"
)

// A session is what a network keeps from one prediction to the next, since packing its weights and
// building a graph cost more than a few sets do.
type session struct {
	pack   sync.Once
	packed packedWeights

	plain, dropping idleWorkers
}

// idleWorkers go with their network, or once it has rested for a while. A sync.Pool would keep them
// through one more collection, and under a high GOGC a program that loads many models would grow without end.
type idleWorkers struct {
	mu      sync.Mutex
	workers []*attentionWorker
	expiry  *time.Timer
}

func (w *idleWorkers) put(t *attentionWorker) {
	const rest = time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.workers = append(w.workers, t); w.expiry != nil {
		w.expiry.Reset(rest)
		return
	}
	self := weak.Make(w)
	w.expiry = time.AfterFunc(rest, func() {
		if w := self.Value(); w != nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.workers = nil
		}
	})
}

// take returns nil if there is none.
func (w *idleWorkers) take() (t *attentionWorker) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if last := len(w.workers) - 1; last >= 0 {
		t, w.workers = w.workers[last], w.workers[:last]
	}
	return t
}

func (s *session) idle(dropping bool) *idleWorkers {
	if dropping {
		return &s.dropping
	}
	return &s.plain
}

// borrowWorker returns a worker for the caller alone, until it calls returnWorker.
func (v *Attention) borrowWorker(dropout Dropout) (*attentionWorker, error) {
	s := v.session
	if t := s.idle(dropout.Rate > 0).take(); t != nil {
		return t, nil
	}
	s.pack.Do(func() {
		s.packed = v.newPacked()
		s.packed.pack(v.weights, false)
	})
	return newAttentionWorker(v, s.packed, setsTogether, dropout, nil)
}

func (v *Attention) returnWorker(t *attentionWorker) { v.session.idle(t.viewMask != nil).put(t) }

// SetWeights replaces the weights with tensors such as Weights returns, in any order. After an
// error the network is unchanged.
func (v *Attention) SetWeights(tensors []Tensor) error {
	v.session = new(session)
	return v.weightSet.SetWeights(tensors)
}

// SetDenseWeights is SetWeights for Gorgonia tensors of float32, which may be views.
func (v *Attention) SetDenseWeights(weights map[string]*tensor.Dense) error {
	v.session = new(session)
	return v.weightSet.SetDenseWeights(weights)
}
