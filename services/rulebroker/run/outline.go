package run

import (
	"cmp"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/base/wire"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// outline is as much of an InstanceRecord as the indexes need. Reading it takes a fraction of the time that decoding
// the record would, since it passes over the variables, and uses its memory again for the next record.
type outline struct {
	record recordv1.InstanceRecord
	header recordv1.InstanceRecord_Header
	nodes  []*recordv1.InstanceRecord_Node
}

// read returns a record that is valid until the next call. The numbers are those of the fields in instance.proto.
func (o *outline) read(packed []byte) (_ *recordv1.InstanceRecord, err error) {
	record := &o.record
	*record = recordv1.InstanceRecord{Nodes: record.Nodes[:0], Ended: record.Ended[:0]}
	o.header = recordv1.InstanceRecord_Header{}
	r := wire.Read(packed)
	for err == nil && r.Next() {
		switch r.Tag {
		case wire.Bytes(1):
			record.Header, err = &o.header, outlineHeader(&o.header, r.Bytes)
		case wire.Bytes(2):
			if len(o.nodes) == len(record.Nodes) {
				o.nodes = append(o.nodes, &recordv1.InstanceRecord_Node{})
			}
			n := o.nodes[len(record.Nodes)]
			record.Nodes, err = append(record.Nodes, n), outlineNode(n, r.Bytes)
		case wire.Bytes(3):
			record.Ended, err = appendPacked(record.Ended, r.Bytes)
		case wire.Varint(8):
			record.Appended = uint32(r.Uint)
		}
	}
	return record, cmp.Or(err, r.Err())
}

func outlineHeader(h *recordv1.InstanceRecord_Header, packed []byte) error {
	r := wire.Read(packed)
	for r.Next() {
		switch r.Tag {
		case wire.Varint(1):
			h.Format = uint32(r.Uint)
		case wire.Bytes(2):
			h.Service = string(r.Bytes)
		case wire.Varint(3):
			h.Revision = r.Uint
		case wire.Bytes(5):
			h.Ref = string(r.Bytes)
		case wire.Varint(17):
			h.MovedTo = uint32(r.Uint)
		}
	}
	return r.Err()
}

func outlineNode(n *recordv1.InstanceRecord_Node, packed []byte) (err error) {
	*n = recordv1.InstanceRecord_Node{Operands: n.Operands[:0]}
	r := wire.Read(packed)
	for err == nil && r.Next() {
		switch r.Tag {
		case wire.Varint(1):
			n.Id = uint32(r.Uint)
		case wire.Varint(3):
			n.Kind = recordv1.InstanceRecord_Node_Kind(r.Uint)
		case wire.Varint(4):
			n.Rule = uint32(r.Uint)
		case wire.Bytes(8):
			n.Operands = extended(n.Operands)
			err = outlineOperand(n.Operands[len(n.Operands)-1], r.Bytes)
		case wire.Bytes(10):
			n.Link = r.Bytes
		}
	}
	return cmp.Or(err, r.Err())
}

// extended adds an operand, which is one from an earlier record if the slice has room.
func extended(operands []*recordv1.InstanceRecord_Operand) []*recordv1.InstanceRecord_Operand {
	if n := len(operands); n < cap(operands) && operands[:n+1][n] != nil {
		return operands[:n+1]
	}
	return append(operands, &recordv1.InstanceRecord_Operand{})
}

func outlineOperand(o *recordv1.InstanceRecord_Operand, packed []byte) error {
	*o = recordv1.InstanceRecord_Operand{}
	r := wire.Read(packed)
	for r.Next() {
		switch r.Tag {
		case wire.Varint(2):
			o.Listening = r.Uint != 0
		case wire.Bytes(3):
			o.Correlation = string(r.Bytes)
		case wire.Bytes(4):
			o.Activity = string(r.Bytes)
		}
	}
	return r.Err()
}

func appendPacked(numbers []uint32, packed []byte) ([]uint32, error) {
	for len(packed) > 0 {
		number, size := protowire.ConsumeVarint(packed)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		numbers, packed = append(numbers, uint32(number)), packed[size:]
	}
	return numbers, nil
}
