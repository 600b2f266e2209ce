// Package setting carries the values of a `with (…)` into the contract's activity context. The checker and the
// runtime both use it, so a constant is judged before deployment exactly as it would be when the activity starts.
package setting

import (
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Set gives a field of types.Context a value of its type. Null sets nothing, so that an optional field can be passed on.
func Set(context *batonv1.ActivityContext, name string, v value.Value) {
	if fields := context.ProtoReflect(); v != nil {
		fields.Set(fields.Descriptor().Fields().ByJSONName(name), protoValue(v))
	}
}

func protoValue(v value.Value) protoreflect.Value {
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
