// Package wire steps through the fields of an encoded protobuf message without allocating. It is for those who read
// millions of messages and need little of each.
package wire

import "google.golang.org/protobuf/encoding/protowire"

// Tag is a field's number and its type on the wire.
type Tag uint64

// Varint is the tag of an integer, a boolean or an enum.
func Varint(number protowire.Number) Tag {
	return Tag(protowire.EncodeTag(number, protowire.VarintType))
}

// Fixed64 is the tag of a fixed64 or an sfixed64.
func Fixed64(number protowire.Number) Tag {
	return Tag(protowire.EncodeTag(number, protowire.Fixed64Type))
}

// Bytes is the tag of a text, a message or a packed list.
func Bytes(number protowire.Number) Tag { return Tag(protowire.EncodeTag(number, protowire.BytesType)) }

// Reader is at one field of a message.
type Reader struct {
	Tag Tag
	// Uint is the value of a varint or a fixed64, and Bytes that of a text or a message.
	Uint  uint64
	Bytes []byte
	// Encoded is the whole field, with its tag.
	Encoded []byte

	rest []byte
	err  error
}

// Read returns a Reader that is before a message's first field.
func Read(message []byte) Reader { return Reader{rest: message} }

// Next moves to the next field. It reports false at the end, or at an error.
func (r *Reader) Next() bool {
	if len(r.rest) == 0 {
		return false
	}
	number, kind, tag := protowire.ConsumeTag(r.rest)
	r.Tag = Tag(protowire.EncodeTag(number, kind))
	size := tag
	switch {
	case tag < 0:
	case !number.IsValid():
		size = -1
	case kind == protowire.VarintType:
		r.Uint, size = protowire.ConsumeVarint(r.rest[tag:])
	case kind == protowire.Fixed64Type:
		r.Uint, size = protowire.ConsumeFixed64(r.rest[tag:])
	case kind == protowire.BytesType:
		r.Bytes, size = protowire.ConsumeBytes(r.rest[tag:])
	default:
		size = protowire.ConsumeFieldValue(number, kind, r.rest[tag:])
	}
	if size < 0 {
		r.rest, r.err = nil, protowire.ParseError(size)
		return false
	}
	r.Encoded, r.rest = r.rest[:tag+size], r.rest[tag+size:]
	return true
}

// Err tells, once Next has reported false, whether the message is malformed.
func (r *Reader) Err() error { return r.err }

// Check reports whether a message is malformed, without looking into the messages within it.
func Check(message []byte) error {
	r := Read(message)
	for more := true; more; {
		more = r.Next()
	}
	return r.err
}
