package effect_test

import (
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
)

func TestMethodsKeepTheirStoredNames(t *testing.T) {
	for name, want := range map[string]effect.Method{"neighbours": effect.Neighbours, "multiscale": effect.Multiscale} {
		var got effect.Method
		if err := got.UnmarshalText([]byte(name)); err != nil || got != want || want.String() != name {
			t.Errorf("%q reads as %v, %v", name, got, err)
		}
	}
	if new(effect.Method).UnmarshalText([]byte("other")) == nil {
		t.Error("an unknown name was read")
	}
}
