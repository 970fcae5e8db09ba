package forecast

import "sync"

// Progress says how much of one piece of work is done: optimiser steps over all members
// when training, series when predicting.
type Progress struct{ Done, Total int }

// A meter adds up work from several goroutines and reports it, at most a thousand times.
type meter struct {
	report func(Progress)
	mu     sync.Mutex
	now    Progress
}

func newMeter(report func(Progress), total int) *meter {
	return &meter{report: report, now: Progress{Total: total}}
}

func (m *meter) add(done int) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.now.Done
	m.now.Done = min(before+done, m.now.Total)
	const reports = 1000
	if m.now.Done > before && reports*m.now.Done/m.now.Total > reports*before/m.now.Total {
		m.report(m.now)
	}
}
