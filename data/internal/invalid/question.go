package invalid

// A QuestionError is a refusal that a setting would mend, with the settings to choose from.
type QuestionError struct {
	error
	Text    string   `json:"text"` // for someone who knows the data and not the options
	Choices []Choice `json:"choices"`
}

func (q *QuestionError) Unwrap() error { return q.error }

// A Choice is one answer to a [QuestionError].
type Choice struct {
	Label    string    `json:"label"`
	Settings []Setting `json:"settings"`
}

// A Setting gives a key of the config, such as data.gaps, its value or its list of them.
type Setting struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// Ask returns a refusal as a question. Its message stays as it is.
func Ask(err error, text string, choices ...Choice) error { return &QuestionError{err, text, choices} }

// Choose returns the choice that sets one key.
func Choose(label, key string, values ...string) Choice {
	return Choice{Label: label}.And(key, values...)
}

// And returns a choice that sets another key too.
func (c Choice) And(key string, values ...string) Choice {
	c.Settings = append(c.Settings[:len(c.Settings):len(c.Settings)], Setting{key, values})
	return c
}

// OneOf returns a choice for each of the first names, of columns or sheets, that a key could take.
func OneOf(key string, names []string) (choices []Choice) {
	const most = 100
	for _, name := range names[:min(len(names), most)] {
		choices = append(choices, Choose(name, key, name))
	}
	return choices
}
