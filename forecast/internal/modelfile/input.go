package modelfile

import data "github.com/plume-forecast/plume/data/timeseries"

// Input is how the training data was read, as format 2 stores it.
type Input struct {
	ID         []string `json:"id,omitempty"`
	Time       string   `json:"time,omitempty"`
	Target     []string `json:"target,omitempty"`
	Frequency  string   `json:"frequency,omitempty"`
	Season     int      `json:"season,omitempty"`
	TimeFormat string   `json:"time_format,omitempty"`
	Timezone   string   `json:"timezone,omitempty"`
	Encoding   string   `json:"encoding,omitempty"`
	Decimal    string   `json:"decimal,omitempty"`
	Sheet      string   `json:"sheet,omitempty"`
	Schedule   string   `json:"schedule,omitempty"`
	Missing    []string `json:"missing,omitempty"`
	Available  string   `json:"available,omitempty"`
	Duplicates string   `json:"duplicates,omitempty"`
	Gaps       string   `json:"gaps,omitempty"`
	Past       []string `json:"past,omitempty"`
	Future     []string `json:"future,omitempty"`
	Static     []string `json:"static,omitempty"`
	FuturePath string   `json:"future_path,omitempty"`
	AsOf       string   `json:"as_of,omitempty"`
	SetAside   bool     `json:"set_aside,omitempty"`
	EveryRow   bool     `json:"every_row,omitempty"`
	Hints      Hints    `json:"hints,omitzero"`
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

// InputOf returns the part of the options that a file keeps.
func InputOf(o data.Options) Input {
	return Input{
		ID: o.ID, Time: o.Time, Target: o.Target, Frequency: o.Frequency, Season: o.Season, TimeFormat: o.TimeFormat,
		Timezone: o.Timezone, Encoding: o.Encoding, Decimal: o.Decimal, Sheet: o.Sheet,
		Schedule: o.Schedule, Missing: o.Missing, Available: o.Available,
		Duplicates: string(o.Duplicates), Gaps: string(o.Gaps), Past: o.Past, Future: o.Future, Static: o.Static,
		FuturePath: o.FuturePath, AsOf: o.AsOf, SetAside: o.SetAside, EveryRow: o.EveryRow, Hints: Hints(o.Hints),
	}
}

// Options undoes [InputOf].
func (in Input) Options() data.Options {
	return data.Options{
		ID: in.ID, Time: in.Time, Target: in.Target, Frequency: in.Frequency, Season: in.Season, TimeFormat: in.TimeFormat,
		Timezone: in.Timezone, Encoding: in.Encoding, Decimal: in.Decimal, Sheet: in.Sheet,
		Schedule: in.Schedule, Missing: in.Missing, Available: in.Available,
		Duplicates: data.Duplicates(in.Duplicates), Gaps: data.Gaps(in.Gaps), Past: in.Past, Future: in.Future, Static: in.Static,
		FuturePath: in.FuturePath, AsOf: in.AsOf, SetAside: in.SetAside, EveryRow: in.EveryRow, Hints: data.Hints(in.Hints),
	}
}
