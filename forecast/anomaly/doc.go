// Package anomaly finds the incidents in a series, and says when each starts and ends.
//
// A [Detector] goes forward in time, and forecasts each row from the rows before it. It follows the
// forecast's error, the value, its deviation from earlier seasons and the size of its change, each
// over three spans; the error against its band; and runs of repeated values and of missing steps. One model of tails says how
// rare each of these statistics is among its own earlier peaks, and the rarest gives the row's score.
// An incident lasts until the statistics are back, or until
// a lasting change has settled. A counter is judged by its rate.
//
// Each series is judged on its own, and no row's result depends on a later row.
// A [Stream] gives the same scores row by row, in bounded memory.
// Read uneven or repeated times with [data.Options.EveryRow].
package anomaly
