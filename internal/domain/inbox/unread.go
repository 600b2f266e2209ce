package inbox

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// noteRead remembers, until it is stored, that a receiver has been given all before a position.
func (in *Inboxes) noteRead(receiver string, end Position) {
	in.reading.Lock()
	defer in.reading.Unlock()
	if in.read[receiver].Before(end) {
		in.read[receiver] = end
	}
}

func (in *Inboxes) readHere(receiver string) Position {
	in.reading.Lock()
	defer in.reading.Unlock()
	return in.read[receiver]
}

// unread is what follows a position in an inbox.
type unread struct {
	count int
	// oldest is the position of the first such event, and stored is when retention began for it.
	oldest Position
	stored time.Time
	// end is set if there is none. Nothing before it needs to be looked at again.
	end Position
}

func (in *Inboxes) unreadAfter(ctx context.Context, receiver string, read Position) (unread, error) {
	from, err := in.reach(ctx, receiver, read.Sequence)
	if err != nil {
		return unread{}, err
	}
	found := in.index.from(receiver, from)
	for _, sequence := range found.sequences {
		b, err := in.batch(ctx, sequence)
		if errors.Is(err, ErrExpired) {
			continue
		} else if err != nil {
			return unread{}, err
		}
		for passed, i := range b.byReceiver[receiver] {
			if at := (Position{sequence, i + 1}); read.Before(at) && !b.parcels[i].erased() {
				return unread{count: len(b.byReceiver[receiver]) - passed + in.index.count(receiver, sequence+1), oldest: at, stored: b.stored}, nil
			}
		}
	}
	return unread{end: Position{Sequence: found.next}}, nil
}

// observation is what one gateway sees of an inbox.
type observation struct {
	// read is the furthest that any gateway is known to have given the receiver.
	read Position
	unread
	// kept is the first sequence that retention has not removed, and since the last from before the name was registered.
	kept, since uint64
	now         time.Time
	retention   time.Duration
}

// lostLately is for how long an inbox needs attention after it has lost an event.
const lostLately = 24 * time.Hour

// advance returns an inbox's record after an observation.
func advance(before *recordv1.InboxProgress, o observation) *recordv1.InboxProgress {
	after := &recordv1.InboxProgress{Format: machine.Format, Since: o.since, Read: o.read.Stored()}
	if before.GetSince() != o.since {
		before = nil // It is that of an earlier bearer of the name.
	}
	after.Lost = before.GetLost()
	if waited := PositionOf(before.GetWaiting()); o.read.Before(waited) && waited.Sequence < o.kept {
		after.Lost = timestamppb.New(o.now)
	}
	if o.count > 0 {
		after.Waiting, after.Expiring = o.oldest.Stored(), o.now.Sub(o.stored) > o.retention/2
	} else if o.read.Before(o.end) {
		after.Read = o.end.Stored()
	}
	return after
}

func statusOf(service string, p *recordv1.InboxProgress, o observation) *batonv1.InboxStatus {
	status := &batonv1.InboxStatus{Service: service, Unread: uint64(o.count), Expiring: p.GetExpiring(), Lost: p.GetLost()}
	status.LostLately = p.GetLost() != nil && o.now.Sub(p.GetLost().AsTime()) < lostLately
	if o.count > 0 {
		status.Expires = timestamppb.New(o.stored.Add(o.retention))
	}
	return status
}

// longestSilence is how many messages for other receivers a quiet inbox's record may fall behind. A gateway that starts
// has to index them all, to be sure that nothing is unread.
const longestSilence = 10_000

// isWorthStoring passes over a cursor that has only moved past a few of other receivers' events.
func (in *Inboxes) isWorthStoring(receiver string, before, after *recordv1.InboxProgress) bool {
	from, to := PositionOf(before.GetRead()), PositionOf(after.GetRead())
	own := in.index.from(receiver, from.Sequence).sequences
	return from.Before(to) && len(own) > 0 && (Position{Sequence: own[0]}).Before(to) || to.Sequence > from.Sequence+longestSilence ||
		before.GetExpiring() != after.GetExpiring() || !proto.Equal(before.GetWaiting(), after.GetWaiting()) || !proto.Equal(before.GetLost(), after.GetLost())
}
