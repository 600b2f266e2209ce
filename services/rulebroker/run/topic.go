package run

import (
	"iter"

	"github.com/cespare/xxhash/v2"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
)

// Topic is a hash of what a receive listens for: an activity, or a message type under one correlation or under any.
// It only narrows the search, so a collision costs time and nothing else.
type Topic uint64

func topicOf(service string, m *types.Message, correlation, activity string) Topic {
	var d xxhash.Digest
	d.Reset()
	parts := [...]string{service, "/", activity, "/", ""}
	if activity == "" {
		parts[2], parts[4] = m.Name.String(), correlation
	}
	for _, part := range parts {
		_, _ = d.WriteString(part)
	}
	return Topic(d.Sum64())
}

// ServiceTopic stands for all the topics of a service.
func ServiceTopic(service string) Topic { return Topic(xxhash.Sum64String(service)) }

// Topics returns every topic under which a rule of a service could be waiting for an event.
func Topics(service string, event *value.Event) []Topic {
	topics := make([]Topic, 0, 4)
	if activity, ok := event.Sender.(value.Activity); ok {
		topics = append(topics, topicOf(service, nil, "", string(activity)))
	}
	for m := event.Type; m != nil; m = m.Base {
		topics = append(topics, topicOf(service, m, "", ""))
		if event.Correlation != "" {
			topics = append(topics, topicOf(service, m, event.Correlation, ""))
		}
	}
	return topics
}

// topicIndex finds the instances that listen on a topic. Most topics have one process instance, which then costs
// no map of its own.
type topicIndex struct {
	one  map[Topic]handle
	many map[Topic]map[machine.Key]struct{}
}

func newTopicIndex(size int) topicIndex {
	return topicIndex{make(map[Topic]handle, size), map[Topic]map[machine.Key]struct{}{}}
}

func (x topicIndex) add(topic Topic, key machine.Key) {
	if set := x.many[topic]; set != nil {
		set[key] = struct{}{}
		return
	}
	other, taken := x.one[topic]
	if IsInstance(key) && (!taken || other == handleOf(key)) {
		x.one[topic] = handleOf(key)
		return
	}
	x.many[topic] = map[machine.Key]struct{}{key: {}}
	if taken {
		delete(x.one, topic)
		x.many[topic][other.key()] = struct{}{}
	}
}

func (x topicIndex) remove(topic Topic, key machine.Key) {
	if IsInstance(key) && x.one[topic] == handleOf(key) {
		delete(x.one, topic)
	}
	if set := x.many[topic]; set != nil {
		if delete(set, key); len(set) == 0 {
			delete(x.many, topic)
		}
	}
}

// instances yields them in no order.
func (x topicIndex) instances(topic Topic) iter.Seq[machine.Key] {
	return func(yield func(machine.Key) bool) {
		if only, ok := x.one[topic]; ok {
			yield(only.key())
			return
		}
		for key := range x.many[topic] {
			if !yield(key) {
				return
			}
		}
	}
}

type subscription struct {
	topic Topic
	key   machine.Key
}

func (in *instance) addListener(o *operand) {
	o.topic = topicOf(in.header.Service, o.Receive.Message, o.correlation, o.activity)
	o.listening, o.place = true, len(in.listeners[o.topic])
	in.listeners[o.topic] = append(in.listeners[o.topic], o)
}

// listen adds to the index at once, for the step's own sends to self. Entries leave it only once the step is over.
func (s *step) listen(o *operand) {
	in := o.node.in
	in.addListener(o)
	if o.place == 0 {
		s.engine.topics.add(o.topic, in.key)
		s.subscriptions = append(s.subscriptions, subscription{o.topic, in.key})
	}
}

func (s *step) stopListening(o *operand) {
	in := o.node.in
	others := in.listeners[o.topic]
	last := others[len(others)-1]
	others[o.place], last.place = last, o.place
	if len(others) > 1 {
		in.listeners[o.topic] = others[:len(others)-1]
		return
	}
	delete(in.listeners, o.topic)
	s.subscriptions = append(s.subscriptions, subscription{o.topic, in.key})
}

// sweep takes from the indexes what the step, saved or dropped, has left without a listener or an instance.
func (s *step) sweep() {
	for _, sub := range s.subscriptions {
		if in := s.engine.find(sub.key); in == nil || in.listeners[sub.topic] == nil {
			s.engine.topics.remove(sub.topic, sub.key)
		}
	}
	for _, ref := range s.refs {
		if s.engine.find(ref.key) == nil {
			s.engine.refs.remove(ref.topic, ref.key)
		}
	}
}
