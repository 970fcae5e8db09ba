package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/jsonlite"

	"github.com/plume-forecast/plume/data/internal/invalid"
)

// jsonStart matches the start of JSON, and first the lines of a comment or a Markdown fence, if it was pasted.
var jsonStart = regexp.MustCompile("^((?:\\s*(?://|#|```).*\\n)*)" + `\s*(?:\[\s*[{\]]|\{\s*")`)

// unwrap blanks the lines around JSON, of which the first end at start.
func unwrap(content []byte, start int) []byte {
	for i, c := range content[:start] {
		if c != '\n' {
			content[i] = ' '
		}
	}
	return bytes.TrimRight(content, "` \r\n")
}

// A record is an object of a JSON file, not yet parsed, and its line.
type record struct {
	text string
	line int
}

// openJSON reads an array of objects, an object on each line, or the reply to a Prometheus range query.
func openJSON(content []byte, name string) (*Table, error) {
	if !utf8.Valid(content) {
		return nil, invalid.Errorf("%s: the bytes are not UTF-8 text; set data.encoding, or save the file as UTF-8", name)
	}
	text := unsafe.String(&content[0], len(content)) // nothing changes content
	records, err := splitRecords(text, name)
	if err != nil {
		return nil, err
	}
	if len(records) == 1 && strings.TrimSpace(text)[0] == '{' {
		reply, err := jsonlite.Parse(records[0].text)
		switch {
		case err != nil:
			return nil, invalid.Errorf("%s: cannot be read as JSON: %s", name, err.Error())
		case isPrometheus(reply):
			return openPrometheus(reply, name)
		}
		if rows := soleArray(reply); rows != "" { // as in {"data": [...]}
			skipped := strings.Repeat("\n", strings.Count(text[:max(0, strings.Index(text, rows))], "\n"))
			if records, err = splitRecords(skipped+rows, name); err != nil {
				return nil, err
			}
		} else if holdsColumns(reply) {
			return nil, invalid.Errorf(`%s: the JSON holds columns; write an object for each row, as pandas does with orient="records"`, name)
		}
	}
	if len(records) == 2 && records[0].text[0] == '{' && records[1].text[0] == '[' { // as in [{"page": 1}, [...]]
		if records, err = splitRecords(strings.Repeat("\n", records[1].line-1)+records[1].text, name); err != nil {
			return nil, err
		}
	}
	return openRecords(records, name)
}

// splitRecords checks the syntax, and returns the values in the text or in its outermost arrays.
func splitRecords(text, name string) (records []record, err error) {
	decoder, line, counted := json.NewDecoder(strings.NewReader(text)), 1, 0
	lineAt := func(offset int64) int {
		line, counted = line+strings.Count(text[counted:offset], "\n"), int(offset)
		return line
	}
	var raw json.RawMessage
	for depth := 0; ; {
		more, rest := decoder.More(), text[decoder.InputOffset():]
		switch rest = strings.TrimLeft(rest, " \t\r\n"); {
		case rest == "" && depth == 0:
			return records, nil
		case !more || depth == 0 && rest[0] == '[':
			_, err = decoder.Token()
			depth = 1 - depth
		default:
			if err = decoder.Decode(&raw); err == nil {
				end := decoder.InputOffset()
				start := end - int64(len(raw))
				records = append(records, record{text[start:end], lineAt(start)})
			}
		}
		switch at := int64(len(text) - len(strings.TrimLeft(rest, ", \t\r\n"))); {
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return nil, invalid.Errorf("%s:%d: the JSON is not closed; the file may be cut short", name, lineAt(at))
		case err != nil && (strings.Contains(err.Error(), "'N'") || strings.Contains(err.Error(), "'I'")):
			return nil, invalid.Errorf("%s:%d: cannot be read as JSON: %s; write null in place of NaN and Infinity", name, lineAt(at), err.Error())
		case err != nil:
			return nil, invalid.Errorf("%s:%d: cannot be read as JSON: %s", name, lineAt(at), err.Error())
		}
	}
}

// soleArray returns an object's one member that is an array of objects, or "".
func soleArray(object *jsonlite.Value) (text string) {
	for _, value := range object.Object {
		if value.Kind() == jsonlite.Array && value.Len() > 0 && value.Index(0).Kind() == jsonlite.Object {
			if text != "" {
				return ""
			}
			text = value.JSON()
		}
	}
	return text
}

// holdsColumns reports whether all of an object's members are arrays or objects.
func holdsColumns(object *jsonlite.Value) bool {
	for _, value := range object.Object {
		if value.Kind() != jsonlite.Array && value.Kind() != jsonlite.Object {
			return false
		}
	}
	return true
}

// openRecords makes a column of each key that any record has.
func openRecords(records []record, name string) (*Table, error) {
	t, columns := &Table{Format: "JSON", Header: []string{}, Close: closeNothing}, map[string]int{}
	for _, r := range records {
		err := r.members(name, func(key string, value *jsonlite.Value) {
			c, known := columns[key]
			if !known {
				c, columns[key], t.Header, t.Types = len(columns), len(columns), append(t.Header, key), append(t.Types, Type{})
			}
			if value.Kind() == jsonlite.Array {
				t.Types[c].Unknown = "array"
			}
		})
		if err != nil {
			return nil, err
		}
		if len(columns) > MaxColumns || int64(len(columns))*int64(len(records)) > maxTextBytes {
			return nil, invalid.Errorf("%s:%d: the objects have too many different keys; give each row the same ones", name, r.line)
		}
	}
	t.Next = func(row *Row) error {
		if len(records) == 0 {
			return io.EOF
		}
		r := records[0]
		records = records[1:]
		row.Line, row.Deliberate, row.Cells = r.line, true, append(row.Cells[:0], make([]string, len(columns))...)
		return r.members(name, func(key string, value *jsonlite.Value) { row.Cells[columns[key]] = scalarText(value) })
	}
	return t, nil
}

// members visits a record's values. The keys of nested objects are joined with a point.
func (r record) members(name string, visit func(key string, value *jsonlite.Value)) error {
	object, err := jsonlite.Parse(r.text)
	if err != nil || object.Kind() != jsonlite.Object {
		return invalid.Errorf(`%s:%d: a row must be an object, like {"ds": "2024-01-31", "y": 7}`, name, r.line)
	}
	visitMembers(object, "", visit)
	return nil
}

func visitMembers(object *jsonlite.Value, prefix string, visit func(key string, value *jsonlite.Value)) {
	for key, value := range object.Object {
		if value.Kind() == jsonlite.Object {
			visitMembers(value, prefix+key+".", visit)
		} else {
			visit(prefix+key, value)
		}
	}
}

func scalarText(value *jsonlite.Value) string {
	if value == nil || value.Kind() == jsonlite.Null || value.Kind() == jsonlite.Array {
		return ""
	}
	return strings.TrimSpace(value.String())
}
