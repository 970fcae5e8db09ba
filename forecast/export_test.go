package forecast

// For the fuzz test of model files.
var (
	Pack   = pack
	Unpack = unpack
)
