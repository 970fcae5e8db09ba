package nn

import (
	"math"
	"slices"
	"testing"
)

const benchViews, benchBallots = 6, 256

// fullBallots returns a fill that copies from a table, so that the network is all that is timed.
func fullBallots() func(i int, b *Ballot) {
	table := make([]Ballot, benchBallots)
	for i := range table {
		table[i].Views = make([]View, 0, MaxViews)
		fillBallot(i, &table[i])
		table[i].Views[0].Count = Analogs
		table[i].Views = slices.Repeat(table[i].Views[:1], benchViews)
	}
	return func(i int, b *Ballot) {
		views := b.Views
		*b = table[i]
		b.Views = views[:copy(views[:MaxViews], table[i].Views)]
	}
}

// voterFlops counts the products of one full ballot: those that passes share, and those of each.
func voterFlops(v *Voter, training bool) (shared, perPass float64) {
	count := func(rows int, parameters ...*parameter) (sum float64) {
		for _, p := range parameters {
			sum += productFlops(p, rows, training)
		}
		return sum
	}
	p := v.parts
	shared = count(benchViews*Analogs, p.cell.input) + count(benchViews*(Analogs-1), p.cell.recurrent) + count(benchViews, p.view, p.viewOut)
	return shared, count(benchViews*Analogs, p.vote) + count(benchViews, p.advice) + count(1, p.pool, p.think, p.thinkOut, p.back, p.head, p.output)
}

// BenchmarkVoter times a step of training, and four passes, on one core.
func BenchmarkVoter(b *testing.B) {
	const passes = 4
	voter, fill := must(NewVoter(VoterConfig{Rate: 0.05, Precision: BFloat16}, 1)), fullBallots()
	b.Run("train", func(b *testing.B) {
		trainer := must(NewVoterTrainer(voter, randomTraining(math.MaxInt32, benchBallots), func(_, row int, b *Ballot) { fill(row, b) }))
		for b.Loop() {
			must(0, trainer.Run(b.Context(), trainer.Step()+1, nil))
		}
		shared, perPass := voterFlops(voter, true)
		report(b, voter.weightSet, benchBallots*(shared+perPass))
		b.ReportMetric(float64(b.N*benchBallots)/b.Elapsed().Seconds(), "ballots/s")
	})
	b.Run("vote", func(b *testing.B) {
		voting := Voting{
			Ballots: benchBallots, Passes: passes, Threads: 1, Emit: func(int, [][]Verdict) {},
			Fill: func(i int, b *Ballot) uint64 { fill(i, b); return uint64(i) },
		}
		for b.Loop() {
			must(0, Vote(b.Context(), []*Voter{voter}, voting))
		}
		shared, perPass := voterFlops(voter, false)
		report(b, voter.weightSet, benchBallots*(shared+passes*perPass))
	})
}
