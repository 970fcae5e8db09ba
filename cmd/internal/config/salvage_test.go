package config

import (
	"os"
	"testing"
)

func TestSalvageFindsTheLocationsInAFaultyFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, text := range []string{
		"nightly: {store: my runs, retrain: soon, metrics: 'a,b.prom'}\ncluster: {store: work}",
		"cluster:\n  store: work\nnight:\r\n\tstore: my runs # here\r\n  # store: old\n  metrics: \"a,b.prom\"\nmodel: [",
	} {
		if err := os.WriteFile("job.yaml", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if c, found := Salvage("job.yaml"); !found || c.Nightly != (Nightly{Store: "my runs", Metrics: "a,b.prom"}) {
			t.Errorf("%q gave %+v", text, c.Nightly)
		}
	}
}
