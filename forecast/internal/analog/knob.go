package analog

import (
	"os"
	"strconv"
	"strings"
)

var knobs = func() map[string]float64 {
	m := map[string]float64{}
	for _, kv := range strings.Fields(os.Getenv("K")) {
		k, v, _ := strings.Cut(kv, "=")
		m[k], _ = strconv.ParseFloat(v, 64)
	}
	return m
}()

func knob(name string, otherwise float64) float64 {
	if v, ok := knobs[name]; ok {
		return v
	}
	return otherwise
}

func init() {
	if f := os.Getenv("W"); f != "" {
		lstmFile, _ = os.ReadFile(f)
		gruFile = lstmFile
	}
}
