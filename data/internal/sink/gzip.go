// Package sink writes tables in the formats other than plain CSV.
package sink

import (
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/plume-forecast/plume/data/timeseries"
)

type gzipSink struct {
	timeseries.Sink
	packed *gzip.Writer
}

// Gzip returns the opener of a format with gzip around it.
func Gzip(format timeseries.Format) timeseries.Opener {
	return func(w io.Writer, columns []timeseries.Column) (timeseries.Sink, error) {
		packed := gzip.NewWriter(w)
		inner, err := format.Open(packed, columns)
		if err != nil {
			return nil, err
		}
		return gzipSink{inner, packed}, nil
	}
}

func (s gzipSink) Close() error {
	if err := s.Sink.Close(); err != nil {
		return err
	}
	return s.packed.Close()
}
