package calendar

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

// A Notation is the way in which a time is written.
type Notation uint8

// The notations. Stored panels hold their numbers.
const (
	AsNumber Notation = iota // 17
	AsYear                   // 2024
	AsDate                   // 2024-03-01
	AsClock                  // 2024-03-01 13:00:00
	AsZoned                  // 2024-03-01 13:00:00+09:00
)

// A Time is a calendar time, to the microsecond, or a step number.
// The zero value is step 0.
type Time struct {
	value    int64 // microseconds since 1970 on the wall clock, or a number times 10^decimals
	offset   int32 // seconds east of UTC
	notation Notation
	decimals uint8
}

// NewTime returns the time of a value: microseconds on the wall clock, or a step number times 10^decimals.
func NewTime(value int64, offset int32, notation Notation, decimals uint8) Time {
	return Time{value, offset, notation, decimals}
}

// Value returns the time's value, as [NewTime] takes it.
func (t Time) Value() int64 { return t.value }

// Offset returns the seconds east of UTC.
func (t Time) Offset() int32 { return t.offset }

// Notation returns the way in which the time is written.
func (t Time) Notation() Notation { return t.notation }

// Decimals returns those of a step number.
func (t Time) Decimals() uint8 { return t.decimals }

// Earlier returns the time that is so many microseconds before t.
func (t Time) Earlier(micros int64) Time {
	t.value -= micros
	return t
}

// Step returns the time that is step number n.
func Step(n int) Time { return Time{value: int64(n)} }

// Date returns the time that is a day of the calendar.
func Date(year int, month time.Month, day int) Time {
	return Time{value: time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMicro(), notation: AsDate}
}

// WallClock returns the time that t shows on its own clock, without its zone.
func WallClock(t time.Time) Time {
	_, offset := t.Zone()
	return Time{value: t.UnixMicro() + int64(offset)*civil.Second, notation: AsClock}
}

// Compare returns -1, 0 or +1 as t is before, at or after u. Two times with
// offsets compare as instants, other calendar times by their wall clocks.
func (t Time) Compare(u Time) int {
	switch {
	case t.notation == AsZoned && u.notation == AsZoned:
		return cmp.Compare(t.Instant(), u.Instant())
	case t.IsNumber() != u.IsNumber() || t.decimals != u.decimals:
		return cmp.Compare(t.Number(), u.Number())
	}
	return cmp.Compare(t.value, u.value)
}

// Calendar returns the local wall clock, in the time's own offset if it has one
// and else in UTC. It reports false for a step number.
func (t Time) Calendar() (time.Time, bool) {
	switch {
	case t.IsNumber():
		return time.Time{}, false
	case t.offset != 0:
		return time.UnixMicro(t.Instant()).In(time.FixedZone("", int(t.offset))), true
	}
	return t.wall(), true
}

// Number returns a step number or a bare year as it is written, and any other
// time in seconds since 1970.
func (t Time) Number() float64 {
	switch t.notation {
	case AsNumber:
		return float64(t.value) / math.Pow10(int(t.decimals))
	case AsYear:
		return float64(t.wall().Year())
	default:
		return float64(t.Instant()) / float64(civil.Second)
	}
}

// IsNumber reports whether t is a step number.
func (t Time) IsNumber() bool { return t.notation == AsNumber }

// Instant returns microseconds since 1970 in UTC.
func (t Time) Instant() int64 { return t.value - int64(t.offset)*civil.Second }

func (t Time) wall() time.Time { return time.UnixMicro(t.value).UTC() }

// String writes the time as the ds column does: 17, 2024, 2024-03-01,
// 2024-03-01 13:00:00 or 2024-03-01 13:00:00+09:00.
func (t Time) String() string { return string(t.AppendTo(nil)) }

// AppendTo appends what [Time.String] returns.
func (t Time) AppendTo(b []byte) []byte {
	switch {
	case t.IsNumber() && t.decimals == 0:
		return strconv.AppendInt(b, t.value, 10)
	case t.IsNumber() || t.notation == AsYear:
		return strconv.AppendFloat(b, t.Number(), 'f', -1, 64)
	}
	// RFC 3339 is the one layout that package time writes without interpreting it.
	start := len(b)
	b = t.wall().AppendFormat(b, time.RFC3339Nano)
	separator := start + len(time.DateOnly)
	for b[separator] != 'T' {
		separator++
	}
	if t.notation == AsDate {
		return b[:separator]
	}
	b[separator] = ' '
	b = b[:len(b)-len("Z")]
	if t.notation == AsZoned {
		b = appendOffset(b, t.offset)
	}
	return b
}

func appendOffset(b []byte, seconds int32) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	h, m := seconds/3600, seconds/60%60
	return append(b, sign, byte('0'+h/10), byte('0'+h%10), ':', byte('0'+m/10), byte('0'+m%10))
}

// MarshalText writes the time as [Time.String] does.
func (t Time) MarshalText() ([]byte, error) { return t.AppendTo(nil), nil }

// UnmarshalText reads what [Time.MarshalText] writes. A bare year comes back as
// a number, which prints and compares as the year did.
func (t *Time) UnmarshalText(text []byte) error {
	if n, err := strconv.ParseInt(strings.Replace(string(text), ".", "", 1), 10, 64); err == nil {
		_, fraction, _ := strings.Cut(string(text), ".")
		*t = Time{value: n, decimals: uint8(min(len(fraction), math.MaxUint8))}
		return nil
	}
	for i, layout := range []string{time.DateOnly, time.DateTime, time.DateTime + "Z07:00"} {
		if parsed, err := time.Parse(layout, string(text)); err == nil {
			_, offset := parsed.Zone()
			*t = Time{value: WallClock(parsed).value, offset: int32(offset), notation: AsDate + Notation(i)}
			return nil
		}
	}
	return invalid.Errorf("%q is not a time; write it like 2024-03-01, 2024-03-01 13:00:00 or 17", text)
}
