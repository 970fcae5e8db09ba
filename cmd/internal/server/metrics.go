package server

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	runtimemetrics "runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// buckets are the upper bounds of the histogram of durations, in seconds.
var buckets = [...]float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120}

// metrics writes its own few lines, as Prometheus's client would add some fifty packages to the build.
type metrics struct {
	mutex       sync.Mutex
	outcomes    map[outcome]durations
	failedLoads atomic.Int64
}

type outcome struct {
	route  string // its pattern, so that no request can add a label
	status int
}

type durations struct {
	within  [len(buckets)]int
	count   int
	seconds float64
}

func (m *metrics) observe(route string, status int, took time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.outcomes == nil {
		m.outcomes = map[outcome]durations{}
	}
	d := m.outcomes[outcome{route, status}]
	d.count, d.seconds = d.count+1, d.seconds+took.Seconds()
	for i, bound := range buckets {
		if took.Seconds() <= bound {
			d.within[i]++
		}
	}
	m.outcomes[outcome{route, status}] = d
}

func (s *Server) writeMetrics(w http.ResponseWriter, _ *http.Request) error {
	var text []byte
	declare := func(name, kind, help string) {
		text = fmt.Appendf(text, "# HELP plume_serve_%s %s\n# TYPE plume_serve_%[1]s %[3]s\n", name, help, kind)
	}
	single := func(name, kind, help string, value int64) {
		declare(name, kind, help)
		text = fmt.Appendf(text, "plume_serve_%s %d\n", name, value)
	}
	s.metrics.mutex.Lock()
	outcomes := maps.Clone(s.metrics.outcomes)
	s.metrics.mutex.Unlock()

	declare("request_seconds", "histogram", "Time to answer, by route and status. 499 is a client that left.")
	for _, o := range slices.SortedFunc(maps.Keys(outcomes), func(a, b outcome) int { return cmp.Or(cmp.Compare(a.route, b.route), a.status-b.status) }) {
		d, labels := outcomes[o], fmt.Sprintf(`route=%q,status="%d"`, o.route, o.status)
		for i, bound := range buckets {
			text = fmt.Appendf(text, "plume_serve_request_seconds_bucket{%s,le=\"%v\"} %d\n", labels, bound, d.within[i])
		}
		text = fmt.Appendf(text, "plume_serve_request_seconds_bucket{%s,le=\"+Inf\"} %d\n", labels, d.count)
		text = fmt.Appendf(text, "plume_serve_request_seconds_sum{%s} %v\nplume_serve_request_seconds_count{%[1]s} %[3]d\n", labels, d.seconds, d.count)
	}
	heap := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(heap)
	single("requests_in_hand", "gauge", "Requests at work or waiting.", int64(len(s.admitted)))
	single("requests_at_work", "gauge", "Requests at work.", int64(len(s.working)))
	single("failed_model_loads_total", "counter", "Times that a replaced model could not be loaded.", s.metrics.failedLoads.Load())
	single("live_heap_bytes", "gauge", "Memory in use after the last garbage collection.", max(int64(heap[0].Value.Uint64())-s.ballast.Load(), 0))
	send(w, http.StatusOK, plainText, text)
	return nil
}
