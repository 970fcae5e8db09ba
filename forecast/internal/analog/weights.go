package analog

import (
	"crypto/sha256"
	_ "embed" // the shipped weights
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/nlpodyssey/safetensors"

	"github.com/plume-forecast/plume/nn"
)

// Weights are a pretrained network. They never change.
type Weights struct {
	voter  *nn.Voter
	file   []byte
	digest string

	mu     sync.Mutex
	shared map[nn.VoterConfig]*nn.Voter
}

// A weights file is a safetensors file of bfloat16, whose metadata gives its format and its cell.
const weightsFormat = "plume analog 1"

var cellNames = []string{nn.LSTM: "lstm", nn.GRU: "gru"}

var (
	//go:embed lstm.weights
	lstmFile []byte
	//go:embed gru.weights
	gruFile []byte

	shipped = [...]func() (*Weights, error){
		nn.LSTM: sync.OnceValues(func() (*Weights, error) { return ParseWeights(lstmFile) }),
		nn.GRU:  sync.OnceValues(func() (*Weights, error) { return ParseWeights(gruFile) }),
	}
)

// Shipped returns the weights that come in the binary.
func Shipped(cell nn.Cell) (*Weights, error) { return shipped[cell]() }

// EncodeWeights returns the file of a pretrained voter.
func EncodeWeights(v *nn.Voter) ([]byte, error) {
	views := map[string]safetensors.TensorView{}
	for _, tensor := range v.Weights() {
		var shape []uint64
		for _, size := range tensor.Shape {
			shape = append(shape, uint64(size))
		}
		var err error
		if views[tensor.Name], err = safetensors.NewTensorView(safetensors.BF16, shape, tensor.BFloat16()); err != nil {
			return nil, err
		}
	}
	return safetensors.Serialize(views, map[string]string{"format": weightsFormat, "cell": cellNames[v.Config().Cell]})
}

// ParseWeights reads what [EncodeWeights] wrote, and keeps the file.
func ParseWeights(file []byte) (*Weights, error) {
	_, header, err := safetensors.ReadMetadata(file)
	if err != nil {
		return nil, errors.New("it is not a whole safetensors file")
	}
	cell := slices.Index(cellNames, header.Metadata()["cell"])
	if header.Metadata()["format"] != weightsFormat || cell < 0 {
		return nil, errors.New("its format is not " + weightsFormat)
	}
	content, err := safetensors.Deserialize(file)
	if err != nil {
		return nil, err
	}
	var tensors []nn.Tensor
	for _, named := range content.Tensors() {
		if named.TensorView.DType() != safetensors.BF16 {
			return nil, errors.New("its tensors are not bfloat16")
		}
		raw := named.TensorView.Data()
		tensor := nn.Tensor{Name: named.Name, Values: make([]float32, len(raw)/2)}
		for i := range tensor.Values {
			tensor.Values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		}
		for _, size := range named.TensorView.Shape() {
			tensor.Shape = append(tensor.Shape, int(size))
		}
		tensors = append(tensors, tensor)
	}
	voter, err := nn.NewVoter(nn.VoterConfig{Cell: nn.Cell(cell)}, 0)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(file)
	return &Weights{voter: voter, file: file, digest: hex.EncodeToString(sum[:8])}, voter.SetWeights(tensors)
}

// member returns the weights as a voter that must not be changed. Untuned models share these, so
// that a small forecast does not pay for making one ready.
func (w *Weights) member(cfg nn.VoterConfig) (*nn.Voter, error) {
	const mostShared = 16
	w.mu.Lock()
	defer w.mu.Unlock()
	if voter, ok := w.shared[cfg]; ok {
		return voter, nil
	}
	voter, err := w.voter.With(cfg)
	if err != nil {
		return nil, err
	}
	if w.shared == nil || len(w.shared) == mostShared {
		w.shared = map[nn.VoterConfig]*nn.Voter{}
	}
	w.shared[cfg] = voter
	return voter, nil
}

// Cell returns the weights' kind of recurrent unit.
func (w *Weights) Cell() nn.Cell { return w.voter.Config().Cell }

// Voter returns the network. The caller must not change it.
func (w *Weights) Voter() *nn.Voter { return w.voter }

// File returns the weights as a file holds them. The caller must not change it.
func (w *Weights) File() []byte { return w.file }

// Digest tells these weights from any others.
func (w *Weights) Digest() string { return w.digest }
