package ballot

import (
	"math"

	"github.com/plume-forecast/plume/nn"
)

// A Kind is one way of finding past steps like the target.
type Kind uint8

// The kinds of view.
const (
	Levels      Kind = iota // recent levels and slopes at twelve widths
	Stride                  // a lead back, and again
	ShortSeason             // the same place in a season
	LongSeason
	Cycle       // in a detected cycle, or in a season that the user named
	SameDate    // in earlier years
	SameWeekday // such as the fourth Thursday of the same month, or its last Monday
	MonthStart  // as many steps from the month's start
	MonthEnd
	SameFeast   // as many days from a feast that moves
	SameHoliday // on or beside the same listed holiday
	LikeCutoff  // after the cutoffs whose last steps were most like now
	LikeInputs  // whose covariates were most like the target's
	Siblings    // the recent values of like series, for one that has few of its own
	KindCount
)

func (k Kind) String() string {
	return [KindCount]string{
		"levels", "stride", "short season", "long season", "cycle", "same date", "same weekday", "month start", "month end",
		"moving feasts", "holidays", "like cutoffs", "like covariates", "siblings",
	}[k]
}

// Kinds is a set of kinds, with bit k for kind k.
type Kinds uint16

// An analog is a past step.
type analog struct {
	step     int
	miss     float64 // the steps from it to the place that was sought
	distance float64 // from the target, where analogs are chosen by likeness
}

// analogs lists a view's analogs, the newest or the likest first.
type analogs struct {
	list  [nn.Analogs]analog
	count int
}

func (a *analogs) full() bool { return a.count == len(a.list) }

// offer adds a step if the cutoff knows its value.
func (q *question) offer(a *analogs, step int, miss float64) {
	if step >= q.first && step <= q.now && q.observed[step] {
		a.list[a.count] = analog{step: step, miss: miss}
		a.count++
	}
}

// rank adds an analog in order of distance, unless enough are nearer.
func (a *analogs) rank(step int, distance float64) {
	if a.full() && !(distance < a.list[a.count-1].distance) {
		return
	}
	a.count = min(a.count+1, len(a.list))
	i := a.count - 1
	for ; i > 0 && distance < a.list[i-1].distance; i-- {
		a.list[i] = a.list[i-1]
	}
	a.list[i] = analog{step: step, distance: distance}
}

// mostTries bounds a view's search among gaps.
const mostTries = 4 * nn.Analogs

// addViews adds every view that has an analog.
func (q *question) addViews() {
	q.addLevels()
	q.addView(Stride, float64(max(q.lead, 4)), q.byStride)
	for _, season := range [...]struct {
		kind   Kind
		period float64
	}{{ShortSeason, q.Seasons.Short}, {LongSeason, q.Seasons.Long}, {Cycle, q.Seasons.Given}, {Cycle, q.cycle}} {
		if season.period >= 2 {
			q.addView(season.kind, season.period, func(a *analogs) { q.byPeriod(a, season.period) })
		}
	}
	q.addView(LikeCutoff, float64(max(q.season, q.lead, 4)), q.byCutoff)
	if len(q.Leading) > 0 {
		q.addView(LikeInputs, float64(max(q.season, 4)), q.byInputs)
	}
	if q.Calendar.fine() {
		q.addCalendarViews()
	}
	q.addSiblings()
}

func (q *question) byStride(a *analogs) {
	stride := max(min(q.lead, (q.length()-q.lead-1)/(nn.Analogs-1)), 1)
	for k := 0; k < mostTries && !a.full() && q.now-k*stride-q.lead >= q.first; k++ {
		q.offer(a, q.now-k*stride, 0)
	}
}

func (q *question) byPeriod(a *analogs, period float64) {
	first := max(int(float64(q.lead)/period), 1)
	for k := first; k < first+mostTries && !a.full(); k++ {
		place := float64(q.target) - float64(k)*period
		if weeks := period / q.Seasons.Short; weeks == 52 { // the same weekday, nearest to the same date
			place = float64(q.target) - math.Round(float64(k)*daysInYear/7)*q.Seasons.Short
		}
		if place < float64(q.first)-1 {
			break
		}
		q.offer(a, int(math.Round(place)), place-math.Round(place))
	}
}

// byCutoff compares recent means at three widths, both as they are and as a shape.
func (q *question) byCutoff(a *analogs) {
	const leastCandidates, mostCandidates = 2 * nn.Analogs, 200
	period := float64(max(q.lead/8, 1))
	if q.season > 0 {
		period = q.Seasons.Short
	}
	brief := max(q.lead/4, 3)
	wide := max(q.lead, q.season, 2*brief+2)
	first, last := int(math.Ceil(float64(q.lead)/period)), int(float64(q.length()-wide-1)/period)
	if last-first < leastCandidates {
		return
	}
	sums := func(end int) (last, recent, level float64) {
		return q.plain[end], (q.sums[end+1] - q.sums[end+1-brief]) / float64(brief), (q.sums[end+1] - q.sums[end+1-wide]) / float64(wide)
	}
	lastNow, recentNow, levelNow := sums(q.now)
	for k := first; k <= min(last, first+mostCandidates); k++ {
		shift := max(int(float64(k)*period+0.5), q.lead)
		if q.observed[q.target-shift] {
			last, recent, level := sums(q.now - shift)
			last, recent, level = last-lastNow, recent-recentNow, level-levelNow
			distance := math.Abs(last)/2 + math.Abs(recent) + math.Abs(level) + math.Abs(last-recent)/2 + math.Abs(recent-level)
			a.rank(q.target-shift, distance*q.perSwing/2+float64(k-first)/mostCandidates/8)
		}
	}
}

