package ballot

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// A Frame relates a ballot's numbers to a series' values: value = Origin + Unit·number. The unit
// is 0 for a series that has never moved.
type Frame struct{ Origin, Unit float64 }

// Number returns a value in the frame.
func (f Frame) Number(value float64) float32 {
	if f.Unit == 0 {
		return 0
	}
	return float32(hold((value-f.Origin)/f.Unit, -1e4, 1e4))
}

// Value is the inverse of [Frame.Number].
func (f Frame) Value(number float64) float64 { return f.Origin + f.Unit*number }

// Steps holds the step of each analog of a ballot, as [view][row].
type Steps [nn.MaxViews][nn.Analogs]int

// A question is one target seen from one cutoff. Its values are plain: without their effect.
type question struct {
	*History
	ballot            *nn.Ballot
	steps             *Steps
	now, lead, target int
	seasonLead        int // the lead, rounded up to whole seasons
	logLead           float32
	found             analogs

	positive          bool
	effect, floor     float64 // at the target
	record            float64 // the highest value so far, as it would be at the target
	workdays, holiday float32

	// Of the recent past:
	centre, swing, perSwing float64
	low, high, zeros, skew  float64
	still                   float64 // the share of values that equal the median
	usual                   float64 // in the target's place in the short season
}

// Fill writes the ballot for the step that lies lead steps after the first known, which must be
// more than [History.First]. Unless steps is nil, it records the analogs there.
func (h *History) Fill(b *nn.Ballot, known, lead int, steps *Steps) Frame {
	q := question{History: h, ballot: b, steps: steps, now: known - 1, target: known - 1 + lead, floor: math.Inf(-1)}
	for !h.observed[q.now] {
		q.now--
	}
	q.lead, q.positive = q.target-q.now, !h.Signed(known)
	q.logLead = roughLog(float64(q.lead))
	if h.Effect != nil {
		q.effect = h.Effect.Ahead(q.target, known)
	}
	factor, shift := h.split(q.effect)
	if q.positive {
		q.floor = -shift
	}
	q.record = q.recordBy(q.now)
	if h.Calendar != nil {
		q.workdays, q.holiday = h.Calendar.workdays(q.target), float32(h.Calendar.holidayShare(q.target))
	}
	q.measure()
	b.Views = b.Views[:0]
	q.addViews()
	q.compareRivals()
	if h.Selective {
		q.dropMisaligned()
	}
	plain := q.chooseFrame()
	q.writeFacts(plain, factor)
	b.Zero, b.Last, b.Floor = plain.Number(-shift), plain.Number(q.plain[q.now]), -math.MaxFloat32
	b.Record = plain.Number(q.record)
	if q.positive {
		b.Floor = b.Zero
	}
	return Frame{plain.Origin*factor + shift, plain.Unit * factor}
}

// FillExample writes a ballot with its outcome's expected value, and equally likely outcomes.
func (h *History) FillExample(b *nn.Ballot, known, lead int, expected float64, outcomes ...float64) {
	frame := h.Fill(b, known, lead, nil)
	b.Expected, b.Outcomes = frame.Number(expected), 0
	for _, outcome := range outcomes {
		if frame.Unit > 0 && !math.IsNaN(outcome) {
			b.Targets[b.Outcomes] = frame.Number(outcome)
			b.Outcomes++
		}
	}
}

func (q *question) length() int { return q.now + 1 - q.first }

func (q *question) inSwings(x float64) float32 { return float32(x * q.perSwing) }

// effectScale turns a difference of effects into about so many swings.
func (q *question) effectScale() float64 {
	if q.Effect.Multiplies {
		return min(math.Abs(q.centre)*q.perSwing, 10)
	}
	return q.perSwing
}

// mean returns that of so many values up to a step, which is pulled into the known ones.
func (q *question) mean(end, width int) float64 {
	end = max(min(end, q.now), q.first) + 1
	start := max(end-width, q.first)
	return q.base + (q.sums[end]-q.sums[start])/float64(end-start)
}

// measure takes the centre and the swing of the recent past from a sample, in which the wildest
// values are held to a few times the next.
func (q *question) measure() {
	const most, wildest, reach = 48, 3, 5
	width := min(max(2*q.lead, 32, 2*q.season), q.length())
	every := (width-1)/most + 1
	if q.season > 0 {
		q.seasonLead = (q.lead + q.season - 1) / q.season * q.season
		if every > 1 && q.season%every == 0 {
			every++
		}
	}
	var buffer [most]float64
	sample := buffer[:0]
	for at := q.now; at > q.now-width; at -= every {
		sample = append(sample, q.plain[at])
		q.zeros += arith.OneIf[float64](q.Values[at] == 0)
	}
	slices.Sort(sample)
	n := float64(len(sample))
	median, limit := sample[len(sample)/2], 0.0
	for lo, hi, k := 0, len(sample)-1, 0; k < wildest && lo <= hi; k++ {
		gap := max(median-sample[lo], sample[hi]-median)
		if gap == sample[hi]-median {
			hi--
		} else {
			lo++
		}
		if gap > 0 {
			limit = reach * gap
		}
	}
	for i, y := range sample {
		sample[i] = hold(y-median, -limit, limit)
		q.centre, q.still = q.centre+sample[i]/n, q.still+arith.OneIf[float64](y == median)/n
	}
	for _, y := range sample {
		q.swing += math.Abs(y-q.centre) / n
	}
	q.skew, q.low, q.high, q.zeros = q.centre, median+sample[0], median+sample[len(sample)-1], q.zeros/n
	q.centre += median
	// A series that is still now may move again as it used to.
	if usual := q.usualMove(); usual > 0 {
		q.swing += usual*(0.05+usual/(usual+30*q.swing)) + 1e-13*math.Abs(q.centre)
		q.perSwing = 1 / q.swing
	}
	var ok bool
	if q.season > 0 {
		q.usual, ok = q.phaseMean(q.target)
	}
	if !ok {
		q.usual = q.plain[q.now]
	}
}

