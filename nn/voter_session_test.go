package nn

import (
	"context"
	"reflect"
	"testing"
)

func TestEarlierVotesLeaveNoTrace(t *testing.T) {
	cfg, seeds := VoterConfig{Rate: 0.2}, []int{4, 9, 2}
	used := scrambledVoter(cfg)
	verdicts(used, make([]int, 40), 2, 2)
	verdicts(used, []int{7}, 0, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Vote(ctx, []*Voter{used, used}, Voting{
		Ballots: 5, Passes: 2,
		Fill: func(i int, b *Ballot) uint64 { cancel(); fillBallot(i, b); return 0 },
		Emit: func(int, [][]Verdict) { t.Error("a cancelled vote gave a verdict") },
	})
	if err == nil {
		t.Error("a cancelled vote gave no error")
	}
	other := must(NewVoter(cfg, 5))
	for name, change := range map[string]func(){
		"nothing":    func() {},
		"Approach":   func() { used.Approach(other, 0.5) },
		"SetWeights": func() { must(0, used.SetWeights(other.Weights())) },
	} {
		change()
		for _, passes := range []int{0, 2} {
			if !reflect.DeepEqual(verdicts(used, seeds, passes, 1), verdicts(must(used.With(cfg)), seeds, passes, 1)) {
				t.Errorf("after %s, a used voter differs from a fresh one at %d passes", name, passes)
			}
		}
	}
}
