package job

import (
	"context"
	"os"

	"golang.org/x/term"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Train reads the data, trains the config's model and saves it at location.
func (j *Job) Train(ctx context.Context, location string) error {
	if file, ok := j.Stdout.(*os.File); location == "" || location == "-" && ok && term.IsTerminal(int(file.Fd())) {
		return data.Invalidf("where should the model go? Add -o MODEL, such as -o sales.plume")
	}
	model := j.Config.Recipe()
	if model.Task != forecast.TaskReconstruct {
		if _, err := j.ForecastRecipe(); err != nil {
			return err
		}
	}
	model, err := j.WithWeights(ctx, model, j.Config)
	if err != nil {
		return err
	}
	if err := j.CheckOutputs(ctx, location); err != nil {
		return err
	}
	panel, reading, err := j.ReadPanel(ctx, j.Options())
	if err != nil {
		return err
	}
	if _, err := j.tabled(Output{}, &model, panel); err != nil {
		return err
	}
	if _, err := j.Hierarchy(model, panel); err != nil {
		return err
	}
	j.noteIdleKeys(model.Kind)
	j.NoteNetwork(model)
	model.Input = reading.Options
	predictor, err := Local(j).Fit(ctx, model, panel)
	if err != nil {
		return err
	}
	if err := j.Write(ctx, location, predictor.Save); err != nil {
		return err
	}
	if !isStdout(location) {
		j.Console.Notef("saved the model in %s", files.Name(location))
	}
	return nil
}
