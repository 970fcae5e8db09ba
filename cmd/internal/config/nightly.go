package config

// Nightly is the nightly section.
type Nightly struct {
	Store   Path   `yaml:"store,omitempty" doc:"The folder or bucket that keeps the runs." default:"runs"`
	Publish Path   `yaml:"publish,omitempty" doc:"The file or URL that receives the forecast." default:"forecast.csv"`
	Table   SQL    `yaml:"table,omitempty" doc:"The table to replace, if publish is a database."`
	Wide    bool   `yaml:"wide,omitempty" doc:"Whether the published file has one row a series, with a column of means for each step." default:"false"`
	Report  Path   `yaml:"report,omitempty" doc:"The file or URL that receives the report." default:"publish, ending in .html; forecast.html for a database"`
	Metrics Path   `yaml:"metrics,omitempty" doc:"The file that receives Prometheus metrics." default:"none"`
	Retrain int    `yaml:"retrain,omitempty" doc:"New steps between trainings." default:"7"`
	Bands   string `yaml:"bands,omitempty" doc:"Whether earlier misses adjust the bands." default:"adaptive" choices:"adaptive,fixed"`
	Keep    int    `yaml:"keep,omitempty" doc:"Runs that the store keeps." default:"60"`

	Sensitivity float64 `yaml:"sensitivity,omitempty" doc:"False alarms to allow in 1,000 new values." default:"0.7"`
}
