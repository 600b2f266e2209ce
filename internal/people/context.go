// Package people holds what the people services, the gateway and the scenario runner must agree on:
// an activity's context and its defaults, where things are routed, and how partitions' answers are merged.
package people

import (
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// What a device may be, and be connected by.
var (
	FormFactors = []string{"phone", "tablet", "wearable", Desktop}
	Networks    = []string{"wifi", "cellular", "wired"}
)

const (
	// Desktop is the form factor that backed-up work goes to.
	Desktop = "desktop"
	// Delegate and Keep are the values of onSilence.
	Delegate = "delegate"
	Keep     = "keep"
	// PositionLife is how long a position stays known.
	PositionLife = 30 * time.Minute
)

var defaults = &batonv1.ActivityContext{
	Range:      new(1000.0),
	Battery:    new(int64(0)),
	Urgent:     new(false),
	Priority:   new(int64(0)),
	Heartbeat:  durationpb.New(90 * time.Second),
	MinUsers:   new(int64(1)),
	MaxOffers:  new(int64(50)),
	Grace:      durationpb.New(15 * time.Second),
	Answer:     durationpb.New(60 * time.Second),
	WidenAfter: durationpb.New(5 * time.Minute),
	OnSilence:  new(Delegate),
	Skippable:  new(false),
}

// WithDefaults returns c with every default filled in. The result shares memory with c: change neither.
func WithDefaults(c *batonv1.ActivityContext) *batonv1.ActivityContext { return Overlay(defaults, c) }

// Overlay returns base with each field that is set in change replaced whole, where a merge would join lists.
// The result shares memory with both.
func Overlay(base, change *batonv1.ActivityContext) *batonv1.ActivityContext {
	both := &batonv1.ActivityContext{}
	for _, layer := range []proto.Message{base, change} {
		layer.ProtoReflect().Range(func(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
			both.ProtoReflect().Set(f, v)
			return true
		})
	}
	return both
}

// OnEarth reports whether a latitude and a longitude are possible. NaN is not.
func OnEarth(lat, lon float64) bool { return lat >= -90 && lat <= 90 && lon >= -180 && lon <= 180 }
