package example

import "testing"

// AddTrialView grows the table as a later release would, until the test ends.
func AddTrialView(t *testing.T) {
	t.Helper()
	released := len(table)
	t.Cleanup(func() { table = table[:released] })
	defineView("trial", "every fifth step", analogProposals, func(b *builder) { b.addSeason(5) })
	defineRowFeature(proposals, "trial", "a column beyond the first block")
	defineFeatures("trial", "the lead", 1, func(b *builder, out []float32) { out[0] = float32(b.lead) })
}
