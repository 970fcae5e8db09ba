package data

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
)

// A stored panel is panelMagic, a version, and an S2 stream, which has its own checksums.
const (
	panelMagic   = "plume panel\n"
	panelVersion = 1
)

type panelHeader struct {
	IDColumns []string    `json:"id_columns"`
	Frequency Frequency   `json:"frequency"`
	Season    int         `json:"season"`
	Past      []Covariate `json:"past"`
	Future    []Covariate `json:"future"`
	Static    []Covariate `json:"static"`
	Rules     cutRules    `json:"rules"`
}

// Fingerprint returns a hash of the panel's ids, times, values and covariates.
func (p Panel) Fingerprint() string {
	hash := sha256.New()
	p.rules = cutRules{}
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
	if rest[0] != panelVersion {
		return Invalidf("the stored panel has format %d, and this version reads format %d; upgrade plume", rest[0], panelVersion)
	}
	c := &coder{in: s2.NewReader(bytes.NewReader(rest[1:]), s2.ReaderMaxBlockSize(256<<10)), withRows: true}
	var decoded Panel
	if c.panel(&decoded); c.err != nil {
		return Invalidf("the stored panel is damaged: %s", c.err.Error())
	}
	*p = decoded
	return nil
}

func (p Panel) encode(out io.Writer, withRows bool) error {
	c := &coder{out: out, withRows: withRows}
	c.panel(&p)
	c.flush()
	return c.err
}

// A coder either writes or reads, so that the layout is described once. Every number is eight bytes.
type coder struct {
	out      io.Writer
	in       io.Reader
	buffer   []byte
	unread   []byte
	withRows bool
	err      error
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

func codeTime(c *coder, t *Time) {
	codeInt(c, &t.value)
	codeInt(c, &t.offset)
	codeInt(c, &t.notation)
	codeInt(c, &t.decimals)
}

func codeTimeline(c *coder, l *Timeline) {
	frequency, zoneName := l.frequency.String(), ""
	if l.zone != nil {
		zoneName = l.zone.name
	}
	codeInt(c, &l.period)
	codeInt(c, &l.notation)
	codeString(c, &frequency)
	codeString(c, &zoneName)
	if c.in != nil && c.err == nil {
		if l.frequency, c.err = ParseFrequency(frequency); c.err == nil && zoneName != "" {
			l.zone, c.err = zoneNamed(zoneName)
		}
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
	if !c.withRows {
		return
	}
	masked := 0
	if s.rows.masked {
		masked = 1
	}
	codeSlice(c, &s.rows.absent, codeInt)
	codeInt(c, &s.rows.tail)
	codeFloat(c, &s.rows.hidden)
	if codeInt(c, &masked); c.in != nil {
		s.rows.masked = masked == 1 && len(s.Values) > 0
	}
}

func (c *coder) panel(p *Panel) {
	h := panelHeader{p.IDColumns, p.Frequency, p.Season, p.Past, p.Future, p.Static, p.rules}
	for _, list := range []*[]Covariate{&h.Past, &h.Future, &h.Static} {
		*list = append([]Covariate(nil), *list...) // empty and nil are the same panel
	}
	header, err := json.Marshal(h)
	text := string(header)
	if codeString(c, &text); c.in != nil && c.err == nil {
		err = json.Unmarshal([]byte(text), &h)
		*p = Panel{IDColumns: h.IDColumns, Frequency: h.Frequency, Season: h.Season, Past: h.Past, Future: h.Future, Static: h.Static, rules: h.Rules}
	}
	c.err = errors.Join(c.err, err)
	codeSlice(c, &p.Series, codeSeries)
}
