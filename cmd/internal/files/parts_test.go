package files

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
)

func TestPartsAreOneTable(t *testing.T) {
	source := Folder(filepath.Join(testenv.Root(t), "data", "testdata", "parquet", "duckdb-parts"))
	keys, err := source.List(t.Context(), "")
	must(t, err)
	for name, place := range map[string]func(testing.TB) string{"folder": testing.TB.TempDir, "bucket": testenv.Bucket} {
		t.Run(name, func(t *testing.T) {
			top := place(t)
			objects, err := OpenObjects(t.Context(), top)
			must(t, err)
			for _, key := range keys {
				content, err := source.Read(t.Context(), key)
				must(t, errors.Join(err, objects.Write(t.Context(), "sales/"+key, content)))
			}
			others := []string{"sales/_SUCCESS", "sales/id=c_$folder$", "sales-old/part.parquet"}
			if IsURL(top) {
				others = append(others, "sales/")
			}
			for _, key := range others {
				must(t, objects.Write(t.Context(), key, nil))
			}
			for _, location := range []string{top + "/sales", top + "/sales/"} {
				table, err := OpenTable(t.Context(), location)
				must(t, err)
				_, reading, err := data.Read(t.Context(), table, location, data.Options{})
				if err != nil || reading.Format != "Parquet in 4 parts" || reading.Series != 2 || reading.Rows != 6 {
					t.Errorf("%s: %s, %v", location, reading.Summary(), err)
				}
			}
			for _, absent := range []string{top + "/sale", top + "/sale/"} {
				if _, err := OpenTable(t.Context(), absent); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), absent) {
					t.Errorf("%s: %v", absent, err)
				}
			}
		})
	}
}
