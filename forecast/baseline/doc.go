// Package baseline holds the simple models that a network has to beat: the
// naive and seasonal naive forecasts, a moving average, exponential smoothing,
// and Bayesian polynomial regression.
//
// Everything works on plain slices. NaN marks a missing value, inputs are
// never changed, and one observed value is enough for a finite answer.
package baseline
