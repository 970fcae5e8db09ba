package config

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func parse(t *testing.T, text string) Config {
	t.Helper()
	c, err := Parse([]byte(text), "job.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestErrorsSayWhereAndWhat(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"model:\n  kind: gru\n  dropuot: [0.1]", `job.yaml:3: unknown key "model.dropuot"; did you mean model.dropout?`},
		{"horizon: 7", `job.yaml:1: unknown key "horizon"; did you mean forecast.horizon?`},
		{"model:\n  steps: 7", `job.yaml:2: unknown key "model.steps"; did you mean train.steps?`},
		{"Data:\n  id: a", `job.yaml:1: unknown key "Data"; did you mean data?`},
		{"evaluate:\n  compare:\n    - kind: gru\n    - knd: gru", `job.yaml:4: unknown key "evaluate.compare[2].knd"; did you mean evaluate.compare[2].kind?`},
		{"\nforecast:\n  horizon: 0", "job.yaml:3: forecast.horizon: 0 is impossible"},
		{"forecast:\n  horizon: 2.5", "job.yaml:2: forecast.horizon: 2.5 is not a whole number"},
		{"forecast:\n  horizon: 1e30", "job.yaml:2: forecast.horizon: 1e30 is too large"},
		{"forecast:\n  horizon: 28 days", `job.yaml:2: forecast.horizon: "28 days" is not a number`},
		{"forecast:\n  horizon: [1, 2]", "job.yaml:2: forecast.horizon: takes one value"},
		{"forecast:\n  horizon:28", `job.yaml:2: expected keys such as "forecast.horizon: …"`},
		{"forecast:\n  levels: [80, 100]", "job.yaml:2: forecast.levels: 100 is not a level"},
		{"forecast:\n  levels: []", "job.yaml:2: forecast.levels: the list is empty"},
		{"forecast:\n  minimum: low", `job.yaml:2: forecast.minimum: "low" is not valid`},
		{"model:\n  dropout:\n  - 0.1\n  - 1.0", "job.yaml:2: model.dropout: 1 is not a rate"},
		{"model:\n  kind: lsmt", `job.yaml:2: model.kind: "lsmt" is not known`},
		{"train:\n  seed: -1", "job.yaml:2: train.seed: -1 is negative"},
		{"train:\n  learning_rate: .nan", `job.yaml:2: train.learning_rate: ".nan" is not a number`},
		{"evaluate:\n  compare:\n  - kind: gru\n    dropout: [2]", "job.yaml:4: evaluate.compare[1].dropout: 2 is not a rate"},
		{"train:\n  seed: 1\n  seed: 2", `job.yaml:3: not valid YAML: mapping key "seed" already defined at line 2`},
		{"train:\n  batch: 1\n  seed:\u00a01\n  steps: 2", "line 3 has a no-break space"},
		{"train:\n\tseed: 1", "job.yaml:2: not valid YAML"},
		{"train: {seed: 1}\n---\ntrain: {seed: 2}", "job.yaml:3: a second YAML document"},
		{"date,units\n2024-01-01,3", "job.yaml:1: expected keys"},
		{"model: &a {<<: *a}", "not valid YAML"},
		{"data:\n  timezone: Tokio", "job.yaml:2: data.timezone: "},
		{"data:\n  gaps: zeros", "job.yaml:2: data.gaps: "},
	} {
		c, err := Parse([]byte(test.text), "job.yaml")
		if err == nil {
			err = c.Validate()
		}
		if !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q:\n got %v\nwant %s", test.text, err, test.want)
		}
	}
}

func TestWaysOfSavingAgree(t *testing.T) {
	const clean = "data:\n  id: [007]\n  holidays: NO\nforecast:\n  horizon: 10\nmodel:\n  kind: gru\n  alpha: 0.001\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := Config{
		Data:     Data{ID: Columns{"007"}, Holidays: "NO"},
		Forecast: Forecast{Horizon: 10},
		Model:    Model{Kind: forecast.GRU, Alpha: 0.001},
	}
	for name, text := range map[string]string{
		"clean":           clean,
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"markers":         "---\n" + clean + "---\n",
		"empty section":   clean + "train:\n  # seed: 2\n",
		"spellings":       `{data: {id: 007, holidays: "NO"}, forecast: {horizon: 010}, model: {kind: GRU, alpha: 1e-3}}`,
		"JSON":            `{"data": {"id": ["007"], "holidays": "NO"}, "forecast": {"horizon": "10"}, "model": {"kind": "gru", "alpha": 0.001}}`,
		"merge key":       strings.Replace(clean, "  kind: gru", "  <<: {kind: gru, alpha: 5}", 1),
	} {
		got := parse(t, text)
		if got.origins = nil; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got\n%s", name, got.YAML())
		}
	}
}

// everyKey sets each key to a value that is not its zero.
func everyKey(t *testing.T) Config {
	var c Config
	for _, key := range Keys() {
		value := "3"
		switch {
		case key.Choices != nil:
			value = key.Choices[len(key.Choices)-1]
		case key.Type == reflect.TypeFor[[]Comparison]():
			value = `[{name: "a: b", dropout: [0, 0.5], passes: 0}, {kind: naive}]`
		case key.Type == reflect.TypeFor[Columns]():
			value = `["#1", "null", "a, b", "two\nlines"]`
		case key.Type == reflect.TypeFor[Signs]():
			value = `{price: "-", "a.b": +}`
		case key.Type == reflect.TypeFor[Bound]():
			value = "none"
		case key.Type.Kind() == reflect.Bool, key.Type == reflect.TypeFor[*bool](), key.Type == reflect.TypeFor[Switch]():
			value = "true"
		}
		if err := c.Set("test", key.Name, value); err != nil {
			t.Fatal(err)
		}
	}
	c.origins = nil
	return c
}

