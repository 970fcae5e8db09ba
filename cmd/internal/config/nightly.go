package config

// Nightly is the nightly section.
type Nightly struct {
	Store   Path   `yaml:"store,omitempty" doc:"The folder or bucket URL that keeps runs, models and the ledger." default:"runs"`
	Publish Path   `yaml:"publish,omitempty" doc:"The file, s3:// URL or postgres:// URL that receives each night's forecast." default:"forecast.csv"`
	Table   SQL    `yaml:"table,omitempty" doc:"The table whose rows are replaced, if publish is a database: NAME or SCHEMA.NAME."`
	Wide    bool   `yaml:"wide,omitempty" doc:"Whether the published file has one row a series, with a column of means for each step." default:"false"`
	Report  Path   `yaml:"report,omitempty" doc:"The file or s3:// URL that receives the morning report." default:"the forecast's name, ending in .html; forecast.html for a database"`
	Metrics Path   `yaml:"metrics,omitempty" doc:"A file that receives Prometheus metrics, for node_exporter's textfile collector." default:"none"`
	Retrain int    `yaml:"retrain,omitempty" doc:"New steps between trainings." default:"7"`
	Bands   string `yaml:"bands,omitempty" doc:"Whether the published bands are adjusted by the misses of earlier ones." default:"adaptive" choices:"adaptive,fixed"`
	Keep    int    `yaml:"keep,omitempty" doc:"Runs that the store keeps, each with all that its replay needs." default:"60"`

	Sensitivity float64 `yaml:"sensitivity,omitempty" doc:"The most false alarms to expect among 1,000 new actuals, in the night's anomalies." default:"0.7"`
}
