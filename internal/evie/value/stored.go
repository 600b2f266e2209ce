package value

import (
	"errors"
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/evie/types"
)

// The first byte of a stored value. These numbers never change.
const (
	storedNull byte = iota
	storedFalse
	storedTrue
	storedInt
	storedFloat
	storedMoney
	storedString
	storedTime
	storedDate
	storedDuration
	storedPoint
	storedFile
	storedEnum
	storedEvent
	storedService
	storedActivity
	storedList
	storedSet
	storedMap
)

var errDamaged = errors.New("a stored value is cut short or damaged")

// Append appends the stored form of v, which says what it is and where it ends.
func Append(buf []byte, v Value) []byte {
	switch v := v.(type) {
	case nil:
		return append(buf, storedNull)
	case bool:
		return append(buf, storedFalse+byte(protowire.EncodeBool(v)))
	case int64:
		return appendSigned(append(buf, storedInt), v)
	case float64:
		return appendFloat(append(buf, storedFloat), v)
	case Money:
		return protowire.AppendString(append(buf, storedMoney), v.String())
	case string:
		return protowire.AppendString(append(buf, storedString), v)
	case time.Time:
		return appendSigned(appendSigned(append(buf, storedTime), v.Unix()), int64(v.Nanosecond()))
	case Date:
		return appendSigned(append(buf, storedDate), int64(v))
	case time.Duration:
		return appendSigned(append(buf, storedDuration), int64(v))
	case Point:
		return appendFloat(appendFloat(append(buf, storedPoint), v.Lat), v.Lon)
	case File:
		return protowire.AppendString(append(buf, storedFile), string(v))
	case Enum:
		return protowire.AppendString(append(buf, storedEnum), string(v))
	case Service:
		return protowire.AppendString(append(buf, storedService), string(v))
	case Activity:
		return protowire.AppendString(append(buf, storedActivity), string(v))
	case *Event:
		buf = append(buf, storedEvent, 0)
		return shut(inside.embed(buf, nil, v), len(buf))
	case *List:
		return appendElements(append(buf, storedList), v)
	case *Set:
		return appendElements(append(buf, storedSet), v)
	case *Map:
		buf = protowire.AppendVarint(append(buf, storedMap), uint64(v.Len()))
		for key, element := range v.Pairs() {
			buf = Append(Append(buf, key), element)
		}
		return buf
	}
	panic(fmt.Sprintf("%T is not a value", v))
}

func appendSigned(buf []byte, n int64) []byte {
	return protowire.AppendVarint(buf, protowire.EncodeZigZag(n))
}

func appendFloat(buf []byte, f float64) []byte {
	return protowire.AppendFixed64(buf, math.Float64bits(f))
}

func appendElements(buf []byte, c Collection) []byte {
	buf = protowire.AppendVarint(buf, uint64(c.Len()))
	for element := range c.All() {
		buf = Append(buf, element)
	}
	return buf
}

// Consume reads one stored value from the start of buf. Events keep pointing into buf, so it must not be overwritten.
func Consume(catalog *types.Catalog, buf []byte) (v Value, rest []byte, err error) {
	r := storedReader{catalog: catalog, rest: buf}
	if v = r.value(); r.err != nil {
		return nil, nil, r.err
	}
	return v, r.rest, nil
}

type storedReader struct {
	catalog *types.Catalog
	rest    []byte
	err     error
}

func (r *storedReader) value() Value {
	switch tag := byte(take(r, protowire.ConsumeVarint)); tag {
	case storedNull:
		return nil
	case storedFalse, storedTrue:
		return tag == storedTrue
	case storedInt:
		return r.signed()
	case storedFloat:
		return r.float()
	case storedMoney:
		return r.checked(ParseMoney(r.text()))
	case storedString:
		return r.text()
	case storedTime:
		return time.Unix(r.signed(), r.signed()).UTC()
	case storedDate:
		return Date(r.signed())
	case storedDuration:
		return time.Duration(r.signed())
	case storedPoint:
		return Point{r.float(), r.float()}
	case storedFile:
		return File(r.text())
	case storedEnum:
		return Enum(r.text())
	case storedService:
		return Service(r.text())
	case storedActivity:
		return Activity(r.text())
	case storedEvent:
		return r.checked(decodeEmbedded(r.catalog, nil, take(r, protowire.ConsumeBytes)))
	case storedList, storedSet, storedMap:
		return r.collection(tag)
	}
	return r.checked(nil, errDamaged)
}

func (r *storedReader) collection(tag byte) Value {
	n := take(r, protowire.ConsumeVarint)
	if n > uint64(len(r.rest)) {
		return r.checked(nil, errDamaged)
	}
	if tag == storedMap {
		m := &Map{}
		for ; n > 0 && r.err == nil; n-- {
			m.Put(r.value(), r.value())
		}
		return m
	}
	elements := make([]Value, 0, n)
	for ; n > 0 && r.err == nil; n-- {
		elements = append(elements, r.value())
	}
	if tag == storedSet {
		return NewCollection(types.Set, elements...)
	}
	return &List{elements}
}

func (r *storedReader) checked(v Value, err error) Value {
	if r.err == nil {
		r.err = err
	}
	if r.err != nil {
		return nil
	}
	return v
}

func (r *storedReader) signed() int64 {
	return protowire.DecodeZigZag(take(r, protowire.ConsumeVarint))
}
func (r *storedReader) text() string { return take(r, protowire.ConsumeString) }
func (r *storedReader) float() float64 {
	return math.Float64frombits(take(r, protowire.ConsumeFixed64))
}

func take[T any](r *storedReader, consume func([]byte) (T, int)) T {
	v, n := consume(r.rest)
	if n < 0 {
		r.checked(nil, errDamaged)
		n = len(r.rest)
	}
	r.rest = r.rest[n:]
	return v
}
