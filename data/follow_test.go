package data_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/plume-forecast/plume/data"
)

func listRows(panel data.Panel) (rows []string) {
	for _, s := range panel.Series {
		for i, value := range s.Values {
			row := fmt.Sprint(s.ID, " ", s.TimeAt(i), " ", value, s.Static)
			for _, column := range slices.Concat(s.Past, s.Future) {
				row += fmt.Sprint(" ", column[i])
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func followRows(t *testing.T, in io.Reader, opts data.Options) (rows []string, err error) {
	t.Helper()
	err = data.Follow(t.Context(), in, "in", opts, func(a data.Arrival) error {
		rows = append(rows, listRows(a.Panel)...)
		return nil
	})
	return slices.Sorted(slices.Values(rows)), err
}

func numberedLines(header string, line func(i int) string) string {
	for i := range 80 {
		header += line(i)
	}
	return header
}

func TestFollowingReadsWhatReadingDoes(t *testing.T) {
	clock := func(i int) string { return fmt.Sprintf("2024-03-%02d %02d:00", 1+i/24, i%24) }
	for name, c := range map[string]struct {
		header string
		line   func(i int) string
		opts   data.Options
	}{
		"from midnight": {"\ufefftime,cpu\r\n", func(i int) string { return fmt.Sprint(clock(i), ",", []string{"1.5", "2", ""}[i%3], "\r\n") }, data.Options{}},
		"hosts":         {"host,time,cpu\n", func(i int) string { return fmt.Sprintf("\"a\"\"\n%d\",%s,%d\n", i%3, clock(i/3), i) }, data.Options{}},
		"a remark":      {"time,cpu,note\n", func(i int) string { return fmt.Sprintf("%s,%d,%c 5\"\n", clock(i), i, 'a'+i%26) }, data.Options{}},
		"day first":     {"Title\n\nday;y\n", func(i int) string { return fmt.Sprintf("%02d.%02d.2024;%d,5\n", 1+i%28, 1+i/28, i) }, data.Options{}},
		"values alone":  {"", func(i int) string { return fmt.Sprint(i%7, ".5\n", strings.Repeat("\n", i%50/49)) }, data.Options{}},
		"no header":     {"", func(i int) string { return fmt.Sprintf("%d,%d.5\n", 1_700_000_000+60*i, i%7) }, data.Options{Time: "1"}},
		"wide":          {"time,a,b\n", func(i int) string { return fmt.Sprintf("%s,%d,7\n", clock(i), i) }, data.Options{Target: []string{"all"}}},
		"JSON Lines": {"\ufeff", func(i int) string {
			return fmt.Sprintf("{\"host\": \"h\\\"%d\", \"time\": %q, \"cpu\": %s}\n", i%2, clock(i/2), []string{"1.5", "2", "null"}[i%3])
		}, data.Options{}},
		"covariates": {"ds,y,p,f,s\n", func(i int) string { return fmt.Sprintf("%s,%d,%d,%d,3\n", clock(i), i, i%5, i%7) },
			data.Options{Past: []string{"p"}, Future: []string{"f"}, Static: []string{"s"}}},
	} {
		text := strings.TrimRight(numberedLines(c.header, c.line), "\r\n")
		c.opts.EveryRow = true
		panel, _, err := data.Read(t.Context(), strings.NewReader(text), "in", c.opts)
		if err != nil {
			t.Fatal(name, err)
		}
		want := slices.Sorted(slices.Values(listRows(panel)))
		for _, in := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := followRows(t, in, c.opts); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: %v\ngot  %q\nwant %q", name, err, got, want)
			}
		}
	}
}

func TestFollowingPassesOnARowBeforeReadingTheNext(t *testing.T) {
	errStalled := errors.New("stalled")
	in := io.MultiReader(strings.NewReader("time,cpu\n2024-03-01 09:00,4\n2024-03-01 09:05,4"), iotest.ErrReader(errStalled))
	if rows, err := followRows(t, in, data.Options{}); len(rows) != 1 || !errors.Is(err, errStalled) {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestFollowingGoesOnPastABadLine(t *testing.T) {
	const csv, jsonLines = "2024-03-01 %02d:%02d,%v\n", `{"ds": "2024-03-01 %02d:%02d", "y": %v}` + "\n"
	for _, c := range []struct {
		format, bad string
		kept        bool // as a row without a value
	}{
		{csv, "2024-02-29 23:59,high\n", true},
		{csv, "2024-02-29 23:59,+Inf\n", true},
		{csv, "2024-02-29 23:59,1,2\n", false},
		{csv, "2024-02-29 23:59,\"1\n", false},
		{csv, "2024-13-45 23:59,1\n", false},
		{csv, "connection lost\n", false},
		{csv, "\x00\xff\x01\n", false},
		{jsonLines, `{"ds": "2024-02-29 23:59", "y": "Infinity"}` + "\n", true},
		{jsonLines, `{"ds": "2024-02-29 2` + "\n", false},
		{jsonLines, "[1]\n", false},
	} {
		for _, at := range []int{1, 50, 79} {
			header := map[string]string{csv: "ds,y\n"}[c.format]
			text := numberedLines(header, func(i int) string {
				if i == at {
					return c.bad
				}
				return fmt.Sprintf(c.format, i/60, i%60, i)
			})
			for _, in := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
				var rows, warnings []string
				err := data.Follow(t.Context(), in, "in", data.Options{}, func(a data.Arrival) error {
					rows, warnings = append(rows, listRows(a.Panel)...), append(warnings, a.Warnings...)
					return nil
				})
				want := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return strings.Contains(row, "NaN") })
				line := strconv.Itoa(at + 1 + strings.Count(header, "\n"))
				if err != nil || len(want) != 79 || (len(rows) == 80) != c.kept || len(warnings) != 1 || !strings.Contains(warnings[0], line) {
					t.Errorf("%q on line %s: %d rows, %q, %v", c.bad, line, len(rows), warnings, err)
				}
			}
		}
	}
}

func TestFollowingRefusesWhatHasNoRows(t *testing.T) {
	for _, text := range []string{"", "ds,y\n", `[{"ds": 1, "y": 2}]`, "{\n\"ds\": 1}", "\x1f\x8b\n"} {
		if _, err := followRows(t, strings.NewReader(text), data.Options{}); !errors.Is(err, data.ErrInvalid) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
