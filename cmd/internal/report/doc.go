// Package report turns results into what people read: tables, charts and pages.
//
// A [Chart] describes one plot; a [Fan] makes the chart of a forecast. A
// [Figure] draws charts as PNG or SVG, and a [Page] sets them among cards and
// tables in one HTML file that needs no network. All strings are plain text,
// and are escaped wherever they land.
package report
