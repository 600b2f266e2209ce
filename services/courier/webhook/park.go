package webhook

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/telemetry"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/courier/sending"
)

// park keeps an event for operators, and tells its sender. The record is written last, so that it shows all is done.
func (h *hook) park(ctx context.Context, j sending.Job, r sending.Result) error {
	service, at, p, event := h.service, j.At, j.Parcel, j.Parcel.GetEvent()
	if _, revision, err := h.Records.Parked(ctx, service, at); err != nil || revision != 0 {
		return err
	}
	if err := h.CheckNotErased(ctx, at); err != nil {
		return err
	}
	content := &recordv1.ParkedContent{Format: machine.Format, Delivery: &recordv1.Delivery{Event: event, Time: p.GetTime(), Id: p.GetId()}, Trace: p.Trace}
	// One that is too large for a record can be sent again for as long as the stream has it.
	if proto.Size(content) <= h.Store.Log().MaxBytes() {
		if err := h.Records.KeepContent(ctx, service, at, content); err != nil {
			return err
		}
	}
	if err := h.bounce(telemetry.Continue(ctx, p.Trace), event, r.Status); err != nil {
		return err
	}
	return h.Records.Park(ctx, service, at, p, j.Attempts, r.Failure)
}

// bounce gives no detail, since rules may pass the reason on to another company.
func (h *hook) bounce(ctx context.Context, event *batonv1.Event, status int) error {
	if h.Directory.Service(event.GetSender()) == nil {
		return nil // An activity's outcome is from Baton itself.
	}
	undeliverable := &recordv1.Undeliverable{Event: event, Receiver: h.service, Reason: "the webhook of " + h.service + " did not take it", Status: uint32(status)}
	return h.TellRuleBroker(ctx, event, &recordv1.RuleBrokerInput{Input: &recordv1.RuleBrokerInput_Undeliverable{Undeliverable: undeliverable}})
}
