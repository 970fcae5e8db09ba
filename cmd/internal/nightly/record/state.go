package record

import (
	"slices"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

// A State is what a run starts from, besides the last run's record. A rollback leaves most
// of it alone, since the actuals that have arrived stay known.
type State struct {
	Format int       `json:"format,omitempty"` // 0 in format 1
	Record store.Ref `json:"record,omitempty"` // of the run that left it, for a repair
	Book
	Earlier []Book     `json:"earlier,omitempty"` // oldest first
	Outputs OutputBook `json:"outputs,omitzero"`

	// Tried is the last step of the data at the last training or rollback, and TriedRecipe
	// the recipe then.
	Tried       data.Time `json:"tried"`
	TriedRecipe string    `json:"tried_recipe"`
	Held        bool      `json:"held"`     // by a rollback
	Rejected    bool      `json:"rejected"` // the last challenger was
}

// Needs lists the state's objects, given those of its ledger's open forecasts.
func (s State) Needs(open []store.Ref) []store.Ref {
	needs := slices.Concat(s.History.Needs(), open, []store.Ref{s.Ledger})
	for _, table := range s.Outputs.Open {
		needs = append(needs, table.Object)
	}
	for _, book := range s.Earlier {
		if needs = append(needs, book.Ledger); book.Resumable() {
			needs = append(append(needs, book.History.Needs()...), book.Open...)
		}
	}
	return named(needs)
}

// A Book is a ledger with the actuals that it has scored. Data that cannot be compared with those gets another.
type Book struct {
	Begun  int       `json:"begun,omitempty"` // its first run, which names it; 0 for a store's first
	Ledger store.Ref `json:"ledger"`
	// History holds the series of the last file, then those that it lacked but whose
	// forecasts are still open.
	History store.History `json:"history"`
	File    File          `json:"file"`
	// Open lists the objects of an earlier book's open forecasts, for as long as it can be resumed.
	Open []store.Ref `json:"open,omitempty"`
}

// Resumable reports whether an earlier book still has all that scoring needs.
func (b Book) Resumable() bool { return len(b.Open) > 0 }

// A File is what the next one is compared with.
type File struct {
	End          data.Time `json:"end"`
	Reached      time.Time `json:"reached,omitzero"` // when the data first had that end
	Series       int       `json:"series"`
	Unread       []string  `json:"unread"` // ids that it had, but that could not be used
	FinalNewline bool      `json:"final_newline"`
	// Reading and Subject are digests of the config's data section, and of which quantities the series are.
	Reading string `json:"reading"`
	Hints   Hints  `json:"hints"`
	Subject string `json:"subject"`
	// Flags is by series. It is nil in a store whose last run was by a release that flagged nothing.
	Flags map[string]Flag `json:"flags"`
}

// A Flag marks a series' rows that were in doubt when they arrived. A later file may take them back.
type Flag struct {
	After data.Time `json:"after"`
	To    data.Time `json:"to"`
	Run   int       `json:"run"` // the last that flagged any
}

// Hints is converted to and from [data.Hints], so that a field added there must be added here.
type Hints struct {
	Frequency   string   `json:"frequency,omitempty"`
	Schedule    string   `json:"schedule,omitempty"`
	DateOrder   string   `json:"date_order,omitempty"`
	Decimal     string   `json:"decimal,omitempty"`
	ID          []string `json:"id,omitempty"`
	Time        string   `json:"time,omitempty"`
	Target      []string `json:"target,omitempty"`
	Categorical []string `json:"categorical,omitempty"`
}
