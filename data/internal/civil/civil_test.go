package civil

import (
	"testing"
	"time"
)

func TestFirstDayAgreesWithTheStandardLibrary(t *testing.T) {
	for month := Month(-500, 1); month <= Month(10_500, 1); month++ {
		if got, want := FirstDay(month), time.Date(0, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC).Unix()/86400; got != want {
			t.Fatalf("month %d starts on day %d, not %d", month, want, got)
		}
	}
}
