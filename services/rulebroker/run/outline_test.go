package run

import (
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

func TestAnOutlineKeepsNothingOfTheRecordBefore(t *testing.T) {
	var o outline
	// Each record is in the parts that steps have appended.
	for _, parts := range [][]string{
		{
			`header{format:2 service:"shop" revision:3 ref:"a/1" moved_to:4} nodes{id:1 kind:KIND_ACTIVITY link:"job"}
			 nodes{id:2 rule:5 operands{listening:true correlation:"c"} operands{activity:"job"}}`,
			`header{} nodes{id:2} ended:[1,300] appended:7`, `ended:9 appended:8`,
		},
		{`header{service:"mill"} nodes{operands{}} nodes{operands{} operands{} operands{listening:true}}`},
		{``},
	} {
		var packed []byte
		var want recordv1.InstanceRecord
		for _, text := range parts {
			var part recordv1.InstanceRecord
			if err := prototext.Unmarshal([]byte(text), &part); err != nil {
				t.Fatal(err)
			}
			proto.Merge(&want, &part)
			part.Writes = []*recordv1.InstanceRecord_Write{{Values: []byte("passed over")}}
			packed = append(packed, marshal(&part)...)
		}
		if got, err := o.read(packed); err != nil || !proto.Equal(got, &want) {
			t.Errorf("got %v, %v, want %v", got, err, &want)
		}
		if _, err := o.read(packed[:len(packed)-1]); err == nil {
			t.Errorf("%v was read without its last byte", &want)
		}
	}
}
