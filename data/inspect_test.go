package data_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func inspect(t *testing.T, text string) data.Inspection {
	t.Helper()
	found, err := data.Inspect(t.Context(), strings.NewReader(text), "f.csv", data.Options{})
	require.NoError(t, err)
	return found
}

func TestSuggestedOptionsReadTheFile(t *testing.T) {
	sales := rows("date,units", 30, func(i int) string { return fmt.Sprint(day(i+i/2), ",", 1+i%3) })
	assert.Equal(t, data.GapsZero, inspect(t, sales).Suggested.Gaps)
	for _, text := range []string{
		sales,
		lines("from,to,n|2024-01-01,2024-01-02,2|2024-01-02,2024-01-03,2"),
		lines("shop,kind,y|a,p,1|a,q,1|b,p,1|b,q,1"),
		lines("ds,y|1,1|2,2|2,3"),
		lines("0.93,3|0.1,1|0.251,2"),
		lines("ds,y|1.1.2024 9:00 AM,1|1.2.2024 9:00 AM,2|1.3.2024 9:00 AM,3"),
		lines("ds;y|1;1.234|2;2.345"),
	} {
		found := inspect(t, text)
		require.Equal(t, []string{refusal(t, text, data.Options{})}, found.Problems)
		panel, _ := read(t, text, found.Suggested)
		assert.Equal(t, show(found.Panel), show(panel))
	}
}
