package nn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// Predicting says what to ask of some attention networks.
type Predicting struct {
	Sets    int
	Passes  int // of each network over each set; 0 means one pass with dropout off
	Threads int // 0 means all cores

	// Fill writes set i, apart from what only training reads, and returns the seed of its
	// masks. A set's estimates depend on its inputs and seed alone. Fill, Emit and Shares are
	// called concurrently for different sets.
	Fill func(i int, b *Set) (seed uint64)
	// Emit receives [network][pass], valid until it returns.
	Emit func(i int, estimates [][]Estimate)
	// Shares, unless nil, receives each row's attention weight for the mean, averaged over all networks
	// and passes, as [view][row].
	Shares func(i int, shares [][]float32)
}

// Predict makes passes over sets with dropout on. The networks, whose sizes are equal, share each set, and a network's
// passes share one run of its recurrent layer. A network's later calls reuse what its first prepared.
func Predict(ctx context.Context, networks []*Attention, s Predicting) error {
	switch {
	case s.Sets < 0 || s.Passes < 0 || s.Passes > maxBatch || len(networks) == 0:
		return fmt.Errorf("%d networks cannot make %d passes over %d sets", len(networks), s.Passes, s.Sets)
	case s.Fill == nil || s.Emit == nil:
		return errors.New("predicting needs both Fill and Emit")
	case s.Sets == 0:
		return ctx.Err()
	}
	group := min(s.Sets, setsTogether)
	groups := ceilDiv(s.Sets, group)
	threads := make([]thread, min(threadCount(s.Threads), groups))
	for n, v := range networks {
		dropout := v.cfg.dropout()
		if s.Passes == 0 {
			dropout = Dropout{}
		}
		for i := range threads {
			st := &threads[i]
			if n > 0 && v.session == networks[n-1].session && (st.members[n-1].dropout.Rate > 0 || dropout.Rate == 0) {
				st.members = append(st.members, member{st.members[n-1].attentionWorker, dropout})
				continue
			}
			t, err := v.borrowWorker(dropout)
			if err != nil {
				return err
			}
			// A thread's workers all read its first one's sets, so each gets its own back.
			defer func(sets []*Set, seeds []uint64) {
				t.sets, t.seeds, t.done = sets, seeds, nil
				v.returnWorker(t)
			}(t.sets, t.seeds)
			t.done, st.members = ctx.Done(), append(st.members, member{t, dropout})
		}
	}
	share(len(threads), groups, func(n, i int) {
		if ctx.Err() == nil {
			threads[n].predict(&s, i*group, min(group, s.Sets-i*group))
		}
	})
	return ctx.Err()
}

// A member is a network on one thread. Those with the same weights share a worker.
type member struct {
	*attentionWorker
	dropout Dropout
}

// A thread is one of those of Predict.
type thread struct {
	members   []member
	estimates []Estimate // [set][network][pass]
	emitted   [][]Estimate
	shares    [][][]float32 // [set][view][row]
}

// predict emits count sets from the first on.
func (st *thread) predict(s *Predicting, first, count int) {
	lead, networks, passes := st.members[0], len(st.members), max(s.Passes, 1)
	lead.take(count, func(i int, b *Set) uint64 { return s.Fill(first+i, b) })
	st.estimates = slices.Grow(st.estimates[:0], count*networks*passes)[:count*networks*passes]
	if s.Shares != nil {
		st.shares = make([][][]float32, count)
		for i, set := range lead.sets {
			st.shares[i] = slices.Collect(slices.Chunk(make([]float32, len(set.Views)*lead.Rows), lead.Rows))
		}
	}
	for network, m := range st.members {
		t := m.attentionWorker
		t.sets, t.seeds, t.dropout = lead.sets, lead.seeds, m.dropout
		follows := network > 0 && t == st.members[network-1].attentionWorker
		kernel.FlushingDenormals(func() {
			if !follows {
				t.runShared()
			}
			for pass := range passes {
				// A pass without dropout would only repeat one before it.
				if t.dropout.Rate > 0 || pass == 0 && (!follows || st.members[network-1].dropout.Rate > 0) {
					t.runPass(network*maxBatch + pass)
				}
				if t.cancelled() {
					return
				}
				t.shape(t.head.sequence.Matrix)
				for i := range count {
					st.estimates[(i*networks+network)*passes+pass] = t.estimate(i, t.head.sequence.Row(i))
				}
				if s.Shares != nil {
					t.pooling.addShares(st.shares, 1/float32(networks*passes))
				}
			}
		})
	}
	st.emit(s, first, count)
}

func (st *thread) emit(s *Predicting, first, count int) {
	lead, networks, passes := st.members[0], len(st.members), max(s.Passes, 1)
	for i := 0; i < count && !lead.cancelled(); i++ {
		st.emitted = slices.AppendSeq(st.emitted[:0], slices.Chunk(st.estimates[i*networks*passes:][:networks*passes], passes))
		s.Emit(first+i, st.emitted)
		if s.Shares != nil {
			s.Shares(first+i, st.shares[i])
		}
	}
}
