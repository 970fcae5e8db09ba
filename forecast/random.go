package forecast

import (
	"hash/fnv"
)

// uniform turns random bits into a number in [0, 1).
func uniform(random uint64) float64 { return float64(random>>11) / (1 << 53) }

// mix derives one random number from two, by SplitMix64's finaliser.
func mix(seed, index uint64) uint64 {
	z := seed + (index+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// hashID gives a series random numbers of its own, wherever it stands in a panel.
func hashID(id string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(id))
	return hash.Sum64()
}
