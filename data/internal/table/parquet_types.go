package table

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A valueWriter writes one of a column's values as text.
type valueWriter func(parquet.Value) string

// valueText returns the writer of a column's values, unless its type is unknown.
func valueText(t parquet.Type, element *format.SchemaElement, extra extra) (valueWriter, Type) {
	switch {
	case extra.period != "":
		return periodText(extra.period)
	case extra.unknown != "":
		return nil, Type{Unknown: extra.unknown}
	}
	logical := element.LogicalType.Value // the library drops the types that it does not know
	if converted := t.LogicalType(); logical == nil && converted != nil {
		logical = converted.Value
	}
	switch logical := logical.(type) {
	case nil, *format.NullType:
		return physicalText(t, extra)
	case *format.StringType, *format.EnumType, *format.JsonType:
		return parquet.Value.String, Type{Label: true}
	case *format.UUIDType:
		return func(v parquet.Value) string { return uuid.UUID(v.ByteArray()).String() }, Type{Label: true}
	case *format.DateType:
		return func(v parquet.Value) string { return dayText(int64(v.Int32())) }, Type{}
	case *format.TimeType:
		unit := logical.Unit.Value.Duration()
		return func(v parquet.Value) string {
			return time.Unix(0, unscaled(v).Int64()*int64(unit)).UTC().Format(time.TimeOnly + ".999999")
		}, Type{}
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		return timeText(logical.IsAdjustedToUTC, extra.zone, func(v parquet.Value) time.Time {
			return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond))
		})
	case *format.DecimalType:
		return decimalText(int(logical.Scale))
	case *format.Float16Type:
		return func(v parquet.Value) string {
			return strconv.FormatFloat(float16(binary.LittleEndian.Uint16(v.ByteArray())), 'f', -1, 64)
		}, Type{}
	case *format.IntType:
		if !logical.IsSigned && logical.BitWidth >= 32 {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64()&(1<<logical.BitWidth-1), 10) }, Type{}
		}
		return parquet.Value.String, Type{}
	default:
		return nil, Type{Unknown: fmt.Sprint(logical)}
	}
}

// physicalText serves the columns that have no logical type.
func physicalText(t parquet.Type, extra extra) (valueWriter, Type) {
	switch t.Kind() {
	case parquet.Double:
		return func(v parquet.Value) string { return strconv.FormatFloat(v.Double(), 'f', -1, 64) }, Type{}
	case parquet.Float:
		return func(v parquet.Value) string { return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32) }, Type{}
	case parquet.Int96:
		return timeText(extra.zone != "", extra.zone, int96Time)
	case parquet.FixedLenByteArray:
		return nil, Type{Unknown: t.String()}
	case parquet.ByteArray: // old writers do not mark text as such
		return func(v parquet.Value) string {
			if !utf8.Valid(v.ByteArray()) {
				return hex.EncodeToString(v.ByteArray())
			}
			return v.String()
		}, Type{Label: true}
	default:
		return parquet.Value.String, Type{}
	}
}

const clockLayout = time.DateTime + ".999999"

func dayText(day int64) string { return time.Unix(day*86400, 0).UTC().Format(time.DateOnly) }

// timeText writes instants on the clock of their zone, and other times as they are.
func timeText(isInstant bool, zone string, timeOf func(parquet.Value) time.Time) (valueWriter, Type) {
	layout, place, kind := clockLayout, time.UTC, Type{}
	if isInstant {
		layout += "-07:00"
		if fixed, err := time.ParseInLocation("-07:00", strings.TrimPrefix(zone, "UTC"), time.UTC); err == nil {
			place = fixed.Location()
		} else if place, err = time.LoadLocation(zone); err != nil || zone == "Local" {
			return nil, Type{Unknown: "TIMESTAMP in the zone " + strconv.Quote(zone)}
		} else if place != time.UTC {
			kind.Zone = zone
		}
	}
	return func(v parquet.Value) string { return timeOf(v).In(place).Format(layout) }, kind
}

// int96Time reads nanoseconds of the day, then a Julian day.
func int96Time(v parquet.Value) time.Time {
	const julianDayOf1970 = 2440588
	parts := v.Int96()
	return time.Unix((int64(parts[2])-julianDayOf1970)*86400, int64(parts[1])<<32|int64(parts[0]))
}

// decimalText writes whole numbers without a fraction, since they may be ids or parts of a date.
func decimalText(scale int) (valueWriter, Type) {
	if scale < 0 || scale > 1000 {
		return nil, Type{Unknown: "DECIMAL with the scale " + strconv.Itoa(scale)}
	}
	return func(v parquet.Value) string {
		digits, negative := strings.CutPrefix(unscaled(v).String(), "-")
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		point := len(digits) - scale
		text := strings.TrimSuffix(digits[:point]+"."+strings.TrimRight(digits[point:], "0"), ".")
		if negative {
			return "-" + text
		}
		return text
	}, Type{}
}

func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	default:
		digits := v.ByteArray() // big-endian two's complement
		n := new(big.Int).SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
		return n
	}
}

// float16 reads an IEEE 754 half: a sign, five bits of exponent and ten of fraction.
func float16(half uint16) float64 {
	sign, exponent, fraction := 1-2*float64(half>>15), int(half>>10&31), float64(half&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// periodText writes the start of each of pandas' periods, which are stored as counts from 1970.
func periodText(frequency string) (valueWriter, Type) {
	code, end, _ := strings.Cut(strings.TrimLeft(frequency, "0123456789"), "-")
	placeOf := func(names string) int64 { return int64(strings.Index(names, end) / 4) }
	months := map[string]int64{"M": 1, "Q": 3, "Y": 12, "A": 12}[code]
	unit := map[string]time.Duration{
		"h": time.Hour, "H": time.Hour, "min": time.Minute, "T": time.Minute, "s": time.Second, "S": time.Second,
		"ms": time.Millisecond, "L": time.Millisecond, "us": time.Microsecond, "U": time.Microsecond,
	}[code]
	var day func(n int64) int64
	switch {
	case unit > 0:
		return timeText(false, "", func(v parquet.Value) time.Time { return time.UnixMicro(v.Int64() * unit.Microseconds()) })
	case months > 0: // a year is named for the month in which it ends
		first := civil.Month(1970, 1) - placeOf("DEC NOV OCT SEP AUG JUL JUN MAY APR MAR FEB JAN")
		day = func(n int64) int64 { return civil.FirstDay(first + n*months) }
	case code == "W": // week 1 of those that end on Sunday starts on 1969-12-29
		first := placeOf("SUN MON TUE WED THU FRI SAT") - 10
		day = func(n int64) int64 { return first + 7*n }
	case code == "B": // 1970-01-01 is a Thursday
		day = func(n int64) int64 { return civil.DayOfBusinessDay(n + 3) }
	case code == "D":
		day = func(n int64) int64 { return n }
	default:
		return nil, Type{Unknown: "period[" + frequency + "]"}
	}
	return func(v parquet.Value) string { return dayText(day(v.Int64())) }, Type{}
}
