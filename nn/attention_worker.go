package nn

import (
	"cmp"
	"slices"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// maxCandidate keeps a wild candidate with a tiny weight from deciding a statistic.
const maxCandidate = 2000

// tuningOnlyGain lets the weights of tuning-only features, which start at zero, grow within a brief tuning.
const tuningOnlyGain = 6

// An attentionWorker is one thread's instance of an attention network: its graph and all its buffers.
//
// Its layers have a row either for each set or for each view. Views are sorted by falling
// length, so that each step of the recurrent layer runs on only those that have begun.
type attentionWorker struct {
	engine
	SetSizes
	dropout Dropout
	sets    []*Set // those in hand; its capacity is the most
	seeds   []uint64

	viewRows [][]int // [set][view]
	setOf    []int   // [view row]
	lengths  []int   // [view row]
	begun    []int   // [row of a view]: the views that have begun by it
	next     []int   // likewise: the next view row for those that begin at it

	tokens, viewFeatures, features input
	candidates                     input
	viewMask, setMask              *kernel.Noise

	shared, perPass program
	pooling         *pooling
	head            *value
	shaped          kernel.Matrix // the exponentials of the head
}

// newAttentionWorker returns a worker that trains if it has a loss, and otherwise predicts.
func newAttentionWorker(v *Attention, packed packedWeights, sets int, dropout Dropout, loss *attentionLoss) (*attentionWorker, error) {
	t := &attentionWorker{
		engine: engine{ISA: v.isa, training: loss != nil}, SetSizes: v.cfg.Sizes, dropout: dropout,
		begun: make([]int, v.cfg.Sizes.Rows), next: make([]int, v.cfg.Sizes.Rows),
		sets: make([]*Set, sets), seeds: make([]uint64, sets), viewRows: make([][]int, sets),
		shaped: kernel.NewMatrix(sets, headOutputs),
	}
	building.Lock()
	defer building.Unlock()
	b := stacker{newGraph(v.isa), &t.engine, packed}
	head, pooled := t.layOut(b, v)
	t.perPass = b.compile(head.node)
	t.head = b.values[head.node]
	if loss == nil {
		return t, b.unknown
	}
	loss.attentionWorker, loss.dHead, loss.dPooled = t, head.buffer(), pooled.buffer()
	gradients, err := b.gradients(b.addLayer(loss, 1, 1, head.node, pooled.node))
	t.perPass = append(t.perPass, b.compile(gradients...)...)
	return t, cmp.Or(err, b.unknown)
}

// layOut builds the graph, and compiles the part that comes before any dropout.
func (t *attentionWorker) layOut(b stacker, v *Attention) (head, pooled signal) {
	p, sets := v.parts, len(t.sets)
	views := sets * t.Views
	tokens := b.input("tokens", &t.tokens, Shape{t.Rows, t.tokenWidth()}, views)
	b.input("candidates", &t.candidates, Shape{t.Rows, Width}, views)
	b.input("view features", &t.viewFeatures, Shape{1, t.ViewFeatures}, views)
	features := b.input("features", &t.features, Shape{1, t.Features}, sets)
	drop := func(x signal, noise **kernel.Noise) signal {
		if t.dropout.Rate == 0 {
			return x
		}
		*noise = kernel.NewNoise(x.rows, x.width)
		return b.then(x, &dropout{b.engine, (*noise).Mask, x.buffer()}, x.node)
	}

	cell := newRecurrent(b.engine, v.cfg.Cell, p.cell, t.Rows, views, true)
	cell.chunk = 1
	states := b.then(tokens.withWidth(attentionUnits), cell, tokens.node, b.parameter(b.packed[p.cell.input]), b.parameter(b.packed[p.cell.recurrent]))
	x := signal{steps: 1, rows: views, width: p.view.inputs}
	x = b.then(x, &viewSummary{t, x.buffer(), t.gradientBuffer(states)}, states.node)
	x = b.dense(b.gelu(b.dense(x, p.view)), p.viewOut)
	t.shared = b.compile(x.node)

	x = drop(x, &t.viewMask)
	whole := features.withWidth(p.pool.inputs)
	whole = b.then(whole, &setSummary{t, whole.buffer(), t.gradientBuffer(x), make([]float32, views)}, x.node)
	whole = b.gelu(b.dense(whole, p.pool))
	mixed := b.dense(b.gelu(b.dense(whole, p.mix)), p.mixOut)
	whole = drop(b.then(whole, &residual{b.engine, whole.buffer(), t.gradientBuffer(whole)}, whole.node, mixed.node), &t.setMask)

	back := b.dense(whole, p.back)
	query := b.dense(b.gelu(b.then(x, &broadcast{t, x.buffer(), t.gradientBuffer(back)}, x.node, back.node)), p.query)
	pooled = whole.withWidth(kernel.Softmaxes)
	t.pooling = newPooling(t, states, query, pooled)
	pooled = b.then(pooled, t.pooling, states.node, query.node, b.parameter(b.packed[p.logits]))

	head = whole.withWidth(p.head.inputs)
	head = b.then(head, &headInput{t, head.buffer(), t.gradientBuffer(pooled)}, whole.node, pooled.node)
	return b.dense(b.gelu(b.dense(head, p.head)), p.output), pooled
}

// gradientBuffer is empty unless the worker trains.
func (t *attentionWorker) gradientBuffer(s signal) sequence {
	if !t.training {
		return sequence{}
	}
	return s.buffer()
}

// take fills so many sets.
func (t *attentionWorker) take(sets int, fill func(i int, b *Set) (seed uint64)) {
	t.sets = t.sets[:sets]
	for i := range t.sets {
		if t.sets[i] == nil {
			t.sets[i] = NewSet(t.SetSizes)
		}
		t.seeds[i] = fill(i, t.sets[i])
	}
}

// runShared sorts the views into rows, and does what all passes have in common.
func (t *attentionWorker) runShared() {
	clear(t.begun)
	for _, b := range t.sets {
		for i := range b.Views {
			t.begun[t.Rows-b.Views[i].Count]++
		}
	}
	next := t.next
	next[0] = 0
	for step := 1; step < t.Rows; step++ {
		next[step] = t.begun[step-1]
		t.begun[step] += t.begun[step-1]
	}
	rows := t.begun[t.Rows-1]
	t.setOf, t.lengths = slices.Grow(t.setOf[:0], rows)[:rows], slices.Grow(t.lengths[:0], rows)[:rows]
	for _, in := range []*input{&t.tokens, &t.candidates} {
		in.resize(rows)
		in.sequence.begun = t.begun
	}
	t.viewFeatures.resize(rows)
	t.features.resize(len(t.sets))
	for i := range t.sets {
		b := t.sets[i]
		t.viewRows[i] = t.viewRows[i][:0]
		for j := range b.Views {
			row := &next[t.Rows-b.Views[j].Count]
			t.place(&b.Views[j], *row)
			t.viewRows[i], t.setOf[*row], t.lengths[*row] = append(t.viewRows[i], *row), i, b.Views[j].Count
			*row++
		}
		t.Squash(t.features.sequence.Slice(i, 1), kernel.Vector(b.Features))
		for j := t.Features - t.TuningOnly; j < t.Features; j++ {
			t.features.sequence.Row(i)[j] *= tuningOnlyGain
		}
	}
	t.shared.run(&t.engine)
}

func (t *attentionWorker) place(v *View, row int) {
	first := t.Rows - v.Count
	tokens := t.tokens.sequence.across(row).Slice(first, v.Count)
	features := kernel.Matrix{Data: v.RowFeatures[first*t.RowFeatures:], Rows: v.Count, Cols: t.RowFeatures, Stride: t.RowFeatures}
	t.Tokenise(t.candidates.sequence.across(row).Slice(first, v.Count), tokens.Columns(0, 3*Width),
		kernel.Blocks(v.Candidates[first:]), kernel.Vector(v.Centres[:]), features.Columns(0, Width), maxCandidate)
	if more := t.RowFeatures - Width; more > 0 {
		t.Squash(tokens.Columns(3*Width, more), features.Columns(Width, more))
	}
	t.Squash(t.viewFeatures.sequence.Slice(row, 1), kernel.Vector(v.Features))
}

// runPass follows runShared. Each pass number has masks of its own.
func (t *attentionWorker) runPass(pass int) {
	if t.viewMask != nil {
		for i := range t.sets {
			seed := mix(t.seeds[i], pass)
			t.setMask.SetKey(i, uint32(seed))
			for j, row := range t.viewRows[i] {
				t.viewMask.SetKey(row, uint32(mix(seed, t.sets[i].Views[j].Kind)))
			}
		}
		t.drawMask(t.viewMask, len(t.setOf), t.dropout)
		t.drawMask(t.setMask, len(t.sets), t.dropout)
	}
	t.perPass.run(&t.engine)
}
