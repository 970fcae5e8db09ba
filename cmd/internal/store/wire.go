package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
)

// An Encoder lays out an object: integers as varints, numbers as little-endian IEEE 754
// doubles, and text after its length. The layout is part of the store's [Format].
type Encoder struct {
	bytes     []byte
	timelines map[data.Timeline]int
	err       error
}

// Int adds an integer.
func (e *Encoder) Int(n int) { e.bytes = binary.AppendVarint(e.bytes, int64(n)) }

// Floats adds numbers, but not their count.
func (e *Encoder) Floats(values ...float64) {
	start := len(e.bytes)
	e.bytes = slices.Grow(e.bytes, 8*len(values))[:start+8*len(values)]
	for i, value := range values {
		binary.LittleEndian.PutUint64(e.bytes[start+8*i:], math.Float64bits(value))
	}
}

// Text adds a string.
func (e *Encoder) Text(text string) {
	e.Int(len(text))
	e.bytes = append(e.bytes, text...)
}

// Texts adds strings and their count.
func (e *Encoder) Texts(texts []string) {
	e.Int(len(texts))
	for _, text := range texts {
		e.Text(text)
	}
}

// JSON adds a value as text.
func (e *Encoder) JSON(value any) {
	text, err := json.Marshal(value)
	e.err = errors.Join(e.err, err)
	e.Text(string(text))
}

// Timeline adds a timeline: in full the first time, and by its number after that.
func (e *Encoder) Timeline(line data.Timeline) {
	number, known := e.timelines[line]
	if known {
		e.Int(number)
		return
	}
	if e.timelines == nil {
		e.timelines = map[data.Timeline]int{}
	}
	e.Int(len(e.timelines))
	e.JSON(line)
	e.timelines[line] = len(e.timelines)
}

// A Decoder reads what an [Encoder] wrote, by the methods of the same names. After the
// first fault it returns zeros.
type Decoder struct {
	bytes     []byte
	timelines []data.Timeline
	err       error
}

// LeadingText returns the text that an object starts with, or nil if it starts otherwise.
func LeadingText(content []byte) []byte {
	d := Decoder{bytes: content}
	return d.take(d.Int())
}

// Require records a fault unless sound, and reports whether all is well so far.
func (d *Decoder) Require(sound bool) bool {
	if !sound && d.err == nil {
		d.bytes, d.err = nil, errors.New("its content is not what its place calls for")
	}
	return d.err == nil
}

func (d *Decoder) take(n int) (taken []byte) {
	if d.Require(0 <= n && n <= len(d.bytes)) {
		taken, d.bytes = d.bytes[:n], d.bytes[n:]
	}
	return taken
}

// Int reads an integer.
func (d *Decoder) Int() int {
	n, size := binary.Varint(d.bytes)
	if !d.Require(size > 0) {
		return 0
	}
	d.take(size)
	return int(n)
}

// Count reads an integer that counts things still to be read.
func (d *Decoder) Count() int {
	if n := d.Int(); d.Require(0 <= n && n <= len(d.bytes)) {
		return n
	}
	return 0
}

// Floats fills values, and returns them.
func (d *Decoder) Floats(values []float64) []float64 {
	raw := d.take(8 * len(values))
	for i := range len(raw) / 8 {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
	}
	return values
}

// Float reads one number.
func (d *Decoder) Float() float64 {
	var one [1]float64
	return d.Floats(one[:])[0]
}

// Text reads a string.
func (d *Decoder) Text() string { return string(d.take(d.Int())) }

// Texts reads strings; none give nil.
func (d *Decoder) Texts() (texts []string) {
	for range d.Count() {
		texts = append(texts, d.Text())
	}
	return texts
}

// JSON reads into the value that target points to.
func (d *Decoder) JSON(target any) {
	if text := d.take(d.Int()); d.err == nil {
		d.err = json.Unmarshal(text, target)
	}
}

// Timeline reads a timeline.
func (d *Decoder) Timeline() (line data.Timeline) {
	number := d.Int()
	if number == len(d.timelines) {
		d.JSON(&line)
		d.timelines = append(d.timelines, line)
	}
	if d.Require(0 <= number && number < len(d.timelines)) {
		line = d.timelines[number]
	}
	return line
}
