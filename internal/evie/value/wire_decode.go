package value

import (
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/evie/types"
)

var errMalformed = errors.New("not valid protobuf; generate the encoder from `baton schema`")

// record is one tagged value of the wire form.
type record struct {
	number int32
	wire   protowire.Type
	bits   uint64
	bytes  []byte
}

// records steps through a message. Once next returns false, err says whether it reached the end.
type records struct {
	record
	rest []byte
	err  error
}

func (r *records) next() bool {
	if len(r.rest) == 0 {
		return false
	}
	number, wire, n := protowire.ConsumeTag(r.rest)
	if n < 0 {
		r.err = errMalformed
		return false
	}
	r.rest = r.rest[n:]
	r.record = record{number: int32(number), wire: wire}
	return r.payload()
}

// nextPacked steps through packed numbers, which have the wire type that r was given and no tags.
func (r *records) nextPacked() bool { return len(r.rest) > 0 && r.payload() }

func (r *records) payload() bool {
	n := -1
	switch r.wire {
	case protowire.VarintType:
		r.bits, n = protowire.ConsumeVarint(r.rest)
	case protowire.Fixed64Type:
		r.bits, n = protowire.ConsumeFixed64(r.rest)
	case protowire.Fixed32Type:
		_, n = protowire.ConsumeFixed32(r.rest)
	case protowire.BytesType:
		r.bytes, n = protowire.ConsumeBytes(r.rest)
	}
	if n < 0 {
		r.err = errMalformed
		return false
	}
	r.rest = r.rest[n:]
	return true
}

// packed reports whether r holds many elements of a type at once, and returns them if so.
func (r record) packed(element *types.Type) (records, bool) {
	wire := wireType(element)
	return records{record: record{wire: wire}, rest: r.bytes}, r.wire == protowire.BytesType && wire != r.wire
}

// decodeField returns a field of trusted data, or nil.
func decodeField(catalog *types.Catalog, data []byte, number int32, t *types.Type) Value {
	var c Collection
	for r := (records{rest: data}); r.next(); {
		if r.number != number {
			continue
		}
		if !t.IsCollection() {
			return decodeSingle(catalog, r.record, t)
		}
		if c == nil {
			c = NewCollection(t.Kind)
		}
		if pairs, ok := c.(*Map); ok {
			pairs.Put(decodeEntry(catalog, r.bytes, t))
		} else if packed, ok := r.packed(t.Elem); ok {
			for packed.nextPacked() {
				c.(adder).Add(decodeSingle(catalog, packed.record, t.Elem))
			}
		} else {
			c.(adder).Add(decodeSingle(catalog, r.record, t.Elem))
		}
	}
	return c
}

// adder is a list or a set.
type adder interface{ Add(Value) }

func decodeEntry(catalog *types.Catalog, data []byte, t *types.Type) (key, element Value) {
	for r := (records{rest: data}); r.next(); {
		if r.number == keyNumber {
			key = decodeSingle(catalog, r.record, t.Key)
		} else {
			element = decodeSingle(catalog, r.record, t.Elem)
		}
	}
	return key, element
}

func decodeSingle(catalog *types.Catalog, r record, t *types.Type) Value {
	switch {
	case t.Kind == types.String:
		return string(r.bytes)
	case t.Kind == types.MessageKind:
		e, _ := decodeEmbedded(catalog, t.Message, r.bytes) // With a declared type it cannot fail.
		return e
	case t.IsCollection():
		if c := decodeField(catalog, r.bytes, elementsNumber, t); c != nil {
			return c
		}
		return NewCollection(t.Kind)
	}
	v, err := decodeScalar(r, newestEnum(catalog, t))
	if err != nil {
		return nil
	}
	return v
}

// newestEnum returns t, or if it is an enum, the version with the most values.
func newestEnum(catalog *types.Catalog, t *types.Type) *types.Type {
	if t.Enum != nil && catalog != nil {
		if newest := catalog.Enums[t.Enum.Name.String()]; newest != nil && newest != t.Enum {
			return &types.Type{Kind: types.EnumKind, Enum: newest}
		}
	}
	return t
}

