package machine

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/base/paging"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// loopKind is the kind of the loop's own records: the steps that it has set aside.
const loopKind = 0

// Describer is a Machine that can tell an operator what an input is.
type Describer interface {
	// Describe is given inputs on which Handle has panicked, so it must do little more than decode them.
	Describe(input []byte) string
}

// KindOf decodes an input, and returns the name of the field that is set in its oneof.
func KindOf(data []byte, input proto.Message) string {
	if m := input.ProtoReflect(); proto.Unmarshal(data, input) == nil {
		if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil {
			return strings.ReplaceAll(string(field.Name()), "_", " ")
		}
	}
	return "an input"
}

// SetAside counts the steps that panicked, and await an operator or a binary that can run them.
func (c *Core) SetAside() int { return c.state.Len(loopKind) }

// setAside keeps a step that has panicked in the state, so that it is not lost and holds up nothing else.
func (c *Core) setAside(input *recordv1.StreamItem, timer Key, panicked error) {
	home := Home(input.GetHome())
	if input == nil {
		home = timer.Home()
	}
	key := NewKey(loopKind, home, fmt.Sprintf("%020d-%010d", c.now, c.SetAside()))
	for c.state.Get(key) != nil {
		key += "+"
	}
	c.state.Put(key, encode(&recordv1.SetAsideStep{Input: input, Timer: []byte(timer), Panic: summary(panicked)}))
	c.state.keepStep()
}

// summary leaves the stack to the log.
func summary(panicked error) string {
	const longest = 300
	line, _, _ := strings.Cut(strings.TrimPrefix(panicked.Error(), "panic: "), "\n")
	return strings.ToValidUTF8(line[:min(len(line), longest)], "")
}

// setAsideKeys lists the steps that panicked, oldest first.
func (c *Core) setAsideKeys() (keys []Key) {
	for key := range c.state.All(loopKind) {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a, b)) })
	return keys
}

func (c *Core) readSetAside(key Key) (*recordv1.SetAsideStep, error) {
	step := &recordv1.SetAsideStep{}
	if err := proto.Unmarshal(c.state.Get(key), step); err != nil {
		return nil, fmt.Errorf("reading a step that %s set aside: %w", c.config.Address, err)
	}
	return step, nil
}

// retry runs a step that was set aside. If it panics again it stays.
func (c *Core) retry(key Key) (panicked, err error) {
	step, err := c.readSetAside(key)
	if err != nil {
		return nil, err
	}
	if panicked, err = c.run(step.Input, Key(step.Timer)); panicked != nil || err != nil {
		return panicked, err
	}
	c.state.Delete(key)
	c.state.keepStep()
	return nil, c.runFollowUps()
}

// setAsideID has the partition, so that a command finds it, and then the time, so that ids sort by age within it.
func (c *Core) setAsideID(key Key) string {
	return fmt.Sprintf("%s.%d.%08x%08x", c.config.Address.Service, c.config.Address.Partition, setAsideAt(key)/1e9, uint32(xxhash.Sum64String(string(key))))
}

func setAsideAt(key Key) int64 {
	digits, _, _ := strings.Cut(key.Name(), "-")
	at, _ := strconv.ParseInt(digits, 10, 64) // setAside wrote it.
	return at
}

// AddressOfSetAside returns the partition that has the step of some id, if any has.
func AddressOfSetAside(id string, partitions int) (Address, bool) {
	service, rest, _ := strings.Cut(id, ".")
	number, _, _ := strings.Cut(rest, ".")
	partition, err := strconv.Atoi(number)
	return Address{Service(service), partition}, err == nil && partition >= 0 && partition < partitions && slices.Contains(Services(), Service(service))
}

// loopRequestTag starts every LoopRequest, and no input or query of a service.
var loopRequestTag = protowire.AppendTag(nil, 2047, protowire.BytesType)

// loopRequest returns nil for data that is meant for the machine.
func loopRequest(data []byte) *recordv1.LoopRequest_SetAside {
	if !bytes.HasPrefix(data, loopRequestTag) {
		return nil
	}
	request := &recordv1.LoopRequest{}
	if proto.Unmarshal(data, request) != nil {
		return nil
	}
	return request.SetAside
}

func (c *Core) listSetAside(request *batonv1.ListSetAsideStepsRequest) (proto.Message, error) {
	keys := slices.DeleteFunc(c.setAsideKeys(), func(key Key) bool { return c.setAsideID(key) <= request.GetAfter() })
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Compare(c.setAsideID(a), c.setAsideID(b)) })
	page := &batonv1.ListSetAsideStepsResponse{}
	keys, page.Next = paging.Cut(keys, request.GetLimit(), c.setAsideID)
	for _, key := range keys {
		step, err := c.readSetAside(key)
		if err != nil {
			return nil, err
		}
		page.Steps = append(page.Steps, &batonv1.FailedStep{
			Id: c.setAsideID(key), Service: string(c.config.Address.Service), Time: timestamppb.New(instant(setAsideAt(key))),
			Trigger: c.describe(step), Panic: step.Panic,
		})
	}
	return page, nil
}

func (c *Core) describe(step *recordv1.SetAsideStep) string {
	switch describer, ok := c.machine.(Describer); {
	case step.Input == nil:
		return "a timer, " + strconv.QuoteToASCII(Key(step.Timer).Name())
	case ok:
		return describer.Describe(step.Input.Data)
	}
	return "an input"
}

// resolveSetAside carries out an operator's retry or discard. An error stops the service.
func (c *Core) resolveSetAside(request *batonv1.ResolveSetAsideStepRequest, replyTo string) error {
	keys, outcome := c.setAsideKeys(), &recordv1.SetAsideResolution{}
	at := slices.IndexFunc(keys, func(key Key) bool { return c.setAsideID(key) == request.GetId() })
	switch outcome.Found = at >= 0; {
	case !outcome.Found:
	case request.GetAction() == batonv1.ResolveSetAsideStepRequest_ACTION_DISCARD:
		c.state.Delete(keys[at])
		c.state.keepStep()
	default:
		panicked, err := c.retry(keys[at])
		if err != nil {
			return err
		} else if panicked != nil {
			outcome.Panic = summary(panicked)
		}
	}
	if replyTo != "" {
		c.effects.Replies = append(c.effects.Replies, Reply{replyTo, encode(outcome)})
	}
	return nil
}

// SetAside yields the inputs that have been set aside, for an erasure. Deleting its key discards one.
func (s *Step) SetAside() iter.Seq2[Key, []byte] {
	return func(yield func(Key, []byte) bool) {
		for key := range s.State.All(loopKind) {
			var step recordv1.SetAsideStep
			if s.Load(key, &step); !yield(key, step.Input.GetData()) {
				return
			}
		}
	}
}
