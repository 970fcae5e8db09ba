package nn

import (
	"runtime"
	"sync"
	"sync/atomic"
)

func threadCount(threads int) int {
	if threads > 0 {
		return threads
	}
	return runtime.GOMAXPROCS(0)
}

// share gives each job to whichever thread is free, and waits for them all.
// Thread 0 is the caller, which never waits for a thread that has yet to start.
func share(threads, jobs int, do func(thread, job int)) {
	var taken atomic.Int64
	var unfinished sync.WaitGroup
	unfinished.Add(jobs)
	work := func(thread int) {
		for job := int(taken.Add(1)) - 1; job < jobs; job = int(taken.Add(1)) - 1 {
			do(thread, job)
			unfinished.Done()
		}
	}
	for thread := 1; thread < threads; thread++ {
		go work(thread)
	}
	work(0)
	unfinished.Wait()
}
