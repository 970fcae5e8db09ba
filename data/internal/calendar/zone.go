package calendar

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // data.timezone must work on machines that have no zone database

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

// A Zone gives the offset from UTC at each instant. It is either a place, or
// the offsets that a file showed, the last of which holds for ever.
type Zone struct {
	name    string // "Asia/Tokyo", or "=3600,1711846800000000=7200" for changes
	place   *time.Location
	changes []OffsetChange
}

// An OffsetChange is the offset that holds from an instant on.
type OffsetChange struct {
	From   int64 // an instant; the first change also holds before it
	Offset int32
}

// zones holds one *Zone for each name, so that equal timelines compare equal.
var zones sync.Map

// ZoneNamed returns the zone that has a name such as Asia/Tokyo.
func ZoneNamed(name string) (*Zone, error) {
	if z, ok := zones.Load(name); ok {
		return z.(*Zone), nil
	}
	z := &Zone{name: name}
	var err error
	if strings.HasPrefix(name, "=") {
		z.changes, err = parseChanges(name)
	} else {
		z.place, err = time.LoadLocation(name)
	}
	if err != nil || name == "Local" {
		return nil, invalid.Errorf("%q is not a time zone; write it like Europe/Paris or UTC", name)
	}
	shared, _ := zones.LoadOrStore(name, z)
	return shared.(*Zone), nil
}

func parseChanges(name string) ([]OffsetChange, error) {
	var changes []OffsetChange
	for part := range strings.SplitSeq("0"+name, ",") {
		var c OffsetChange
		if _, err := fmt.Sscanf(part, "%d=%d", &c.From, &c.Offset); err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// ZoneOfChanges returns the zone that has the given offsets, in order of time.
func ZoneOfChanges(changes []OffsetChange) *Zone {
	parts := []string{"=" + strconv.Itoa(int(changes[0].Offset))}
	for _, c := range changes[1:] {
		parts = append(parts, fmt.Sprintf("%d=%d", c.From, c.Offset))
	}
	name := strings.Join(parts, ",")
	shared, _ := zones.LoadOrStore(name, &Zone{name: name, changes: changes})
	return shared.(*Zone)
}

// Name returns what [ZoneNamed] takes. It is empty for no zone.
func (z *Zone) Name() string {
	if z == nil {
		return ""
	}
	return z.name
}

// Changes counts the offsets that a file showed.
func (z *Zone) Changes() int { return len(z.changes) }

// OffsetAt returns the seconds east of UTC at an instant.
func (z *Zone) OffsetAt(instant int64) int32 {
	if z.place != nil {
		_, offset := time.UnixMicro(instant).In(z.place).Zone()
		return int32(offset)
	}
	return z.changes[z.changesUntil(instant)-1].Offset
}

func (z *Zone) changesUntil(instant int64) int {
	return max(1, sort.Search(len(z.changes), func(i int) bool { return z.changes[i].From > instant }))
}

// until forgets the changes of offset that a file cut at the instant would not show.
func (z *Zone) until(instant int64) *Zone {
	if z == nil || z.place != nil || z.changesUntil(instant) == len(z.changes) {
		return z
	}
	return ZoneOfChanges(z.changes[:z.changesUntil(instant)])
}

// Instants returns when the zone's clocks show wall. The two differ in the hour
// that a clock change repeats. For a time that it skips, exists is false and both
// are as if the clocks had not yet changed.
func (z *Zone) Instants(wall int64) (first, second int64, exists bool) {
	first = wall - int64(z.OffsetAt(wall-civil.Day))*civil.Second
	second = wall - int64(z.OffsetAt(wall+civil.Day))*civil.Second
	switch shows := func(instant int64) bool { return z.TimeAt(instant).value == wall }; {
	case first == second:
		return first, first, true
	case !shows(second):
		return first, first, shows(first)
	case !shows(first):
		return second, second, true
	}
	return first, second, true
}

// TimeAt returns the time that the zone's clocks show at an instant.
func (z *Zone) TimeAt(instant int64) Time {
	offset := z.OffsetAt(instant)
	return Time{value: instant + int64(offset)*civil.Second, offset: offset, notation: AsZoned}
}
