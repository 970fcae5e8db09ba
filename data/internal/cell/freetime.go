package cell

import (
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A token is a run of digits or of letters, and the punctuation just before it.
type token struct {
	text   string
	number int
	digits bool
	before byte
}

const maxTimeLength = 64

func tokenize(s string, tokens []token) []token {
	isDigit := func(c byte) bool { return c-'0' <= 9 }
	isLetter := func(c byte) bool { return c|0x20-'a' < 26 || c >= 0x80 }
	var before byte
	for i := 0; i < len(s); {
		t, start := token{before: before, digits: isDigit(s[i])}, i
		for ; t.digits && i < len(s) && isDigit(s[i]); i++ {
			t.number = min(t.number*10+int(s[i]-'0'), math.MaxInt32*100)
		}
		for !t.digits && i < len(s) && isLetter(s[i]) {
			i++
		}
		if i == start {
			before = s[i]
			i++
			continue
		}
		t.text, before = s[start:i], 0
		tokens = append(tokens, t)
	}
	return tokens
}

func (t token) is(words ...string) bool {
	return !t.digits && slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(t.text, w) })
}

// freeTime reads a date in any of the usual spellings, with any clock and zone after it.
func freeTime(s string) Stamp {
	if len(s) > maxTimeLength || strings.ContainsAny(s, "=@#$%&*;<>?~") {
		return Stamp{}
	}
	var buffer [16]token
	date, clock := splitClock(tokenize(s, buffer[:0]))
	stamp := readDate(date)
	stamp.Offset = NoOffset
	if stamp.Form == NoTime || len(clock) > 0 && !stamp.readClock(clock) {
		return Stamp{}
	}
	return stamp
}

func splitClock(tokens []token) (date, clock []token) {
	for i := 1; i < len(tokens); i++ {
		switch t := tokens[i]; {
		case t.is("T") && t.before == 0 && i+1 < len(tokens) && (i > 1 || len(tokens[0].text) == 8):
			return tokens[:i], tokens[i+1:]
		case t.before == ':' || t.is("am", "pm", "時"):
			return tokens[:i-1], tokens[i-1:]
		}
	}
	return tokens, nil
}

// dateParts is a date's tokens, sorted by what they are.
type dateParts struct {
	numbers         [3]token
	count           int
	month           int // given by name
	quarter, week   int
	markedYearFirst bool // by 年
}

func sortDate(tokens []token) (p dateParts, ok bool) {
	for i := 0; i < len(tokens); i++ {
		t, numbered := tokens[i], i+1 < len(tokens) && tokens[i+1].digits
		switch {
		case t.digits && p.count < len(p.numbers):
			p.numbers[p.count] = t
			p.count++
		case t.is("Q") && numbered && len(tokens[i+1].text) == 1 && tokens[i+1].number > 0 && p.quarter == 0:
			i++
			p.quarter = tokens[i].number
		case t.is("W") && numbered && tokens[i+1].number > 0 && p.week == 0:
			i++
			p.week = tokens[i].number
		case t.is("年", "년"):
			p.markedYearFirst = true
		case t.is("M") && i == 1, t.is("月", "日", "월", "일", "st", "nd", "rd", "th", "of", "at", "de"):
		case t.before == '(' && t.is("火", "水", "木", "金", "土"), t.abbreviates(weekdayNames) > 0:
		case p.month == 0 && t.month() > 0:
			p.month = t.month()
		default:
			return p, false
		}
	}
	return p, p.count > 0
}

func readDate(tokens []token) Stamp {
	p, ok := sortDate(tokens)
	if !ok || min(p.month, 1)+min(p.quarter, 1)+min(p.week, 1) > 1 {
		return Stamp{}
	}
	a, b, c := p.numbers[0], p.numbers[1], p.numbers[2]
	switch {
	case p.quarter > 0 && p.count == 1:
		return dated(a, 3*p.quarter-2, 1, 3)
	case p.week > 0 && p.count <= 2 && len(a.text) == 4:
		if f, ok := WeekDate(a.number, p.week, max(b.number, 1)); ok && ValidDate(f[0], f[1], f[2]) {
			return Stamp{Form: YearFirst, Fields: f}
		}
	case p.quarter > 0 || p.week > 0:
	case p.month > 0:
		return p.withNamedMonth()
	case p.count == 1 && len(a.text) == 8:
		return dated(token{text: a.text[:4], number: a.number / 10000}, a.number/100%100, a.number%100, 0)
	case p.count == 1 && len(a.text) == 4 && p.markedYearFirst:
		return dated(a, 1, 1, 12)
	case p.count == 2 && len(a.text) == 4 && len(b.text) <= 2:
		return dated(a, b.number, 1, 1)
	case p.count == 2 && len(a.text) == 4 && len(b.text) == 3 && b.before == '-':
		if f, ok := OrdinalDate(a.number, b.number); ok {
			return Stamp{Form: YearFirst, Fields: f}
		}
	case p.count == 2 && len(b.text) == 4 && len(a.text) <= 2:
		return dated(b, a.number, 1, 1)
	case p.count < 3 || len(b.text) > 2:
	case len(a.text) == 4 || p.markedYearFirst:
		return dated(a, b.number, c.number, 0)
	case len(a.text) <= 2 && len(c.text) == 4:
		return Stamp{Form: YearLast, Fields: [3]int{a.number, b.number, c.number}}
	case len(a.text) <= 2 && len(c.text) <= 2:
		return Stamp{Form: ShortFields, Fields: [3]int{a.number, b.number, c.number}}
	}
	return Stamp{}
}

