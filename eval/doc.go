// Package eval compares models by backtesting them.
//
// A [Backtest] cuts a panel at several cutoffs, fits every model on what came
// before each, and scores its forecasts against what came after. A fold's
// forecast is the one that the model would have made at that cutoff; the
// scales of MASE, RMSSE and MSIS, and the segments, also come from before it.
// A [Candidate] is one of plume's models, any [forecast.Fitter], or forecasts that
// were [Issued] in the past. Gains are measured against the best of the simple rules.
//
// [Backtest.Run] does everything. To train elsewhere, take its steps:
//
//	plan, err := backtest.Plan(panel)
//	for i := range plan.Fits {
//		predictor, err := plan.Model(i).Fit(ctx, plan.Training(i))
//		outcomes[i], err = plan.Predict(ctx, i, predictor)
//	}
//	result, err := plan.Score(ctx, outcomes)
//
// A score that cannot be worked out is NaN. Results share memory with the panel.
package eval
