package data_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func TestEveryChoiceOfAQuestionMendsItsRefusal(t *testing.T) {
	rows := func(header string, n int, row func(i int) string) string {
		lines := []string{header}
		for i := range n {
			lines = append(lines, row(i))
		}
		return strings.Join(lines, "\n") + "\n"
	}
	day := func(i int) string { return fmt.Sprintf("2024-%02d-%02d", 1+i/28, 1+i%28) }
	for text, file := range map[string]string{
		"Which column should be forecast": rows("day,a,b", 20, func(i int) string { return fmt.Sprintf("%s,%d.5,%d.5", day(i), i*i%7, i*i%5) }),
		"Which column holds the time":     rows("ordered,shipped,y", 20, func(i int) string { return fmt.Sprintf("%s,%s,%d", day(i), day(i+2), i) }),
		"such as 01/02/2024":              "day,y\n01/02/2024,1\n",
		"decimal mark":                    rows("day;y", 20, func(i int) string { return fmt.Sprintf("%s;1.%d23", day(i), 1+i%9) }),
		"the same time":                   rows("day,y", 20, func(i int) string { return fmt.Sprintf("%s,%d", day(i/2), i) }),
		"Some steps have no row":          rows("day,y", 20, func(i int) string { return fmt.Sprintf("%s,%d", day(i+i/3), 1+i%3) }),
		"not evenly spaced": rows("at,y", 300, func(i int) string {
			return fmt.Sprintf("2023-%02d-%02d %02d:%02d:%02d,%d", 1+i/3/25, 1+i/3%25, 8+i%3*3+i*i%3, i*i%59, i*7%60, 1+i%4)
		}),
	} {
		_, _, err := data.Read(t.Context(), strings.NewReader(file), "f.csv", data.Options{})
		question, ok := errors.AsType[*data.QuestionError](err)
		require.True(t, ok, "%s: %v", text, err)
		require.ErrorIs(t, err, data.ErrInvalid)
		require.Contains(t, question.Text, text)
		require.Greater(t, len(question.Choices), 1)
		for _, choice := range question.Choices {
			var o data.Options
			for _, s := range choice.Settings {
				*map[string]*string{
					"data.target": new(""), "data.time": &o.Time, "data.time_format": &o.TimeFormat, "data.decimal": &o.Decimal,
					"data.duplicates": (*string)(&o.Duplicates), "data.gaps": (*string)(&o.Gaps), "data.frequency": &o.Frequency,
				}[s.Key] = s.Values[0]
				if s.Key == "data.target" {
					o.Target = s.Values
				}
			}
			_, _, err := data.Read(t.Context(), strings.NewReader(file), "f.csv", o)
			require.NoError(t, err, "%s: %s", text, choice.Label)
		}
	}
}
