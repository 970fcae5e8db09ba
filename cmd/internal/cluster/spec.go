package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const (
	specFormat = 1
	specKey    = "spec.json"
	// maxFits keeps a job's counts, which Temporal carries, under the size at which it warns.
	maxFits = 20_000
)

func memberKey(fit, member int) string     { return fmt.Sprintf("members/%d-%d", fit, member) }
func checkpointKey(fit, member int) string { return fmt.Sprintf("checkpoints/%d-%d", fit, member) }
func predictorKey(fit int) string          { return fmt.Sprintf("models/%d", fit) }
func answerKey(fit, shard int) string      { return fmt.Sprintf("forecasts/%d-%d", fit, shard) }

// A request asks for one model to be trained, to predict, or both.
type request struct {
	model     forecast.Model
	train     *data.Panel
	predictor *forecast.Predictor // in place of model and train
	ask       *data.Panel         // nil or empty to train only
}

// A spec describes a job to its workers. Equal requests give equal specs.
type spec struct {
	Format  int
	Release string
	Fits    []fitSpec
}

type fitSpec struct {
	Model   forecast.Model
	Minimum string // of Model, as text, since JSON has no -Inf
	Maximum string
	Weights string // the key of Model.Weights
	Given   string // the key of Model.From or, where nothing trains, of the predictor
	Train   shards
	Ask     shards
	Related shards // the series that may lead those of another shard
}

// shards names a stored panel.
type shards struct {
	Fingerprint string
	Count       int
}

func (s shards) key(shard int) string { return fmt.Sprintf("shards/%s-%d", s.Fingerprint, shard) }

// A parcel is a spec with the objects that it names, which are encoded as they are sent.
type parcel struct {
	spec
	keys    []string
	encoder map[string]func() ([]byte, error)
	panels  map[*data.Panel]shards
}

// pack lays requests out as a job, with so many series in a shard; 0 chooses.
func pack(requests []request, shardSize int) (*parcel, error) {
	if len(requests) > maxFits {
		return nil, data.Invalidf("the job has %d trainings, over the limit of %d; compare fewer models or folds", len(requests), maxFits)
	}
	if shardSize == 0 {
		shardSize = usualShard(requests)
	}
	p := &parcel{
		spec:    spec{Format: specFormat, Release: job.Version()},
		encoder: map[string]func() ([]byte, error){}, panels: map[*data.Panel]shards{},
	}
	for _, r := range requests {
		fit := fitSpec{Model: r.model, Train: p.addPanel(r.train, shardSize), Ask: p.addPanel(r.ask, shardSize)}
		fit.Related = p.addPanel(r.related(shardSize), forecast.MostLedSeries)
		fit.Minimum, fit.Maximum = forecast.FormatBound(r.model.Minimum), forecast.FormatBound(r.model.Maximum)
		if weights := r.model.Weights; weights != nil {
			fit.Weights = "weights/" + weights.Digest()
			p.add(fit.Weights, func() ([]byte, error) {
				var file bytes.Buffer
				err := weights.Save(&file)
				return file.Bytes(), err
			})
		}
		given := r.model.From
		if r.predictor != nil {
			given = r.predictor
		}
		if given != nil {
			file, err := encodePredictor(given)
			if err != nil {
				return nil, err
			}
			fit.Given = fmt.Sprintf("given/%x", sha256.Sum256(file))
			p.add(fit.Given, func() ([]byte, error) { return file, nil })
		}
		p.Fits = append(p.Fits, fit)
	}
	p.add(specKey, func() ([]byte, error) { return json.Marshal(p.spec) })
	return p, nil
}

// related returns the series that a shard may need as leaders and not hold, or nil.
func (r request) related(shardSize int) *data.Panel {
	var ids []string
	switch {
	case r.ask == nil || len(r.ask.Series) <= shardSize && r.ask.Related == nil:
	case r.predictor != nil:
		ids = r.predictor.Leaders()
	case r.model.ChosenNetwork() == forecast.AnalogNetwork && len(r.train.Series) <= forecast.MostLedSeries:
		for _, s := range r.train.Series {
			ids = append(ids, s.ID)
		}
	}
	if ids == nil {
		return nil
	}
	related := *r.ask
	related.Series = slices.DeleteFunc(slices.Concat(r.ask.Series, r.ask.Related), func(s data.Series) bool { return !slices.Contains(ids, s.ID) })
	return &related
}

