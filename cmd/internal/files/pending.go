package files

import (
	"os"
	"sync"
	"time"
)

var (
	temporaries sync.Map // the names of the files that are being written
	uploads     sync.Map // a channel for each upload under way, closed at its end
)

// Abandon removes the temporary files of writes still under way, and lets uploads whose
// context has ended discard their parts. It is for a process that is about to exit.
func Abandon() {
	for name := range temporaries.Range {
		os.Remove(name.(string))
	}
	late := time.After(abortWait)
	for ended := range uploads.Range {
		select {
		case <-ended.(chan struct{}):
		case <-late:
			return
		}
	}
}

func beginUpload() (end func()) {
	ended := make(chan struct{})
	uploads.Store(ended, nil)
	return func() {
		uploads.Delete(ended)
		close(ended)
	}
}
