package data

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/table"
)

const (
	mostFollowed = 100_000  // series
	followBytes  = 64 << 10 // read at once
	longestLine  = 16 << 20
	patientLines = 32 // that may be held back while it is unclear how to read them
	exampleRows  = 4  // of the first, read again with all later ones so that these are read alike
)

// An Arrival is the rows that came together. It may have none, and only notes.
type Arrival struct {
	// Panel holds only these rows, as they came, with their Times.
	Panel Panel
	// Numbered reports that the rows have no times of their own, so that each series' Times count its rows.
	Numbered bool
	// Order gives, for each row as it came, the index of its series.
	Order []int
	// Notes and Warnings are as in a [Reading].
	Notes, Warnings []string
}

// Follow reads CSV or JSON Lines that are still being written, and passes on each whole line as soon
// as it is there, until the text ends or take fails. Its memory does not grow with the rows. The first
// lines settle the parts of the columns; where they leave a doubt, up to 32 wait for more.
//
// Every row is kept. A cell that is no finite number is a missing value, and a line that cannot be
// read is left out, each with a warning. Covariates must be numbers in the same text. There may be
// 100,000 series.
func Follow(ctx context.Context, in io.Reader, name string, opts Options, take func(Arrival) error) error {
	if err := opts.Validate(); err != nil {
		return err
	}
	if opts.FuturePath != "" || opts.Available != "" {
		return Invalidf("rows that are read as they come cannot use data.future_path or data.available; remove it")
	}
	opts.EveryRow, opts.SetAside = true, true
	f := &follower{name: name, opts: opts, take: take, counts: map[string]int{}}
	pending := pendingText{line: 1, isUTF8: opts.Encoding == ""}
	for buffer := make([]byte, followBytes); ; {
		n, err := in.Read(buffer)
		pending.text, pending.ended = append(pending.text, buffer[:n]...), errors.Is(err, io.EOF)
		switch {
		case err != nil && !pending.ended || ctx.Err() != nil:
			return cmp.Or(ctx.Err(), err)
		case len(pending.text) > longestLine:
			return Invalidf("%s:%d: the line is longer than the limit of %d MB", name, pending.line, longestLine>>20)
		case !pending.ended && !bytes.Contains(buffer[:n], []byte{'\n'}):
			continue
		}
		if f.head == nil {
			if err := f.settle(ctx, &pending); err != nil {
				return err
			}
		}
		if f.head != nil {
			if err := f.pass(ctx, pending.take()); err != nil || pending.ended {
				return err
			}
		}
	}
}

// A follower reads each stretch of text as a file that starts with the same head.
type follower struct {
	name string
	opts Options
	take func(Arrival) error

	head                []byte // the header and some sound rows; nil until it is settled
	headLines, headRows int
	hasIDs              bool
	counts              map[string]int // of each series' rows
	notes               []string       // the latest, which are not given again
}

// read reads rows after the head. A bad cell only marks its series as set aside.
func (f *follower) read(ctx context.Context, rows []textRow) (*records.Records, error) {
	log, text, line := &findings.Log{Name: f.name}, slices.Clone(f.head), 1
	for i, row := range rows {
		if i == 0 {
			line = row.line
		}
		if row.fault != "" {
			row.text = bytes.Repeat([]byte{'\n'}, row.lines())
		}
		text = append(text, row.text...)
	}
	t, err := table.Open(bytes.NewReader(text), f.name, table.Options{Encoding: f.opts.Encoding})
	if err != nil {
		return nil, err
	}
	next := t.Next
	t.Next = func(row *table.Row) error {
		err := next(row)
		if row.Line > f.headLines {
			row.Line += line - 1 - f.headLines
		}
		return err
	}
	c, err := load.Table(ctx, t, load.AsNamed(f.opts), f.opts, log)
	if err != nil {
		return nil, err
	}
	if f.head != nil && !f.hasIDs {
		c.IDs, c.Roles.ID = nil, nil
	}
	if len(c.IDs) == 1 && layout.IsIDName(c.Sample.Names[c.Roles.ID[0]]) {
		c.Roles.IDIsGuess = false
	}
	r, err := records.Check(c, f.opts, log)
	if err != nil {
		return nil, err
	}
	for _, c := range r.Covariates {
		if c.Categories != nil {
			return nil, log.Errorf("the covariate %q has categories, which cannot all be known as rows come; give numbers, or leave it out", c.Name)
		}
	}
	return r, nil
}

