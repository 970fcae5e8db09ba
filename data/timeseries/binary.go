package timeseries

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/marks"
)

// A stored panel is panelMagic, a version, and an S2 stream, which has its own checksums.
// Format 2 adds to each series the steps at which it is closed.
const (
	panelMagic   = "plume panel\n"
	panelVersion = 2
)

type panelHeader struct {
	IDColumns []string    `json:"id_columns"`
	Frequency Frequency   `json:"frequency"`
	Season    int         `json:"season"`
	Past      []Covariate `json:"past"`
	Future    []Covariate `json:"future"`
	Static    []Covariate `json:"static"`
	Rules     marks.Rules `json:"rules"`
}

// Fingerprint returns a hash of the panel's ids, times, values and covariates.
func (p Panel) Fingerprint() string {
	hash := sha256.New()
	p.Rules = marks.Rules{}
	_ = p.encode(hash, false) // a hash takes any bytes
	return hex.EncodeToString(hash.Sum(nil))
}

// MarshalBinary encodes the panel exactly.
func (p Panel) MarshalBinary() ([]byte, error) {
	out := bytes.NewBuffer(append([]byte(panelMagic), panelVersion))
	packed := s2.NewWriter(out, s2.WriterConcurrency(1), s2.WriterBlockSize(256<<10))
	err := errors.Join(p.encode(packed, true), packed.Close())
	return out.Bytes(), err
}

// UnmarshalBinary reads what [Panel.MarshalBinary] writes.
func (p *Panel) UnmarshalBinary(stored []byte) error {
	rest, ok := bytes.CutPrefix(stored, []byte(panelMagic))
	if !ok || len(rest) == 0 {
		return Invalidf("this is not a stored panel")
	}
	if rest[0] < 1 || rest[0] > panelVersion {
		return Invalidf("the stored panel has format %d, and this version reads formats up to %d; upgrade plume", rest[0], panelVersion)
	}
	c := &coder{in: s2.NewReader(bytes.NewReader(rest[1:]), s2.ReaderMaxBlockSize(256<<10)), withRows: true, withClosed: rest[0] >= 2}
	var decoded Panel
	if c.panel(&decoded); c.err != nil {
		return Invalidf("the stored panel is damaged: %s", c.err.Error())
	}
	*p = decoded
	return nil
}

func (p Panel) encode(out io.Writer, withRows bool) error {
	c := &coder{out: out, withRows: withRows, withClosed: withRows || slices.ContainsFunc(p.Series, Series.everCloses)}
	c.panel(&p)
	c.flush()
	return c.err
}

// A coder either writes or reads, so that the layout is described once. Every number is eight bytes.
type coder struct {
	out                  io.Writer
	in                   io.Reader
	buffer               []byte
	unread               []byte
	withRows, withClosed bool
	err                  error
}

const coderBuffer = 64 << 10

func (c *coder) flush() {
	if c.err == nil {
		_, c.err = c.out.Write(c.buffer)
	}
	c.buffer = c.buffer[:0]
}

// word writes x and returns it, or returns the word read.
func (c *coder) word(x uint64) uint64 {
	if c.in == nil {
		if c.buffer = binary.LittleEndian.AppendUint64(c.buffer, x); len(c.buffer) >= coderBuffer {
			c.flush()
		}
		return x
	}
	if len(c.unread) < 8 && c.err == nil {
		c.buffer = slices.Grow(c.buffer, coderBuffer)
		n, err := io.ReadFull(c.in, c.buffer[:coderBuffer])
		if c.unread = c.buffer[:n]; n < 8 {
			c.err = err
		}
	}
	if c.err != nil {
		return 0
	}
	x, c.unread = binary.LittleEndian.Uint64(c.unread), c.unread[8:]
	return x
}

func codeInt[T ~int | ~int32 | ~int64 | ~uint8 | ~uint64](c *coder, x *T) {
	if word := c.word(uint64(*x)); c.in != nil {
		*x = T(word)
	}
}

func codeFloat(c *coder, x *float64) {
	bits := math.Float64bits(*x)
	if math.IsNaN(*x) { // one NaN stands for all, or equal panels would have different fingerprints
		bits = math.Float64bits(math.NaN())
	}
	if bits = c.word(bits); c.in != nil {
		*x = math.Float64frombits(bits)
	}
}

