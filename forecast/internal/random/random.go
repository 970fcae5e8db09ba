// Package random derives every random number from a seed and from what it is for, so that
// threads, workers and the order of series change nothing.
package random

import "hash/fnv"

// Uniform turns random bits into a number in [0, 1).
func Uniform(bits uint64) float64 { return float64(bits>>11) / (1 << 53) }

// Mix derives one random number from two, by SplitMix64's finaliser.
func Mix(seed, index uint64) uint64 {
	z := seed + (index+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// OfID gives a series random numbers of its own, wherever it stands in a panel.
func OfID(id string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(id))
	return hash.Sum64()
}
