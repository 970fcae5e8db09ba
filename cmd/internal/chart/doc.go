// Package chart draws plots.
//
// A [Chart] describes one plot, and a [Fan] makes the chart of a forecast. A [Figure] draws
// charts as PNG or SVG, and [Chart.InlineSVG] draws one for a page. All strings are plain
// text, and are escaped wherever they land.
package chart
