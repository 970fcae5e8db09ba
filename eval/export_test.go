package eval

type Losses = lossTable

var GainOver, SimpleRules = gainOver, simpleRules
