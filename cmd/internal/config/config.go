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
	Path        Path             `yaml:"path,omitempty" doc:"The data file: CSV, JSON, .gz, .xlsx, Parquet or a folder of Parquet parts, on disk or at an s3:// URL. Or the postgres:// URL of a database." default:"the DATA argument"`
	Query       SQL              `yaml:"query,omitempty" doc:"The SQL query that gives the rows, if the data is a database."`
	ID          Columns          `yaml:"id,omitempty" doc:"The column, or columns, that tell series apart. none makes all the rows one series." default:"unique_id, else the columns of labels that it takes"`
	Time        string           `yaml:"time,omitempty" doc:"The column of times." default:"ds, else the one column of times"`
	Target      Columns          `yaml:"target,omitempty" doc:"The column to forecast. A list, or all, makes each column a series." default:"y, else the one number column"`
	Frequency   string           `yaml:"frequency,omitempty" doc:"The step between times, by its pandas name, such as D, B, h, 5min or MS. With duplicates, one coarser than the rows combines them. none numbers the sorted rows 1, 2, …" default:"detected"`
	Schedule    string           `yaml:"schedule,omitempty" doc:"The open steps of the week, first and last, such as Mon-Sat 07:00-17:00. auto closes those that never have a row, and none closes none." default:"auto"`
	Season      int              `yaml:"season,omitempty" doc:"Steps in a season." default:"from the frequency, else from the data"`
	TimeFormat  string           `yaml:"time_format,omitempty" doc:"How times are written, in strftime's notation, such as \"%d/%m/%Y\"." default:"detected"`
	Timezone    string           `yaml:"timezone,omitempty" doc:"The zone whose clock the times follow, such as Asia/Tokyo." default:"none"`
	Encoding    string           `yaml:"encoding,omitempty" doc:"The text encoding, such as shift_jis or windows-1252." default:"utf-8"`
	Decimal     string           `yaml:"decimal,omitempty" doc:"The decimal mark: \".\" or \",\"." default:"detected for each column"`
	Sheet       string           `yaml:"sheet,omitempty" doc:"The sheet of a workbook." default:"the one that holds data"`
	Missing     []string         `yaml:"missing,omitempty" doc:"More spellings of a missing value, such as -999."`
	Available   string           `yaml:"available,omitempty" doc:"A column. Where it is 0, a past value is unobserved and a future one is forecast as 0. Empty is 1."`
	Duplicates  data.Duplicates  `yaml:"duplicates,omitempty" doc:"What to do with rows that share an id and a step." default:"error" choices:"error,sum,mean,last"`
	Gaps        data.Gaps        `yaml:"gaps,omitempty" doc:"What an absent row means, from a series' first time to the panel's last. Data that looks like sales without their zero days is refused until this is set." default:"missing" choices:"missing,zero"`
	Cumulative  Switch           `yaml:"cumulative,omitempty" doc:"Whether the series are running totals or counters, which only a reset brings down. auto takes those whose history shows it." default:"auto"`
	Past        Columns          `yaml:"past,omitempty" doc:"Covariates known up to the cutoff."`
	Future      Columns          `yaml:"future,omitempty" doc:"Covariates known ahead: in rows past the cutoff with an empty target, or in future_path."`
	FuturePath  Path             `yaml:"future_path,omitempty" doc:"A second file of future covariates, joined on id and time."`
	FutureQuery SQL              `yaml:"future_query,omitempty" doc:"In place of future_path, a second query of the same database."`
	Static      Columns          `yaml:"static,omitempty" doc:"Covariates with one value for each series."`
	Signs       Signs            `yaml:"signs,omitempty" doc:"The only direction in which more of a covariate may move the target, as in {price: \"-\", promo: \"+\"}." default:"those that the history shows"`
	Leaders     forecast.Leaders `yaml:"leaders,omitempty" doc:"Whether, in a panel of up to 50 series, one may be forecast from others that move before it." default:"auto" choices:"auto,none"`
	Holidays    string           `yaml:"holidays,omitempty" doc:"The country whose public holidays the model learns, such as US or JP."`
	Smooth      int              `yaml:"smooth,omitempty" doc:"Width of a centred moving average over each part, edges dropped. For task reconstruct only."`
}

// Forecast is the forecast section.
type Forecast struct {
	Horizon     int                  `yaml:"horizon,omitempty" doc:"Steps to forecast." default:"required"`
	Levels      []float64            `yaml:"levels,omitempty" doc:"Each band's intended coverage, in percent." default:"[80, 95]"`
	Calibration forecast.Calibration `yaml:"calibration,omitempty" doc:"Whether the bands are stretched to match held-out errors." default:"conformal" choices:"conformal,none"`
	Minimum     Bound                `yaml:"minimum,omitempty" doc:"The floor under means, bounds and samples: a number, none, or auto, which is 0 for a series that is never negative but for a rare return or glitch." default:"auto"`
	Maximum     Bound                `yaml:"maximum,omitempty" doc:"The cap over them: a number, none, or auto, which is the highest value of a series whose values pile up there, or 100 or 1 for a percentage or a share that presses on it." default:"auto"`
	Extrapolate bool                 `yaml:"extrapolate,omitempty" doc:"Whether a plan is forecast from, and not refused, if its effect would be over three times the largest in the history." default:"false"`
	Quantiles   []float64            `yaml:"quantiles,omitempty" doc:"Probabilities whose quantiles get a column each, such as plume-q-99 for 0.99."`
	Above       *Threshold           `yaml:"above,omitempty" doc:"Adds plume-above: the probability that the value, or the total, exceeds this."`
	Reaches     *Threshold           `yaml:"reaches,omitempty" doc:"Gives one row a series: the probability that it gets to this value within the horizon, and when."`
	Total       Total                `yaml:"total,omitempty" doc:"Gives one row a series, for the sum of so many steps; or a column with each series' own number, such as its lead time."`
	Groups      Groups               `yaml:"groups,omitempty" doc:"Sums to forecast too, so that all levels add up: for each level, its id or static columns. [] or total is the sum of all."`
}

