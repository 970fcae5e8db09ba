package kernel

import "math"

// blocks holds one block of each operand of a row kernel.
type blocks [maxOperands][]float32

// runTwin does in Go what the assembly of a row kernel does.
func runTwin(r routine, rows, count int, s scalars, operands []Matrix) {
	var v blocks
	for row := range rows {
		for b := range count {
			for i, width := range operandWidths[r] {
				v[i] = operands[i].Data[row*operands[i].Stride+b*width:][:max(width, 1)]
			}
			for j := range Block {
				twin(r, &v, j, &s)
			}
		}
	}
}

// twin computes lane j of a block.
func twin(r routine, v *blocks, j int, s *scalars) {
	switch r {
	case copyRows:
		v[0][j] = v[1][j]
	case add:
		v[0][j] = v[1][j] + v[2][j]
	case multiply:
		v[0][j] = v[1][j] * v[2][j]
	case addSquares:
		v[0][j] = v[1][j] + v[2][j]*v[2][j]
	case exp:
		v[0][j] = float32(math.Exp(float64(min(max(v[1][j], -87), 87))))
	case normal:
		z := float64(v[2][j])
		v[0][j] = float32(math.Erfc(-z/math.Sqrt2) / 2)
		v[1][j] = float32(math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi))
	case gelu:
		v[0][j] = v[1][j] * geluGate(v[1][j])
	case geluBackward:
		v[0][j] = v[2][j] * geluSlope(v[1][j])
	case lstmForward:
		lstmForwardGo(v, j)
	case lstmBackward:
		lstmBackwardGo(v, j)
	case gruForward:
		gruForwardGo(v, j)
	case gruBackward:
		gruBackwardGo(v, j)
	case bernoulli:
		v[0][j] = 0
		if float32(uniform(randomBits(v, j))) > s[0] {
			v[0][j] = s[1]
		}
	case gaussian:
		random := randomBits(v, j)
		radius := math.Sqrt(-2 * math.Log(uniform(random)))
		v[0][j] = 1 + s[0]*float32(radius*math.Sin(math.Pi*(uniform(hash(random))-0.5)))
	case adamW:
		adamWGo(v, j, Adam{s[0], s[1], s[2], s[3], s[4], s[5], s[6]})
	case addScaled:
		v[0][j] = v[1][j] + s[0]*v[2][j]
	case addProduct:
		v[0][j] += v[1][j] * v[2][j]
	case narrow:
		v[0][j/2] = pairOf(v[1][j&^1], v[1][j|1])
	case pairAndAddRows:
		v[3][j] += v[1][j] + v[2][j]
		fallthrough
	case pairRows:
		v[0][j] = pairOf(v[1][j], v[2][j])
	default:
		attentionTwin(r, v, j, s)
	}
}

func tanh(x float32) float32 { return float32(math.Tanh(float64(x))) }

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }

const (
	geluLinear = 2 * math.Sqrt2 / math.SqrtPi
	geluCubic  = 0.044715 * geluLinear
)

func geluGate(x float32) float32 { return sigmoid(x * (geluLinear + geluCubic*x*x)) }

func geluSlope(x float32) float32 {
	gate := geluGate(x)
	return gate + gate*(1-gate)*x*(geluLinear+3*geluCubic*x*x)
}

func lstmForwardGo(v *blocks, j int) {
	output, memory, gates, before := v[0], v[1], v[2][j:], v[3]
	i, f, g, o := sigmoid(gates[0]), sigmoid(gates[Block]), tanh(gates[2*Block]), sigmoid(gates[3*Block])
	gates[0], gates[Block], gates[2*Block], gates[3*Block] = i, f, g, o
	memory[j] = f*before[j] + i*g
	output[j] = o * tanh(memory[j])
}

func lstmBackwardGo(v *blocks, j int) {
	dCarry, dGates, dh := v[0], v[1][j:], v[2][j]+v[3][j]
	squashed, gates, before := tanh(v[4][j]), v[5][j:], v[6][j]
	i, f, g, o := gates[0], gates[Block], gates[2*Block], gates[3*Block]
	dc := dCarry[j] + dh*o*(1-squashed*squashed)
	dGates[0] = dc * g * i * (1 - i)
	dGates[Block] = dc * before * f * (1 - f)
	dGates[2*Block] = dc * i * (1 - g*g)
	dGates[3*Block] = dh * squashed * o * (1 - o)
	dCarry[j] = dc * f
}

