package sandbox

import (
	"cmp"
	"fmt"

	"github.com/baton/baton/internal/domain/admit"
	"github.com/baton/baton/internal/domain/call"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/mapping"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// CallOf returns the call that an event to a service is, or nil.
func (b *Baton) CallOf(service string, event *batonv1.Event) *call.Call {
	if s := b.view.Service(service); s != nil {
		return s.Calls.For(b.view.Catalog().Messages[event.GetType()])
	}
	return nil
}

// GiveUp ends a delivery as a courier does whose last attempt has failed. The status is 0 for no response, and
// the reason is empty for the usual one.
func (b *Baton) GiveUp(service string, event *batonv1.Event, status int, reason string) error {
	if b.CallOf(service, event) != nil && reason == "" {
		return b.endCall(&recordv1.CallReport{Event: event, Receiver: service, Attempt: &batonv1.CallAttempt{Status: uint32(status), Failure: "it failed"}})
	}
	reason = cmp.Or(reason, fmt.Sprintf("the webhook of %s did not take it", service))
	undeliverable := &recordv1.Undeliverable{Event: event, Receiver: service, Status: uint32(status), Reason: reason}
	return b.tell(event, &recordv1.RuleBrokerInput{Input: &recordv1.RuleBrokerInput_Undeliverable{Undeliverable: undeliverable}})
}

// Answer ends a call with a response whose status is among its answers.
func (b *Baton) Answer(service string, event *batonv1.Event, status int, body []byte) (err error) {
	c := b.CallOf(service, event)
	report := &recordv1.CallReport{Event: event, Receiver: service, Attempt: &batonv1.CallAttempt{Status: uint32(status)}}
	if message, _ := c.Answer(status); message != nil {
		id := call.ID(cmp.Or(event.GetSend(), directory.Ref(event)), service)
		response := admit.Response{Service: service, Call: c, ID: id, To: event, Message: message, Document: mapping.Document{Body: body}}
		if report.Answer, err = admit.Answer(b.view, b.options.Limits, response); err != nil {
			return err
		}
	}
	return b.endCall(report)
}

func (b *Baton) endCall(report *recordv1.CallReport) error {
	report.Last, report.Attempt.Number = true, 1
	return b.tell(report.Event, &recordv1.RuleBrokerInput{Input: &recordv1.RuleBrokerInput_Called{Called: report}})
}

func (b *Baton) tell(about *batonv1.Event, input *recordv1.RuleBrokerInput) error {
	b.driver.Submit(machine.RuleBroker, machine.HomeOf(cmp.Or(about.GetCorrelation(), directory.Ref(about))), input)
	return b.Settle()
}