// codeSlice grows a slice as it is read, so that a false length cannot exhaust memory.
func codeSlice[T any](c *coder, s *[]T, codeElement func(*coder, *T)) {
	n := len(*s)
	codeInt(c, &n)
	for i := 0; i < n && c.err == nil; i++ {
		if c.in != nil {
			*s = slices.Grow(*s, min(n-i, 4096))[:i+1]
		}
		codeElement(c, &(*s)[i])
	}
}

func codeString(c *coder, s *string) {
	n, text := len(*s), []byte(*s+"\x00\x00\x00\x00\x00\x00\x00\x00")
	codeInt(c, &n)
	var read []byte
	for i := 0; i < n && c.err == nil; i += 8 {
		read = binary.LittleEndian.AppendUint64(read, c.word(binary.LittleEndian.Uint64(text[min(i, len(*s)):])))
	}
	if c.in != nil {
		*s = string(read[:max(0, min(n, len(read)))])
	}
}

func codeFloats(c *coder, s *[]float64) { codeSlice(c, s, codeFloat) }

func codeBool(c *coder, b *bool) {
	word := uint64(0)
	if *b {
		word = 1
	}
	if word = c.word(word); c.in != nil {
		*b = word == 1
	}
}

func codeTime(c *coder, t *Time) {
	in := t.inner()
	value, offset, notation, decimals := in.Value(), in.Offset(), in.Notation(), in.Decimals()
	codeInt(c, &value)
	codeInt(c, &offset)
	codeInt(c, &notation)
	if codeInt(c, &decimals); c.in != nil {
		*t = Time(calendar.NewTime(value, offset, notation, decimals))
	}
}

func codeFrequency(c *coder, f *calendar.Frequency) {
	name := f.String()
	if codeString(c, &name); c.in != nil && c.err == nil {
		*f, c.err = calendar.ParseFrequency(name)
	}
}

func codeTimeline(c *coder, l *Timeline) {
	period, frequency, notation, zone := l.inner().Parts()
	zoneName := zone.Name()
	codeInt(c, &period)
	codeInt(c, &notation)
	codeFrequency(c, &frequency)
	if codeString(c, &zoneName); c.in == nil || c.err != nil {
		return
	}
	if zoneName != "" {
		zone, c.err = calendar.ZoneNamed(zoneName)
	}
	*l = Timeline(calendar.TimelineOf(period, frequency, notation, zone))
}

func codeClosed(c *coder, s *Series) {
	codeSlice(c, &s.Closed, codeBool)
	hours := s.Timeline.inner().Frequency().On(calendar.Schedule(s.Hours))
	if codeFrequency(c, &hours); c.in != nil {
		s.Hours = Schedule(hours.Schedule())
	}
	if c.withRows {
		codeSlice(c, (*[]uint64)(&s.Rows.Withheld), codeInt)
	}
}

func codeSeries(c *coder, s *Series) {
	codeString(c, &s.ID)
	codeSlice(c, &s.Keys, codeString)
	codeTimeline(c, &s.Timeline)
	codeFloats(c, &s.Values)
	codeSlice(c, &s.Past, codeFloats)
	codeSlice(c, &s.Future, codeFloats)
	codeFloats(c, &s.Static)
	codeSlice(c, &s.Times, codeTime)
	if c.withClosed {
		codeClosed(c, s)
	}
	if !c.withRows {
		return
	}
	codeSlice(c, (*[]uint64)(&s.Rows.Absent), codeInt)
	codeInt(c, &s.Rows.Tail)
	codeFloat(c, &s.Rows.Hidden)
	if codeBool(c, &s.Rows.Unfinished); c.in != nil && len(s.Values) == 0 {
		s.Rows.Unfinished = false
	}
}

func (c *coder) panel(p *Panel) {
	h := panelHeader{p.IDColumns, p.Frequency, p.Season, p.Past, p.Future, p.Static, p.Rules}
	for _, list := range []*[]Covariate{&h.Past, &h.Future, &h.Static} {
		*list = append([]Covariate(nil), *list...) // empty and nil are the same panel
	}
	header, err := json.Marshal(h)
	text := string(header)
	if codeString(c, &text); c.in != nil && c.err == nil {
		err = json.Unmarshal([]byte(text), &h)
		*p = Panel{IDColumns: h.IDColumns, Frequency: h.Frequency, Season: h.Season, Past: h.Past, Future: h.Future, Static: h.Static, Rules: h.Rules}
	}
	c.err = errors.Join(c.err, err)
	codeSlice(c, &p.Series, codeSeries)
}
