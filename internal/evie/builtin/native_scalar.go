package builtin

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	pointType    = reflect.TypeFor[value.Point]()
	textType     = reflect.TypeFor[textual]()
)

// textual is a Go type that reads and writes its own text, as every decimal library's does.
type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// goTypes is what to suggest for each kind that a string is not the best for.
var goTypes = map[types.Kind]string{
	types.Bool: "bool", types.Int: "int64", types.Float: "float64", types.Time: "time.Time", types.Date: "time.Time",
	types.Duration: "time.Duration", types.Point: "struct{ Lat, Lon float64 }", types.MessageKind: "a struct",
	types.List: "a slice", types.Set: "a slice", types.Map: "a map",
	types.Money: "string, or a decimal type with MarshalText and UnmarshalText",
}

func carriesScalar(goType reflect.Type, t *types.Type) bool {
	switch t.Kind {
	case types.Bool:
		return goType.Kind() == reflect.Bool
	case types.Int:
		return goType != durationType && reflect.Zero(goType).CanInt()
	case types.Float:
		return goType.Kind() == reflect.Float64
	case types.Time, types.Date:
		return goType == timeType
	case types.Duration:
		return goType == durationType
	case types.Point:
		return goType.Kind() == reflect.Struct && pointType.ConvertibleTo(goType)
	}
	return value.IsTextual(t) && (goType.Kind() == reflect.String || goType != timeType && reflect.PointerTo(goType).Implements(textType))
}

func putScalar(to reflect.Value, v value.Value) error {
	switch scalar := v.(type) {
	case int64:
		if to.OverflowInt(scalar) {
			return fmt.Errorf("%d does not fit in %s", scalar, to.Type())
		}
		to.SetInt(scalar)
	case value.Date:
		to.Set(reflect.ValueOf(scalar.Midnight()))
	case bool, float64, time.Time, time.Duration, value.Point:
		to.Set(reflect.ValueOf(v).Convert(to.Type()))
	default:
		if to.Kind() != reflect.String {
			return to.Addr().Interface().(textual).UnmarshalText([]byte(value.Text(v)))
		}
		to.SetString(value.Text(v))
	}
	return nil
}

func takeScalar(from reflect.Value, t *types.Type) (value.Value, error) {
	switch t.Kind {
	case types.Bool:
		return from.Bool(), nil
	case types.Int:
		return from.Int(), nil
	case types.Float:
		return value.FloatOf(from.Float())
	case types.Time:
		return value.TimeOf(from.Interface().(time.Time))
	case types.Date:
		return value.DateOf(from.Interface().(time.Time))
	case types.Duration:
		return time.Duration(from.Int()), nil
	case types.Point:
		return value.NewPoint(from.Field(0).Float(), from.Field(1).Float())
	}
	text := from.String()
	if from.Kind() != reflect.String {
		addressable := reflect.New(from.Type())
		addressable.Elem().Set(from)
		written, err := addressable.Interface().(textual).MarshalText()
		if err != nil {
			return nil, err
		}
		text = string(written)
	}
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not valid UTF-8")
	}
	return value.Parse(t, text)
}
