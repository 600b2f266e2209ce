package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// deepestResult stops a Go value that points to itself.
const deepestResult = 200

// bridge carries values between one Evie type and one Go type.
type bridge struct {
	evie *types.Type
	// element serves a pointer, a slice and a map's values.
	element, key *bridge
	fields       []bridgeField
}

type bridgeField struct {
	*bridge
	field *types.Field
	index int
}

// bridges remembers those that are built or being built, since a message may hold itself.
type bridges map[[2]any]*bridge

func (built bridges) between(t *types.Type, goType reflect.Type) (b *bridge, err error) {
	pair := [2]any{t.Identity(), goType}
	if b := built[pair]; b != nil {
		return b, nil
	}
	b = &bridge{evie: t}
	built[pair] = b
	switch kind := goType.Kind(); {
	case kind == reflect.Pointer:
		b.element, err = built.between(t, goType.Elem())
	case kind == reflect.Slice && (t.Kind == types.List || t.Kind == types.Set):
		b.element, err = built.between(t.Elem, goType.Elem())
	case kind == reflect.Map && t.Kind == types.Map:
		if b.key, err = built.between(t.Key, goType.Key()); err == nil {
			b.element, err = built.between(t.Elem, goType.Elem())
		}
	case kind == reflect.Struct && t.Kind == types.MessageKind:
		err = built.connectFields(b, goType)
	case !carriesScalar(goType, t):
		err = fmt.Errorf("%s cannot carry %s; use %s", goType, t, cmp.Or(goTypes[t.Kind], "string"))
	}
	return b, err
}

// connectFields pairs each exported Go field with the message's field of that name, whatever the letter case.
func (built bridges) connectFields(b *bridge, goType reflect.Type) error {
	m := b.evie.Message
	for i := range goType.NumField() {
		goField := goType.Field(i)
		name := cmp.Or(goField.Tag.Get("evie"), goField.Name)
		if !goField.IsExported() || name == "-" {
			continue
		}
		at := slices.IndexFunc(m.Fields, func(f *types.Field) bool { return strings.EqualFold(f.Name, name) })
		if at < 0 {
			return fmt.Errorf("%s has no field for %s.%s; tag it `evie:\"name\"` or `evie:\"-\"`", m.Name.Local, goType, goField.Name)
		}
		f := cmp.Or(m.Field(name), m.Fields[at])
		inner, err := built.between(f.Type, goField.Type)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		b.fields = append(b.fields, bridgeField{inner, f, i})
	}
	return nil
}

// put sets a Go value, which is zero, to v.
func (b *bridge) put(to reflect.Value, v value.Value) error {
	switch {
	case v == nil && to.Kind() == reflect.Pointer:
		return nil
	case v == nil:
		return fmt.Errorf("%w; a pointer in Go would take it", value.ErrNull)
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return b.element.put(to.Elem(), v)
	}
	switch v := v.(type) {
	case *value.Event:
		for _, f := range b.fields {
			if err := f.put(to.Field(f.index), v.Get(f.field)); err != nil {
				return fmt.Errorf("%s: %w", f.field.Name, err)
			}
		}
	case *value.Map:
		to.Set(reflect.MakeMap(to.Type()))
		for k, x := range v.Pairs() {
			key, element := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
			if err := errors.Join(b.key.put(key, k), b.element.put(element, x)); err != nil {
				return err
			}
			to.SetMapIndex(key, element)
		}
	case value.Collection:
		to.Set(reflect.MakeSlice(to.Type(), v.Len(), v.Len()))
		for i, x := range elements(v) {
			if err := b.element.put(to.Index(i), x); err != nil {
				return err
			}
		}
	default:
		return putScalar(to, v)
	}
	return nil
}

// take checks a Go value and returns it as an Evie value.
func (b *bridge) take(env Env, from reflect.Value, depth int) (v value.Value, err error) {
	switch {
	case depth > deepestResult:
		return nil, fmt.Errorf("it is nested more than %d deep", deepestResult)
	case from.Kind() == reflect.Pointer && from.IsNil():
		return nil, nil
	case from.Kind() == reflect.Pointer:
		return b.element.take(env, from.Elem(), depth+1)
	case b.evie.Kind == types.MessageKind:
		v, err = b.takeEvent(env, from, depth+1)
	case b.evie.Kind == types.Map:
		v, err = b.takeMap(env, from, depth+1)
	case b.evie.IsCollection():
		all := make([]value.Value, from.Len())
		for i := 0; i < len(all) && err == nil; i++ {
			all[i], err = b.element.take(env, from.Index(i), depth+1)
		}
		v = value.NewCollection(b.evie.Kind, all...)
	default:
		v, err = takeScalar(from, b.evie)
	}
	if err != nil {
		return nil, err
	}
	return v, env.Spend(1, value.Size(v))
}

func (b *bridge) takeEvent(env Env, from reflect.Value, depth int) (_ value.Value, err error) {
	if b.evie.Message.Abstract {
		return nil, fmt.Errorf("%s is abstract", b.evie)
	}
	var given []value.Field
	for _, f := range b.fields {
		v, err := f.take(env, from.Field(f.index), depth)
		if err != nil {
			return nil, err
		}
		if v != nil {
			given = append(given, value.Field{Name: f.field.Name, Value: v})
		}
	}
	return value.NewEvent(b.evie.Message, given)
}

// takeMap sorts by key, since a Go map has no order and an Evie map does.
func (b *bridge) takeMap(env Env, from reflect.Value, depth int) (value.Value, error) {
	var pairs [][2]value.Value
	for k, x := range from.Seq2() {
		key, keyErr := b.key.take(env, k, depth)
		element, err := b.element.take(env, x, depth)
		if err := cmp.Or(keyErr, err); err != nil {
			return nil, err
		}
		pairs = append(pairs, [2]value.Value{key, element})
	}
	slices.SortFunc(pairs, func(a, b [2]value.Value) int {
		if order, err := value.Compare(a[0], b[0]); err == nil {
			return order
		}
		return strings.Compare(value.Text(a[0]), value.Text(b[0]))
	})
	m := &value.Map{}
	for _, pair := range pairs {
		m.Put(pair[0], pair[1])
	}
	return m, nil
}
