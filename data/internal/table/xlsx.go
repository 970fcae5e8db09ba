package table

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

const (
	// styledRows is how many rows have their number formats examined. Below
	// them, a column keeps the format that it last had.
	styledRows = 2000
	// dateMark stands in for every date format; see markStyles.
	dateMark = "\ue000"
)

// A workbook reads one sheet twice over, because excelize streams either exact
// values or formatted ones, and only a cell's format says that a number is a date.
type workbook struct {
	exact, styled *excelize.Rows
	marks         []string // each column's formatted cell
	date1904      bool
	line          int
	gaps          *sheetGaps
}

func openWorkbook(content *bytes.Reader, name string, opts Options) (*Table, error) {
	limit := opts.limit(maxBinaryFile)
	file, err := excelize.OpenReader(content, excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil && strings.Contains(err.Error(), "unzip size exceeds") {
		return nil, tooLarge(name, limit)
	} else if err != nil {
		return nil, err
	}
	sheet, err := chooseSheet(file, name, opts.Sheet)
	if err != nil {
		return nil, err
	}
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	w := &workbook{date1904: properties.Date1904 != nil && *properties.Date1904}
	if w.gaps, err = findGaps(file, sheet); err != nil {
		return nil, err
	}
	if err := markStyles(file); err != nil {
		return nil, err
	}
	if w.exact, err = file.Rows(sheet); err != nil {
		return nil, err
	}
	if w.styled, err = file.Rows(sheet); err != nil {
		return nil, err
	}
	return &Table{Format: "xlsx, sheet " + strconv.Quote(sheet), Uncalculated: w.gaps.uncalculated(), Next: w.next, Close: file.Close}, nil
}

// chooseSheet returns the sheet that the user named, or else the one visible sheet that holds a table.
func chooseSheet(file *excelize.File, name, wanted string) (string, error) {
	sheets := file.GetSheetList()
	if wanted != "" {
		if i := slices.IndexFunc(sheets, func(s string) bool { return strings.EqualFold(s, wanted) }); i >= 0 {
			return sheets[i], nil
		}
		return "", invalid.Errorf("%s: data.sheet: there is no sheet %q; the sheets are %q", name, wanted, sheets)
	}
	if len(sheets) == 0 {
		return "", invalid.Errorf("%s: this zip file is not an xlsx workbook; unpack it first", name)
	}
	tables := slices.DeleteFunc(slices.Clone(sheets), func(sheet string) bool {
		visible, _ := file.GetSheetVisible(sheet) // fails only for a name that the workbook lacks
		return len(sheets) > 1 && (!visible || !holdsTable(file, sheet))
	})
	if len(tables) > 1 {
		err := invalid.Errorf("%s: the sheets %q all hold data; choose one with data.sheet", name, tables)
		return "", invalid.Ask(err, "Which sheet should be read?", invalid.OneOf("data.sheet", tables)...)
	}
	return append(tables, sheets...)[0], nil
}

// holdsTable reports whether several of a sheet's first rows have numbers, as a page of notes does not.
func holdsTable(file *excelize.File, sheet string) bool {
	rows, err := file.Rows(sheet)
	if err != nil {
		return false
	}
	numeric := 0
	for i := 0; i < 200 && numeric < 3 && rows.Next(); i++ {
		cells, _ := rows.Columns(excelize.Options{RawCellValue: true}) // damage shows when the sheet is read
		if slices.ContainsFunc(cells, func(c string) bool { return c != "" && strings.Trim(c, "0123456789.,-+Ee ") == "" }) {
			numeric++
		}
	}
	return numeric == 3
}

// markStyles changes the workbook in memory so that a formatted cell shows only what
// matters here: dateMark for a date, leading zeros for a code, and else a plain number.
func markStyles(file *excelize.File) error {
	format := `"` + dateMark + `"0`
	marked, err := file.NewStyle(&excelize.Style{CustomNumFmt: &format})
	if err != nil {
		return err
	}
	formats := file.Styles.CellXfs.Xf
	for i := range marked {
		style, err := file.GetStyle(i)
		switch {
		case err != nil:
			return err
		case isDateFormat(style):
			formats[i].NumFmtID = formats[marked].NumFmtID
		case style.CustomNumFmt == nil || strings.Trim(*style.CustomNumFmt, "0") != "":
			formats[i].NumFmtID = nil
		}
	}
	return nil
}

func isDateFormat(style *excelize.Style) bool {
	if style.CustomNumFmt == nil {
		id := style.NumFmt // the built-in formats of ECMA-376, 18.8.30
		return id >= 14 && id <= 22 || id >= 27 && id <= 36 || id == 45 || id == 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81
	}
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(*style.CustomNumFmt)
	has := func(kind string) bool {
		return slices.ContainsFunc(sections[0].Items, func(t nfp.Token) bool { return t.TType == kind })
	}
	return len(sections) > 0 && has(nfp.TokenTypeDateTimes) && !has(nfp.TokenTypeElapsedDateTimes)
}

func (w *workbook) next(row *Row) (err error) {
	if !w.exact.Next() {
		if err := w.exact.Error(); err != nil {
			return err
		}
		return io.EOF
	}
	w.line++
	row.Line = w.line
	if row.Cells, err = w.exact.Columns(excelize.Options{RawCellValue: true}); err != nil {
		return err
	}
	row.Cells = w.gaps.standIn(w.line, row.Cells)
	var styled []string
	if w.line <= styledRows && w.styled.Next() {
		if styled, err = w.styled.Columns(); err != nil {
			return err
		}
	}
	for len(w.marks) < len(row.Cells) {
		w.marks = append(w.marks, "")
	}
	for c, text := range row.Cells {
		if c < len(styled) && styled[c] != "" && !w.followsDates(c) {
			w.marks[c] = styled[c]
		}
		row.Cells[c] = w.cellText(strings.TrimSpace(text), w.marks[c], c < len(styled))
	}
	row.Cells = w.gaps.unmerge(w.line, row.Cells)
	for len(row.Cells) < len(w.marks) { // a sheet does not store a row's last empty cells
		row.Cells = append(row.Cells, "")
	}
	return nil
}

// followsDates reports whether a cell is an uncalculated formula below a date, which a spreadsheet would show as one.
func (w *workbook) followsDates(column int) bool {
	return strings.Contains(w.marks[column], dateMark) && slices.Contains(w.gaps.formulas[w.line], column)
}

func (w *workbook) cellText(text, mark string, own bool) string {
	switch {
	case strings.Contains(mark, dateMark):
		if serial, err := strconv.ParseFloat(text, 64); err == nil && serial >= 0 && serial < 3e6 {
			return w.dateText(serial)
		}
	case len(mark) > len(text) && mark[0] == '0' && text != "" && strings.Trim(mark+text, "0123456789") == "":
		if own || text[0] != '0' {
			return strings.Repeat("0", len(mark)-len(text)) + text
		}
	}
	return text
}

func (w *workbook) dateText(serial float64) string {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if w.date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	// Dragging a formula down a column leaves times a few milliseconds off the second.
	millis := math.Round(serial * 86400e3)
	if second := math.Round(millis/1000) * 1000; math.Abs(millis-second) < 10 {
		millis = second
	}
	t := time.UnixMilli(epoch.UnixMilli() + int64(millis)).UTC()
	switch {
	case serial < 1:
		return t.Format(time.TimeOnly)
	case int64(millis)%86400e3 == 0:
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateTime + ".999")
}
