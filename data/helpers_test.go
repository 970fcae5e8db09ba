package data_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

// lines turns the bars in a compact sample into line ends.
func lines(sample string) string { return strings.ReplaceAll(sample, "|", "\n") + "\n" }

func read(t testing.TB, text string, opts data.Options) (data.Panel, data.Reading) {
	t.Helper()
	panel, reading, err := data.Read(t.Context(), strings.NewReader(text), "f.csv", opts)
	require.NoError(t, err)
	return panel, reading
}

func refusal(t testing.TB, text string, opts data.Options) string {
	t.Helper()
	panel, _, err := data.Read(t.Context(), strings.NewReader(text), "f.csv", opts)
	require.ErrorIs(t, err, data.ErrInvalid, "read as %s", show(panel))
	return err.Error()
}

// show writes each series as its id, its first time, its values and any covariates.
func show(p data.Panel) string {
	var series []string
	for _, s := range p.Series {
		text := fmt.Sprint(s.ID, " ", s.Timeline.At(0), " ", s.Values)
		if len(s.Past) > 0 {
			text += fmt.Sprint(" past", s.Past)
		}
		if len(s.Future) > 0 {
			text += fmt.Sprint(" future", s.Future)
		}
		if len(s.Static) > 0 {
			text += fmt.Sprint(" static", s.Static)
		}
		series = append(series, text)
	}
	for _, c := range slices.Concat(p.Past, p.Future, p.Static) {
		if c.Categories != nil {
			series = append(series, fmt.Sprintf("%s=%q", c.Name, c.Categories))
		}
	}
	return strings.Join(series, "; ")
}

// column makes a file of the given times, with values that are not small counts.
func column(name string, times ...string) string {
	text := name + ";y\n"
	for i, t := range times {
		text += fmt.Sprintf("%s;%d.5\n", t, i)
	}
	return text
}

// rows writes a header and n rows.
func rows(header string, n int, row func(i int) string) string {
	var b strings.Builder
	b.WriteString(header + "\n")
	for i := range n {
		b.WriteString(row(i) + "\n")
	}
	return b.String()
}

func day(i int) data.Time { return data.Date(2024, 1, 1+i) }
