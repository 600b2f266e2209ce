package run

import (
	"fmt"
	"iter"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Until Start, an engine only indexes records. Its resident top levels are then headers, which tell their instances' rules.

// indexedKinds has top levels first, since instances refer to them.
var indexedKinds = []byte{kindTop, kindInstance}

// Reindex takes in what another engine has done. before has the records that it changed, as they were when they were
// indexed. The view must have the rules of the records as they are now.
func (e *Engine) Reindex(view *directory.View, before map[machine.Key][]byte) error {
	for key, packed := range before {
		if packed != nil && (key.Kind() == kindTop || key.Kind() == kindInstance) {
			if err := e.unindex(key, packed); err != nil {
				return fmt.Errorf("instance %s: %w", ID(key), err)
			}
		}
	}
	for key := range before {
		if key.Kind() == kindTop && e.state.Get(key) == nil {
			delete(e.live, key)
			delete(e.resident, key)
		}
	}
	e.directory = view
	return e.indexAll(func(kind byte) iter.Seq2[machine.Key, []byte] {
		return func(yield func(machine.Key, []byte) bool) {
			for key := range before {
				if key.Kind() == kind && e.state.Get(key) != nil && !yield(key, e.state.Get(key)) {
					return
				}
			}
		}
	})
}

func (e *Engine) indexAll(records func(kind byte) iter.Seq2[machine.Key, []byte]) error {
	enrolled := map[string][]handle{}
	for _, kind := range indexedKinds {
		for key, packed := range records(kind) {
			if err := e.index(key, packed, enrolled); err != nil {
				return fmt.Errorf("instance %s: %w", ID(key), err)
			}
		}
	}
	e.roster.addAll(enrolled)
	return nil
}

// skim is unpackHeader for the indexes. What it returns of a process instance is valid only until the next call.
func (e *Engine) skim(key machine.Key, packed []byte) (*instance, *recordv1.InstanceRecord, error) {
	if key.Kind() == kindTop {
		return e.unpackHeader(key, packed)
	}
	record, err := e.outline.read(packed)
	if err != nil {
		return nil, nil, err
	}
	return &e.skimmed, record, e.takeHeader(&e.skimmed, key, record)
}

// index notes what a sleeping instance waits for, without unpacking its variables. It leaves the roster to its caller.
func (e *Engine) index(key machine.Key, packed []byte, enrolled map[string][]handle) error {
	in, record, err := e.skim(key, packed)
	if err != nil {
		return err
	}
	if in.isTop() {
		e.resident[key] = in
		if e.live[key] += 0; !in.header.Retired {
			e.current[in.header.Service] = key
		}
	} else {
		e.live[in.top.key]++
		enrolled[in.header.Service] = append(enrolled[in.header.Service], handleOf(key))
		if in.header.Ref != "" {
			e.refs.add(in.refTopic(), key)
		}
	}
	in.awaited(record, func(activity string) { e.owners[activity] = key }, func(topic Topic) { e.topics.add(topic, key) })
	return nil
}

// unindex undoes index.
func (e *Engine) unindex(key machine.Key, packed []byte) error {
	in, record, err := e.skim(key, packed)
	if err != nil {
		return err
	}
	if !in.isTop() {
		e.live[in.top.key]--
		e.roster.remove(in)
		if in.header.Ref != "" {
			e.refs.remove(in.refTopic(), key)
		}
	} else if !in.header.Retired {
		delete(e.current, in.header.Service)
	}
	in.awaited(record, func(activity string) { delete(e.owners, activity) }, func(topic Topic) { e.topics.remove(topic, key) })
	return nil
}

// awaited visits a record's open activities, and the topics that it listens on.
func (in *instance) awaited(record *recordv1.InstanceRecord, activity func(string), topic func(Topic)) {
	for _, n := range liveNodes(record) {
		if n.Kind == recordv1.InstanceRecord_Node_KIND_ACTIVITY {
			activity(string(n.Link))
		}
		for i, o := range n.Operands {
			if receive := in.when(n.Rule).Operands[i].Receive; receive != nil && o.Listening {
				topic(topicOf(in.header.Service, receive.Message, o.Correlation, o.Activity))
			}
		}
	}
}