func gruForwardGo(v *blocks, j int) {
	output, memory, gates, before, recurrent := v[0], v[1], v[2][j:], v[3], v[4][j:]
	r, z := sigmoid(gates[0]+recurrent[0]), sigmoid(gates[Block]+recurrent[Block])
	memory[j] = recurrent[2*Block]
	n := tanh(gates[2*Block] + r*memory[j])
	gates[0], gates[Block], gates[2*Block] = r, z, n
	output[j] = z*before[j] + (1-z)*n
}

func gruBackwardGo(v *blocks, j int) {
	dCarry, dGates, dh := v[0], v[1][j:], v[0][j]+v[2][j]+v[3][j]
	recalled, gates, before, dRecurrent := v[4][j], v[5][j:], v[6][j], v[7][j:]
	r, z, n := gates[0], gates[Block], gates[2*Block]
	dn := dh * (1 - z) * (1 - n*n)
	dr, dz := dn*recalled*r*(1-r), dh*(before-n)*z*(1-z)
	dGates[0], dGates[Block], dGates[2*Block] = dr, dz, dn
	dRecurrent[0], dRecurrent[Block], dRecurrent[2*Block] = dr, dz, dn*r
	dCarry[j] = dh * z
}

func randomBits(v *blocks, j int) uint32 {
	salt, key := v[1][j], v[2][0]
	return hash(math.Float32bits(salt) + math.Float32bits(key))
}

func adamWGo(v *blocks, j int, a Adam) {
	weights, first, second, average, g := v[0], v[1], v[2], v[3], a.Scale*v[4][j]
	first[j] += a.Rate1 * (g - first[j])
	second[j] += a.Rate2 * (g*g - second[j])
	weights[j] = a.Keep*weights[j] - a.StepSize*first[j]/(float32(math.Sqrt(float64(second[j])))+a.Epsilon)
	average[j] += a.AverageRate * (weights[j] - average[j])
}

// Halved returns the bits of the nearest bfloat16, ties to even.
func Halved(x float32) uint16 {
	bits := math.Float32bits(x)
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}

// pairOf rounds two numbers to bfloat16, and packs them in 32 bits.
func pairOf(low, high float32) float32 {
	return math.Float32frombits(uint32(Halved(low)) | uint32(Halved(high))<<16)
}

// pairProduct returns the dot product of two pairs.
func pairProduct(a, b float32) float32 {
	const high = 0xffff0000
	x, y := math.Float32bits(a), math.Float32bits(b)
	return math.Float32frombits(x<<16)*math.Float32frombits(y<<16) +
		math.Float32frombits(x&high)*math.Float32frombits(y&high)
}

// productGo is the twin of the tiles.
func productGo(dst, initial Matrix, l *Left, r *Right, bf16 bool) {
	for b := 0; b < r.blocks; b += r.panelBlocks {
		start, width, stride := r.panel(b)
		for i := range l.rows {
			sums := dst.Data[i*dst.Stride+b*Block:][:width]
			if initial.Data == nil {
				clear(sums)
			} else {
				copy(sums, initial.Data[i*initial.Stride+b*Block:])
			}
			for k := range l.depth {
				addMultiple(sums, r.words[start+k*stride:], l.words[i*l.rowStride+k*l.depthStride], bf16)
			}
		}
	}
}

func addMultiple(sums, row []float32, factor float32, bf16 bool) {
	for j, w := range row[:len(sums)] {
		if bf16 {
			sums[j] += pairProduct(factor, w)
		} else {
			sums[j] += factor * w
		}
	}
}

// transposeGo is the twin of transpose.
func transposeGo(dst, src Matrix, rows, cols int) {
	for i := range rows {
		for j := range cols {
			dst.Data[j*dst.Stride+i] = src.Data[i*src.Stride+j]
		}
	}
}
