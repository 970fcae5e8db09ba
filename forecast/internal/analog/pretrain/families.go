package pretrain

// This file is the table of what the generator draws, and how often. A series has one course. Each
// trait then comes by its own draw, whatever the course and the other traits, where it makes sense.

// A course is a family of slow movement.
type course struct {
	shares   [3]float64 // of the series whose steps are under a day, a day, and longer
	seasonal float64    // the share of its series that have a short season
	calendar float64    // the share on which yearly events act
	longLead float64    // the share that is forecast about as far ahead as it is long
	draw     func(*generator) []float64
}

var courses = []course{
	{[3]float64{0.48, 0.38, 0.37}, 0.8, 0.25, 0.2, (*generator).wandering},
	{[3]float64{0.16, 0.21, 0.11}, 0.7, 0.6, 0.25, (*generator).flat},
	{[3]float64{0.13, 0.19, 0.23}, 0.55, 0.15, 0.45, (*generator).trending},
	{[3]float64{0.04, 0.10, 0.12}, 0, 0, 0.3, (*generator).randomWalk},
	{[3]float64{0.05, 0.045, 0.10}, 0.4, 0.1, 0.15, (*generator).momentum},
	{[3]float64{0.07, 0.04, 0.04}, 0.8, 0.25, 0.15, (*generator).gliding},
	{[3]float64{0.01, 0.02, 0.025}, 0.2, 0.1, 0.1, (*generator).outbreaks},
	{[3]float64{0.06, 0.015, 0.005}, 0.4, 0.1, 0.15, (*generator).plateaus},
}

// The shares of the traits.
const (
	// The outline.
	youngShare = 0.11 // the history is shorter than is usual for its frequency
	countShare = 0.25

	// What repeats.
	longSeasonShare = 0.5
	cycleShare      = 0.12 // one or two that the calendar does not have
	holidayShare    = 0.45
	monthlyShare    = 0.17 // some days of each month differ
	closingShare    = 0.06 // it is shut for a part of every short season
	inputShare      = 0.28 // covariates

	// What cannot be foreseen.
	rescalingShare    = 0.07
	oneOffShare       = 0.27
	collapseShare     = 0.03
	currencyShare     = 0.008
	dormantShare      = 0.07 // it sold nothing at first, or for a long time
	discontinuedShare = 0.012
	oddEndShare       = 0.08 // one of its last values is odd
	lateOutageShare   = 0.02 // its last few values are zero, and it comes back
	lateShiftShare    = 0.12 // its level changed shortly before the cutoff

	// What a file does to it.
	outageShare    = 0.05
	codeShare      = 0.025 // a sensor's code stands for some values
	lateCodeShare  = 0.02
	gapShare       = 0.1
	numberedShare  = 0.12 // its steps have no dates
	siblingShare   = 0.6  // of young series
	fewerViewShare = 0.1  // one view is left out, so that none is needed for the others to work
)
