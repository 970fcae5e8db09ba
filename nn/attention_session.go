package nn

import (
	"sync"

	"gorgonia.org/tensor"
)

// A session is what a network keeps from one prediction to the next, since packing its weights and
// building a graph cost more than a few sets do.
type session struct {
	pack   sync.Once
	packed packedWeights
	// Idle workers, which the garbage collector may take.
	plain, dropping sync.Pool
}

func (s *session) idle(dropping bool) *sync.Pool {
	if dropping {
		return &s.dropping
	}
	return &s.plain
}

// borrowWorker returns a worker for the caller alone, until it calls returnWorker.
func (v *Attention) borrowWorker(dropout Dropout) (*attentionWorker, error) {
	s := v.session
	if t, ok := s.idle(dropout.Rate > 0).Get().(*attentionWorker); ok {
		return t, nil
	}
	s.pack.Do(func() {
		s.packed = v.newPacked()
		s.packed.pack(v.weights, false)
	})
	return newAttentionWorker(v, s.packed, setsTogether, dropout, nil)
}

func (v *Attention) returnWorker(t *attentionWorker) { v.session.idle(t.viewMask != nil).Put(t) }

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
