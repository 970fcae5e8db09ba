package data_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/plume-forecast/plume/data"
)

func TestSeveralColumnsOfLabelsAreOneID(t *testing.T) {
	text := rows("date,region,group,drink,units", 80, func(i int) string {
		return fmt.Sprintf("%s,%s,hot,%s,%d.5", day(i/4), []string{"north", "south"}[i%2], []string{"tea", "cocoa"}[i/2%2], i)
	})
	panel, reading := read(t, text, data.Options{})
	assert.Equal(t, []string{"region", "drink"}, panel.IDColumns)
	assert.Len(t, panel.Series, 4)
	assert.Equal(t, []string{"group"}, reading.Unused)

	assert.Contains(t, refusal(t, text+"2024-01-01,north,hot,tea,1\n", data.Options{}), "both line 2 and line 82")
}

func TestALabelThatPartsFewRowsIsNotTakenForAnID(t *testing.T) {
	text := rows("date,store,kind,units", 80, func(i int) string { return fmt.Sprintf("%s,s%d,sale,%d.5", day(i/2), i%2, i) })
	assert.Contains(t, refusal(t, text+"2024-01-01,s0,refund,1\n", data.Options{}), "choose with --id")
}

func TestABlankLineWithoutTimesIsMaskedAndNamed(t *testing.T) {
	panel, reading := read(t, lines("y|5||7|8||"), data.Options{})
	assert.Equal(t, "y 1 [5 NaN 7 8]", show(panel))
	assert.Contains(t, strings.Join(reading.Notes, "\n"), "(1, from line 3)")
}

func TestDaysWithoutSalesKeepTheirCovariates(t *testing.T) {
	sales := lines("id,ds,y,price|a,1,2,9|a,2,1,8|a,4,3,7|b,1,1,5|b,2,1,|b,3,1,5|b,4,1,5|b,5,1,6")
	opts := data.Options{Gaps: data.GapsZero, Future: names{"price"}}
	const b = "; b 1 [1 1 1 1 1] future[[5 NaN 5 5 6]]"

	panel, _ := read(t, sales, opts)
	assert.Equal(t, "a 1 [2 1 0 3 0] future[[9 8 8 7 7]]"+b, show(panel))

	panel, _ = read(t, sales, withPlan("id,ds,price|a,3,4|a,7,2", opts))
	assert.Equal(t, "a 1 [2 1 0 3 0] future[[9 8 4 7 7 NaN 2]]"+b, show(panel), "a plan wins, and its gaps are not guessed")

	opts.AsOf = "2"
	panel, _ = read(t, sales, opts)
	assert.Equal(t, []float64{9, 8, 8, 7, 7}, panel.Series[0].Future[0])
}

func TestAPlanMayListOnlyTheEvents(t *testing.T) {
	sales := lines("id,ds,y,promo|a,1,2,|a,2,9,sale|b,1,1,|b,2,1,")
	panel, _ := read(t, sales, withPlan("id,ds,promo|a,4,sale|a,5,", data.Options{Future: names{"promo"}}))
	assert.Equal(t, `a 1 [2 9] future[[0 1 0 1 0]]; b 1 [1 1] future[[0 0 0 0 0]]; promo=["" "sale"]`, show(panel))
}

func TestAsOfLeavesOutItemsLaunchedLater(t *testing.T) {
	sales := lines("id,ds,y,price|a,1,2,9|a,2,1,8|a,3,1,8|a,4,3,7|late,4,1,5")
	panel, _ := read(t, sales, data.Options{Future: names{"price"}, AsOf: "2"})
	assert.Equal(t, "a 1 [2 1] future[[9 8 8 7]]", show(panel))

	panel, reading := read(t, lines("id,ds,y,price|a,1,2,9|a,2,1,8|a,3,,8|a,4,,7|late,4,,5"), data.Options{Future: names{"price"}})
	assert.Len(t, panel.Series, 1)
	assert.Contains(t, strings.Join(reading.Notes, "\n"), `first step after 2: "late"`)
}

func TestInspectListsTheTargetsAndFindsFixedColumns(t *testing.T) {
	found := inspect(t, rows("date,sku,group,promo,Units sold,revenue", 40, func(i int) string {
		return fmt.Sprintf("%s,s%d,g%[2]d,%s,%d,%[4]d.5", day(i/2), i%2, []string{"", "", "sale"}[i%3], 100+i)
	}))
	assert.Empty(t, found.Suggested.Target)
	assert.Equal(t, []string{"Units sold", "revenue"}, found.Candidates)
	for _, column := range found.Reading.Columns {
		assert.Equal(t, column.Name == "group", column.Fixed, column.Name)
	}
}

func TestIDsThatLookAlikeAreNamed(t *testing.T) {
	for _, other := range []string{"NORTH", "north.", "ｎｏｒｔｈ"} {
		panel, reading := read(t, lines("id,ds,y|north,1,2|north,2,1|"+other+",2,1"), data.Options{})
		assert.Len(t, panel.Series, 2)
		assert.Contains(t, strings.Join(reading.Notes, "\n"), `"north" and "`+other+`"`)
	}
}

func TestNumberedBranchesAreIDs(t *testing.T) {
	for _, name := range []string{"branch", "Store No.", "Item Number"} {
		panel, _ := read(t, lines("ds,"+name+",units|1,1,5|1,2,6|2,1,7|2,2,8"), data.Options{})
		assert.Equal(t, "1 1 [5 7]; 2 1 [6 8]", show(panel))
	}
}

func TestAMistypedYearIsNotTakenForDaysWithoutSales(t *testing.T) {
	text := lines("ds,y|2024-01-01 10:00,1|2024-01-01 10:01,2|2204-01-01 10:02,3|2024-01-01 10:03,3")
	assert.Contains(t, refusal(t, text, data.Options{}), "f.csv:4:")
}

func TestAColumnOfOnesAndBlanksMarksEvents(t *testing.T) {
	panel, _ := read(t, lines("ds,y,promo|1,2,|2,9,1|3,2,"), withPlan("ds,promo|4,|5,1", data.Options{Future: names{"promo"}}))
	assert.Equal(t, `y 1 [2 9 2] future[[0 1 0 0 1]]; promo=["" "1"]`, show(panel))
}
