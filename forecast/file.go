package forecast

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/plume-forecast/plume/data"
)

// A model file is a zip of two uncompressed entries, so nothing in it is larger than the
// file. Its comment, which ends the file, is the SHA-256 of all the bytes before.
const (
	formatVersion = 1
	manifestEntry = "manifest.json"
	weightsEntry  = "weights.safetensors"
	checksumSize  = 2 * sha256.Size
	maxFileSize   = 1 << 30
)

// Save writes everything needed to predict. The same predictor gives the same bytes.
func (p *Predictor) Save(w io.Writer) error {
	manifest, err := json.MarshalIndent(p.manifest(), "", " ")
	if err != nil {
		return err
	}
	weights, err := encodeTensors(p.tensors())
	if err != nil {
		return err
	}
	file, err := pack(manifest, weights)
	if err != nil {
		return err
	}
	_, err = w.Write(file)
	return err
}

func pack(manifest, weights []byte) ([]byte, error) {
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

// Load reads what [Predictor.Save] wrote, in this or an earlier release. It runs nothing
// from the file, and allocates in proportion to its size.
func Load(r io.Reader) (*Predictor, error) {
	file, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(file) > maxFileSize {
		return nil, data.Invalidf("not a plume model file: it is over the limit of %d MB", maxFileSize>>20)
	}
	if !bytes.HasPrefix(file, []byte("PK")) || !bytes.Contains(file[:min(len(file), 256)], []byte(manifestEntry)) {
		return nil, data.Invalidf("not a plume model file, or only the start of one; `plume train` makes one")
	}
	manifest, weights, err := unpack(file)
	if err != nil {
		return nil, data.Invalidf("the model file is truncated or damaged (%v); copy or train it again", err)
	}
	var header struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(manifest, &header) == nil && header.Format > formatVersion {
		return nil, data.Invalidf("the model file has format version %d, newer than this plume's %d; upgrade plume",
			header.Format, formatVersion)
	}
	if body := file[:max(len(file)-checksumSize, 0)]; checksum(body) != string(file[len(body):]) {
		return nil, data.Invalidf("the model file was altered or damaged: its checksum does not match; copy or train it again")
	}
	p, err := decode(manifest, weights)
	if err != nil {
		return nil, data.Invalidf("the model file is not valid (%v); train it again", err)
	}
	return p, nil
}

func unpack(file []byte) (manifest, weights []byte, err error) {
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
