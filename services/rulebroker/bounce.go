package rulebroker

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/directory"
	"github.com/baton/baton/internal/evie/run"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// untaken holds or bounces an event that no rule took.
func (b *broker) untaken(s *machine.Step, service string, offered run.Offered) {
	event := offered.Event
	if b.hold(s, service, event) {
		return
	}
	b.refuse(s, service, event, whyUntaken(service, offered), explain(offered.Misses))
}

// whyUntaken is for the sender, who may be another company, so it shows nothing of the rules.
func whyUntaken(service string, offered run.Offered) string {
	name, correlation := offered.Event.Type.Name.Local, offered.Event.Correlation
	switch {
	case len(offered.Misses) > 0:
		return fmt.Sprintf("%s waits for %s, but not for this one", service, name)
	case correlation == "":
		return fmt.Sprintf("nothing at %s waits for %s with no correlation", service, name)
	}
	return fmt.Sprintf("nothing at %s waits for %s with the correlation %q", service, name, correlation)
}

// explain is for operators.
func explain(misses []run.Miss) string {
	var why strings.Builder
	for _, miss := range misses {
		what := "its where is false"
		if miss.BySender {
			what = "it waits for another sender"
		}
		fmt.Fprintf(&why, "; %s: %s", miss.Position, what)
	}
	return why.String()
}

// refuse bounces an event that was offered to the rules. An activity's event is only recorded.
func (b *broker) refuse(s *machine.Step, service string, event *value.Event, reason, detail string) {
	if _, ok := event.Sender.(value.Activity); ok {
		drop(s, service, forWire(event), reason+detail)
		return
	}
	b.bounce(s, service, forWire(event), reason, detail)
}

// bounce tells an event's sender that the receiver did not take it. Only the history gets the detail.
func (b *broker) bounce(s *machine.Step, receiver string, event *batonv1.Event, reason, detail string) {
	if event.Sender == receiver || event.Type == types.Bounce.Name.String() {
		drop(s, receiver, event, reason+detail)
		return
	}
	s.Count("baton.bounces", 1)
	record(s, &batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_BOUNCED, Service: receiver, Event: event, Detail: reason + detail})

	ref := directory.Ref(event)
	bounce, err := value.NewEvent(types.Bounce, []value.Field{
		{Name: "type", Value: b.forRules(event, s.Now).Type.Name.Local}, {Name: "ref", Value: ref}, {Name: "reason", Value: reason},
	})
	if err != nil {
		panic(err) // The fields are Bounce's own.
	}
	bounce.Sender, bounce.Correlation = value.Service(receiver), cmp.Or(event.Correlation, ref)
	bounce.ID = b.engine.NewID(machine.Home(s.Partition)) // Any home of this partition makes it unique.
	b.dispatch(s, forWire(bounce), []string{event.Sender})
}

func drop(s *machine.Step, service string, event *batonv1.Event, why string) {
	record(s, &batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_DROPPED, Service: service, Event: event, Detail: why})
}

// undeliverable bounces an event that a gateway has given up on. One that crashes meanwhile says so twice.
func (b *broker) undeliverable(s *machine.Step, u *batonv1.Undeliverable) {
	// No name has a slash, so this is never taken for the event's publication.
	if again, _ := b.noteID(s, u.Event, "/"+u.Receiver); !again {
		b.bounce(s, u.Receiver, u.Event, u.Reason, "")
	}
}