// settle finds the head and the parts that the columns play, and takes the header from the text.
// It leaves both alone while more rows might be read otherwise than the first few.
func (f *follower) settle(ctx context.Context, pending *pendingText) error {
	rows := pending.rows()
	if len(rows) == 0 && !pending.ended {
		return nil
	}
	if !pending.isPlain() {
		return Invalidf("%s: only plain CSV and JSON Lines can be read as they come; convert it, or read it whole", f.name)
	}
	r, err := f.read(ctx, rows)
	switch {
	case !pending.ended && len(rows) <= patientLines && (err != nil || !isClear(r)):
		return nil //nolint:nilerr // more lines may settle it
	case err != nil:
		return err
	}
	var examples []byte
	for row := 0; row < r.Rows && f.headRows < exampleRows; row++ {
		at := slices.IndexFunc(rows, func(t textRow) bool { return t.line+t.lines() > r.Line(row) })
		if at >= 0 && rows[at].firstFilled() == r.Line(row) && isReadable(r, row) && !hasBadNumber(r, row) {
			examples, f.headRows = append(examples, rows[at].trimmed()...), f.headRows+1
		}
	}
	if f.headRows == 0 {
		return r.NothingLeft()
	}
	f.head = append(pending.cut(r.Line(0)), examples...)
	f.headLines = bytes.Count(f.head, []byte{'\n'})
	f.opts.ID, f.opts.Target, f.hasIDs = r.IDOption(), r.Sample.NamesOf(r.Roles.Target), len(r.Roles.ID) > 0
	if len(r.Roles.Time) == 1 {
		f.opts.Time = r.Sample.Names[r.Roles.Time[0]]
	}
	f.opts.Hints.DateOrder, f.opts.Hints.Decimal = string(r.Axis.Order), cmp.Or(r.Marks.Decimal, f.opts.Hints.Decimal)
	return f.take(f.noted(r.Log))
}

// isClear reports whether the first few rows are read as more rows would be.
func isClear(r *records.Records) bool {
	guessed := r.Roles.IDIsGuess && len(r.IDs) > 0
	return !guessed && faultOf(r) == "" && (r.Rows > 1 || r.Sample.Headed && r.Axis.Clock != 0) // one midnight may be a date or a time
}

func faultOf(r *records.Records) string {
	for _, fault := range r.SetAside() {
		return fault
	}
	return ""
}

// isReadable reports whether a row has its shape, its time and its id.
func isReadable(r *records.Records, row int) bool {
	return r.Misshapen[row] == "" && r.Axis.Keys.At(row) != column.Bad && !slices.Contains(r.Groups.Keys[r.Groups.Of(row)], "")
}

func hasBadNumber(r *records.Records, row int) bool {
	isBad := func(n *column.Numbers) bool {
		return r.Axis.Visible(row) && n.IsFilled(row) && math.IsNaN(n.Values.At(row))
	}
	return slices.ContainsFunc(r.Targets, isBad) || slices.ContainsFunc(r.Covariates, func(c *load.Covariate) bool { return c.Index >= 0 && isBad(&c.Numbers) })
}

