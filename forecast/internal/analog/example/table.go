package example

import "github.com/plume-forecast/plume/forecast/internal/arith"

// This file is the table of the network's inputs. Stored files list the names that they read, so a
// name keeps its meaning for good: a changed meaning gets a new row, and the old one is retired.
// Go initialises a variable after those that it uses, so a row that stood above one that its function
// uses would be entered late, and its view would move within an example.

// The rules, which leave out what a series contradicts.
var (
	outOfScaleIsGap   = defineRule("out-of-scale", "a value over 300 ranges outside those before it is a gap")
	repeatedCodeIsGap = defineRule("repeated-code", "so are its exact repeats that follow at once, as a sensor's code gives, up to 16")
	yearsByDate       = defineRule("years-by-date", "the yearly views by weekday go where the same dates line the past up far better")
	smoothedLeads     = defineRule("smoothed-leads", "where nothing repeats or drives a series, its forecast is smoothed along the horizon")
)

// What an analog proposes. A shift adds, and a scaling multiplies by, the change of a level from the
// analog's own cutoff to now. A view is nested if its analogs are not one short season apart. It then
// gives four columns to correcting the usual value: the mean of the last four in the target's place in that season.
var (
	asItWas         = analogProposals.add("as-it-was", "its value")
	shiftedByLast   = analogProposals.add("shifted-by-last", "shifted by the last value")
	shiftedByBrief  = analogProposals.add("shifted-by-brief", "shifted by the mean of a third of the lead")
	shiftedBySeason = analogProposals.add("shifted-by-season", "shifted by the mean of a short season")
	shiftedByWide   = analogProposals.add("shifted-by-wide", "shifted by the mean of three periods, or if nested of four short seasons")
	scaledBySeason  = analogProposals.add("scaled-by-season", "scaled by the mean of a short season")
	shiftedByPeriod = analogProposals.add("shifted-by-period", "its distance from the mean of the period around it, added to that of the last period")
	scaledByPeriod  = analogProposals.add("scaled-by-period", "its ratio to the mean of the period around it, times that of the last period")
	smoothShifted   = analogProposals.add("smooth-shifted", "its neighbours' mean, shifted by a season; if nested, the usual value moved as the level moved then").averaged()
	scaledByBrief   = analogProposals.add("scaled-by-brief", "scaled by the mean of a third of the lead; if nested, the usual value plus what it missed the analog by")
	smoothed        = analogProposals.add("smoothed", "its neighbours' mean; if nested, the usual value times what it missed the analog by").averaged()
	scaledByLast    = analogProposals.add("scaled-by-last", "scaled by the last value")
	scaledByWide    = analogProposals.add("scaled-by-wide", "scaled by the same mean as shifted-by-wide")
	smoothScaled    = analogProposals.add("smooth-scaled", "its nearest neighbours' mean, shifted or scaled; if nested, the usual value scaled as the level was then").averaged()
	scaledByTrend   = analogProposals.add("scaled-by-trend", "as scaled-by-slope, but the slope is too flat in a history of under two periods").retired()
	scaledBySlope   = analogProposals.add("scaled-by-slope", "as scaled-by-period, with the last period's mean carried on along its slope")
	continued       = analogProposals.add("continued", "plus its own change over the steps that lie between it and the target; with covariates, shifted as though they did nothing").averaged()
)

// What a window of the view of levels proposes. Its slope is against the window before it, and its
// rise is that slope over the lead, or over four widths if that is less.
var (
	windowMean     = windowProposals.add("mean", "its mean")
	lastRisen      = windowProposals.add("last-risen", "the last value plus its rise")
	endRisen       = windowProposals.add("end-risen", "the end of its line plus its rise")
	lineEnd        = windowProposals.add("end", "the end of its line")
	lastHalfRisen  = windowProposals.add("last-half-risen", "the last value plus half its rise")
	firstValue     = windowProposals.add("first", "its first value, or zero if the series has lately been there")
	recentRisen    = windowProposals.add("recent-risen", "the mean of the last three values plus its rise")
	reverted       = windowProposals.add("reverted", "the last value, drawn to its mean the more the longer the lead")
	recentValue    = windowProposals.add("recent-value", "for the k-th window, the k-th last value")
	lastExtended   = windowProposals.add("last-extended", "the last value plus its slope over the whole lead")
	lastGrown      = windowProposals.add("last-grown", "the last value, grown by its rise as a share of its mean")
	seasonAdded    = windowProposals.add("season-added", "its mean, plus the way from that to the target in the last six seasons")
	seasonScaled   = windowProposals.add("season-scaled", "its mean, times the ratio of the target to it in those seasons")
	seasonSteady   = windowProposals.add("season-steady", "season-added, without those seasons' drift")
	medianOfThirds = windowProposals.add("median-of-thirds", "the median of the means of its thirds")
	lineExtended   = windowProposals.add("end-extended", "its line, over the whole lead")
)

