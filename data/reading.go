package data

// A Reading says how a file was read.
type Reading struct {
	Name   string // of the file
	Format string // such as "CSV, semicolons"
	Rows   int
	Series int
	// Missing counts the steps that are masked, for want of a row or of a value.
	Missing int

	// Options reads a later file of the same sort in the same way: it is the
	// caller's, with Hints filled in and without AsOf, FuturePath, SetAside and EveryRow.
	Options Options

	Frequency  Frequency
	Start, End Time
	Columns    []ColumnReading
	Unused     []string // names of the columns that play no part

	Notes    []string   // sentences for the user, such as an unfinished day that was masked
	SetAside []SetAside // only with Options.SetAside
	Stale    []string   // ids of the series that ended long before the rest

	// Unfinished reports that the last step was masked because most series collapse at it.
	Unfinished bool
	// NoFinalNewline reports that the last line of a text file lacks its line end.
	NoFinalNewline bool
	// CutShort reports that the last line has fewer cells than the others.
	CutShort bool
}

// A Role is the part that a column plays.
type Role string

// The roles of a column.
const (
	RoleID     Role = "id"
	RoleTime   Role = "time"
	RoleTarget Role = "target"
	RolePast   Role = "past"
	RoleFuture Role = "future"
	RoleStatic Role = "static"
	RoleUnused Role = "unused"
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
