package table

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"iter"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// An extra is what a file's writer knows about a column and Parquet itself does not store.
type extra struct {
	zone    string
	period  string // the frequency of pandas' periods
	unknown string // a type whose stored numbers do not mean what they seem to
}

// extrasOf returns the extras by column, from the metadata of Spark, pandas and Arrow.
func extrasOf(file *parquet.File) map[string]extra {
	extras := map[string]extra{}
	if _, bySpark := file.Lookup("org.apache.spark.version"); bySpark { // its INT96 times are instants
		for _, path := range file.Schema().Columns() {
			extras[strings.Join(path, ".")] = extra{zone: "UTC"}
		}
	}
	var pandas struct {
		Columns []struct {
			Name     string `json:"field_name"`
			Type     string `json:"numpy_type"`
			Metadata struct {
				Timezone string `json:"timezone"`
			} `json:"metadata"`
		} `json:"columns"`
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &pandas) // most files have none
	for _, c := range pandas.Columns {
		e := extra{zone: c.Metadata.Timezone}
		if frequency, ok := strings.CutPrefix(c.Type, "period["); ok {
			e.period = strings.TrimSuffix(frequency, "]")
		}
		extras[c.Name] = e
	}
	text, _ = file.Lookup("ARROW:schema")
	if message, err := base64.StdEncoding.DecodeString(text); err == nil && len(message) > 8 {
		addArrowExtras(extras, message)
	}
	return extras
}

// The slots of the tables in Arrow's Message.fbs and Schema.fbs, and two members of its union Type.
const (
	messageHeader, schemaFields                         = 2, 1
	fieldName, fieldKind, fieldType, fieldMetadata      = 0, 2, 3, 6
	timestampZone, pairKey, pairValue                   = 1, 0, 1
	arrowTimestamp, arrowDuration                  byte = 10, 18
)

func addArrowExtras(extras map[string]extra, message []byte) {
	message = bytes.TrimPrefix(message, []byte{0xff, 0xff, 0xff, 0xff})[4:] // a marker, then a length
	root := flatTable{flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}}
	for field := range root.child(messageHeader).children(schemaFields) {
		e := extras[field.text(fieldName)]
		switch field.GetByteSlot(slotOffset(fieldKind), 0) {
		case arrowTimestamp:
			e.zone = cmp.Or(field.child(fieldType).text(timestampZone), e.zone)
		case arrowDuration:
			e.unknown = "DURATION"
		}
		metadata := map[string]string{}
		for pair := range field.children(fieldMetadata) {
			metadata[pair.text(pairKey)] = pair.text(pairValue)
		}
		if metadata["ARROW:extension:name"] == "pandas.period" {
			var period struct {
				Frequency string `json:"freq"`
			}
			_ = json.Unmarshal([]byte(metadata["ARROW:extension:metadata"]), &period) // without a frequency, it is refused
			e.period = cmp.Or(period.Frequency, "?")
		}
		extras[field.text(fieldName)] = e
	}
}

// A flatTable reads a FlatBuffers table by the numbers of its slots.
type flatTable struct{ flatbuffers.Table }

func slotOffset(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*slot) }

func (t flatTable) offset(slot int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slotOffset(slot)))
}

func (t flatTable) at(position flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t flatTable) child(slot int) flatTable { return t.at(t.Pos + t.offset(slot)) }

func (t flatTable) text(slot int) string {
	if t.offset(slot) == 0 {
		return ""
	}
	return string(t.ByteVector(t.Pos + t.offset(slot)))
}

func (t flatTable) children(slot int) iter.Seq[flatTable] {
	return func(yield func(flatTable) bool) {
		offset := t.offset(slot)
		for i := 0; offset != 0 && i < t.VectorLen(offset); i++ {
			if !yield(t.at(t.Vector(offset) + flatbuffers.UOffsetT(4*i))) {
				return
			}
		}
	}
}
