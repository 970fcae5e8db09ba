package nn

import (
	"sync"

	"gorgonia.org/tensor"
)

// A session is what a voter keeps from one vote to the next, since packing its weights and
// building a graph cost more than a few ballots do.
type session struct {
	pack   sync.Once
	packed packedWeights
	// Idle tellers, which the garbage collector may take.
	plain, dropping sync.Pool
}

func (s *session) idle(d Dropout) *sync.Pool {
	if d.Rate > 0 {
		return &s.dropping
	}
	return &s.plain
}

// borrowTeller returns a teller for the caller alone, until it calls returnTeller.
func (v *Voter) borrowTeller(dropout Dropout) (*teller, error) {
	s := v.session
	if t, ok := s.idle(dropout).Get().(*teller); ok {
		return t, nil
	}
	s.pack.Do(func() {
		s.packed = v.newPacked()
		s.packed.pack(v.weights, false)
	})
	return newTeller(v, s.packed, ballotsTogether, dropout, nil)
}

func (v *Voter) returnTeller(t *teller) { v.session.idle(t.dropout).Put(t) }

// SetWeights replaces the weights with tensors such as Weights returns, in any order. After an
// error the voter is unchanged.
func (v *Voter) SetWeights(tensors []Tensor) error {
	v.session = new(session)
	return v.weightSet.SetWeights(tensors)
}

// SetDenseWeights is SetWeights for Gorgonia tensors of float32, which may be views.
func (v *Voter) SetDenseWeights(weights map[string]*tensor.Dense) error {
	v.session = new(session)
	return v.weightSet.SetDenseWeights(weights)
}
