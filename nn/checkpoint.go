package nn

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
)

// A checkpoint is little-endian: a header, the vectors of a trainer in the plain
// order of Network.Weights, and a CRC-32 of all that.
const (
	checkpointMagic   = "plumeckp"
	checkpointVersion = 1
)

type checkpointHeader struct {
	Magic    [8]byte
	Version  uint32
	Recipe   uint64
	Progress progress
}

// recipe is a hash of the settings that a checkpoint must be resumed with.
func (t *descent) recipe() uint64 {
	h, s := fnv.New64a(), t.training
	fmt.Fprintln(h, t.architecture, s.Steps, s.Batch, s.Seed, s.WeightDecay, s.Clip, s.Average)
	return h.Sum64()
}

func (t *descent) vectors() [][]float32 {
	return [][]float32{t.net.weights, t.first, t.second, t.average, t.safe}
}

// MarshalBinary returns a checkpoint, from which training resumes bit for bit.
func (t *descent) MarshalBinary() ([]byte, error) {
	header := checkpointHeader{[8]byte([]byte(checkpointMagic)), checkpointVersion, t.recipe(), t.progress}
	data, err := binary.Append(nil, binary.LittleEndian, header)
	if err != nil {
		return nil, err
	}
	for _, flat := range t.vectors() {
		if data, err = binary.Append(data, binary.LittleEndian, t.net.layout.plain(flat)); err != nil {
			return nil, err
		}
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

// UnmarshalBinary resumes from a checkpoint. The trainer must come from
// [NewTrainer] with the same Config and Training, apart from Threads and
// Precision. After an error it is unchanged.
func (t *descent) UnmarshalBinary(data []byte) error {
	if t.batcher == nil {
		return errors.New("a checkpoint can be resumed only by a trainer from NewTrainer")
	}
	var header checkpointHeader
	start, err := binary.Decode(data, binary.LittleEndian, &header)
	if err != nil || !bytes.HasPrefix(data, []byte(checkpointMagic)) {
		return errors.New("not a checkpoint of training")
	}
	end, size := len(data)-crc32.Size, len(t.net.layout.plain(t.first))
	switch {
	case header.Version != checkpointVersion:
		return fmt.Errorf("the checkpoint has format %d, but this version reads format %d", header.Version, checkpointVersion)
	case binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]):
		return errors.New("the checkpoint is truncated or altered")
	case header.Recipe != t.recipe() || end-start != 4*size*len(t.vectors()):
		return errors.New("the checkpoint is of another network or other training settings")
	}
	plain := make([]float32, size*len(t.vectors()))
	if _, err := binary.Decode(data[start:end], binary.LittleEndian, plain); err != nil {
		return err
	}
	for i, flat := range t.vectors() {
		t.net.layout.setPlain(flat, plain[i*size:])
	}
	t.progress = header.Progress
	return nil
}