// byInputs keeps to the target's place in a long short season, such as its hour of the day.
func (q *question) byInputs(a *analogs) {
	const mostCandidates, longSeason = 400, 8
	stride, inputs := 1, q.Effect.Inputs
	if q.season >= longSeason && q.length() >= 2*nn.Analogs*q.season {
		stride = q.season
	}
	scale := q.effectScale()
	var buffer [mostPlaces]float64
	unlike := buffer[:1]
	if stride == 1 && q.Selective {
		unlike = q.unlikePlaces(&buffer)
	}
	step := q.target - (q.lead+stride-1)/stride*stride
	for k := 0; k < mostCandidates && step >= q.first; k, step = k+1, step-stride {
		if !q.observed[step] {
			continue
		}
		distance := math.Abs(q.effects[step]-q.effect)*scale + float64(k)/mostCandidates/2 + unlike[step%len(unlike)]
		for _, column := range q.Leading {
			distance += math.Abs(inputs[column][step]-inputs[column][q.target]) / float64(len(q.Leading))
		}
		a.rank(step, distance)
	}
}

const mostPlaces = 64

// unlikePlaces returns how far each place in the short season usually lies from the target's, in
// swings. Without it a price that was only ever that high on Saturdays would bring their peak along.
func (q *question) unlikePlaces(buffer *[mostPlaces]float64) []float64 {
	const turns = 8
	if q.season == 0 || q.season > mostPlaces || q.length() < turns*q.season {
		return buffer[:1]
	}
	places := buffer[:q.season]
	for step := q.now; step > q.now-turns*q.season; step-- {
		places[step%q.season] += (q.plain[step] - q.centre) / turns
	}
	own := places[q.target%q.season]
	for i, usual := range places {
		places[i] = math.Abs(usual-own) * q.perSwing
	}
	return places
}

func (q *question) addCalendarViews() {
	c := q.Calendar
	day := int(c.days[q.target])
	month := c.month(day)
	year := float64(daysInYear) / c.stepDays
	start, end := int(c.monthStarts[month]), int(c.monthStarts[month+1])
	// yearly adds a view of one day in the same month of each earlier year.
	yearly := func(kind Kind, dayIn func(start, end int) int) {
		q.addView(kind, year, func(a *analogs) {
			for m := month - 12; m >= 0 && !a.full(); m -= 12 {
				// Of weeks, only those within a day of the date: the short season has the rest.
				if step, miss := c.sameOn(q.target, dayIn(int(c.monthStarts[m]), int(c.monthStarts[m+1]))); math.Abs(miss) < 0.2 {
					q.offer(a, step, miss)
				}
			}
		})
	}
	yearly(SameDate, func(s, e int) int { return min(s+day-start, e-1) })
	if c.stepDays < 1.5 {
		if day-start < 28 {
			yearly(SameWeekday, func(s, _ int) int { return s + (day-start)/7*7 + (Weekday(day)-Weekday(s)+7)%7 })
		}
		if end-day <= 7 {
			yearly(SameWeekday, func(_, e int) int { return e - 7 + (Weekday(day)-Weekday(e)+7)%7 })
		}
	}
	// Only the last days of a month are counted from its end too.
	q.addView(MonthStart, year/12, func(a *analogs) { q.byMonth(a, month, 0) })
	if end-day <= 7 {
		q.addView(MonthEnd, year/12, func(a *analogs) { q.byMonth(a, month, 1) })
	}
	for _, feast := range Feasts {
		if q.length() < int(0.9*year) {
			break
		}
		if from, offset, ok := feast.Near(day); ok {
			q.addView(SameFeast, year, func(a *analogs) {
				for k := 1; k <= month/12+1 && !a.full(); k++ {
					q.offerDay(a, feast.On(from-k)+offset)
				}
			})
		}
	}
	if c.holidays != nil {
		q.addView(SameHoliday, year, func(a *analogs) { q.byHoliday(a, day) })
	}
}

func (q *question) offerDay(a *analogs, day int) {
	step, miss := q.Calendar.sameOn(q.target, day)
	q.offer(a, step, miss)
}

// byMonth counts steps from the start of each month, or with an edge of 1 from that of the next.
func (q *question) byMonth(a *analogs, month, edge int) {
	c := q.Calendar
	origin := c.firstStep(int(c.monthStarts[month+edge]))
	for m := month - 1; origin >= 0 && m >= max(month-mostTries, 0) && !a.full(); m-- {
		if then := c.firstStep(int(c.monthStarts[m+edge])); then >= 0 {
			q.offer(a, then+q.target-origin, 0)
		}
	}
}

// byHoliday finds the days that stood to the target's nearest holiday as the target does.
func (q *question) byHoliday(a *analogs, day int) {
	c := q.Calendar
	for _, offset := range [...]int{0, 1, -1, 2, -2, 3, -3} {
		holiday := c.holidayOn(day - offset)
		if holiday == 0 {
			continue
		}
		for then := day - offset - 30; then >= max(c.firstDay, day-nn.Analogs*366) && !a.full(); then-- {
			if c.holidayOn(then) == holiday {
				q.offerDay(a, then+offset)
			}
		}
		return
	}
}
