package data

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/table"
)

// MaxFollowedSeries bounds the series in what [Follow] reads.
const MaxFollowedSeries = 100_000

const (
	followBytes  = 64 << 10 // read at once
	longestLine  = 16 << 20
	patientLines = 32 // that may be held back while it is unclear how to read them
	exampleRows  = 4  // of the first, read again with all later ones so that these are read alike
)

// An Arrival is the rows that came together.
type Arrival struct {
	// Panel holds only these rows, as they came, with their Times.
	Panel Panel
	// Order gives, for each row as it came, the index of its series.
	Order []int
	// Notes and Warnings are as in a [Reading].
	Notes, Warnings []string
}

// Follow reads CSV that is still being written, and passes on each whole line as soon as it is
// there, until the text ends or take fails. Its memory does not grow with the rows. The first lines
// settle the parts of the columns; where they leave a doubt, up to 32 wait for more.
//
// Every row is kept. Covariates must be numbers in the same text.
func Follow(ctx context.Context, in io.Reader, name string, opts Options, take func(Arrival) error) error {
	if err := opts.Validate(); err != nil {
		return err
	}
	if opts.FuturePath != "" || opts.Available != "" {
		return Invalidf("rows that are read as they come cannot use data.future_path or data.available; remove it")
	}
	opts.EveryRow = true
	f := &follower{name: name, opts: opts, take: take, counts: map[string]int{}}
	var text []byte
	for buffer := make([]byte, followBytes); ; {
		n, err := in.Read(buffer)
		text = append(text, buffer[:n]...)
		switch {
		case errors.Is(err, io.EOF):
			if f.head != nil && len(bytes.TrimSpace(text)) == 0 {
				return nil
			}
			return f.pass(ctx, text)
		case err != nil || ctx.Err() != nil:
			return cmp.Or(ctx.Err(), err)
		case len(text) > longestLine:
			return Invalidf("%s:%d: the line is longer than the limit of %d MB; is a quote left open?", name, f.lines+1, longestLine>>20)
		case !bytes.Contains(buffer[:n], []byte{'\n'}):
			continue
		}
		ends := rowEnds(text)
		if len(ends) == 0 || f.head == nil && len(ends) <= patientLines && !f.isClear(ctx, text[:ends[len(ends)-1]]) {
			continue
		}
		end := ends[len(ends)-1]
		if err := f.pass(ctx, text[:end]); err != nil {
			return err
		}
		text = slices.Delete(text, 0, end)
	}
}

// rowEnds returns where the text's whole rows end. A blank line goes with the row after it, which
// makes it a missing value.
func rowEnds(text []byte) (ends []int) {
	quoted, filled := false, false
	opens := true // a quote here starts a cell or is doubled, unlike that of 5"
	for i, c := range text {
		switch {
		case c == '"' && (quoted || opens):
			quoted, opens = !quoted, true
		case c == '\n' && !quoted && filled:
			ends, filled, opens = append(ends, i+1), false, true
		case c != ' ':
			opens = strings.IndexByte("\n,;\t|\xbf", c) >= 0 // the last ends a byte-order mark
		}
		filled = filled || c > ' '
	}
	return ends
}

// A follower reads each stretch of text as a file that starts with the same head.
type follower struct {
	name string
	opts Options
	take func(Arrival) error

	head                []byte // the header and some rows; nil until the first stretch is read
	headLines, headRows int
	hasIDs              bool
	lines               int            // passed on
	counts              map[string]int // of each series' rows
	notes               []string       // of the stretch before
}

// isClear reports whether the first few rows are read as more rows would be.
func (f *follower) isClear(ctx context.Context, text []byte) bool {
	c, log, err := f.load(ctx, text)
	if err != nil || !c.Sample.Headed && c.Rows < 2 {
		return false
	}
	if c.Roles.IDIsGuess && len(c.IDs) > 0 {
		return false
	}
	r, err := records.Check(c, f.opts, log)
	return err == nil && (r.Rows > 1 || r.Axis.Clock != 0) // one midnight may be a date or a time
}

