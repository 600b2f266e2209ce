package store

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

func TestACommitIsDecodedAsProtobufWould(t *testing.T) {
	change := &recordv1.JournalChange{
		Key: []byte("key"), Record: recordv1.JournalChange_RECORD_APPEND, Data: []byte("data"), Timer: recordv1.JournalChange_TIMER_SET, Due: -5, Order: 7,
	}
	if n := change.ProtoReflect().Descriptor().Fields().Len(); n != 6 {
		t.Fatalf("a change has %d fields: add the new one here, and to decodeChange", n)
	}
	whole := machine.Pack(&recordv1.JournalCommit{
		Format: machine.Format, Previous: 3, PreviousDigest: 4, Changes: []*recordv1.JournalChange{change, {}},
		Outputs: []*recordv1.JournalOutput{{First: 1}},
	})
	// Each byte is set to each value in turn, so most of these are damaged.
	for i := range 256 * len(whole) {
		m := Message{Sequence: 1, Data: append([]byte{}, whole...)}
		m.Data[i/256] = byte(i)
		var want, got, brief recordv1.JournalCommit
		wanted := Decode(m, &want)
		for _, err := range []error{decodeCommit(m, InFull, &got), decodeCommit(m, Detail{}, &brief)} {
			if (err == nil) != (wanted == nil) || errors.Is(err, ErrDamaged) != errors.Is(wanted, ErrDamaged) {
				t.Fatalf("%x gives %v, want %v", m.Data, err, wanted)
			}
		}
		for _, c := range want.Changes {
			c.ProtoReflect().SetUnknown(nil)
		}
		if wanted == nil && !proto.Equal(&got, &want) {
			t.Fatalf("%x gives %v, want %v", m.Data, &got, &want)
		}
	}
}
