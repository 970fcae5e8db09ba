package anomaly

import "math"

const (
	// On series without anomalies, incidents with a surprise above s come 10^(slope·(even − s))
	// times in 1,000 rows. Both were fitted to generated series.
	even  = 3.2
	slope = 1.1

	leastSurprise = 0.5 // below which a row scores 0

	// A series that has raised more alarms than promised needs more surprise for the next, and
	// one that has raised fewer needs less. Their ratio is left alone within a tolerance.
	tolerance = 1.2
	// Both counts start from so many. An excess is slower to be believed, since some alarms are true.
	priorIfFewer, priorIfMore = 2.0, 10.0
	powerIfFewer, powerIfMore = 2.0, 1.0 // of the rest of that ratio, which multiplies the rate

	quietRows = 28 // end an incident
	// A row this much more surprising than all of the open incident, after a lull, starts another.
	escalation = 3.0
	lullRows   = 4

	// An incident's remains bring surprises this many times more often, fading over so many rows.
	aftershock     = 30.0
	aftershockRows = 64.0
)

// An alarm turns the surprises of one series into scores, with one alarm for each incident.
type alarm struct {
	sensitivity      float64
	raised, promised float64 // fading with the tails' memory
	quiet            int     // rows since the latest incident last showed
	peak             float64 // its highest surprise
	near             float64 // the highest recent score that raised no alarm
	sinceNear        int
}

func newAlarm(sensitivity float64) alarm { return alarm{sensitivity: sensitivity, quiet: quietRows} }

// score returns the next row's score, which is at least [Threshold] if it starts an incident.
func (a *alarm) score(surprise float64) float64 {
	fade := 1 - 1.0/memory
	a.raised, a.promised = a.raised*fade, a.promised*fade+a.sensitivity/1000
	open := a.quiet < quietRows && (a.quiet < lullRows || surprise < a.peak+escalation)
	if a.sinceNear++; a.sinceNear > quietRows {
		a.near = 0
	}
	if a.quiet++; surprise < leastSurprise {
		return 0
	}
	prior, power := priorIfFewer, powerIfFewer
	if a.raised > a.promised {
		prior, power = priorIfMore, powerIfMore
	}
	ratio := (prior + a.raised) / (prior + a.promised)
	rate := math.Pow(10, slope*(even-surprise)) * math.Pow(ratio/within(ratio, 1/tolerance, tolerance), power)
	if a.peak > 0 && !open {
		rate *= 1 + aftershock*max(1-float64(a.quiet)/aftershockRows, 0)
	}
	score := a.sensitivity / (a.sensitivity + rate)
	switch {
	case open:
		// At a high sensitivity, ordinary rows must not keep an incident open for ever.
		if rate <= min(a.sensitivity, DefaultSensitivity) {
			a.quiet, a.peak = 0, max(a.peak, surprise)
		}
		return score * Threshold / 2
	case score >= Threshold:
		a.quiet, a.peak = 0, surprise
		a.raised++
	case score > a.near:
		a.near, a.sinceNear = score, 0
	default: // so that a lower threshold on the score does not count a near miss many times
		return score * Threshold / 2
	}
	return score
}
