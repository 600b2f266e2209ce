package telemetry

import (
	"context"
	"math"
	"strings"
	"sync/atomic"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/baton/baton/internal/machine"
)

// seconds spans a commit and a wait for a person.
var seconds = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 4 * 3600, 24 * 3600}

// Meter records one partition's measures, labelled with its service; gauges also have its number.
// It is for one goroutine.
type Meter struct {
	meter   metric.Meter
	address machine.Address
	series  map[string]func(float64)
	gauges  []metric.Registration
}

// NewMeter returns nil when nothing collects metrics.
func NewMeter(a machine.Address) *Meter {
	meter := otel.Meter(Scope + string(a.Service))
	if probe, err := meter.Float64Counter("baton.faults"); err != nil || !probe.Enabled(context.Background()) {
		return nil
	}
	return &Meter{meter: meter, address: a, series: map[string]func(float64){}}
}

// Record does nothing on a nil Meter.
func (m *Meter) Record(measure machine.Measure) {
	if m == nil {
		return
	}
	key := measure.Name
	if len(measure.Labels) > 0 {
		key += "\x00" + strings.Join(measure.Labels, "\x00")
	}
	record := m.series[key]
	if record == nil {
		var err error
		if record, err = m.newSeries(measure); err != nil {
			otel.Handle(err)
			record = func(float64) {}
		}
		m.series[key] = record
	}
	record(measure.Value)
}

func (m *Meter) newSeries(measure machine.Measure) (func(float64), error) {
	attrs := []attribute.KeyValue{serviceKey.String(string(m.address.Service))}
	for i := 0; i+1 < len(measure.Labels); i += 2 {
		attrs = append(attrs, attribute.String(measure.Labels[i], measure.Labels[i+1]))
	}
	ctx, labels := context.Background(), metric.WithAttributes(attrs...)
	switch measure.Instrument {
	case machine.Counter:
		counter, err := m.meter.Float64Counter(measure.Name)
		return func(v float64) { counter.Add(ctx, v, labels) }, err
	case machine.Histogram:
		histogram, err := m.meter.Float64Histogram(measure.Name, metric.WithUnit("s"), metric.WithExplicitBucketBoundaries(seconds...))
		return func(v float64) { histogram.Record(ctx, v, labels) }, err
	default:
		return m.newGauge(measure.Name, metric.WithAttributes(append(attrs, attribute.Int("partition", m.address.Partition))...))
	}
}

// newGauge is observed rather than recorded, so that it vanishes when the partition moves.
func (m *Meter) newGauge(name string, labels metric.ObserveOption) (func(float64), error) {
	gauge, err := m.meter.Float64ObservableGauge(name)
	if err != nil {
		return nil, err
	}
	var value atomic.Uint64
	registration, err := m.meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		o.ObserveFloat64(gauge, math.Float64frombits(value.Load()), labels)
		return nil
	}, gauge)
	if err != nil {
		return nil, err
	}
	m.gauges = append(m.gauges, registration)
	return func(v float64) { value.Store(math.Float64bits(v)) }, nil
}

// Close withdraws the gauges.
func (m *Meter) Close() {
	if m == nil {
		return
	}
	for _, gauge := range m.gauges {
		if err := gauge.Unregister(); err != nil {
			otel.Handle(err)
		}
	}
}