// usualShard gives several workers a share of a small job, and a large one shards of a few seconds.
func usualShard(requests []request) int {
	series := 0
	for _, r := range requests {
		series += len(cmp.Or(r.ask, r.train).Series)
	}
	return min(max(series/16, 256), 4096)
}

func (p *parcel) add(key string, encode func() ([]byte, error)) {
	if p.encoder[key] == nil {
		p.keys, p.encoder[key] = append(p.keys, key), encode
	}
}

func (p *parcel) addPanel(panel *data.Panel, size int) shards {
	s, added := p.panels[panel]
	if added || panel == nil {
		return s
	}
	s.Fingerprint = panel.Fingerprint()
	for series := range slices.Chunk(panel.Series, size) {
		shard := *panel
		shard.Series = series
		p.add(s.key(s.Count), shard.MarshalBinary)
		s.Count++
	}
	p.panels[panel] = s
	return s
}

func (p *parcel) send(ctx context.Context, f *folder) error {
	return each(ctx, len(p.keys), func(ctx context.Context, i int) error {
		content, err := p.encoder[p.keys[i]]()
		if err != nil {
			return err
		}
		return f.write(ctx, p.keys[i], content)
	})
}

func readSpec(ctx context.Context, f *folder) (spec, error) {
	s, err := readJSON[spec](ctx, f, specKey)
	if err == nil && (s.Format != specFormat || s.Release != job.Version()) {
		err = fmt.Errorf("the job comes from plume-cluster %s, but a worker runs %s; run one release everywhere", s.Release, job.Version())
	}
	return s, err
}

func (s fitSpec) trains() bool { return s.Train.Fingerprint != "" }

// recipe returns the fit's model.
func (s fitSpec) recipe(ctx context.Context, f *folder) (m forecast.Model, err error) {
	m = s.Model
	if err := m.ParseBounds(s.Minimum, s.Maximum); err != nil {
		return m, err
	}
	if s.Weights != "" {
		file, err := f.read(ctx, s.Weights)
		if err != nil {
			return m, err
		}
		if m.Weights, err = forecast.LoadWeights(bytes.NewReader(file)); err != nil {
			return m, err
		}
	}
	if s.Given != "" {
		m.From, err = readPredictor(ctx, f, s.Given)
	}
	return m, err
}

// predictorAt returns the key of the predictor that answers for a fit.
func (s spec) predictorAt(fit int) string {
	if !s.Fits[fit].trains() {
		return s.Fits[fit].Given
	}
	return predictorKey(fit)
}

func encodePredictor(p *forecast.Predictor) ([]byte, error) {
	var file bytes.Buffer
	err := p.Save(&file)
	return file.Bytes(), err
}

func readPredictor(ctx context.Context, f *folder, key string) (*forecast.Predictor, error) {
	file, err := f.read(ctx, key)
	if err != nil {
		return nil, err
	}
	return forecast.Load(bytes.NewReader(file))
}

func (s shards) readOne(ctx context.Context, f *folder, shard int) (panel data.Panel, err error) {
	content, err := f.read(ctx, s.key(shard))
	if err != nil {
		return panel, err
	}
	err = panel.UnmarshalBinary(content)
	return panel, err
}

func (s shards) readAll(ctx context.Context, f *folder) (data.Panel, error) {
	parts := make([]data.Panel, s.Count)
	err := each(ctx, s.Count, func(ctx context.Context, i int) (err error) {
		parts[i], err = s.readOne(ctx, f, i)
		return err
	})
	if err != nil || s.Count == 0 {
		return data.Panel{}, err
	}
	panel := parts[0]
	for _, part := range parts[1:] {
		panel.Series = append(panel.Series, part.Series...)
	}
	return panel, nil
}
