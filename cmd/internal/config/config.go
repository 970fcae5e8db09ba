// Package config reads the YAML file that describes a job.
//
// The types of this package are the one description of the file: the decoder,
// the JSON Schema and docs/config.md all follow their struct tags.
//
//	yaml     the key
//	doc      what it means
//	default  what happens when it is left out
//	choices  the words that it takes, for the schema and for completions
//	zero     "ok" where a number may be 0; otherwise it must be positive
//
// The zero value of a field means that the key was left out. Where zero is a
// setting of its own, the field is a pointer.
package config

//go:generate go run ./generate ../../..

import (
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Config is a job's settings. It round-trips through JSON and YAML.
type Config struct {
	Data     Data     `yaml:"data,omitempty" doc:"Where the data is and how to read it."`
	Forecast Forecast `yaml:"forecast,omitempty" doc:"What to forecast, and the bands around it."`
	Model    Model    `yaml:"model,omitempty" doc:"The kind of model and its size."`
	Train    Train    `yaml:"train,omitempty" doc:"How the networks are trained."`
	Evaluate Evaluate `yaml:"evaluate,omitempty" doc:"The backtest that plume evaluate runs."`
	Nightly  Nightly  `yaml:"nightly,omitempty" doc:"The unattended job that plume nightly runs."`
	Cluster  Cluster  `yaml:"cluster,omitempty" doc:"What plume-cluster shares with its workers."`

	origins map[string]string // "model.dropout" → "job.yaml:7" or "--dropout"
}

// Data is the data section.
type Data struct {
	Path        Path             `yaml:"path,omitempty" doc:"The file, Parquet folder, s3:// URL or postgres:// URL." default:"the DATA argument"`
	Query       SQL              `yaml:"query,omitempty" doc:"The SQL query, for a database."`
	ID          Columns          `yaml:"id,omitempty" doc:"The columns that tell series apart, or none." default:"unique_id, else detected"`
	Time        string           `yaml:"time,omitempty" doc:"The column of times." default:"ds, else detected"`
	Target      Columns          `yaml:"target,omitempty" doc:"The column to forecast. A list, or all, makes each column a series." default:"y, else detected"`
	Frequency   string           `yaml:"frequency,omitempty" doc:"The step between times, such as D, h or MS. none numbers the rows." default:"detected"`
	Schedule    string           `yaml:"schedule,omitempty" doc:"Opening hours, such as Mon-Sat 07:00-17:00, or none." default:"auto"`
	Season      int              `yaml:"season,omitempty" doc:"Steps in a season." default:"detected"`
	TimeFormat  string           `yaml:"time_format,omitempty" doc:"How times are written, such as \"%d/%m/%Y\"." default:"detected"`
	Timezone    string           `yaml:"timezone,omitempty" doc:"The time zone, such as Asia/Tokyo." default:"none"`
	Encoding    string           `yaml:"encoding,omitempty" doc:"The text encoding, such as shift_jis." default:"utf-8"`
	Decimal     string           `yaml:"decimal,omitempty" doc:"The decimal mark: \".\" or \",\"." default:"detected"`
	Sheet       string           `yaml:"sheet,omitempty" doc:"The sheet of a workbook." default:"detected"`
	Missing     []string         `yaml:"missing,omitempty" doc:"More spellings of a missing value, such as -999."`
	Available   string           `yaml:"available,omitempty" doc:"A column that is 0 when out of stock or closed."`
	Duplicates  data.Duplicates  `yaml:"duplicates,omitempty" doc:"How to combine a series' rows in one step." default:"error" choices:"error,sum,mean,last"`
	Gaps        data.Gaps        `yaml:"gaps,omitempty" doc:"What an absent row means." default:"missing" choices:"missing,zero"`
	Cumulative  Switch           `yaml:"cumulative,omitempty" doc:"Whether the series are running totals or counters." default:"auto"`
	Past        Columns          `yaml:"past,omitempty" doc:"Covariates known up to the cutoff."`
	Future      Columns          `yaml:"future,omitempty" doc:"Covariates known ahead, such as a planned price."`
	FuturePath  Path             `yaml:"future_path,omitempty" doc:"A second file, with the future covariates."`
	FutureQuery SQL              `yaml:"future_query,omitempty" doc:"A second query, with the future covariates."`
	Static      Columns          `yaml:"static,omitempty" doc:"Covariates with one value for each series."`
	Signs       Signs            `yaml:"signs,omitempty" doc:"The direction of a covariate's effect, as in {price: \"-\"}." default:"detected"`
	Leaders     forecast.Leaders `yaml:"leaders,omitempty" doc:"Whether a series may be forecast from others that move before it." default:"auto" choices:"auto,none"`
	Holidays    string           `yaml:"holidays,omitempty" doc:"The country of the public holidays, such as US."`
	Smooth      int              `yaml:"smooth,omitempty" doc:"Autoencoder: the width of a moving average over the data."`
}

// Forecast is the forecast section.
type Forecast struct {
	Horizon     int                  `yaml:"horizon,omitempty" doc:"Steps to forecast." default:"required"`
	Levels      []float64            `yaml:"levels,omitempty" doc:"Each band's coverage, in percent." default:"[80, 95]"`
	Calibration forecast.Calibration `yaml:"calibration,omitempty" doc:"Whether held-out errors correct the bands." default:"conformal" choices:"conformal,none"`
	Minimum     Bound                `yaml:"minimum,omitempty" doc:"The forecast's floor. auto is 0 unless the series is often negative." default:"auto"`
	Maximum     Bound                `yaml:"maximum,omitempty" doc:"The forecast's cap. auto finds a limit that the values press against." default:"auto"`
	Extrapolate bool                 `yaml:"extrapolate,omitempty" doc:"Whether to accept a plan whose effect is far beyond any in the history." default:"false"`
	Quantiles   []float64            `yaml:"quantiles,omitempty" doc:"Adds a column for each quantile, such as 0.99."`
	Above       *Threshold           `yaml:"above,omitempty" doc:"Adds the probability of exceeding this value."`
	Reaches     *Threshold           `yaml:"reaches,omitempty" doc:"Gives the probability of reaching this value, and when."`
	Total       Total                `yaml:"total,omitempty" doc:"Gives the sum of so many steps. A column gives each series its own number."`
	Groups      Groups               `yaml:"groups,omitempty" doc:"Adds sums of series, by these columns. [] or total sums all."`
}

// Model is the model section.
type Model struct {
	Kind       forecast.Kind       `yaml:"kind,omitempty" doc:"The model." default:"lstm" choices:"lstm,gru,polynomial,naive,seasonal-naive,moving-average,smoothing"`
	Network    forecast.Network    `yaml:"network,omitempty" doc:"analog is pretrained; window learns from nothing." default:"analog, unless a window network key is set" choices:"analog,window"`
	Weights    Path                `yaml:"weights,omitempty" doc:"A file from plume pretrain." default:"the shipped weights"`
	Task       forecast.Task       `yaml:"task,omitempty" doc:"reconstruct is the autoencoder, which cannot forecast." default:"forecast" choices:"forecast,reconstruct"`
	Dropout    []float64           `yaml:"dropout,omitempty" doc:"Dropout rates; one network is trained for each." default:"[0.05, 0.1]" zero:"ok"`
	DropoutOn  []forecast.Site     `yaml:"dropout_on,omitempty" doc:"Window network: where dropout applies." default:"[output]; [input] for reconstruct" choices:"input,recurrent,output"`
	Noise      forecast.Noise      `yaml:"noise,omitempty" doc:"The noise that dropout multiplies by." default:"bernoulli" choices:"bernoulli,gaussian"`
	Passes     *int                `yaml:"passes,omitempty" doc:"Passes of each member at every step. 0 turns dropout off when predicting." default:"4, which a large panel makes at the first step only; 50 for the window network" zero:"ok"`
	Variance   forecast.Variance   `yaml:"variance,omitempty" doc:"Window network: the source of the noise variance." default:"learned; residual for reconstruct" choices:"learned,residual"`
	Likelihood forecast.Likelihood `yaml:"likelihood,omitempty" doc:"Window network: the distribution of a value." default:"auto" choices:"auto,gaussian,negative-binomial"`
	Hidden     []int               `yaml:"hidden,omitempty" doc:"Window network: units in each layer." default:"32 to 96; [120] for reconstruct"`
	Window     int                 `yaml:"window,omitempty" doc:"Window network: past steps read." default:"from the data; 3 for reconstruct"`
	Patch      int                 `yaml:"patch,omitempty" doc:"Window network: values read at once." default:"from the data"`
	Degree     *int                `yaml:"degree,omitempty" doc:"The polynomial's degree." default:"fitted" zero:"ok"`
	Alpha      float64             `yaml:"alpha,omitempty" doc:"The polynomial's prior precision." default:"fitted"`
	Beta       float64             `yaml:"beta,omitempty" doc:"The polynomial's noise precision." default:"fitted"`
}

// Train is the train section.
type Train struct {
	Tune         *bool              `yaml:"tune,omitempty" doc:"Whether the analog network trains on your data. false is faster." default:"true"`
	Steps        int                `yaml:"steps,omitempty" doc:"Training steps of each member." default:"from the data"`
	Epochs       int                `yaml:"epochs,omitempty" doc:"Passes over the data, in place of steps." default:"200 for reconstruct"`
	Pretrain     int                `yaml:"pretrain,omitempty" doc:"Window network: steps of training as an autoencoder first." default:"0" zero:"ok"`
	Batch        int                `yaml:"batch,omitempty" doc:"Examples in a training step." default:"256, or 128 from 256 series on; window network: 32 to 128"`
	LearningRate float64            `yaml:"learning_rate,omitempty" doc:"The peak learning rate." default:"0.001; window network: 0.003"`
	Precision    forecast.Precision `yaml:"precision,omitempty" doc:"The number format of matrix products." default:"auto" choices:"auto,float32,bfloat16"`
	Seed         *uint64            `yaml:"seed,omitempty" doc:"The seed of every random draw." default:"1" zero:"ok"`
	Threads      int                `yaml:"threads,omitempty" doc:"Threads to use; 0 is all cores." default:"0" zero:"ok"`
}
