package value

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/evie/types"
)

// The numbers within the small messages that the wire form is built from. Package schema prints the same.
const (
	// A Timestamp or a Duration.
	secondsNumber, nanosNumber = 1, 2
	// A point.
	latNumber, lonNumber = 1, 2
	// One entry of a map.
	keyNumber, valueNumber = 1, 2
	// The wrapper of a collection inside a collection.
	elementsNumber = 1
)

// The numbers of an embedded event's envelope, which comes before its data. All lie below types.FirstNumber.
const (
	typeNumber = iota + 1
	senderNumber
	activityNumber
	idNumber
	originNumber
	correlationNumber
	performerNumber
	arrivalNumber
)

// audience says who will read a wire form. The two differ only in how an event is embedded.
type audience bool

const (
	inside  audience = false
	partner audience = true
)

// ToProto returns the data as a partner reads it: with no trace of the envelopes of embedded events.
func ToProto(e *Event) []byte {
	if !slices.ContainsFunc(e.Type.Fields, func(f *types.Field) bool { return embeds(f.Type) }) {
		return e.data
	}
	return partnerFields(nil, e, e.Type.Fields)
}

func embeds(t *types.Type) bool {
	return t != nil && (t.Kind == types.MessageKind || embeds(t.Elem) || embeds(t.Key))
}

func partnerFields(buf []byte, e *Event, fields []*types.Field) []byte {
	for _, f := range fields {
		if v := e.Get(f); v != nil {
			buf = partner.field(buf, f.Number, f.Type, v)
		}
	}
	return buf
}

// field appends a field of a message, which repeats if it is a collection.
func (a audience) field(buf []byte, number int32, t *types.Type, v Value) []byte {
	c, ok := v.(Collection)
	if !ok {
		return a.single(buf, number, t, v)
	}
	if pairs, ok := c.(*Map); ok {
		for key, element := range pairs.Pairs() {
			var start int
			buf, start = open(buf, number)
			buf = a.single(buf, keyNumber, t.Key, key)
			buf = shut(a.single(buf, valueNumber, t.Elem, element), start)
		}
		return buf
	}
	if wireType(t.Elem) == protowire.BytesType || c.Len() == 0 {
		for element := range c.All() {
			buf = a.single(buf, number, t.Elem, element)
		}
		return buf
	}
	buf, start := open(buf, number)
	for element := range c.All() {
		buf = appendNumber(buf, element)
	}
	return shut(buf, start)
}

// single appends one value with its tag.
func (a audience) single(buf []byte, number int32, t *types.Type, v Value) []byte {
	if wire := wireType(t); wire != protowire.BytesType {
		return appendNumber(protowire.AppendTag(buf, protowire.Number(number), wire), v)
	}
	buf, start := open(buf, number)
	switch v := v.(type) {
	case time.Time:
		buf = appendSeconds(buf, v.Unix(), int64(v.Nanosecond()))
	case time.Duration:
		buf = appendSeconds(buf, int64(v/time.Second), int64(v%time.Second))
	case Point:
		buf = appendNumber(protowire.AppendTag(buf, latNumber, protowire.Fixed64Type), v.Lat)
		buf = appendNumber(protowire.AppendTag(buf, lonNumber, protowire.Fixed64Type), v.Lon)
	case *Event:
		buf = a.embed(buf, t.Message, v)
	case Collection:
		buf = a.field(buf, elementsNumber, t, v)
	case Money:
		buf = v.d.Append(buf, 'f')
	default:
		buf = append(buf, Text(v)...)
	}
	return shut(buf, start)
}

// embed appends an event that stands where one of the declared type is expected.
func (a audience) embed(buf []byte, declared *types.Message, e *Event) []byte {
	subtype := declared == nil || declared.Name != e.Type.Name
	switch {
	case a == inside:
		return append(appendEnvelope(buf, e, subtype), e.data...)
	case !subtype:
		return partnerFields(buf, e, e.Type.Fields)
	}
	// What a subtype adds goes into a field numbered after its name, so a reader of the declared type sees the rest.
	added := slices.DeleteFunc(slices.Clone(e.Type.Fields), func(f *types.Field) bool { return declared.Field(f.Name) != nil })
	buf, start := open(partnerFields(buf, e, declared.Fields), types.Number(e.Type.Name.String()))
	return shut(partnerFields(buf, e, added), start)
}

func appendEnvelope(buf []byte, e *Event, withType bool) []byte {
	text := func(number protowire.Number, s string) {
		if s != "" {
			buf = protowire.AppendString(protowire.AppendTag(buf, number, protowire.BytesType), s)
		}
	}
	if withType {
		text(typeNumber, e.Type.Name.String())
	}
	switch sender := e.Sender.(type) {
	case Service:
		text(senderNumber, string(sender))
	case Activity:
		text(activityNumber, string(sender))
	}
	text(idNumber, e.ID)
	text(originNumber, e.Origin)
	text(correlationNumber, e.Correlation)
	text(performerNumber, e.Performer)
	if e.Arrival.IsZero() {
		return buf
	}
	buf, start := open(buf, arrivalNumber)
	return shut(appendSeconds(buf, e.Arrival.Unix(), int64(e.Arrival.Nanosecond())), start)
}

func wireType(t *types.Type) protowire.Type {
	switch t.Kind {
	case types.Bool, types.Int, types.EnumKind:
		return protowire.VarintType
	case types.Float:
		return protowire.Fixed64Type
	}
	return protowire.BytesType
}

func appendNumber(buf []byte, v Value) []byte {
	switch v := v.(type) {
	case bool:
		return protowire.AppendVarint(buf, protowire.EncodeBool(v))
	case Enum:
		return protowire.AppendVarint(buf, uint64(types.Number(string(v))))
	case float64:
		return protowire.AppendFixed64(buf, math.Float64bits(v+0)) // Adding 0 turns -0 into 0.
	}
	return protowire.AppendVarint(buf, uint64(v.(int64)))
}

func appendSeconds(buf []byte, seconds, nanos int64) []byte {
	if seconds != 0 {
		buf = protowire.AppendVarint(protowire.AppendTag(buf, secondsNumber, protowire.VarintType), uint64(seconds))
	}
	if nanos != 0 {
		buf = protowire.AppendVarint(protowire.AppendTag(buf, nanosNumber, protowire.VarintType), uint64(nanos))
	}
	return buf
}

// open starts a length-delimited field, with one byte of room for the length.
func open(buf []byte, number int32) (_ []byte, start int) {
	buf = append(protowire.AppendTag(buf, protowire.Number(number), protowire.BytesType), 0)
	return buf, len(buf)
}

// shut writes the length of what follows start, and moves that up if the length needs more room.
func shut(buf []byte, start int) []byte {
	var length [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(length[:], uint64(len(buf)-start))
	return slices.Replace(buf, start-1, start, length[:n]...)
}
