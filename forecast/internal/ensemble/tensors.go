package ensemble

import (
	"fmt"
	"strings"

	"github.com/plume-forecast/plume/nn"
)

// Prefix returns what a member's tensors' names start with in a model file.
func Prefix(member int) string { return fmt.Sprintf("member%d.", member) }

// Named returns the tensors with a prefix on their names.
func Named(prefix string, tensors []nn.Tensor) (named []nn.Tensor) {
	for _, tensor := range tensors {
		tensor.Name = prefix + tensor.Name
		named = append(named, tensor)
	}
	return named
}

// Under undoes [Named]: it returns the tensors whose names have the prefix, without it.
func Under(prefix string, tensors []nn.Tensor) (found []nn.Tensor) {
	for _, tensor := range tensors {
		var ok bool
		if tensor.Name, ok = strings.CutPrefix(tensor.Name, prefix); ok {
			found = append(found, tensor)
		}
	}
	return found
}
