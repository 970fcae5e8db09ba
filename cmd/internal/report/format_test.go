package report

import (
	"math"
	"slices"
	"testing"
)

func TestNumbersForReading(t *testing.T) {
	got := []string{Number(1234567.8), Number(0.012345), Number(math.NaN()), SignedPercent(0.031), SignedPercent(-0.0001), fourDecimals(0.19), fourDecimals(2e-7)}
	if want := []string{"1,234,568", "0.01235", "n/a", "+3.1%", "0.0%", "0.1900", "2.0000e-07"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkdownKeepsTextInItsCell(t *testing.T) {
	table := Table{Columns: []Column{{Name: "name"}}, Rows: [][]Cell{{Text("a|b\n<i>")}}}
	if got, want := table.Markdown(), "| name |\n|---|\n| a\\|b \\<i> |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
