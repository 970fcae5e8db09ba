package table

import (
	"bytes"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

// sheetGaps holds the cells whose values a sheet does not store: formulas that were
// never calculated, and the rows of a merged cell below its first.
type sheetGaps struct {
	file        *excelize.File
	name, sheet string
	formulas    map[int][]int   // by row, the columns
	merges      map[int][]merge // by first row
	running     []merge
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
func findGaps(file *excelize.File, name, sheet string) (*sheetGaps, error) {
	g := &sheetGaps{file: file, name: name, sheet: sheet, formulas: map[int][]int{}, merges: map[int][]merge{}}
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

// calculate gives a row's formulas their values.
func (g *sheetGaps) calculate(row int, cells []string) ([]string, error) {
	for _, column := range g.formulas[row] {
		name, err := excelize.CoordinatesToCellName(column+1, row)
		if err != nil {
			return nil, err
		}
		value, err := g.file.CalcCellValue(g.sheet, name, excelize.Options{RawCellValue: true})
		if err != nil && strings.HasPrefix(err.Error(), "#") { // the formula's own result, such as #N/A
			value = err.Error()
		} else if err != nil {
			return nil, invalid.Errorf("%s:%d: the formula in cell %s has no stored value, and cannot be calculated (%s); open the workbook in a spreadsheet and save it",
				g.name, row, name, err.Error())
		}
		cells = withCell(cells, column, value)
	}
	return cells, nil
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
