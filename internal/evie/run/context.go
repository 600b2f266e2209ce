package run

import (
	"slices"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// context evaluates a `with (…)`. A setting that is null is left out, so that an optional field can be passed on.
func (s *step) context(settings []program.Argument, f *eval.Frame) (*batonv1.ActivityContext, error) {
	context := &batonv1.ActivityContext{}
	fields := context.ProtoReflect()
	for _, setting := range settings {
		v, err := s.cause.Value(setting.Value, f)
		if err != nil {
			return nil, err
		}
		if v != nil {
			fields.Set(fields.Descriptor().Fields().ByJSONName(setting.Field.Name), settingOf(v))
		}
	}
	for _, problem := range people.Check(context) {
		for _, setting := range slices.Backward(settings) {
			if setting.Field.Name == problem.Path {
				return nil, eval.Errorf(setting.Value, "%s %s", problem.Path, problem.Message)
			}
		}
	}
	return context, nil
}

func settingOf(v value.Value) protoreflect.Value {
	switch v := v.(type) {
	case value.Point:
		return protoreflect.ValueOf((&batonv1.Point{Lat: v.Lat, Lon: v.Lon}).ProtoReflect())
	case time.Time:
		return protoreflect.ValueOf(timestamppb.New(v).ProtoReflect())
	case time.Duration:
		return protoreflect.ValueOf(durationpb.New(v).ProtoReflect())
	case value.Collection:
		names := &batonv1.Names{}
		for element := range v.All() {
			names.Names = append(names.Names, value.Text(element))
		}
		return protoreflect.ValueOf(names.ProtoReflect())
	}
	return protoreflect.ValueOf(v)
}
