package nightly

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
)

// WriteLedger writes to location a row for each series and step of the horizon. The ledger is
// the one that a run began or was scored in, or for 0 the present one.
func (r *Runs) WriteLedger(ctx context.Context, number int, location string) error {
	if err := cmp.Or(job.CheckTable(location, 0), r.checkOutputs(ctx, location)); err != nil {
		return err
	}
	ledger, err := r.ledgerOf(ctx, number)
	if err != nil {
		return err
	}
	var accounts data.Panel
	for _, a := range ledger.Accounts {
		accounts.Series = append(accounts.Series, data.Series{ID: a.ID})
	}
	if _, err := r.job.Narrow(accounts); err != nil {
		return err
	}
	return r.job.Write(ctx, location, func(w io.Writer) error { return writeLedger(w, job.FormatOf(location), ledger, r.job.Series) })
}

func (r *Runs) ledgerOf(ctx context.Context, number int) (*monitor.Ledger, error) {
	s, err := r.loadSome(ctx)
	if err != nil || number == 0 || number == max(s.state.Begun, 1) {
		return s.ledger, err
	}
	i := s.earlier(number)
	if i < 0 {
		run, err := r.get(ctx, number)
		if err != nil || run.Ledger == s.state.Begun {
			return s.ledger, err
		}
		if i = s.earlier(run.Ledger); i < 0 {
			return nil, data.Invalidf("the ledger of run %d was closed before it had any scores", number)
		}
	}
	return record.GetLedger(ctx, r.store, s.state.Earlier[i].Ledger)
}

func writeLedger(w io.Writer, format data.Format, ledger *monitor.Ledger, only []string) error {
	levels := ledger.Levels()
	columns := append([]data.Column{{Name: "unique_id"}, {Name: "step", Kind: data.IntColumn}, {Name: "scores", Kind: data.IntColumn}}, job.NumberColumns("bias", "mae")...)
	for _, level := range levels {
		columns = append(columns, job.NumberColumns(fmt.Sprint("coverage-", level))...)
	}
	table := data.NewTableWriter(w, format, columns)
	for _, account := range ledger.Accounts {
		if len(only) > 0 && !slices.Contains(only, account.ID) {
			continue
		}
		for step, errors := range account.Steps {
			table.Text(account.ID)
			table.Int(step + 1)
			table.Int(int(errors.Scores))
			table.Number(errors.Bias())
			table.Number(errors.MAE())
			for _, level := range levels {
				table.Number(account.Coverage(level, step))
			}
			_ = table.EndRow() // Close returns it too
		}
	}
	return table.Close()
}