// What a window of the view of curves proposes. Each curve is fitted to six block means, and has the
// short season put back by a factor, or by a sum where a mean is not positive. Anchored curves start
// from the last season's mean, or from the last value.
var (
	lineCurve      = curveProposals.add("line", "a line")
	growthCurve    = curveProposals.add("growth", "a line in the logarithms")
	bendingCurve   = curveProposals.add("bending", "a curve whose slope fades or grows at a constant rate")
	gompertzCurve  = curveProposals.add("gompertz", "a curve whose slope in the logarithms fades")
	logisticCurve  = curveProposals.add("logistic", "a curve whose slope in the inverses fades")
	anchoredLine   = curveProposals.add("anchored-line", "the line, anchored")
	anchoredGrowth = curveProposals.add("anchored-growth", "the growth, anchored")
	dampedLine     = curveProposals.add("damped", "the anchored line, which fades over half the window")
	stoppedLine    = curveProposals.add("stopped", "the line's value at the cutoff")
	lineAdded      = curveProposals.add("line-added", "the line, with the season put back by a sum")
	anchoredAdded  = curveProposals.add("anchored-added", "the anchored line, likewise")
	plainLine      = curveProposals.add("plain-line", "the line, without a season")
	plainGrowth    = curveProposals.add("plain-growth", "the growth, without a season")
	plainBending   = curveProposals.add("plain-bending", "the bending curve, without a season")
	lastOnLine     = curveProposals.add("last-on-line", "the last value, carried on by the line's slope")
	lastOnGrowth   = curveProposals.add("last-on-growth", "the last value, carried on by the growth")
)

// What the view of siblings proposes.
var siblingSpread = siblingProposals.add("spread", "in turns: values that cover the siblings', and one of the series' own drawn part of the way to theirs").wide(proposals)

// The features of a row, with their columns. Views of different sorts may use one column for different things.
var (
	height    = defineRowFeature(0, "height", "the row's value above the recent centre")
	roughness = defineRowFeature(1, "roughness", "an analog's distance from its neighbours; a window's mean change; the siblings' spread")
	isZero    = defineRowFeature(2, "zero", "whether its value is 0")
	age       = defineRowFeature(3, "age", "the logarithm of its distance from the target, or of its width, in leads")
	complete  = defineRowFeature(4, "complete", "whether an analog's own cutoff has no past, some, or a whole season")
	lastMiss  = defineRowFeature(5, "last-miss", "how much more the value at an analog's cutoff stood out than the last one does")
	unusual   = defineRowFeature(6, "unusual", "its distance from what is usual in its place of the season, or among the siblings")
	offPlace  = defineRowFeature(7, "off-place", "how far an analog lies from the place that was sought, or that its weekday differs")
	workdays  = defineRowFeature(8, "workdays", "its working days, less the target's")
	holidays  = defineRowFeature(9, "holidays", "its share of holidays, less the target's")
	effectGap = defineRowFeature(10, "effect", "the target's effect, less its own")
	distance  = defineRowFeature(11, "distance", "how unlike the target it is, where rows are chosen by likeness")
	rank      = defineRowFeature(12, "rank", "its place in its view, from the newest or likest")
	viewType  = defineRowFeature(13, "sort", "a number for each of: levels, curves, stride, nested, siblings, any other")
	size      = defineRowFeature(14, "size", "its first proposal's distance from zero")
	rowLead   = defineRowFeature(15, "lead", "the logarithm of the lead")

	windowRise       = defineRowFeature(4, "window-rise", "a window's slope times its width")
	recentHeight     = defineRowFeature(5, "recent-height", "the height of the proposal recent-value")
	recentGap        = defineRowFeature(7, "recent-gap", "whether that value was a gap")
	siblingVariation = defineRowFeature(5, "sibling-variation", "the logarithm of the siblings' spread over their level")

	lineMisfit       = defineRowFeature(1, "line-misfit", "the logarithm of a line's residuals, over what noise alone would leave")
	growthMisfit     = defineRowFeature(2, "growth-misfit", "that of the growth, less the line's")
	bendingMisfit    = defineRowFeature(4, "bending-misfit", "that of the bending curve")
	slopeEvidence    = defineRowFeature(5, "slope-evidence", "the line's rise over its window, in residuals")
	bend             = defineRowFeature(6, "bend", "the logarithm of the factor on the bending curve's slope, over a third of the window")
	offLine          = defineRowFeature(7, "off-line", "how far the anchor lies from the line, in residuals")
	growthOverWindow = defineRowFeature(8, "growth", "the logarithm of the growth over the window")
	wholeSeasons     = defineRowFeature(9, "whole-seasons", "whether the blocks are whole seasons, and how little they overlap")
	gompertzMisfit   = defineRowFeature(10, "gompertz-misfit", "the Gompertz curve's misfit, less the bending curve's")
	curveNoise       = defineRowFeature(11, "curve-noise", "the logarithm of the noise of a block's mean")
)

