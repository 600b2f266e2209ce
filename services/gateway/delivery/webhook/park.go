package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/directory"
	"github.com/baton/baton/internal/machine"
	"github.com/baton/baton/internal/telemetry"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/delivery"
)

// park keeps an event for operators, and tells its sender. The record is written last, so that it shows all is done.
func (w *Webhooks) park(ctx context.Context, service string, at position, p delivery.Parcel, attempts int, reason string) error {
	key, event := eventKey(parkedKind, service, at), p.GetEvent()
	if revision, err := w.records.read(ctx, key, &batonv1.ParkedRecord{}); err != nil || revision != 0 {
		return err
	}
	content := &batonv1.ParkedContent{Format: machine.Format, Delivery: &batonv1.Delivery{Event: event, Time: p.GetTime()}, Trace: p.Trace}
	// One that is too large for a record can be sent again for as long as the stream has it.
	if proto.Size(content) <= w.Store.Log().MaxBytes() {
		if err := w.records.write(ctx, eventKey(contentKind, service, at), content); err != nil {
			return err
		}
	}
	if err := w.bounce(telemetry.Continue(ctx, p.Trace), service, event); err != nil {
		return err
	}
	return w.records.write(ctx, key, &batonv1.ParkedRecord{Format: machine.Format, Event: &batonv1.ParkedEvent{
		Id: w.Inboxes.ID(at), Service: service, Type: event.GetType(), Sender: event.GetSender(), Ref: directory.Ref(event),
		Correlation: event.GetCorrelation(), Sent: p.GetTime(), Parked: timestamppb.Now(), Attempts: uint32(attempts), Reason: reason,
	}})
}

// bounce gives no detail, since rules may pass the reason on to another company.
func (w *Webhooks) bounce(ctx context.Context, service string, event *batonv1.Event) error {
	if w.Directory.Service(event.GetSender()) == nil {
		return nil // An activity's outcome is from Baton itself.
	}
	undeliverable := &batonv1.Undeliverable{Event: event, Receiver: service, Reason: fmt.Sprintf("the webhook of %s did not take it", service)}
	input := &batonv1.RuleBrokerInput{Revision: w.Directory.Revision(), Input: &batonv1.RuleBrokerInput_Undeliverable{Undeliverable: undeliverable}}
	return w.Store.Submit(ctx, machine.RuleBroker, machine.HomeOf(cmp.Or(event.GetCorrelation(), directory.Ref(event))), input)
}

// wasForAnother reports whether an event was sent to an earlier bearer of a service's name, which may be another company.
func (w *Webhooks) wasForAnother(service string, at position) bool {
	return at.Sequence <= w.Directory.InboxAfter(service)
}

// unpark removes the content first, so that a crash leaves nothing that cannot be listed.
func (w *Webhooks) unpark(ctx context.Context, service string, at position) error {
	if err := w.records.Delete(ctx, eventKey(contentKind, service, at)); err != nil {
		return err
	}
	return w.records.Delete(ctx, eventKey(parkedKind, service, at))
}

// parkedAfter returns the oldest of a service's parked events after a position, and holds no more than twice that many.
func (w *Webhooks) parkedAfter(ctx context.Context, service string, after position, limit int) ([]position, error) {
	var found []position
	keepOldest := func() {
		slices.SortFunc(found, position.Compare)
		found = slices.Compact(found)
		found = found[:min(len(found), limit)]
	}
	err := w.records.scan(ctx, keyOf(parkedKind, service, "*"), func(key string) {
		if at := eventOf(key); after.Before(at) {
			if found = append(found, at); len(found) > 2*limit {
				keepOldest()
			}
		}
	})
	keepOldest()
	return found, err
}

// eachParked visits all of a service's parked events, oldest first.
func (w *Webhooks) eachParked(ctx context.Context, service string, visit func(position) error) error {
	const atOnce = 50_000
	for after := (position{}); ; {
		page, err := w.parkedAfter(ctx, service, after, atOnce)
		if err != nil {
			return err
		}
		for _, after = range page {
			if err := visit(after); err != nil {
				return err
			}
		}
		if len(page) < atOnce {
			return nil
		}
	}
}
