package config

import "maps"

// Cluster is the cluster section.
type Cluster struct {
	Store      Path    `yaml:"store,omitempty" doc:"A bucket or shared folder for work in progress."`
	Queue      string  `yaml:"queue,omitempty" doc:"The Temporal task queue." default:"plume"`
	Shard      int     `yaml:"shard,omitempty" doc:"Series that a worker predicts at once." default:"256 to 4096"`
	Checkpoint float64 `yaml:"checkpoint,omitempty" doc:"Seconds of training between checkpoints." default:"30"`
	Heartbeat  float64 `yaml:"heartbeat,omitempty" doc:"Seconds of silence before a worker's step goes to another; 2 or more." default:"20"`
	Cron       string  `yaml:"cron,omitempty" doc:"When a nightly run starts, as in a crontab." default:"0 2 * * *"`
	Timezone   string  `yaml:"timezone,omitempty" doc:"The time zone of cron." default:"data.timezone, else UTC"`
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