// decodeEmbedded reads an envelope and keeps the data behind it. Without a declared type, the envelope must name one.
func decodeEmbedded(catalog *types.Catalog, declared *types.Message, data []byte) (*Event, error) {
	e := DecodeEvent(nil, declared, data)
	name := ""
	for r := (records{rest: data}); r.next() && r.number < types.FirstNumber; e.data = r.rest {
		switch r.number {
		case typeNumber:
			name = string(r.bytes)
		case senderNumber:
			e.Sender = Service(r.bytes)
		case activityNumber:
			e.Sender = Activity(r.bytes)
		case idNumber:
			e.ID = string(r.bytes)
		case originNumber:
			e.Origin = string(r.bytes)
		case correlationNumber:
			e.Correlation = string(r.bytes)
		case performerNumber:
			e.Performer = string(r.bytes)
		case arrivalNumber:
			seconds, nanos, _ := decodePair(r.bytes, protowire.VarintType)
			e.Arrival = time.Unix(int64(seconds), int64(nanos)).UTC()
		}
	}
	if e.catalog = catalog; catalog != nil {
		if named := catalog.Messages[name]; named != nil {
			e.Type = named
		} else if declared != nil {
			e.Type = catalog.Newest(declared)
		}
	}
	if e.Type == nil {
		return nil, fmt.Errorf("no message %s has been deployed", quote(name))
	}
	return e, nil
}

// decodeScalar reads and checks any value but an event or a collection.
func decodeScalar(r record, t *types.Type) (Value, error) {
	if r.wire != wireType(t) {
		return nil, fmt.Errorf("has the wrong protobuf type for %s; generate the encoder from `baton schema`", t)
	}
	switch t.Kind {
	case types.Bool:
		return r.bits != 0, nil
	case types.Int:
		return int64(r.bits), nil
	case types.Float:
		f, err := FloatOf(math.Float64frombits(r.bits))
		if err != nil {
			return nil, errors.New("is not a finite number")
		}
		return f, nil
	case types.EnumKind:
		for _, name := range t.Enum.Values {
			if uint64(types.Number(name)) == r.bits {
				return Enum(name), nil
			}
		}
		return nil, fmt.Errorf("%s has no value numbered %d", t, int64(r.bits))
	case types.Point:
		lat, lon, err := decodePair(r.bytes, protowire.Fixed64Type)
		if err != nil {
			return nil, err
		}
		return NewPoint(math.Float64frombits(lat), math.Float64frombits(lon))
	case types.Time, types.Duration:
		return decodeSeconds(r.bytes, t.Kind)
	}
	if !utf8.Valid(r.bytes) {
		return nil, errors.New("is not valid UTF-8")
	}
	return Parse(t, string(r.bytes))
}

func decodeSeconds(data []byte, kind types.Kind) (Value, error) {
	a, b, err := decodePair(data, protowire.VarintType)
	seconds, nanos := int64(a), int64(b)
	switch {
	case err != nil:
		return nil, err
	case nanos <= -1e9 || nanos >= 1e9 || nanos < 0 && (kind == types.Time || seconds > 0) || nanos > 0 && kind == types.Duration && seconds < 0:
		return nil, fmt.Errorf("%d seconds and %d nanos are no %s", seconds, nanos, kind)
	case kind == types.Time:
		return TimeOf(time.Unix(seconds, nanos))
	}
	whole, err := applyDuration(Multiply, time.Second, seconds)
	if err != nil {
		return nil, err
	}
	return applyDuration(Add, whole, time.Duration(nanos))
}

// decodePair reads a message whose fields 1 and 2 are numbers.
func decodePair(data []byte, wire protowire.Type) (first, second uint64, err error) {
	r := records{rest: data}
	for r.next() {
		switch {
		case r.wire != wire || r.number > 2:
			return 0, 0, errMalformed
		case r.number == 1:
			first = r.bits
		default:
			second = r.bits
		}
	}
	return first, second, r.err
}
