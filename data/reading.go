package data

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plume-forecast/plume/data/internal/assemble"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/internal/words"
)

// A Reading says how a file was read.
type Reading struct {
	Name   string // of the file
	Format string // such as "CSV, semicolons"
	Rows   int
	Series int
	// Missing counts the steps that are masked, for want of a row or of a value.
	Missing int

	// Options reads a later file of the same sort in the same way: it is the
	// caller's, with Hints filled in and without AsOf, FuturePath, SetAside, EveryRow, KeepSchedule and Limits.
	Options Options

	Frequency  Frequency
	Start, End Time
	Columns    []ColumnReading
	Unused     []string // names of the columns that play no part

	Notes    []string   // sentences for the user, such as an unfinished day that was masked
	Warnings []string   // those of the notes that say that a series or a row is lacking, or that tell of a guess
	SetAside []SetAside // only with Options.SetAside
	Stale    []string   // ids of the series that ended long before the rest

	// Unfinished reports that the last step was masked because most series collapse at it.
	Unfinished bool
	// NoFinalNewline reports that the last line of a text file lacks its line end.
	NoFinalNewline bool
	// CutShort reports that the last line has fewer cells than the others.
	CutShort bool

	lines assemble.Lines
}

// FutureLine returns the file and the line that gave a series a future covariate's value at a
// time after its cutoff. It reports false if no row did.
func (r Reading) FutureLine(id, covariate string, t Time) (file string, line int, ok bool) {
	return r.lines.Find(id, covariate, t)
}

// A Role is the part that a column plays.
type Role string

// The roles of a column.
const (
	RoleID        Role = "id"
	RoleTime      Role = "time"
	RoleTarget    Role = "target"
	RolePast      Role = "past"
	RoleFuture    Role = "future"
	RoleAvailable Role = "available"
	RoleStatic    Role = "static"
	RoleUnused    Role = "unused"
)

// A ColumnReading says how one column was read.
type ColumnReading struct {
	Name    string
	Role    Role
	As      string // such as "numbers with a decimal comma" or "times, day first"
	Numeric bool
	Fixed   bool // it is unused text, and in the first rows it has one value for each series
}

// SetAside names a series that was left out, and why.
type SetAside struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Summary says in one line what was read and which columns were left unused.
func (r Reading) Summary() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d rows", r.Name, r.Rows)
	if r.Series > 0 {
		frequency := r.Frequency.Describe()
		if setting.NumbersRows(r.Options.Frequency) {
			frequency = "numbered in order"
		}
		fmt.Fprintf(&b, ", %d series, %s, %s to %s", r.Series, frequency, r.Start, r.End)
	}
	if r.Missing > 0 {
		fmt.Fprintf(&b, ", %d missing", r.Missing)
	}
	for _, role := range []Role{RoleID, RoleTime, RoleTarget, RolePast, RoleFuture, RoleAvailable, RoleStatic, RoleUnused} {
		var names []string
		remark := ""
		for _, c := range r.Columns {
			if c.Role == role {
				names = append(names, c.Name)
				remark = cmp.Or(remark, c.remark())
			}
		}
		if len(names) > 0 {
			fmt.Fprintf(&b, "; %s %s%s", role, words.List(names), remark)
		}
	}
	return b.String()
}

// remark returns the part of As that records a choice between two readings.
func (c ColumnReading) remark() string {
	if _, how, ok := strings.Cut(c.As, "numbers with "); ok {
		return " (" + strings.TrimPrefix(how, "a ") + ")"
	}
	if i := strings.LastIndex(c.As, ", "); i >= 0 && strings.HasSuffix(c.As, " first") {
		return " (" + c.As[i+2:] + ")"
	}
	return ""
}
