// Package forecast turns a panel of series into forecasts that say how sure they are.
//
// A [Model] is a recipe, [Model.Fit] makes a [Predictor] from it, and
// [Predictor.Predict] gives a [Forecast] for each series. The zero value of every
// setting is its default, so a horizon is all that a model needs.
//
// The default model is a pretrained network that weighs the values which a series' own past
// proposes. It tunes one member for each rate in its dropout list, keeps dropout on when
// predicting, merges all passes into one predictive distribution, and calibrates that on errors
// that the members did not train on. [Forecast.Method] names whatever stood in for a network.
//
// A model of your own is a [Fitter] and a [Forecaster], whose forecasts come from [New].
// Package eval backtests it as it does any other.
//
// Nothing here changes a panel that it is given. The same panel, model and seed give
// the same numbers on the same kind of processor, with any number of threads. An error
// caused by the input or the settings matches [data.ErrInvalid].
package forecast
