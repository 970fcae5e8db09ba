package nightly

import "github.com/plume-forecast/plume/cmd/internal/job"

// StoreOf returns the folder or the URL of a job's store, be it the default.
func StoreOf(j *job.Job) string { return settingsOf(j).store }
