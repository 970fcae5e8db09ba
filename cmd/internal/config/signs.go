package config

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/plume-forecast/plume/forecast"
)

// Signs is data.signs: a sign for each of some covariates.
type Signs map[string]forecast.Sign

// signs adds to those that are set, so that --set data.signs.price=- leaves the others.
func (d decoder) signs(node *yaml.Node, dst *Signs, path string) error {
	if node.Kind != yaml.MappingNode {
		return d.errorf(node, path, `write it like {price: "-", promo: "+"}`)
	}
	signs := Signs{}
	maps.Copy(signs, *dst)
	for pair := range slices.Chunk(node.Content, 2) {
		value := resolve(pair[1])
		sign := forecast.Sign(value.Value)
		if value.Kind == yaml.SequenceNode && len(value.Content) == 1 && value.Content[0].Value == "" { // how YAML reads a bare -
			sign = forecast.Lowers
		}
		signs[pair[0].Value] = sign
	}
	if *dst = signs; len(signs) == 0 {
		*dst = nil
	}
	return nil
}
