package store

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// leaderReads reads a bucket or an object store without missing what has been acknowledged. The NATS client would
// let any replica answer, and one that lags says that a fresh key is missing, or ends a listing early.
type leaderReads struct {
	log    *jetLog
	name   string
	stream jetstream.Stream
}

func (l *jetLog) leaderReads(ctx context.Context, name string) (leaderReads, error) {
	stream, err := l.stream(ctx, name)
	return leaderReads{l, name, stream}, err
}

// last returns the last message of a subject, or ErrNotFound.
func (r leaderReads) last(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	return r.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return r.stream.GetLastMsgForSubject(ctx, subject)
	})
}

// next returns the first message of a subject after a sequence, or ErrNotFound.
func (r leaderReads) next(ctx context.Context, subject string, after uint64) (*jetstream.RawStreamMsg, error) {
	return r.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return r.stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(subject))
	})
}

func (r leaderReads) get(ctx context.Context, request func(context.Context) (*jetstream.RawStreamMsg, error)) (*jetstream.RawStreamMsg, error) {
	m, err := exchange(ctx, r.log.connection, r.name, request)
	if errors.Is(err, jetstream.ErrMsgNotFound) && r.log.clustered {
		// A leader that is cut off lacks all that its successor has stored.
		if _, err := r.log.streamInfo(ctx, r.name); err != nil {
			return nil, err
		}
		m, err = exchange(ctx, r.log.connection, r.name, request)
	}
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, ErrNotFound
	}
	return m, err
}

// singleReads is how many messages a scan fetches one by one before a consumer is worth its making.
const singleReads = 64

// scan visits the messages that match a subject after a sequence, in order, and returns the last one's sequence.
// Only the leader decides where they end. A subject that is rewritten meanwhile may be visited twice.
func (r leaderReads) scan(ctx context.Context, subject string, after uint64, visit func(*jetstream.RawStreamMsg) error) (uint64, error) {
	step := func(m *jetstream.RawStreamMsg) error {
		after = m.Sequence
		return visit(m)
	}
	for n := 1; ; n++ {
		m, err := r.next(ctx, subject, after)
		if errors.Is(err, ErrNotFound) {
			return after, nil
		}
		if err == nil {
			err = step(m)
		}
		if err == nil && n%singleReads == 0 {
			err = r.readAhead(ctx, subject, after, step)
		}
		if err != nil {
			return after, err
		}
	}
}

// readAhead visits as much as some replica gives at once, which may be less than there is.
func (r leaderReads) readAhead(ctx context.Context, subject string, after uint64, visit func(*jetstream.RawStreamMsg) error) error {
	sub, err := r.log.push.SubscribeSync(subject, nats.BindStream(r.name), nats.OrderedConsumer(), nats.StartSequence(after+1))
	if err != nil {
		return err
	}
	defer func() { go sub.Unsubscribe() }() //nolint:errcheck // the server drops an unused consumer anyway
	for more := true; more; {
		brief, cancel := context.WithTimeout(ctx, time.Second/4)
		m, err := sub.NextMsgWithContext(brief)
		if cancel(); err != nil {
			return ctx.Err() // Short of that, the leader gives the rest.
		}
		meta, err := m.Metadata()
		if err != nil {
			return err
		}
		if more = meta.NumPending > 0; meta.Sequence.Stream <= after {
			continue // A replica that lags may start too early.
		}
		after = meta.Sequence.Stream
		if err := visit(&jetstream.RawStreamMsg{Subject: m.Subject, Sequence: after, Header: m.Header, Data: m.Data, Time: meta.Timestamp}); err != nil {
			return err
		}
	}
	return nil
}
