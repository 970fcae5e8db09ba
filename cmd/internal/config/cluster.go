package config

import "maps"

// Cluster is the cluster section.
type Cluster struct {
	Store      Path    `yaml:"store,omitempty" doc:"A bucket URL, or a folder that all workers see, for the work in progress."`
	Queue      string  `yaml:"queue,omitempty" doc:"The Temporal task queue whose workers do the job." default:"plume"`
	Shard      int     `yaml:"shard,omitempty" doc:"Series that a worker predicts in one step. Results do not depend on it." default:"256 to 4096, from the job's size"`
	Checkpoint float64 `yaml:"checkpoint,omitempty" doc:"Seconds of training between checkpoints." default:"30"`
	Heartbeat  float64 `yaml:"heartbeat,omitempty" doc:"Seconds that a worker may stay silent before its step goes to another; 2 or more." default:"20"`
	Cron       string  `yaml:"cron,omitempty" doc:"When a scheduled nightly run starts, as in a crontab." default:"0 2 * * *"`
	Timezone   string  `yaml:"timezone,omitempty" doc:"The zone whose clock cron follows." default:"data.timezone, else UTC"`
}

// A Portable is a config on its way to another machine. It round-trips through JSON.
type Portable struct {
	Settings Config
	Origins  map[string]string
}

// Portable returns the config with each of its paths passed through resolve.
func (c Config) Portable(resolve func(string) (string, error)) (Portable, error) {
	for _, key := range Keys() {
		if path, ok := key.field(&c).Addr().Interface().(*Path); ok && *path != "" {
			resolved, err := resolve(string(*path))
			if err != nil {
				return Portable{}, c.Invalidf(key.Name, "%v", err)
			}
			*path = Path(resolved)
		}
	}
	return Portable{c, c.origins}, nil
}

// Config returns the settings, whose errors name the same lines and flags as at home.
func (p Portable) Config() Config {
	p.Settings.origins = maps.Clone(p.Origins)
	return p.Settings
}