func (p dateParts) withNamedMonth() Stamp {
	a, b := p.numbers[0], p.numbers[1]
	switch {
	case p.count == 1 && (len(a.text) == 4 || a.before != 0):
		stamp := dated(a, p.month, 1, 1)
		if stamp.Form == ShortYear {
			stamp.Form = MonthYear
		}
		return stamp
	case p.count != 2:
		return Stamp{}
	case len(a.text) == 4:
		return dated(a, p.month, b.number, 0)
	}
	return dated(b, p.month, a.number, 0)
}

func dated(year token, month, day int, months uint8) Stamp {
	stamp := Stamp{Fields: [3]int{year.number, month, day}, Months: months}
	switch {
	case len(year.text) == 4 && ValidDate(year.number, month, day):
		stamp.Form = YearFirst
	case len(year.text) == 2 && ValidDate(2000+year.number, month, day):
		stamp.Form = ShortYear
	}
	return stamp
}

// readClock reads 13:05, 1:05:09.25 PM, 130509 or 13時5分, and any zone.
func (s *Stamp) readClock(tokens []token) bool {
	hms, tokens, ok := clockFields(tokens)
	var micros int64
	if len(tokens) > 0 && tokens[0].digits && (tokens[0].before == '.' || tokens[0].before == ',') {
		for _, digit := range []byte((tokens[0].text + "00000")[:6]) {
			micros = micros*10 + int64(digit-'0')
		}
		tokens = tokens[1:]
	}
	if len(tokens) > 0 && tokens[0].is("am", "pm") {
		ok = ok && hms[0] <= 12
		hms[0] %= 12
		if tokens[0].is("pm") {
			hms[0] += 12
		}
		tokens = tokens[1:]
	}
	s.Clock = int64(hms[0]*3600+hms[1]*60+hms[2])*civil.Second + micros
	return ok && hms[1] < 60 && hms[2] < 60 && s.Clock <= civil.Day && s.readZone(tokens)
}

func clockFields(tokens []token) (hms [3]int, rest []token, ok bool) {
	switch first := tokens[0]; {
	case first.digits && len(first.text) == 6:
		return [3]int{first.number / 10000, first.number / 100 % 100, first.number % 100}, tokens[1:], true
	case first.digits && len(first.text) == 4:
		return [3]int{first.number / 100, first.number % 100}, tokens[1:], true
	}
	for i, follows := 0, true; i < 3 && len(tokens) > 0 && tokens[0].digits && len(tokens[0].text) <= 2; i++ {
		if !follows && tokens[0].before != ':' {
			break
		}
		hms[i], tokens, ok = tokens[0].number, tokens[1:], true
		if follows = len(tokens) > 0 && tokens[0].is("時", "分", "秒"); follows {
			tokens = tokens[1:]
		}
	}
	return hms, tokens, ok
}

func (s *Stamp) readZone(tokens []token) bool {
	if len(tokens) > 0 && tokens[0].is("Z", "UTC", "GMT") {
		s.Offset, tokens = 0, tokens[1:]
	}
	if len(tokens) == 0 {
		return true
	}
	first, rest := tokens[0], tokens[1:]
	hours, minutes := first.number, 0
	if len(first.text) == 4 {
		hours, minutes = first.number/100, first.number%100
	} else if len(rest) > 0 && rest[0].digits && rest[0].before == ':' {
		minutes, rest = rest[0].number, rest[1:]
	}
	if !first.digits || first.before != '+' && first.before != '-' || hours > 18 || minutes > 59 {
		return false
	}
	s.Offset = int32(hours*3600 + minutes*60)
	if first.before == '-' {
		s.Offset = -s.Offset
	}
	// A zone's name, as in "+0100 CET", adds nothing to its offset.
	return !slices.ContainsFunc(rest, func(t token) bool { return t.digits || t.is("am", "pm") })
}
