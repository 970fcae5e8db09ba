package nightly

import "github.com/plume-forecast/plume/cmd/internal/files"

// publishedAt names the published file or table, without any password.
func (s settings) publishedAt() string {
	if files.IsDatabase(s.publish) {
		return files.Name(s.publish) + " table " + s.table
	}
	return files.Name(s.publish)
}

// publishesAs reports whether another job writes the same file or table.
func (s settings) publishesAs(other settings) bool {
	if files.IsDatabase(s.publish) {
		return s.publishedAt() == other.publishedAt()
	}
	return sameLocation(other.publish, s.publish)
}

// nameTable gives the job the table that it publishes, if any.
func (r *Runs) nameTable() error {
	switch database := files.IsDatabase(r.publish); {
	case database && r.table == "":
		return r.job.Config.Invalidf("nightly.publish", "which table of the database? Set nightly.table")
	case !database && r.table != "":
		return r.job.Config.Invalidf("nightly.table", "it needs a database; set nightly.publish to a URL, like postgres://user@host/database, or leave this out")
	}
	r.job.Table = r.table
	return nil
}
