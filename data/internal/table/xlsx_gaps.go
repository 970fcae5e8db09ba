package table

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

// sheetGaps holds the cells whose values a sheet does not store: formulas that were
// never calculated, and the rows of a merged cell below its first.
type sheetGaps struct {
	formulas map[int][]int   // by row, the columns
	merges   map[int][]merge // by first row
	running  []merge
}

type merge struct {
	column, lastRow int
	text            string
}

// sheetCell is the part of a cell's XML that says whether it has a value.
type sheetCell struct {
	Name    string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Formula *struct{} `xml:"f"`
	Value   *string   `xml:"v"`
}

// lacksValue also holds for the 0 that a library stores in a workbook that asks to be recalculated.
func (c sheetCell) lacksValue(recalculate bool) bool {
	return c.Formula != nil && (c.Value == nil || *c.Value == "" && (recalculate || c.Type != "str") || recalculate && *c.Value == "0")
}

// findGaps reads the sheet's XML, since excelize streams neither formulas nor merged cells.
func findGaps(file *excelize.File, sheet string) (*sheetGaps, error) {
	g := &sheetGaps{formulas: map[int][]int{}, merges: map[int][]merge{}}
	content := sheetXML(file, sheet)
	has := func(tag string) bool {
		return bytes.Contains(content, []byte("<"+tag)) || bytes.Contains(content, []byte(":"+tag))
	}
	hasFormulas := has("f>") || has("f ")
	if !hasFormulas && !has("mergeCell ") {
		return g, nil
	}
	if !hasFormulas { // merged cells are listed after the rows
		content = content[bytes.LastIndex(content, []byte("sheetData"))+1:]
	}
	calculation, err := file.GetCalcProps()
	if err != nil {
		return nil, err
	}
	recalculate := calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.Strict = hasFormulas
	for row, column := 0, 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return g, nil //nolint:nilerr // this is the end, or damage, which shows when the rows are read
		}
		switch element, _ := token.(xml.StartElement); element.Name.Local {
		case "row":
			row, column = row+1, 0
		case "c":
			var c sheetCell
			if err := decoder.DecodeElement(&c, &element); err != nil {
				return nil, err
			}
			if column++; c.Name != "" {
				column, row, _ = excelize.CellNameToCoordinates(c.Name) // likewise
			}
			if c.lacksValue(recalculate) && column > 0 {
				g.formulas[row] = append(g.formulas[row], column-1)
			}
		case "mergeCell":
			g.addMerge(element)
		}
	}
}

func (g *sheetGaps) addMerge(element xml.StartElement) {
	for _, attribute := range element.Attr {
		first, last, _ := strings.Cut(attribute.Value, ":")
		column, firstRow, firstErr := excelize.CellNameToCoordinates(first)
		_, lastRow, lastErr := excelize.CellNameToCoordinates(last)
		if firstErr == nil && lastErr == nil && lastRow > firstRow {
			g.merges[firstRow] = append(g.merges[firstRow], merge{column: column - 1, lastRow: lastRow})
		}
	}
}

// sheetXML returns the part of the package that holds a sheet.
func sheetXML(file *excelize.File, sheet string) []byte {
	part := func(name string) []byte {
		stored, _ := file.Pkg.Load(name)
		content, _ := stored.([]byte)
		return content
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	_ = xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &links) // excelize has read it already
	for _, s := range file.WorkBook.Sheets.Sheet {
		for _, link := range links.All {
			if s.Name == sheet && link.ID == s.ID {
				return part(path.Join("xl", strings.TrimPrefix(link.Target, "/xl/")))
			}
		}
	}
	return nil
}

// standIn fills the cells of a row's uncalculated formulas, so that their columns still look like numbers or dates.
// A formula that was dragged below the data leaves its row blank.
func (g *sheetGaps) standIn(row int, cells []string) []string {
	fill := func(text string) {
		for _, column := range g.formulas[row] {
			cells = withCell(cells, column, text)
		}
	}
	if fill(""); !(Row{Cells: cells}).IsBlank() {
		fill("45000")
	}
	return cells
}

// uncalculated returns the rows of the formulas, in order, by column.
func (g *sheetGaps) uncalculated() map[int][]int {
	rows := map[int][]int{}
	for _, row := range slices.Sorted(maps.Keys(g.formulas)) {
		for _, column := range g.formulas[row] {
			rows[column] = append(rows[column], row)
		}
	}
	return rows
}

// CheckFormulas refuses a table that has an uncalculated formula in some columns, from a line on. Nil stands for all columns.
// Calculating them here would give some a wrong value, and no error.
func (t *Table) CheckFormulas(name string, columns []int, from int) error {
	const shown = 3
	var cells []string
	count := 0
	for _, column := range slices.Sorted(maps.Keys(t.Uncalculated)) {
		for _, line := range t.Uncalculated[column] {
			if line < from || columns != nil && !slices.Contains(columns, column) {
				continue
			}
			if count++; count <= shown {
				cell, _ := excelize.CoordinatesToCellName(column+1, line) // they came from such a name
				cells = append(cells, cell)
			}
		}
	}
	if count == 0 {
		return nil
	}
	if count > shown {
		cells = append(cells, fmt.Sprintf("and %d more", count-shown))
	}
	return invalid.Errorf("%s: the formulas in these cells have no stored value: %s; open the workbook in a spreadsheet and save it", name, strings.Join(cells, ", "))
}

// unmerge repeats a merged cell in each of its rows.
func (g *sheetGaps) unmerge(row int, cells []string) []string {
	g.running = slices.DeleteFunc(g.running, func(m merge) bool { return m.lastRow < row })
	blank := Row{Cells: cells}.IsBlank()
	for _, m := range g.running {
		if !blank {
			cells = withCell(cells, m.column, m.text)
		}
	}
	for _, m := range g.merges[row] {
		m.text = Row{Cells: cells}.Cell(m.column)
		g.running = append(g.running, m)
	}
	return cells
}

func withCell(cells []string, column int, text string) []string {
	cells = append(cells, make([]string, max(0, column+1-len(cells)))...)
	cells[column] = text
	return cells
}