// The views. One that finds nothing is absent from an example.
var (
	levels = defineView("levels", "windows of 1 to 1,500 steps that end at the cutoff", windowProposals, (*builder).addLevels)
	_      = defineView("stride", "the latest steps, each seen from a lead before it", analogProposals, (*builder).addStride)
	_      = defineView("short-season", "the same place in the day, the week or the year", analogProposals, func(b *builder) { b.addSeason(b.Seasons.Short) })

	longSeason = defineView("long-season", "the same place in the week of hours, or the year of days", analogProposals, func(b *builder) { b.addSeason(b.Seasons.Long) })

	_ = defineView("cycle", "the same place in a season that the user named, and in a cycle that the series shows", analogProposals, (*builder).addCycles)
	_ = defineView("like-cutoffs", "what followed the cutoffs whose last steps were most like now", analogProposals, (*builder).addLikeCutoffs)
	_ = defineView("like-covariates", "the steps whose covariates were most like the target's, in like places of the short season", analogProposals, (*builder).addLikeCovariates)

	sameDate    = defineView("same-date", "the target's date in earlier years", analogProposals, (*builder).addSameDate)
	sameWeekday = defineView("same-weekday", "such as the fourth Thursday or the last Monday of its month, in earlier years", analogProposals, (*builder).addSameWeekday)

	_ = defineView("month-start", "as many steps from the start of earlier months", analogProposals, (*builder).addMonthStart).retired()
	_ = defineView("month-end", "in a month's last week, as many steps from the end of earlier months", analogProposals, (*builder).addMonthEnd).retired()

	monthStart = defineView("shown-month-start", "month-start, for a series in which some days of the month stand out", analogProposals, ifMonthly((*builder).addMonthStart))

	_ = defineView("shown-month-end", "month-end, for such a series", analogProposals, ifMonthly((*builder).addMonthEnd))
	_ = defineView("moving-feasts", "as many days from Easter, the end of Ramadan or the lunar new year", analogProposals, (*builder).addFeasts)
	_ = defineView("holidays", "on or within three days of the same listed holiday", analogProposals, (*builder).addHolidays)
	_ = defineView("siblings", "for a young series, the recent level of the series that are like it", siblingProposals, (*builder).addSiblings)
	_ = defineView("curves", "lines, growth and levelling off, fitted to ever narrower windows that end at the cutoff; at long leads their drift widens the frame", curveProposals, (*builder).addCurves)

	levelsBesideWaves = defineView("levels-beside-waves", "for a series with several cycles, the levels of what they leave", windowProposals, withoutWaves((*builder).addLevels))

	_ = defineView("season-beside-waves", "likewise its short season, or its stride", analogProposals, withoutWaves((*builder).addSeasonOrStride))
	_ = defineView("curves-beside-waves", "likewise its curves", curveProposals, withoutWaves((*builder).addCurves))
)

