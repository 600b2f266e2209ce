package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// requestTimeout bounds one exchange with JetStream; whoever asked then tries again or gives up.
	requestTimeout = 5 * time.Second
	// followHeartbeat lets a follower notice, within about two of them, that its server has gone.
	followHeartbeat = 2 * time.Second
	partedHeader    = "Baton-Parts"
)

// jetLog is the real Log.
type jetLog struct {
	conn       *nats.Conn
	connection *connection
	js         jetstream.JetStream
	// push gives ordered consumers that check each heartbeat's sequence. The pulling kind learns
	// of a lost message only from the next one, which on a quiet partition may never come.
	push    nats.JetStreamContext
	streams sync.Map // name -> jetstream.Stream
	// clustered means that a stream may have other copies than the one that answers.
	clustered bool

	guard    *writeGuard
	refusals refusals
}

func newJetLog(conn *nats.Conn, c *connection, guard *writeGuard) (*jetLog, error) {
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		return nil, err
	}
	push, err := conn.JetStream(nats.MaxWait(requestTimeout))
	return &jetLog{conn: conn, connection: c, js: js, push: push, guard: guard, clustered: conn.ConnectedClusterName() != ""}, err
}

// MaxBytes leaves room for headers, and for the base64 in which a single message is fetched.
func (l *jetLog) MaxBytes() int { return int(min(l.conn.MaxPayload(), 1<<20)) * 5 / 8 }

func (l *jetLog) Append(ctx context.Context, m Message, guard *uint64) (uint64, error) {
	reached, err := l.guard.before(ctx, m.Subject)
	if err != nil {
		return 0, err
	}
	ack, err := l.publish(ctx, m, guard)
	if l.refusals.note(m.Subject, err, time.Now()); err != nil {
		return 0, err
	}
	if err := l.guard.after(m.Subject, reached, ack); err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// publish never sets Nats-Msg-Id: a replicated stream would tell a former owner that it succeeded.
func (l *jetLog) publish(ctx context.Context, m Message, guard *uint64) (*jetstream.PubAck, error) {
	msg := &nats.Msg{Subject: m.Subject, Data: m.Data}
	if m.Parted || guard != nil {
		msg.Header = nats.Header{}
	}
	if m.Parted {
		msg.Header.Set(partedHeader, "1")
	}
	if guard != nil {
		msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(*guard, 10))
	}
	ack, err := exchange(ctx, l.connection, m.Subject, func(ctx context.Context) (*jetstream.PubAck, error) { return l.js.PublishMsg(ctx, msg) })
	if hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence) || hasCode(err, jetstream.JSErrCodeStreamWrongLastSequenceConstant) {
		return nil, ErrConflict
	} else if err != nil {
		return nil, fmt.Errorf("writing to %s: %w", m.Subject, err)
	}
	return ack, nil
}

func hasCode(err error, code jetstream.ErrorCode) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && api.ErrorCode == code
}

func (l *jetLog) Last(ctx context.Context, stream, subject string) (Message, error) {
	return l.fetch(ctx, stream, func(ctx context.Context, s jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return s.GetLastMsgForSubject(ctx, subject)
	})
}

func (l *jetLog) From(ctx context.Context, stream, subject string, sequence uint64) (Message, error) {
	m, err := l.fromLeader(ctx, stream, subject, sequence)
	if err == nil && m.Sequence == sequence || err != nil && !errors.Is(err, ErrNotFound) {
		return m, err
	}
	// A leader passes over a message that is damaged in its copy.
	switch other, failure := l.fromOthers(ctx, stream, sequence); {
	case failure == nil && server.SubjectsCollide(other.Subject, subject):
		return other, nil
	case failure != nil && !errors.Is(failure, ErrNotFound):
		return Message{}, failure
	}
	return m, err
}

func (l *jetLog) fromLeader(ctx context.Context, stream, subject string, sequence uint64) (Message, error) {
	return l.fetch(ctx, stream, func(ctx context.Context, s jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return s.GetMsg(ctx, sequence, jetstream.WithGetMsgSubject(subject))
	})
}

func (l *jetLog) fetch(
	ctx context.Context, stream string, get func(context.Context, jetstream.Stream) (*jetstream.RawStreamMsg, error),
) (Message, error) {
	s, err := l.stream(ctx, stream)
	if err != nil {
		return Message{}, err
	}
	m, err := exchange(ctx, l.connection, stream, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return get(ctx, s) })
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return Message{}, ErrNotFound
	} else if err != nil {
		return Message{}, fmt.Errorf("reading %s: %w", stream, err)
	}
	return Message{m.Subject, m.Sequence, m.Time, m.Data, m.Header.Get(partedHeader) != ""}, nil
}

func (l *jetLog) Trim(ctx context.Context, stream string, below uint64) error {
	if below <= 1 {
		return nil // to JetStream, 0 means everything
	}
	if err := l.checkHolds(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	s, err := l.stream(ctx, stream)
	if err != nil {
		return err
	}
	return s.Purge(ctx, jetstream.WithPurgeSequence(below))
}

func (l *jetLog) stream(ctx context.Context, name string) (jetstream.Stream, error) {
	if s, ok := l.streams.Load(name); ok {
		return s.(jetstream.Stream), nil
	}
	s, err := exchange(ctx, l.connection, name, func(ctx context.Context) (jetstream.Stream, error) { return l.js.Stream(ctx, name) })
	if err != nil {
		return nil, fmt.Errorf("finding the stream %s: %w", name, err)
	}
	// The client goes by this copy of the settings. Buckets allow direct gets, which a replica that lags may answer.
	s.CachedInfo().Config.AllowDirect = false
	l.streams.Store(name, s)
	return s, nil
}
