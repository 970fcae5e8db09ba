package effect

import (
	"fmt"
	"slices"
)

// A Method is a way of estimating effects. A network's weights suit the one that they were trained
// with, so files store its name, and a released method never changes.
type Method uint8

const (
	// Neighbours compares each step with its nearest neighbours only. Files that name no method mean this one.
	Neighbours Method = iota
	// Multiscale also compares steps that lie far apart, so that it sees inputs which change slowly.
	Multiscale

	// Latest is the method for new weights.
	Latest = Multiscale
)

var methodNames = []string{Neighbours: "neighbours", Multiscale: "multiscale"}

func (m Method) String() string { return methodNames[m] }

// MarshalText returns the method's name.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText refuses a name that this release does not know.
func (m *Method) UnmarshalText(name []byte) error {
	i := slices.Index(methodNames, string(name))
	if i < 0 {
		return fmt.Errorf("it estimates effects by the method %q, which needs a newer release", name)
	}
	*m = Method(i)
	return nil
}
