// Package anomaly finds the few rows of a series that are worth a look.
//
// A [Detector] goes forward in time. A pretrained network forecasts each row from the rows before
// it, and the error is judged against the series' own earlier errors, alone and averaged
// over longer spans, so that spikes, shifts, changes of variance and missing peaks all
// show. One incident raises one alarm.
//
// Each series is judged on its own, and no row's result depends on a later row.
// A [Stream] gives the same scores row by row, in bounded memory.
// Read uneven or repeated times with [data.Options.EveryRow].
package anomaly
