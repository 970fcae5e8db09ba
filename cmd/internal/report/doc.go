// Package report turns results into what people read: tables, sentences and pages.
//
// A [Page] sets charts among cards and tables in one HTML file that needs no network.
// All strings are plain text, and are escaped wherever they land.
package report
