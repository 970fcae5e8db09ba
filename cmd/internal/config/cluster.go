package config

// Cluster is the cluster section.
type Cluster struct {
	Store Path `yaml:"store,omitempty" doc:"A bucket URL, or a folder that all workers see, for the work in progress."`
}