// The features of a view. Those of analogs are 0 for a view that has none.
var (
	_ = defineViewFeatures("scatter", "the logarithm of each proposal's scatter over the newest rows", proposals, (*builder).scatters)

	viewKind = defineViewFeatures("kind", "which view it is: one number for each view that the network reads", 0, func(_ *builder, v *view, out []float32) { out[v.Kind] = 2 })

	_ = defineViewFeature("rows", "the logarithm of its number of rows", func(_ *builder, v *view) float32 { return roughLog(float64(v.Count)) / 2 })
	_ = defineViewFeature("period", "the logarithm of the steps between its analogs", func(_ *builder, v *view) float32 { return v.logPeriod })
	_ = defineViewFeature("lead", "the lead, in periods", func(_ *builder, v *view) float32 { return v.periodsAhead })
	_ = defineViewFeature("nested", "whether it is nested", func(_ *builder, v *view) float32 { return arith.OneIf[float32](v.nested) })
	_ = defineViewFeature("repeats-slowly", "how well the recent changes over a lead match those before its first analog", func(_ *builder, v *view) float32 { return v.repeatsSlowly })
	_ = defineViewFeature("repeats-quickly", "the same for changes over a step, or if nested over a season", func(_ *builder, v *view) float32 { return v.repeatsQuickly })
	_ = defineViewFeature("overlap", "the periods of history before its first analog", func(_ *builder, v *view) float32 { return v.overlap })
	_ = defineViewFeature("mismatch", "the mean difference between the shapes around its analogs", func(b *builder, v *view) float32 { return b.logOrZero(v.mismatch) })
	_ = defineViewFeature("worst-mismatch", "the largest such difference", func(b *builder, v *view) float32 { return b.logOrZero(v.worstMismatch) })
	_ = defineViewFeature("rival-mismatch", "its mismatch over that of the best view with about its period", func(_ *builder, v *view) float32 { return v.rivalMismatch })
	_ = defineViewFeatures("centres", "the centre of every third proposal", (proposals+2)/3, everyThirdCentre)
)

// The features of the whole example.
var (
	_ = defineFeatures("lead", "its logarithm and its inverse", 2, (*builder).leadFeatures)
	_ = defineFeatures("length", "the history's logarithm and inverse, and the lead's share of it", 3, (*builder).lengthFeatures)
	_ = defineFeatures("seasons", "the logarithms of the short season, the long one and the cycle, and the lead in short seasons", 4, (*builder).seasonFeatures)
	_ = defineFeatures("values", "whether none is negative, how coarse whole numbers are, and the recent share of zeros", 3, (*builder).valueFeatures)
	_ = defineFeatures("scale", "the recent scale, the recent centre and skew in it, and the frame's origin", 4, (*builder).scaleFeatures)
	_ = defineFeatures("recent", "the last value, the recent centre, low and high, and the usual value in the target's place", 5, (*builder).recentFeatures)
	_ = defineFeatures("moves", "the mean change in one step over the last 3, 8, 40 and all steps, and the usual one", 5, (*builder).moveFeatures)
	_ = defineFeatures("changes", "of the changes over a lead, lately and ever: their size, range, reversion and direction", 9, (*builder).changeFeatures)
	_ = defineFeatures("still", "the share of steps without a change", 1, (*builder).stillFeature)
	_ = defineFeatures("record", "the highest value, that of the first half, and how often values came near it", 3, (*builder).recordFeatures)
	_ = defineFeatures("day-off", "whether the target is a holiday, and at a weekend", 2, (*builder).dayOffFeatures)
	_ = defineFeatures("effect", "whether covariates multiply, what they explain, and their effect at the target and since the cutoff", 5, (*builder).effectFeatures)
	_ = defineFeatures("noise", "its size lately and ever, how much a season explains lately and ever, and the last change beside it", 5, (*builder).noiseFeatures)
	_ = defineFeatures("direction", "the net change as a share of all moves, lately and ever, and beside a random walk's", 3, (*builder).directionFeatures)
	_ = defineFeatures("standstill", "the steps since the last change, and the changes to expect in that many steps", 2, (*builder).standstillFeatures)
	_ = defineFeatures("unknown-effect", "the spread of the part of the effect at the target that the cutoff cannot know", 1, (*builder).unknownEffectFeature)
)

// The features that only a user's data gives a meaning. Pretraining leaves them at zero.
var (
	_ = defineTunedFeatures("clock", "waves of the target's place in the day, the week and the year, and of the cutoff's in the day", 10, (*builder).clockFeatures)
	_ = defineTunedFeatures("covariates", "each of the strongest covariates at the target, and its change over a step, a season and the lead", 4*MostStrongest, (*builder).covariateFeatures)
	_ = defineTunedFeatures("static", "the static covariates, each along a random direction", StaticFeatures, func(b *builder, out []float32) { copy(out, b.Static[:]) })
)
