package config

// Nightly is the nightly section.
type Nightly struct {
	Store   Path `yaml:"store,omitempty" doc:"The folder or bucket URL that keeps runs, models and the ledger."`
	Publish Path `yaml:"publish,omitempty" doc:"The file or s3:// URL that receives each night's forecast."`
	Retrain int  `yaml:"retrain,omitempty" doc:"New steps between trainings." default:"7"`
}
