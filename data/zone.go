package data

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // data.timezone must work on machines that have no zone database

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A zone gives the offset from UTC at each instant. It is either a place, or
// the offsets that a file showed, the last of which holds for ever.
type zone struct {
	name    string // "Asia/Tokyo", or "=3600,1711846800000000=7200" for changes
	place   *time.Location
	changes []offsetChange
}

type offsetChange struct {
	from   int64 // an instant; the first change also holds before it
	offset int32
}

// zones holds one *zone for each name, so that equal timelines compare equal.
var zones sync.Map

func zoneNamed(name string) (*zone, error) {
	if z, ok := zones.Load(name); ok {
		return z.(*zone), nil
	}
	z := &zone{name: name}
	var err error
	if strings.HasPrefix(name, "=") {
		z.changes, err = parseChanges(name)
	} else {
		z.place, err = time.LoadLocation(name)
	}
	if err != nil || name == "Local" {
		return nil, Invalidf("%q is not a time zone; write it like Europe/Paris or UTC", name)
	}
	shared, _ := zones.LoadOrStore(name, z)
	return shared.(*zone), nil
}

func parseChanges(name string) ([]offsetChange, error) {
	var changes []offsetChange
	for part := range strings.SplitSeq("0"+name, ",") {
		var c offsetChange
		if _, err := fmt.Sscanf(part, "%d=%d", &c.from, &c.offset); err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	return changes, nil
}

func zoneOfChanges(changes []offsetChange) *zone {
	parts := []string{"=" + strconv.Itoa(int(changes[0].offset))}
	for _, c := range changes[1:] {
		parts = append(parts, fmt.Sprintf("%d=%d", c.from, c.offset))
	}
	name := strings.Join(parts, ",")
	shared, _ := zones.LoadOrStore(name, &zone{name: name, changes: changes})
	return shared.(*zone)
}

func (z *zone) offsetAt(instant int64) int32 {
	if z.place != nil {
		_, offset := time.UnixMicro(instant).In(z.place).Zone()
		return int32(offset)
	}
	return z.changes[z.changesUntil(instant)-1].offset
}

func (z *zone) changesUntil(instant int64) int {
	return max(1, sort.Search(len(z.changes), func(i int) bool { return z.changes[i].from > instant }))
}

// until forgets the changes of offset that a file cut at the instant would not show.
func (z *zone) until(instant int64) *zone {
	if z == nil || z.place != nil || z.changesUntil(instant) == len(z.changes) {
		return z
	}
	return zoneOfChanges(z.changes[:z.changesUntil(instant)])
}

// instants returns when the zone's clocks show wall. The two differ in the hour
// that a clock change repeats. For a time that it skips, exists is false and both
// are as if the clocks had not yet changed.
func (z *zone) instants(wall int64) (first, second int64, exists bool) {
	first = wall - int64(z.offsetAt(wall-civil.Day))*civil.Second
	second = wall - int64(z.offsetAt(wall+civil.Day))*civil.Second
	switch shows := func(instant int64) bool { return z.timeAt(instant).value == wall }; {
	case first == second:
		return first, first, true
	case !shows(second):
		return first, first, shows(first)
	case !shows(first):
		return second, second, true
	}
	return first, second, true
}

func (z *zone) timeAt(instant int64) Time {
	offset := z.offsetAt(instant)
	return Time{value: instant + int64(offset)*civil.Second, offset: offset, notation: asZoned}
}
