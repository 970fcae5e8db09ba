package modelfile

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/nlpodyssey/safetensors"

	"github.com/plume-forecast/plume/nn"
)

func encodeTensors(tensors []nn.Tensor) ([]byte, error) {
	views := make(map[string]safetensors.TensorView, len(tensors))
	for _, tensor := range tensors {
		raw, err := binary.Append(nil, binary.LittleEndian, tensor.Values)
		if err != nil {
			return nil, err
		}
		if views[tensor.Name], err = safetensors.NewTensorView(safetensors.F32, convert[uint64](tensor.Shape), raw); err != nil {
			return nil, err
		}
	}
	return safetensors.Serialize(views, nil)
}

func decodeTensors(encoded []byte) ([]nn.Tensor, error) {
	file, err := safetensors.Deserialize(encoded)
	if err != nil {
		return nil, err
	}
	var tensors []nn.Tensor
	for _, named := range file.Tensors() {
		view := named.TensorView
		if view.DType() != safetensors.F32 {
			return nil, fmt.Errorf("tensor %q is not float32", named.Name)
		}
		raw := view.Data()
		values := make([]float32, len(raw)/4)
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
		tensors = append(tensors, nn.Tensor{Name: named.Name, Shape: convert[int](view.Shape()), Values: values})
	}
	return tensors, nil
}

func convert[To, From int | uint64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}
