package nightly

import (
	"context"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
)

// mostResumable is the number of earlier ledgers that keep their open forecasts. All keep their scores.
const mostResumable = 3

// chooseBook judges the panel by the ledger's actuals. If the ledger's scores cannot be added to
// tonight's, it goes back to an earlier ledger that they can be added to, or else calls for a new one.
func (n *night) chooseBook(ctx context.Context) (err error) {
	if n.first() {
		return nil
	}
	last := n.state.File
	sameSubject := n.sameSubject(last)
	if sameSubject && rowsMoved(n.known.Panel, n.panel) {
		n.newBook = "`frequency: none` numbers the rows, and most now have other numbers"
		n.newModel = n.newBook
		return nil
	} else if sameSubject {
		if n.published, err = n.lastPublished(ctx); err != nil {
			return err
		}
		if n.verdict, err = n.judge(ctx, n.known.Panel, n.storedFlags()); err != nil {
			return err
		}
	}
	switch {
	case !sameSubject && (n.force || last.Reading != n.settings.reading):
		n.newBook = "the id, the target or the frequency changed"
	case n.force && n.record.AsOf.Compare(last.End) < 0:
		n.newBook = "the data went back to " + n.record.AsOf.String()
	case n.force && n.verdict.Restated:
		n.newBook = "the history was restated"
		n.newModel = n.newBook
	default:
		return nil
	}
	n.published = nil
	return n.resumeBook(ctx)
}

// lastPublished reads the last run's forecasts, if they belong to the present ledger.
func (n *night) lastPublished(ctx context.Context) ([]forecast.Forecast, error) {
	if n.last.Ledger != n.state.Begun || n.last.Forecasts.Heads == "" {
		return nil, nil
	}
	issued, err := n.last.Forecasts.Get(ctx, n.store)
	if err != nil {
		return nil, err
	}
	return issued.Published(), nil
}

func (n *night) resumeBook(ctx context.Context) error {
	for i, book := range slices.Backward(n.state.Earlier) {
		if !book.Resumable() || !n.sameSubject(book.File) || n.record.AsOf.Compare(book.File.End) < 0 {
			continue
		}
		known, err := n.store.GetHistory(ctx, book.History)
		if err != nil {
			return err
		}
		// Without force, a file that contradicts that ledger is refused as it would have been then.
		if verdict, err := n.judge(ctx, known.Panel, book.File.Flags); err != nil {
			return err
		} else if !n.force || !verdict.Restated {
			n.notef("the ledger begun by run %d goes on, since %s", max(book.Begun, 1), n.newBook)
			n.verdict, n.newBook = verdict, ""
			return n.resume(ctx, n.store, i)
		}
	}
	return nil
}

// openBook readies the ledger for tonight's scores.
func (n *night) openBook() {
	switch {
	case n.first():
		n.ledger = new(monitor.Ledger)
	case n.newBook != "":
		if begun := max(n.state.Begun, 1); n.ledger.Scored() {
			n.notef("a new ledger begins, since %s; plume runs ledger %d prints the scores so far", n.newBook, begun)
		}
		n.shelve()
		n.state.Book, n.ledger, n.known = record.Book{Begun: n.record.Run}, new(monitor.Ledger), store.Snapshot{}
	case n.force:
		for _, rewritten := range n.verdict.Rewritten {
			n.ledger.Withdraw(rewritten.ID)
		}
	}
}

// shelve adds the ledger, as it was stored, to the earlier ones, unless it has no scores.
func (s *standing) shelve() {
	if !s.ledger.Scored() {
		return
	}
	book := s.state.Book
	book.Open = record.OpenForecasts(s.ledger)
	s.state.Earlier = append(slices.Clone(s.state.Earlier), book)
	for i := range len(s.state.Earlier) - mostResumable {
		s.state.Earlier[i].Open = nil
	}
}

// resume swaps the ledger for an earlier one.
func (s *standing) resume(ctx context.Context, from *store.Store, earlier int) error {
	book := s.state.Earlier[earlier]
	s.state.Earlier = slices.Delete(slices.Clone(s.state.Earlier), earlier, earlier+1)
	s.shelve()
	s.state.Book, s.state.Open = book, nil
	return s.loadBook(ctx, from)
}

func (s *standing) loadBook(ctx context.Context, from *store.Store) (err error) {
	if s.ledger, err = record.GetLedger(ctx, from, s.state.Ledger); err != nil {
		return err
	}
	if s.known = (store.Snapshot{}); s.state.History.Base != "" { // a repair may have found it damaged
		s.known, err = from.GetHistory(ctx, s.state.History)
	}
	return err
}

// earlier returns the place among the earlier ledgers of the one that a run began, or -1.
func (s standing) earlier(begun int) int {
	return slices.IndexFunc(s.state.Earlier, func(b record.Book) bool { return max(b.Begun, 1) == max(begun, 1) })
}
