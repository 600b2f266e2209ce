package run

import (
	"cmp"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/eventid"
	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

func (e *Engine) unpack(key machine.Key, packed []byte) (*instance, error) {
	in, record, err := e.unpackHeader(key, packed)
	if err != nil {
		return nil, err
	}
	in.nodes, in.listeners = map[uint32]*node{}, map[Topic][]*operand{}
	in.armings = record.Armings
	frames := in.unpackFrames(record.Frames)
	for _, write := range record.Writes {
		if err := e.replay(write, frames[write.Frame]); err != nil {
			return nil, err
		}
	}
	// Only now, or the replay would count as changes.
	for _, f := range frames {
		f.Keeper = in
	}
	for _, n := range liveNodes(record) {
		in.unpackNode(n, frames)
	}
	for _, name := range record.Shared {
		in.share(name)
	}
	return in, nil
}

// unpackHeader returns an instance that knows its rules, and has no threads or variables yet.
func (e *Engine) unpackHeader(key machine.Key, packed []byte) (*instance, *recordv1.InstanceRecord, error) {
	record := &recordv1.InstanceRecord{}
	if err := proto.Unmarshal(packed, record); err != nil {
		return nil, nil, err
	}
	in := &instance{}
	return in, record, e.takeHeader(in, key, record)
}

func (e *Engine) takeHeader(in *instance, key machine.Key, record *recordv1.InstanceRecord) error {
	header := record.Header
	if header == nil {
		return errors.New("it has no header")
	} else if err := machine.CheckFormat("it", header.Format); err != nil {
		return err
	}
	*in = instance{engine: e, key: key, header: header, lastID: record.LastId, storedID: record.LastId, appended: int(record.Appended)}
	switch key.Kind() {
	case kindTop:
		if rules := e.directory.Program(header.Version); rules != nil {
			in.top, in.behaviour = in, rules.Behaviours[header.ServiceType]
		}
	case kindInstance:
		if in.top = e.find(topKey(header)); in.top != nil {
			in.behaviour = in.top.behaviour
		}
	default:
		return nil
	}
	if in.behaviour == nil {
		return errors.New("the rules that it runs are missing from the store")
	}
	return nil
}

// liveNodes returns the last version of each node that has not ended, parents before children.
func liveNodes(record *recordv1.InstanceRecord) []*recordv1.InstanceRecord_Node {
	nodes := record.Nodes
	if record.Appended == 0 {
		return nodes
	}
	slices.SortStableFunc(nodes, func(a, b *recordv1.InstanceRecord_Node) int { return cmp.Compare(a.Id, b.Id) })
	slices.Sort(record.Ended)
	var live []*recordv1.InstanceRecord_Node
	for i, n := range nodes {
		_, ended := slices.BinarySearch(record.Ended, n.Id)
		if replaced := i+1 < len(nodes) && nodes[i+1].Id == n.Id; !ended && !replaced {
			live = append(live, n)
		}
	}
	return live
}

func (in *instance) unpackFrames(packed []*recordv1.InstanceRecord_Frame) map[uint32]*eval.Frame {
	frames := make(map[uint32]*eval.Frame, len(packed))
	for _, f := range packed {
		frames[f.Id] = &eval.Frame{ID: f.Id, Level: int(f.Level), Slots: make([]value.Value, f.Slots)}
		for _, slot := range f.Unset {
			in.markUnset(variable{frames[f.Id], int(slot)})
		}
		if f.Pinned {
			in.pinned = append(in.pinned, frames[f.Id])
		}
	}
	for _, f := range packed {
		if f.OuterAtTop {
			frames[f.Id].Outer = in.top.pinnedFrame(f.Outer)
		} else {
			frames[f.Id].Outer = frames[f.Outer]
		}
	}
	return frames
}

func (e *Engine) replay(write *recordv1.InstanceRecord_Write, f *eval.Frame) error {
	if f == nil {
		return nil // The block that wrote it was the last to see the frame.
	}
	values := make([]value.Value, 0, 2)
	for rest := write.Values; len(rest) > 0; {
		v, after, err := value.Consume(e.directory.Catalog(), rest)
		if err != nil {
			return err
		}
		values, rest = append(values, v), after
	}
	if write.Mutation == nil {
		f.Slots[write.Slot] = values[0]
		return nil
	}
	return f.Mutate(int(write.Slot), eval.Change{
		Path: values[:write.PathLength], Mutation: value.Mutation(*write.Mutation), Arguments: values[write.PathLength:],
	})
}

func (in *instance) unpackNode(packed *recordv1.InstanceRecord_Node, frames map[uint32]*eval.Frame) {
	n := &node{
		id: packed.Id, kind: packed.Kind, in: in, age: packed.Age, rounds: int(packed.Rounds), link: string(packed.Link),
		frame: frames[packed.Frame], bindings: frames[packed.Bindings],
	}
	n.attach(in.nodes[packed.Parent])
	switch {
	case n.kind == threadNode && n.parent == nil:
		in.thread = n
	case n.kind == activityNode:
		in.own(n)
	case n.kind == ruleNode:
		n.rule = in.behaviour.Rules[packed.Rule]
	}
	if len(packed.Operands) == 0 {
		return
	}
	n.newOperands()
	for i, stored := range packed.Operands {
		o := &n.operands[i]
		o.status, o.listening, o.correlation, o.activity = stored.Status, stored.Listening, stored.Correlation, stored.Activity
		if o.listening && o.Receive != nil {
			in.addListener(o)
		} else if o.listening {
			o.chain, o.catchUp = stored.Chain, unpackCatchUp(stored.CatchUp, in.behaviour)
			if o.due = stored.Due.AsTime(); len(stored.Seed) > 0 {
				o.seed = seed(stored.Seed)
			} else {
				o.seed = eventid.Hash(nil, string(o.timerKey()), o.due.String()) // It was set in format 1.
			}
		}
	}
}
