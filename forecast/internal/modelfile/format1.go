package modelfile

import (
	"encoding/json"
	"errors"
)

// Format 1 is released. No key of this file's types may change or go.

type manifest1 struct {
	Model struct {
		Settings
		Input input1 `json:"input"`
	} `json:"model"`
	Minimum     string            `json:"minimum"`
	Frequency   string            `json:"frequency"`
	Season      int               `json:"season"`
	Layout      *layout1          `json:"layout"`
	Members     int               `json:"members"`
	Calibration calibration1      `json:"calibration"`
	Groups      map[string]Group1 `json:"groups"`
	Ranges      map[string]range1 `json:"ranges"`
	Curves      [][]float64       `json:"curves"`
}

// A Group1 sums up the recent values of training series that share static covariates.
type Group1 struct {
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"`
	Values   int     `json:"values"`
	Negative bool    `json:"negative"`
	Counts   bool    `json:"counts,omitempty"`
	// Since format 2.
	Noise float64 `json:"noise,omitempty"`
	Mixed bool    `json:"mixed,omitempty"`
}

type input1 struct {
	ID         []string `json:"id"`
	Time       string   `json:"time"`
	Target     []string `json:"target"`
	Frequency  string   `json:"frequency"`
	Season     int      `json:"season"`
	TimeFormat string   `json:"time_format"`
	Timezone   string   `json:"timezone"`
	Encoding   string   `json:"encoding"`
	Decimal    string   `json:"decimal"`
	Sheet      string   `json:"sheet"`
	Duplicates string   `json:"duplicates"`
	Gaps       string   `json:"gaps"`
	Past       []string `json:"past"`
	Future     []string `json:"future"`
	Static     []string `json:"static"`
	FuturePath string   `json:"future_path"`
	AsOf       string   `json:"as_of"`
	SetAside   bool     `json:"set_aside"`
	EveryRow   bool     `json:"every_row"`
	Hints      struct {
		Frequency   string   `json:"frequency"`
		DateOrder   string   `json:"date_order"`
		Decimal     string   `json:"decimal"`
		ID          []string `json:"id"`
		Time        string   `json:"time"`
		Target      []string `json:"target"`
		Categorical []string `json:"categorical"`
	} `json:"hints"`
}

type layout1 struct {
	Horizon   int          `json:"horizon"`
	Window    int          `json:"window"`
	Patch     int          `json:"patch"`
	Season    int          `json:"season"`
	FewSeries bool         `json:"few_series"`
	Cycles    []float64    `json:"cycles"`
	Holidays  string       `json:"holidays"`
	Past      []covariate1 `json:"past"`
	Future    []covariate1 `json:"future"`
	Static    []covariate1 `json:"static"`
}

type covariate1 struct {
	Name       string   `json:"name"`
	Categories []string `json:"categories"`
	Mean       float64  `json:"mean"`
	SD         float64  `json:"sd"`
}

type calibration1 struct {
	Shrinkage float64   `json:"trust"`
	Residual  []float64 `json:"residual"`
	Gaussian  *errors1  `json:"gaussian"`
	Counts    *errors1  `json:"counts"`
	Spread    float64   `json:"spread"`
}

type errors1 struct {
	Steps  int `json:"steps"`
	Values int `json:"values"`
}

type range1 struct {
	Least float64 `json:"least"`
	Size  float64 `json:"size"`
}

func decode1(text []byte) (Manifest, error) {
	var old manifest1
	if err := json.Unmarshal(text, &old); err != nil {
		return Manifest{}, err
	}
	m := Manifest{
		Format: 1, Format1: true, Family: Window, Model: old.Model.Settings,
		Input: old.input(), Season: old.Season, Groups: old.Groups, Curves: old.Curves,
	}
	if old.Minimum != "" {
		m.Model.Minimum = new(Bound)
		if err := m.Model.Minimum.UnmarshalText([]byte(old.Minimum)); err != nil {
			return m, err
		}
	}
	switch kind := old.Model.Kind; {
	case old.Model.Task == "reconstruct":
		m.Family = Autoencoder
	case kind == "polynomial" || kind == "naive" || kind == "seasonal-naive":
		m.Family = Baseline
	}
	trained := m.Family == Autoencoder || (m.Family == Window && old.Layout != nil)
	if trained != (old.Members > 0) || (trained && old.Members != len(old.Model.Dropout)) {
		return m, errors.New("its manifest contradicts itself")
	}
	var err error
	if trained {
		// The keys of the window network's state, and of the autoencoder's.
		m.State, err = json.Marshal(struct {
			Layout      *layout1          `json:"layout"`
			Ranges      map[string]range1 `json:"ranges"`
			Calibration calibration1      `json:"calibration"`
		}{old.Layout, old.Ranges, old.Calibration})
	}
	return m, errors.Join(err, m.Frequency.UnmarshalText([]byte(old.Frequency)))
}

func (m manifest1) input() Input {
	in, hints := m.Model.Input, m.Model.Input.Hints
	o := Input{
		ID: in.ID, Time: in.Time, Target: in.Target, Frequency: in.Frequency, Season: in.Season, TimeFormat: in.TimeFormat,
		Timezone: in.Timezone, Encoding: in.Encoding, Decimal: in.Decimal, Sheet: in.Sheet,
		Duplicates: in.Duplicates, Gaps: in.Gaps, Past: in.Past, Future: in.Future, Static: in.Static,
		FuturePath: in.FuturePath, AsOf: in.AsOf, SetAside: in.SetAside, EveryRow: in.EveryRow,
		Hints: Hints{
			Frequency: hints.Frequency, DateOrder: hints.DateOrder, Decimal: hints.Decimal,
			ID: hints.ID, Time: hints.Time, Target: hints.Target, Categorical: hints.Categorical,
		},
	}
	if m.Layout == nil || len(o.Past)+len(o.Future)+len(o.Static) > 0 {
		return o
	}
	// A model saved from Go names its covariates only in its layout.
	names := func(covariates []covariate1) (all []string) {
		for _, c := range covariates {
			if all = append(all, c.Name); c.Categories != nil {
				o.Hints.Categorical = append(o.Hints.Categorical, c.Name)
			}
		}
		return all
	}
	o.Past, o.Future, o.Static = names(m.Layout.Past), names(m.Layout.Future), names(m.Layout.Static)
	return o
}
