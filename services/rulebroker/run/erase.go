package run

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/domain/erasure"
	"github.com/baton/baton/internal/domain/fileid"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// FindErasable adds to an answer the running instances that belong to an erasure, and whatever else has its subject's text.
func (e *Engine) FindErasable(q *recordv1.ErasureQuery, answer *recordv1.ErasureAnswer) {
	add := func(key machine.Key) {
		answer.Running, answer.Files = append(answer.Running, ID(key)), slices.AppendSeq(answer.Files, fileid.In(e.state.Get(key)))
	}
	for _, id := range q.Instances {
		if key := InstanceKey(id); e.state.Get(key) != nil {
			add(key)
		}
	}
	subject := erasure.SubjectOf(q)
	if subject.Text() == "" {
		return
	}
	// With its length in front, as it is stored, "mill/7" is not found in every "mill/7…".
	text := protowire.AppendString(nil, subject.Text())
	for _, kind := range RecordKinds() {
		for key, packed := range e.state.All(kind) {
			if !bytes.Contains(packed, text) {
				continue
			}
			switch in := e.find(key); {
			case kind != kindInstance:
				answer.HoldingServices = append(answer.HoldingServices, in.header.Service)
			case subject.Is(subject.LabelsOf(in.header.Correlation, in.header.Values)), subject.Is(subject.LabelsOf(in.header.Ref, nil)):
				add(key)
			case subject.Correlation != "" && slices.Equal(in.summary().Correlations, []string{subject.Correlation}):
				answer.Listening = append(answer.Listening, ID(key))
			default:
				answer.HoldingInstances = append(answer.HoldingInstances, ID(key))
			}
			e.awake.turn()
		}
	}
}