// A cluster sends a config as JSON, with most keys unset.
func TestAnEmptyConfigRoundTrips(t *testing.T) {
	var got Config
	text, err := json.Marshal(Config{})
	if err = errors.Join(err, json.Unmarshal(text, &got)); err != nil || got.YAML() != (Config{}).YAML() {
		t.Errorf("%v\n%s", err, got.YAML())
	}
}

func TestRoundTrips(t *testing.T) {
	want := everyKey(t)
	fromYAML := parse(t, want.Commented(map[string]string{}))
	fromYAML.origins = nil
	var fromJSON Config
	text, err := json.Marshal(want)
	if err = errors.Join(err, json.Unmarshal(text, &fromJSON)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(fromYAML, want) || !reflect.DeepEqual(fromJSON, want) {
		t.Errorf("YAML gave\n%s\nJSON gave\n%s\nwant\n%s", fromYAML.YAML(), fromJSON.YAML(), want.YAML())
	}
}

func TestNoKeyIsLostOnTheWayToTheModel(t *testing.T) {
	all := everyKey(t)
	recipe := all.Recipe()
	recipe.Input = all.Options()
	if !math.IsInf(*recipe.Minimum, -1) {
		t.Errorf("minimum none became %v", *recipe.Minimum)
	}
	if !math.IsInf(*recipe.Maximum, 1) {
		t.Errorf("maximum none became %v", *recipe.Maximum)
	}
	want := Config{Data: all.Data, Forecast: all.Forecast, Model: all.Model, Train: all.Train}
	want.Data.Path, want.Model.Weights = "", "" // the job reads these files
	want.Data.Query, want.Data.FutureQuery = "", ""
	if got := FromRecipe(recipe); !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got.YAML(), want.YAML())
	}
}

func TestEveryChoiceIsAccepted(t *testing.T) {
	for _, key := range Keys() {
		for _, choice := range key.Choices {
			var c Config
			if err := errors.Join(c.Set("test", key.Name, choice), c.Validate()); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestSet(t *testing.T) {
	file := parse(t, "model: {kind: gru, window: 9, hidden: [1, 2]}\n")
	c := file
	for key, value := range map[string]string{
		"model.hidden": "8", "model.window": "", "data.time_format": "%d/%m/%Y", "train": "{seed: 18446744073709551615}",
	} {
		if err := c.Set("--set", key, value); err != nil {
			t.Fatal(err)
		}
	}
	const want = "data:\n  time_format: '%d/%m/%Y'\nmodel:\n  kind: gru\n  hidden: [8]\ntrain:\n  seed: 18446744073709551615\n"
	if got := c.YAML(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if file.Model.Hidden[0] != 1 || file.Origin("model.hidden") != "job.yaml:1" || c.Origin("model.hidden") != "--set" {
		t.Error("Set changed a copy, or lost an origin")
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	c, err := Parse([]byte("data: {path: ../a.csv, future_path: s3://b/c.csv}\nnightly: {store: runs}"), filepath.Join("jobs", "x", "job.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if c.Data.Path != Path(filepath.Join("jobs", "a.csv")) || c.Data.FuturePath != "s3://b/c.csv" || c.Nightly.Store != Path(filepath.Join("jobs", "x", "runs")) {
		t.Errorf("got\n%s", c.YAML())
	}
	if back := c.RelativeTo(filepath.Join("jobs", "x")); back.Data.Path != "../a.csv" || back.Data.FuturePath != "s3://b/c.csv" {
		t.Errorf("got back\n%s", back.YAML())
	}
}

func TestAnEntryOverridesOnlyWhatItSets(t *testing.T) {
	c := parse(t, "model: {kind: gru, passes: 9, window: 5}\nevaluate: {compare: [{passes: 0, dropout: 0.3}]}")
	got := c.With(c.Evaluate.Compare[0]).Model
	if want := (Model{Kind: forecast.GRU, Passes: new(0), Window: 5, Dropout: []float64{0.3}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestExampleConfigsAreValid(t *testing.T) {
	paths, _ := filepath.Glob("../../../configs/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		c, err := Load(path)
		if err = errors.Join(err, c.Validate()); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(string(c.Data.Path)); c.Data.Path != "" && err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("data: {id: [a, b]}\nforecast:\n  minimum: 0\nevaluate:\n  compare:\n  - &a {kind: gru}\n  - <<: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse([]byte(text), "job.yaml")
		if err == nil {
			err = c.Validate()
		}
		if err != nil && !errors.Is(err, data.ErrInvalid) {
			t.Errorf("%v is not the user's fault", err)
		}
	})
}

func TestAConfigAtAURLIsRefusedWithoutItsSecrets(t *testing.T) {
	_, err := Load("s3://key:secret@shop/job.yaml?token=secret")
	if !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), "s3://shop/job.yaml") || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}