// Model is the model section.
type Model struct {
	Kind       forecast.Kind       `yaml:"kind,omitempty" doc:"The model." default:"lstm" choices:"lstm,gru,polynomial,naive,seasonal-naive,moving-average,smoothing"`
	Network    forecast.Network    `yaml:"network,omitempty" doc:"The design of the network. analog is pretrained, and weighs values that the series' past proposes; window learns from nothing." default:"analog; window if one of its own keys is set" choices:"analog,window"`
	Weights    Path                `yaml:"weights,omitempty" doc:"A file from plume pretrain, which the analog network starts from." default:"the shipped weights"`
	Task       forecast.Task       `yaml:"task,omitempty" doc:"What the network learns. forecast, predict and nightly refuse reconstruct, the autoencoder." default:"forecast" choices:"forecast,reconstruct"`
	Dropout    []float64           `yaml:"dropout,omitempty" doc:"The dropout list: one member is trained for each rate." default:"[0.05, 0.1]" zero:"ok"`
	DropoutOn  []forecast.Site     `yaml:"dropout_on,omitempty" doc:"Where dropout applies. It chooses the window network." default:"[output]; [input] for reconstruct" choices:"input,recurrent,output"`
	Noise      forecast.Noise      `yaml:"noise,omitempty" doc:"What dropout multiplies by: a mask, or a Gaussian of the same variance." default:"bernoulli" choices:"bernoulli,gaussian"`
	Passes     *int                `yaml:"passes,omitempty" doc:"Passes of each member at every step. 0 turns dropout off when predicting." default:"4, at the first step only; 50 for the window network" zero:"ok"`
	Variance   forecast.Variance   `yaml:"variance,omitempty" doc:"Where the noise variance comes from: the network, or its held-out squared error. It chooses the window network." default:"learned; residual for reconstruct" choices:"learned,residual"`
	Likelihood forecast.Likelihood `yaml:"likelihood,omitempty" doc:"The distribution of a value. auto gives series of small whole numbers the negative binomial. It chooses the window network." default:"auto" choices:"auto,gaussian,negative-binomial"`
	Hidden     []int               `yaml:"hidden,omitempty" doc:"Units in each recurrent layer. It chooses the window network." default:"32 to 96, from the size of the data; [120] for reconstruct"`
	Window     int                 `yaml:"window,omitempty" doc:"Past steps that a network reads. It chooses the window network." default:"from the horizon, the patch and the lengths; 3 for reconstruct"`
	Patch      int                 `yaml:"patch,omitempty" doc:"Values read in one recurrent step. It chooses the window network." default:"from the season and the horizon"`
	Degree     *int                `yaml:"degree,omitempty" doc:"The polynomial's degree." default:"the best evidence" zero:"ok"`
	Alpha      float64             `yaml:"alpha,omitempty" doc:"Precision of the prior on the polynomial's coefficients." default:"the best evidence"`
	Beta       float64             `yaml:"beta,omitempty" doc:"Precision of the noise around the polynomial." default:"the best evidence"`
}

// Train is the train section.
type Train struct {
	Tune         *bool              `yaml:"tune,omitempty" doc:"Whether the analog network goes on training on the data. false forecasts at once from the pretrained weights." default:"true"`
	Steps        int                `yaml:"steps,omitempty" doc:"Training steps of each member, exactly." default:"from the data: up to about 1,000, or 60 to 20,000 for the window network; 200 epochs for reconstruct, within that limit"`
	Epochs       int                `yaml:"epochs,omitempty" doc:"Passes over the training data, in place of steps."`
	Pretrain     int                `yaml:"pretrain,omitempty" doc:"Autoencoder steps before the forecaster's. It chooses the window network." default:"0" zero:"ok"`
	Batch        int                `yaml:"batch,omitempty" doc:"Examples in one training step." default:"256; 32 to 128 for the window network; 32 for reconstruct"`
	LearningRate float64            `yaml:"learning_rate,omitempty" doc:"The peak learning rate." default:"0.001; 0.003 for the window network's forecasts"`
	Precision    forecast.Precision `yaml:"precision,omitempty" doc:"The number format of the matrix products." default:"auto" choices:"auto,float32,bfloat16"`
	Seed         *uint64            `yaml:"seed,omitempty" doc:"The seed of every random draw." default:"1" zero:"ok"`
	Threads      int                `yaml:"threads,omitempty" doc:"Threads to use; 0 is all cores. Results do not depend on it." default:"0" zero:"ok"`
}
