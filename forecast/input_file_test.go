package forecast_test

import (
	"reflect"
	"testing"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
)

func TestAModelFileKeepsEveryOptionOfReading(t *testing.T) {
	for field := range reflect.TypeFor[data.Options]().Fields() {
		if field.Tag.Get("json") == "-" {
			continue
		}
		var options data.Options
		switch value := reflect.ValueOf(&options).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.String:
			value.SetString("set")
		case reflect.Int:
			value.SetInt(1)
		case reflect.Bool:
			value.SetBool(true)
		case reflect.Slice:
			value.Set(reflect.ValueOf([]string{"set"}))
		default:
			value.Set(reflect.ValueOf(data.Hints{Time: "set"}))
		}
		if got := modelfile.InputOf(options).Options(); !reflect.DeepEqual(got, options) {
			t.Errorf("%s is lost", field.Name)
		}
	}
}
