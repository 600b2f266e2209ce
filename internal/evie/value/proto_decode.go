package value

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/evie/types"
)

// FromProto reads a partner's protobuf, and checks it as FromJSON does. An unknown field is named by its number,
// as in "offer.#7". The event's data is encoded afresh, so nothing unchecked is kept.
func FromProto(catalog *types.Catalog, m *types.Message, input []byte, options Options) (e *Event, unknown []string, err error) {
	r := protoReader{newIntake(catalog, options)}
	return r.result(r.event(m, input, false))
}

type protoReader struct{ intake }

// split returns the records of a message.
func (r *protoReader) split(data []byte) []record {
	if len(r.path) >= r.Depth {
		r.tooDeep()
	}
	var all []record
	in := records{rest: data}
	for !r.stopped && in.next() {
		all = append(all, in.record)
	}
	if in.err != nil {
		r.stop("is %v", in.err)
	}
	return all
}

func (r *protoReader) event(m *types.Message, data []byte, embedded bool) Value {
	all := r.split(data)
	if embedded {
		if m, all = r.concrete(m, all); m == nil {
			return invalid{}
		}
	}
	given := make([][]record, len(m.Fields))
	for _, one := range all {
		if i := fieldNumbered(m, one.number); i >= 0 {
			given[i] = append(given[i], one)
		} else {
			r.ignoreNumber(one.number)
		}
	}
	fields := make([]Value, len(m.Fields))
	for i, f := range m.Fields {
		if len(given[i]) > 0 {
			r.enter(f.Name)
			fields[i] = r.field(f.Type, given[i])
			r.leave()
		}
	}
	return r.finish(m, fields, nil)
}

func (r *protoReader) ignoreNumber(number int32) {
	if len(r.unknown) < mostNamed {
		r.enter("#" + strconv.Itoa(int(number)))
		r.ignore()
		r.leave()
	}
}

// concrete looks for a field that is numbered after a subtype, and joins what it holds to the other fields.
func (r *protoReader) concrete(declared *types.Message, all []record) (*types.Message, []record) {
	subtypes := r.subtypesOf(declared)
	for _, m := range subtypes {
		number := types.Number(m.Name.String())
		if i := slices.IndexFunc(all, func(one record) bool { return one.number == number && one.wire == protowire.BytesType }); i >= 0 {
			added := r.split(all[i].bytes)
			return m, append(slices.Delete(all, i, i+1), added...)
		}
	}
	if declared.Abstract {
		r.refuse("%s is abstract; set its subtype to one of %s", declared.Name.Local, strings.Join(localNames(subtypes), ", "))
		return nil, nil
	}
	return declared, all
}

func (r *protoReader) field(t *types.Type, given []record) Value {
	if !t.IsCollection() {
		return r.one(t, given)
	}
	c := NewCollection(t.Kind)
	n := 0
	add := func(one record) {
		r.enterIndex(n)
		if pairs, ok := c.(*Map); ok {
			r.entry(pairs, t, one)
		} else {
			c.(adder).Add(r.single(t.Elem, one))
		}
		r.leave()
		n++
	}
	for _, one := range given {
		packed, ok := one.packed(t.Elem)
		if !ok || t.Kind == types.Map {
			add(one)
			continue
		}
		for !r.stopped && packed.nextPacked() {
			add(packed.record)
		}
		if packed.err != nil {
			r.stop("is %v", packed.err)
		}
	}
	return c
}

// one reads a value that must be given exactly once. Protobuf would let the last win, and drop the others unseen.
func (r *protoReader) one(t *types.Type, given []record) Value {
	switch {
	case len(given) > 1:
		return r.refuse("is given twice")
	case len(given) == 1:
		return r.single(t, given[0])
	case t.IsCollection():
		return NewCollection(t.Kind)
	}
	return r.refuse("is required")
}

func (r *protoReader) single(t *types.Type, one record) Value {
	switch nested := one.wire == protowire.BytesType; {
	case r.stopped:
		return invalid{}
	case nested && t.Kind == types.MessageKind:
		return r.event(r.catalog.Newest(t.Message), one.bytes, true)
	case nested && t.IsCollection():
		return r.field(t, r.numbered(one.bytes, elementsNumber)[elementsNumber])
	}
	v, err := decodeScalar(one, newestEnum(r.catalog, t))
	return r.vet(t, v, err)
}

func (r *protoReader) entry(m *Map, t *types.Type, one record) {
	if one.wire != protowire.BytesType {
		r.stop("is %v", errMalformed)
		return
	}
	parts := r.numbered(one.bytes, valueNumber)
	r.enter("key")
	key := r.one(t.Key, parts[keyNumber])
	r.leave()
	r.enter("value")
	element := r.one(t.Elem, parts[valueNumber])
	r.leave()
	if len(r.problems) == 0 {
		r.put(m, key, element)
	}
}

// numbered sorts the records of an entry or a wrapper by their numbers, which go up to last.
func (r *protoReader) numbered(data []byte, last int32) (parts [valueNumber + 1][]record) {
	for _, one := range r.split(data) {
		if one.number <= last {
			parts[one.number] = append(parts[one.number], one)
		} else {
			r.ignoreNumber(one.number)
		}
	}
	return parts
}
