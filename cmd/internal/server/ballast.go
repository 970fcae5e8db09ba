package server

import (
	"runtime"
	"runtime/debug"
)

// holdBallast makes the heap look larger to the garbage collector, until it is released. A server
// keeps so little that a collection would otherwise come every few requests, and empty the
// pools of the network's buffers. The pages are never touched, so the system lends no memory for
// them; a higher GOGC would instead multiply the memory of large requests too.
func (s *Server) holdBallast() (release func()) {
	const most, partOfLimit = 48 << 20, 32
	ballast := make([]byte, min(most, debug.SetMemoryLimit(-1)/partOfLimit))
	s.ballast.Store(int64(len(ballast)))
	return func() {
		runtime.KeepAlive(ballast)
		s.ballast.Store(0)
	}
}
