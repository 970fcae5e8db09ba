package nightly

import (
	"context"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
)

// mostResumable is the number of earlier ledgers that keep their open forecasts. All keep their scores.
const mostResumable = 3

// An audit compares a panel with stored history.
type audit struct {
	found    []monitor.Disagreement
	compared int
}

func auditOf(stored, panel data.Panel) (a audit) {
	a.found, a.compared = monitor.Disagreements(stored, panel)
	return a
}

// gross reports whether the file as a whole is at fault.
func (a audit) gross() bool { return 2*len(a.found) > a.compared }

func (a audit) ids() map[string]bool {
	ids := map[string]bool{}
	for _, d := range a.found {
		ids[d.ID] = true
	}
	return ids
}

// chooseBook audits the panel. If the ledger's scores cannot be added to tonight's, it goes
// back to an earlier ledger that they can be added to, or else calls for a new one.
func (n *night) chooseBook(ctx context.Context) error {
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
		n.audit = auditOf(n.known.Panel, n.panel)
	}
	switch {
	case !sameSubject && (n.force || last.Reading != n.settings.reading):
		n.newBook = "the id, the target or the frequency changed"
	case n.force && n.record.AsOf.Compare(last.End) < 0:
		n.newBook = "the data went back to " + n.record.AsOf.String()
	case n.force && n.audit.gross():
		n.newBook = "the history was restated"
		n.newModel = n.newBook
	default:
		return nil
	}
	return n.resumeBook(ctx)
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
		if a := auditOf(known.Panel, n.panel); !n.force || !a.gross() {
			n.notef("the ledger begun by run %d goes on, since %s", max(book.Begun, 1), n.newBook)
			n.audit, n.newBook = a, ""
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
		for id := range n.audit.ids() {
			n.ledger.Withdraw(id)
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
	s.known, err = from.GetHistory(ctx, s.state.History)
	return err
}

// earlier returns the place among the earlier ledgers of the one that a run began, or -1.
func (s standing) earlier(begun int) int {
	return slices.IndexFunc(s.state.Earlier, func(b record.Book) bool { return max(b.Begun, 1) == max(begun, 1) })
}