// pass reads rows and passes them on. It halves them until each bad one stands alone.
func (f *follower) pass(ctx context.Context, rows []textRow) error {
	if len(rows) == 0 {
		return nil
	}
	var r *records.Records
	var fault string
	if at := slices.IndexFunc(rows, func(row textRow) bool { return row.fault != "" }); at >= 0 {
		fault = fmt.Sprintf("%s:%d: %s", f.name, rows[at].firstFilled(), rows[at].fault)
	} else if read, err := f.read(ctx, rows); errors.Is(err, ErrInvalid) {
		fault = err.Error()
	} else if err != nil {
		return err
	} else {
		r, fault = read, faultOf(read)
	}
	switch half := len(rows) / 2; {
	case fault != "" && half > 0:
		if err := f.pass(ctx, rows[:half]); err != nil {
			return err
		}
		return f.pass(ctx, rows[half:])
	case fault != "" && (r == nil || !isReadable(r, r.Rows-1)):
		log := new(findings.Log)
		log.Warnf("%s; line %d is left out", fault, rows[0].firstFilled())
		return f.take(f.noted(log))
	case fault != "":
		r.Log.Warnf("%s; for now it is taken as missing", fault)
	}
	arrival, err := f.arrival(r)
	if err != nil {
		return err
	}
	f.opts.Hints.Decimal = cmp.Or(r.Marks.Decimal, f.opts.Hints.Decimal)
	return f.take(arrival)
}

// noted returns an arrival with the notes that are new.
func (f *follower) noted(log *findings.Log) (a Arrival) {
	for _, note := range log.Notes {
		if !slices.Contains(f.notes, note) {
			a.Notes = append(a.Notes, note)
			if slices.Contains(log.Warnings, note) {
				a.Warnings = append(a.Warnings, note)
			}
		}
	}
	f.notes = append(f.notes[max(len(f.notes)-patientLines, 0):], a.Notes...)
	return a
}

// arrival returns the rows after the head's.
func (f *follower) arrival(r *records.Records) (Arrival, error) {
	a := f.noted(r.Log)
	a.Panel.Season, a.Numbered = f.opts.Season, r.Times == nil
	names := map[load.Role]*[]Covariate{load.Past: &a.Panel.Past, load.Future: &a.Panel.Future, load.Static: &a.Panel.Static}
	for _, c := range r.Covariates {
		*names[c.Role] = append(*names[c.Role], c.Covariate)
	}
	places := map[records.Key]int{}
	for row := f.headRows; row < r.Rows; row++ {
		for target := 0; target < len(r.Targets) && r.Axis.Visible(row); target++ {
			key := records.Key{Group: r.Groups.Of(row), Target: target}
			place, known := places[key]
			if !known {
				place, places[key] = len(places), len(places)
				a.Panel.Series = append(a.Panel.Series, Series{
					ID: r.IDOf(key), Past: make([][]float64, len(a.Panel.Past)), Future: make([][]float64, len(a.Panel.Future)),
				})
			}
			s := &a.Panel.Series[place]
			if f.counts[s.ID]++; len(f.counts) > mostFollowed {
				return a, r.ErrorAt(row, "there are more than the limit of %d series; check data.id, or split them", mostFollowed)
			}
			at := Step(f.counts[s.ID])
			if r.Times != nil {
				at = Time(r.Axis.TimeAt(row))
			}
			s.Times, s.Values, a.Order = append(s.Times, at), append(s.Values, r.Targets[target].Values.At(row)), append(a.Order, place)
			appendCovariates(s, r, row)
		}
	}
	return a, nil
}

// appendCovariates relies on the past ones coming first, and then the future ones.
func appendCovariates(s *Series, r *records.Records, row int) {
	for i, c := range r.Covariates {
		switch {
		case c.Role == load.Past:
			s.Past[i] = append(s.Past[i], c.At(row))
		case c.Role == load.Future:
			s.Future[i-len(s.Past)] = append(s.Future[i-len(s.Past)], c.At(row))
		case len(s.Values) == 1:
			s.Static = append(s.Static, c.At(row))
		}
	}
}
