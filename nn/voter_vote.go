package nn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// Voting says what to put to some voters.
type Voting struct {
	Ballots int
	Passes  int // of each voter over each ballot; 0 means one pass with dropout off
	Threads int // 0 means all cores

	// Fill writes ballot i, apart from what only training reads, and returns the seed of its
	// masks. A ballot's verdicts depend on its inputs and seed alone. Fill, Emit and Shares are
	// called concurrently for different ballots.
	Fill func(i int, b *Ballot) (seed uint64)
	// Emit receives [voter][pass], valid until it returns.
	Emit func(i int, verdicts [][]Verdict)
	// Shares, unless nil, receives each analog's share of the vote for the mean, over all voters
	// and passes, as [view][row].
	Shares func(i int, shares [][Analogs]float32)
}

// Vote makes passes over ballots with dropout on. The voters share each ballot, and a voter's
// passes share one run of its recurrent layer. A voter's later votes reuse what its first set up.
func Vote(ctx context.Context, voters []*Voter, s Voting) error {
	switch {
	case s.Ballots < 0 || s.Passes < 0 || s.Passes > maxBatch || len(voters) == 0:
		return fmt.Errorf("%d voters cannot make %d passes over %d ballots", len(voters), s.Passes, s.Ballots)
	case s.Fill == nil || s.Emit == nil:
		return errors.New("voting needs both Fill and Emit")
	case s.Ballots == 0:
		return ctx.Err()
	}
	group := min(s.Ballots, ballotsTogether)
	groups := ceilDiv(s.Ballots, group)
	stations := make([]station, min(threadCount(s.Threads), groups))
	for _, v := range voters {
		dropout := v.cfg.dropout()
		if s.Passes == 0 {
			dropout = Dropout{}
		}
		for i := range stations {
			t, err := v.borrowTeller(dropout)
			if err != nil {
				return err
			}
			// A station's tellers all read its first one's ballots, so each gets its own back.
			defer func(ballots []Ballot, seeds []uint64) {
				t.ballots, t.seeds, t.done = ballots, seeds, nil
				v.returnTeller(t)
			}(t.ballots, t.seeds)
			t.done, stations[i].tellers = ctx.Done(), append(stations[i].tellers, t)
		}
	}
	share(len(stations), groups, func(thread, i int) {
		if ctx.Err() == nil {
			stations[thread].vote(&s, i*group, min(group, s.Ballots-i*group))
		}
	})
	return ctx.Err()
}

// A station is one thread of Vote, with a teller for each voter.
type station struct {
	tellers  []*teller
	verdicts []Verdict // [ballot][voter][pass]
	emitted  [][]Verdict
	shares   [][MaxViews][Analogs]float32
}

// vote emits count ballots from the first on.
func (st *station) vote(s *Voting, first, count int) {
	lead, voters, passes := st.tellers[0], len(st.tellers), max(s.Passes, 1)
	lead.take(count, func(i int, b *Ballot) uint64 { return s.Fill(first+i, b) })
	st.verdicts = slices.Grow(st.verdicts[:0], count*voters*passes)[:count*voters*passes]
	if s.Shares != nil {
		st.shares = append(st.shares[:0], make([][MaxViews][Analogs]float32, count)...)
	}
	for voter, t := range st.tellers {
		t.ballots, t.seeds = lead.ballots, lead.seeds
		kernel.FlushingDenormals(func() {
			t.runShared()
			for pass := range passes {
				if pass == 0 || t.dropout.Rate > 0 {
					t.runPass(voter*maxBatch + pass)
				}
				if t.cancelled() {
					return
				}
				t.shape(t.head.sequence.Matrix)
				for i := range count {
					st.verdicts[(i*voters+voter)*passes+pass] = t.verdict(i, t.head.sequence.Row(i))
				}
				if s.Shares != nil {
					t.election.addShares(st.shares, 1/float32(voters*passes))
				}
			}
		})
	}
	for i := 0; i < count && !lead.cancelled(); i++ {
		st.emitted = slices.AppendSeq(st.emitted[:0], slices.Chunk(st.verdicts[i*voters*passes:][:voters*passes], passes))
		s.Emit(first+i, st.emitted)
		if s.Shares != nil {
			s.Shares(first+i, st.shares[i][:len(lead.viewRows[i])])
		}
	}
}
