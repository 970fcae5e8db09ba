package nn

import (
	"cmp"
	"slices"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// maxProposal keeps a wild proposal with a tiny weight from deciding a vote.
const maxProposal = 2000

// lateGain lets the weights of late facts, which start at zero, grow within a brief tuning.
const lateGain = 6

// A teller is one thread's instance of a voter: its graph and all its buffers.
//
// Its layers have a row either for each ballot or for each view. Views are sorted by falling
// length, so that each step of the recurrent layer runs on only those that have begun.
type teller struct {
	engine
	dropout Dropout
	ballots []Ballot // those in hand; its capacity is the most
	seeds   []uint64

	viewRows [][]int // [ballot][view]
	ballotOf []int   // [view row]
	lengths  []int   // [view row]
	begun    [Analogs]int

	tokens, about, facts input
	proposals            input
	viewMask, ballotMask *kernel.Noise

	shared, perPass program
	election        *election
	head            *value
	shaped          kernel.Matrix // the exponentials of the head
}

// newTeller returns a teller that trains if it has a loss, and otherwise predicts.
func newTeller(v *Voter, packed packedWeights, ballots int, dropout Dropout, loss *verdictLoss) (*teller, error) {
	t := &teller{
		engine: engine{ISA: v.isa, training: loss != nil}, dropout: dropout,
		ballots: make([]Ballot, ballots), seeds: make([]uint64, ballots), viewRows: make([][]int, ballots),
		shaped: kernel.NewMatrix(ballots, headOutputs),
	}
	building.Lock()
	defer building.Unlock()
	b := stacker{newGraph(v.isa), &t.engine, packed}
	head, votes := t.layOut(b, v)
	t.perPass = b.compile(head.node)
	t.head = b.values[head.node]
	if loss == nil {
		return t, b.unknown
	}
	loss.teller, loss.dHead, loss.dVotes = t, head.buffer(), votes.buffer()
	gradients, err := b.gradients(b.addLayer(loss, 1, 1, head.node, votes.node))
	t.perPass = append(t.perPass, b.compile(gradients...)...)
	return t, cmp.Or(err, b.unknown)
}

// layOut builds the graph, and compiles the part that comes before any dropout.
func (t *teller) layOut(b stacker, v *Voter) (head, votes signal) {
	p, ballots := v.parts, len(t.ballots)
	views := ballots * MaxViews
	tokens := b.input("tokens", &t.tokens, Shape{Analogs, tokenWidth}, views)
	b.input("proposals", &t.proposals, Shape{Analogs, Proposals}, views)
	b.input("about", &t.about, Shape{1, About}, views)
	facts := b.input("facts", &t.facts, Shape{1, Facts}, ballots)
	drop := func(x signal, noise **kernel.Noise) signal {
		if t.dropout.Rate == 0 {
			return x
		}
		*noise = kernel.NewNoise(x.rows, x.width)
		return b.then(x, &dropout{b.engine, (*noise).Mask, x.buffer()}, x.node)
	}

	cell := newRecurrent(b.engine, v.cfg.Cell, p.cell, Analogs, views, true)
	cell.chunk = 1
	states := b.then(tokens.withWidth(voterUnits), cell, tokens.node, b.parameter(b.packed[p.cell.input]), b.parameter(b.packed[p.cell.recurrent]))
	x := signal{steps: 1, rows: views, width: p.view.inputs}
	x = b.then(x, &summary{t, x.buffer(), t.gradientBuffer(states)}, states.node)
	x = b.dense(b.gelu(b.dense(x, p.view)), p.viewOut)
	t.shared = b.compile(x.node)

	x = drop(x, &t.viewMask)
	whole := facts.withWidth(p.pool.inputs)
	whole = b.then(whole, &pool{t, whole.buffer(), t.gradientBuffer(x), make([]float32, views)}, x.node)
	whole = b.gelu(b.dense(whole, p.pool))
	thought := b.dense(b.gelu(b.dense(whole, p.think)), p.thinkOut)
	whole = drop(b.then(whole, &residual{b.engine, whole.buffer(), t.gradientBuffer(whole)}, whole.node, thought.node), &t.ballotMask)

	back := b.dense(whole, p.back)
	advice := b.dense(b.gelu(b.then(x, &broadcast{t, x.buffer(), t.gradientBuffer(back)}, x.node, back.node)), p.advice)
	votes = whole.withWidth(kernel.Votes)
	t.election = newElection(t, states, advice, votes)
	votes = b.then(votes, t.election, states.node, advice.node, b.parameter(b.packed[p.vote]))

	head = whole.withWidth(p.head.inputs)
	head = b.then(head, &outlook{t, head.buffer(), t.gradientBuffer(votes)}, whole.node, votes.node)
	return b.dense(b.gelu(b.dense(head, p.head)), p.output), votes
}

// gradientBuffer is empty unless the teller trains.
func (t *teller) gradientBuffer(s signal) sequence {
	if !t.training {
		return sequence{}
	}
	return s.buffer()
}

// take fills so many ballots.
func (t *teller) take(ballots int, fill func(i int, b *Ballot) (seed uint64)) {
	t.ballots = t.ballots[:ballots]
	for i := range t.ballots {
		t.ballots[i].Views = slices.Grow(t.ballots[i].Views[:0], MaxViews)
		t.seeds[i] = fill(i, &t.ballots[i])
	}
}

// runShared sorts the views into rows, and does what all passes have in common.
func (t *teller) runShared() {
	clear(t.begun[:])
	for _, b := range t.ballots {
		for i := range b.Views {
			t.begun[Analogs-b.Views[i].Count]++
		}
	}
	var next [Analogs]int // the next row for the views that begin at each step
	for step := 1; step < Analogs; step++ {
		next[step] = t.begun[step-1]
		t.begun[step] += t.begun[step-1]
	}
	rows := t.begun[Analogs-1]
	t.ballotOf, t.lengths = slices.Grow(t.ballotOf[:0], rows)[:rows], slices.Grow(t.lengths[:0], rows)[:rows]
	for _, in := range []*input{&t.tokens, &t.proposals} {
		in.resize(rows)
		in.sequence.begun = t.begun[:]
	}
	t.about.resize(rows)
	t.facts.resize(len(t.ballots))
	for i := range t.ballots {
		b := &t.ballots[i]
		t.viewRows[i] = t.viewRows[i][:0]
		for j := range b.Views {
			row := &next[Analogs-b.Views[j].Count]
			t.place(&b.Views[j], *row)
			t.viewRows[i], t.ballotOf[*row], t.lengths[*row] = append(t.viewRows[i], *row), i, b.Views[j].Count
			*row++
		}
		t.Squash(t.facts.sequence.Slice(i, 1), kernel.Vector(b.Facts[:]))
		for j := Facts - LateFacts; j < Facts; j++ {
			t.facts.sequence.Row(i)[j] *= lateGain
		}
	}
	t.shared.run(&t.engine)
}

func (t *teller) place(v *View, row int) {
	first := Analogs - v.Count
	t.Tokenise(t.proposals.sequence.across(row).Slice(first, v.Count), t.tokens.sequence.across(row).Slice(first, v.Count),
		kernel.Blocks(v.Proposals[first:]), kernel.Vector(v.Centres[:]), kernel.Blocks(v.Notes[first:]), maxProposal)
	t.Squash(t.about.sequence.Slice(row, 1), kernel.Vector(v.About[:]))
}

// runPass follows runShared. Each pass number has masks of its own.
func (t *teller) runPass(pass int) {
	if t.dropout.Rate > 0 {
		for i := range t.ballots {
			seed := mix(t.seeds[i], pass)
			t.ballotMask.SetKey(i, uint32(seed))
			for j, row := range t.viewRows[i] {
				t.viewMask.SetKey(row, uint32(mix(seed, t.ballots[i].Views[j].Kind)))
			}
		}
		t.drawMask(t.viewMask, len(t.ballotOf), t.dropout)
		t.drawMask(t.ballotMask, len(t.ballots), t.dropout)
	}
	t.perPass.run(&t.engine)
}