func (f *follower) load(ctx context.Context, text []byte) (*load.Columns, *findings.Log, error) {
	log := &findings.Log{Name: f.name}
	t, err := table.Open(io.MultiReader(bytes.NewReader(f.head), bytes.NewReader(text)), f.name, table.Options{Encoding: f.opts.Encoding})
	if err == nil && (t.Delimiter == 0 || bytes.HasPrefix(text, []byte("\x1f\x8b"))) || f.head == nil && bytes.IndexByte(text, 0) >= 0 {
		err = log.Errorf("only plain CSV can be read as it comes; convert it, or read it whole")
	}
	if err != nil {
		return nil, nil, err
	}
	next := t.Next
	t.Next = func(row *table.Row) error {
		err := next(row)
		if row.Line > f.headLines {
			row.Line += f.lines - f.headLines
		}
		return err
	}
	c, err := load.Table(ctx, t, load.AsNamed(f.opts), f.opts, log)
	if err != nil {
		return nil, nil, err
	}
	if f.head != nil && !f.hasIDs {
		c.IDs, c.Roles.ID = nil, nil
	}
	if len(c.IDs) == 1 && layout.IsIDName(c.Sample.Names[c.Roles.ID[0]]) {
		c.Roles.IDIsGuess = false
	}
	return c, log, nil
}

// pass reads whole rows and passes them on. If one is bad, it passes on those before it.
func (f *follower) pass(ctx context.Context, text []byte) error {
	c, log, err := f.load(ctx, text)
	var r *records.Records
	if err == nil {
		r, err = records.Check(c, f.opts, log)
	}
	if err != nil {
		if ends := rowEnds(text); len(ends) > 1 && (f.head != nil || len(ends) > 2*patientLines) {
			half := ends[len(ends)/2-1]
			if err := f.pass(ctx, text[:half]); err != nil {
				return err
			}
			return f.pass(ctx, text[half:])
		}
		return err
	}
	arrival, err := f.arrival(r)
	if err != nil {
		return err
	}
	if f.head == nil {
		f.settle(r, text)
	}
	f.lines += bytes.Count(text, []byte{'\n'})
	f.opts.Hints.Decimal = cmp.Or(r.Marks.Decimal, f.opts.Hints.Decimal)
	return f.take(arrival)
}

// settle keeps the head of the first stretch, and the parts that its columns were found to play.
func (f *follower) settle(r *records.Records, text []byte) {
	f.headRows, f.head = min(r.Rows, exampleRows), []byte{}
	for line := range bytes.Lines(text) {
		if f.headRows < r.Rows && f.headLines+1 == r.Line(f.headRows) {
			break
		}
		f.head, f.headLines = append(f.head, line...), f.headLines+1
	}
	f.opts.ID, f.opts.Target, f.hasIDs = r.IDOption(), r.Sample.NamesOf(r.Roles.Target), len(r.Roles.ID) > 0
	if len(r.Roles.Time) == 1 {
		f.opts.Time = r.Sample.Names[r.Roles.Time[0]]
	}
	f.opts.Hints.DateOrder = string(r.Axis.Order)
}

// arrival returns the rows after the head's.
func (f *follower) arrival(r *records.Records) (Arrival, error) {
	a := Arrival{Panel: Panel{Season: f.opts.Season}}
	for _, note := range r.Log.Notes {
		if !slices.Contains(f.notes, note) {
			a.Notes = append(a.Notes, note)
			if slices.Contains(r.Log.Warnings, note) {
				a.Warnings = append(a.Warnings, note)
			}
		}
	}
	f.notes = r.Log.Notes
	names := map[load.Role]*[]Covariate{load.Past: &a.Panel.Past, load.Future: &a.Panel.Future, load.Static: &a.Panel.Static}
	for _, c := range r.Covariates {
		if c.Categories != nil {
			return a, r.Log.Errorf("the covariate %q has categories, which cannot all be known as rows come; give numbers, or leave it out", c.Name)
		}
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
			if f.counts[s.ID]++; len(f.counts) > MaxFollowedSeries {
				return a, r.ErrorAt(row, "there are more than the limit of %d series; check data.id, or split them", MaxFollowedSeries)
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
