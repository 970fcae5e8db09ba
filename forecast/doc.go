// Package forecast turns a panel of series into forecasts that say how sure they are.
//
// A [Model] is a recipe, [Model.Fit] makes a [Predictor] from it, and
// [Predictor.Predict] gives a [Forecast] for each series. The zero value of every
// setting is its default, so a horizon is all that a model needs.
//
// The default model trains one recurrent network for each rate in its dropout list,
// keeps dropout on when predicting, merges all passes into one predictive
// distribution, and calibrates its intervals on errors that the networks did not
// train on. A series that a network cannot forecast gets a fallback, which
// [Forecast.Method] names.
//
// A model of your own is a [Fitter] and a [Forecaster], whose forecasts come from [New].
// Package eval backtests it as it does any other.
//
// Nothing here changes a panel that it is given. The same panel, model and seed give
// the same numbers on the same kind of processor, with any number of threads. An error
// caused by the input or the settings matches [data.ErrInvalid].
package forecast
