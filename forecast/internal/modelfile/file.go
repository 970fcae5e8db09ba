// Package modelfile reads and writes model files. Each format has a decoder with types of its
// own, so that no change to a live type can alter what a stored file means.
package modelfile

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/memory"
	"github.com/plume-forecast/plume/nn"
)

// A model file is a zip of two uncompressed entries, so nothing in it is larger than the
// file. Its comment, which ends the file, is the SHA-256 of all the bytes before.
const (
	manifestEntry = "manifest.json"
	weightsEntry  = "weights.safetensors"
	checksumSize  = 2 * sha256.Size
	maxFileSize   = 1 << 30
)

// decoders holds one for each format. It gives the manifest in the terms of the current format.
var decoders = map[int]func(text []byte) (Manifest, error){1: decode1, 2: decode2, 3: decode2}

// Write writes a model in the current format. The same model gives the same bytes.
func Write(w io.Writer, m Manifest, tensors []nn.Tensor) error {
	m.Format = Format
	manifest, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return err
	}
	weights, err := encodeTensors(tensors)
	if err != nil {
		return err
	}
	file, err := Pack(manifest, weights)
	if err != nil {
		return err
	}
	_, err = w.Write(file)
	return err
}

// Pack makes a file of its two entries.
func Pack(manifest, weights []byte) ([]byte, error) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	add := func(name string, content []byte) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = entry.Write(content)
		}
		return err
	}
	err := errors.Join(add(manifestEntry, manifest), add(weightsEntry, weights),
		archive.SetComment(strings.Repeat("0", checksumSize)), archive.Close())
	if err != nil {
		return nil, err
	}
	body := buffer.Bytes()[:buffer.Len()-checksumSize]
	return append(body, checksum(body)...), nil
}

func checksum(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// Read reads a file of any format. It allocates in proportion to the file's size.
func Read(r io.Reader) (m Manifest, tensors []nn.Tensor, err error) {
	file, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return m, nil, err
	}
	if len(file) > maxFileSize {
		return m, nil, data.Invalidf("not a plume model file: it is over the limit of %d MB", maxFileSize>>20)
	}
	if !bytes.HasPrefix(file, []byte("PK")) || !bytes.Contains(file[:min(len(file), 256)], []byte(manifestEntry)) {
		return m, nil, data.Invalidf("not a plume model file, or only the start of one; `plume train` makes one")
	}
	const copies = 4 // of the weights, on their way into networks that predict
	if err := memory.Check(copies*float64(len(file)), "this model", "train a smaller one"); err != nil {
		return m, nil, err
	}
	manifest, weights, err := Unpack(file)
	if err != nil {
		return m, nil, data.Invalidf("the model file is truncated or damaged (%v); copy or train it again", err)
	}
	var header struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(manifest, &header) == nil && header.Format > Format {
		return m, nil, data.Invalidf("the model file has format version %d, newer than this plume's %d; upgrade plume",
			header.Format, Format)
	}
	if body := file[:max(len(file)-checksumSize, 0)]; checksum(body) != string(file[len(body):]) {
		return m, nil, data.Invalidf("the model file was altered or damaged: its checksum does not match; copy or train it again")
	}
	decode, known := decoders[header.Format]
	if !known {
		return m, nil, Invalid(fmt.Errorf("there is no format %d", header.Format))
	}
	if m, err = decode(manifest); err == nil {
		tensors, err = decodeTensors(weights)
	}
	if err != nil {
		return m, nil, Invalid(err)
	}
	return m, tensors, nil
}

// Invalid returns the error for a whole file whose content makes no sense.
func Invalid(cause error) error {
	return data.Invalidf("the model file is not valid (%v); train it again", cause)
}

// Unpack returns the two entries of a file.
func Unpack(file []byte) (manifest, weights []byte, err error) {
	size := int64(len(file))
	archive, err := zip.NewReader(bytes.NewReader(file), size)
	if err != nil {
		return nil, nil, err
	}
	entry := func(name string) ([]byte, error) {
		for _, f := range archive.File {
			start, err := f.DataOffset()
			inside := err == nil && start >= 0 && start <= size && f.CompressedSize64 <= uint64(size-start)
			if f.Name == name && f.Method == zip.Store && inside {
				return file[start:][:f.CompressedSize64], nil
			}
		}
		return nil, errors.New("it has no uncompressed " + name)
	}
	if manifest, err = entry(manifestEntry); err != nil {
		return nil, nil, err
	}
	weights, err = entry(weightsEntry)
	return manifest, weights, err
}
