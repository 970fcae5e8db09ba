package parallel

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestShareLeavesNoThreadIdle(t *testing.T) {
	for _, c := range []struct {
		threads int
		want    []int
	}{{1, []int{1, 1}}, {2, []int{1, 1, 2}}, {5, []int{3, 2}}, {4, []int{4}}} {
		got := make([]int, len(c.want))
		err := Share(t.Context(), len(got), c.threads, func(_ context.Context, i, threads int) error {
			got[i] = threads
			return nil
		})
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%d threads were shared as %v (%v), want %v", c.threads, got, err, c.want)
		}
	}
}

func TestEachStopsAtAnError(t *testing.T) {
	failure, calls := errors.New("failure"), 0
	err := Each(t.Context(), 10, 1, func(int) error {
		calls++
		return failure
	})
	if !errors.Is(err, failure) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}