// smoothed marks the proposals that are means of several steps, and so agree better than steps do.
const smoothed = 1<<8 | 1<<10 | 1<<13 | 1<<15

// agreed returns an origin and a unit, in swings, from the kinds of proposal whose newest analogs
// agree best. It blends them, so that neighbouring leads get nearly the same frame.
func (q *question) agreed() (origin, unit float32) {
	const newest = 8
	// Where most values are equal, as in intermittent demand, agreement says little.
	leastUnit := float32(0.012 + 0.5*q.still*q.still*q.still*q.still)
	var weights, origins, units float64
	for i := range q.ballot.Views {
		v := &q.ballot.Views[i]
		n := min(v.Count, newest)
		scatter := (*[nn.Proposals]float32)(v.About[:])
		agreement(v.Proposals[nn.Analogs-n:], &v.Centres, scatter)
		if n == 1 || Kind(v.Kind) == Levels || Kind(v.Kind) == Siblings {
			continue
		}
		doubt := 1 + 4/float32((n-1)*(n-1)) + 1/float32(n-1) + 0.3*arith.OneIf[float32](Kind(v.Kind) == Stride)
		for j, s := range scatter {
			// Proposals that a glitch has all moved agree as well as before, but lie far off.
			if score := float64((s + leastUnit/2) * doubt * (1 + v.Centres[j]*v.Centres[j]/400)); smoothed>>j&1 == 0 {
				weight := 1 / (score * score)
				weight *= weight * weight
				weights, origins, units = weights+weight, origins+weight*float64(v.Centres[j]), units+weight*float64(s)
			}
		}
	}
	if weights == 0 {
		return q.inSwings(q.plain[q.now] - q.centre), 1 + leastUnit
	}
	return float32(origins / weights), float32(units/weights) + leastUnit
}

// chooseFrame puts all proposals in the agreed frame.
func (q *question) chooseFrame() Frame {
	origin, unit := q.agreed()
	perUnit, height := 1/unit, q.inSwings(q.centre)
	for i := range q.ballot.Views {
		v := &q.ballot.Views[i]
		for k := range v.Count {
			p, notes := &v.Proposals[nn.Analogs-1-k], &v.Notes[nn.Analogs-1-k]
			notes[noteRank], notes[noteSize], notes[noteLead] = float32(k)/4-1, (p[0]+height)*perUnit/8, q.logLead/3
			for j, x := range p {
				p[j] = (x - origin) * perUnit
			}
		}
		for _, j := range [...]int{aboutMismatch, aboutWorstMismatch} {
			v.About[j] = arith.OneIf[float32](v.About[j] > 0) * roughLog(float64(v.About[j]*perUnit+0.1))
		}
		for j, centre := range v.Centres {
			v.Centres[j] = (centre - origin) * perUnit
			v.About[aboutCentres+j/3] = v.Centres[j/3*3]
			v.About[j] = arith.OneIf[float32](v.Count > 1) * roughLog(float64(v.About[j]*perUnit+0.1))
		}
	}
	return Frame{q.centre + float64(origin)*q.swing, float64(unit) * q.swing}
}

// agreement sets the centre of each column, and its absolute deviation. One analog far from the
// rest, as after a glitch or across a shift, hardly moves either.
func agreement(rows [][nn.Proposals]float32, centres, scatter *[nn.Proposals]float32) {
	share, spreadShare := 1/float32(len(rows)), 1.1/float32(max(len(rows)-1, 1))
	for j := range centres {
		var mean, deviation float32
		for k := range rows {
			mean += rows[k][j]
		}
		mean *= share
		for k := range rows {
			deviation += arith.Abs(rows[k][j] - mean)
		}
		limit := 2*share*deviation + 1e-12
		perSquare := 1 / (limit * limit)
		var shift, weights, spread float32
		for k := range rows {
			gap := rows[k][j] - mean
			square := gap * gap * perSquare
			weight := 1 / (1 + 2*square*square)
			shift, weights = shift+weight*gap, weights+weight
		}
		centre := mean + shift/weights
		for k := range rows {
			spread += min(arith.Abs(rows[k][j]-centre), limit)
		}
		centres[j], scatter[j] = centre, spread*spreadShare
	}
}

// roughLog is the logarithm drawn straight between powers of two. It is within 0.06, and quick.
func roughLog(x float64) float32 {
	return float32(int32(math.Float32bits(float32(x)))-127<<23) * (math.Ln2 / (1 << 23))
}
