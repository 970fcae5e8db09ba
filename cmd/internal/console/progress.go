package console

import (
	"fmt"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/plume-forecast/plume/forecast"
)

const (
	barDelay  = 300 * time.Millisecond // quick work shows nothing
	lineDelay = 2 * time.Second
	lines     = 4 // off a terminal, a line for each quarter at most
)

// Progress starts to show a piece of work, such as "training". Pass report as a
// progress callback, and call done when the work ends, well or not.
func (c *Console) Progress(label string) (report func(forecast.Progress), done func()) {
	if c == nil || c.quiet {
		return func(forecast.Progress) {}, func() {}
	}
	if c.watch != nil {
		return func(p forecast.Progress) { c.watch(label, p) }, func() {}
	}
	m := &meter{console: c, label: label, start: time.Now()}
	return func(p forecast.Progress) { m.report(p, time.Since(m.start)) }, m.close
}

// A meter is guarded by its console's mutex.
type meter struct {
	console *Console
	label   string
	start   time.Time
	closed  bool

	lastPart int
	lastTime time.Duration
}

func (m *meter) report(p forecast.Progress, elapsed time.Duration) {
	m.console.mu.Lock()
	defer m.console.mu.Unlock()
	switch {
	case m.closed || p.Done <= 0 || p.Total <= 0:
	case m.console.events != nil:
		m.send(p, elapsed)
	case m.console.terminal:
		m.draw(p, elapsed)
	default:
		m.print(p, elapsed)
	}
}

func (m *meter) print(p forecast.Progress, elapsed time.Duration) {
	part := 1 + lines*p.Done/p.Total
	if part <= m.lastPart || p.Done >= p.Total || elapsed-m.lastTime < lineDelay {
		return
	}
	m.lastPart, m.lastTime = part, elapsed
	fmt.Fprintf(m.console.w, "%s: %s\n", m.label, status(int64(p.Done), int64(p.Total), elapsed))
}

func (m *meter) draw(p forecast.Progress, elapsed time.Duration) {
	c := m.console
	if c.owner == nil && elapsed >= barDelay {
		c.owner, c.bars = m, mpb.New(mpb.WithOutput(c.w), mpb.WithWidth(40))
		c.bar = c.bars.AddBar(0,
			mpb.PrependDecorators(decor.Name(m.label)),
			mpb.AppendDecorators(decor.Any(func(s decor.Statistics) string {
				return status(s.Current, s.Total, time.Since(m.start))
			})))
	}
	if c.owner == m {
		c.bar.SetTotal(int64(p.Total), false)
		c.bar.SetCurrent(int64(p.Done))
	}
}

func (m *meter) close() {
	m.console.mu.Lock()
	defer m.console.mu.Unlock()
	m.closed = true
	if m.console.owner == m {
		m.console.eraseBar()
	}
}

func (s *screen) eraseBar() {
	if s.owner != nil {
		s.bar.Abort(true)
		s.bars.Wait()
		s.owner, s.bars, s.bar = nil, nil, nil
	}
}

// status reads like "40%, 1m5s left".
func status(done, total int64, elapsed time.Duration) string {
	if done <= 0 || total <= 0 {
		return ""
	}
	if 100*done < total { // so far the time is mostly that of starting
		return "0%"
	}
	left := time.Duration(float64(elapsed) * float64(total-done) / float64(done))
	return fmt.Sprintf("%d%%, %s left", 100*done/total, max(left.Round(time.Second), time.Second))
}
