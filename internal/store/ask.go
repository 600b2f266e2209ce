package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	// answerTimeout bounds a Call or an Ask whose context has no earlier deadline.
	answerTimeout = 20 * time.Second
	// askAgainAfter is the first wait for an owner that may have died with the question.
	askAgainAfter = time.Second
	afterHeader   = "Baton-After"
)

// ErrNoAnswer means that a partition did not answer in time. After a Call, the input may still take effect.
var ErrNoAnswer = errors.New("did not answer in time")

// QueryError is the error that a machine's Query returned.
type QueryError string

func (e QueryError) Error() string { return string(e) }

// Call is Submit, and then waits for the machine's Reply, which comes only after its commit.
func (s *Store) Call(ctx context.Context, to machine.Service, home machine.Home, input, answer proto.Message) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	replyTo, answered := s.replies.expect()
	defer s.replies.forget(replyTo)
	address := s.address(to, home)
	if err := s.submit(ctx, address, input, &batonv1.StreamItem{Home: new(uint32(home)), ReplyTo: replyTo}); err != nil {
		return err
	}
	select {
	case r := <-answered:
		return r.decode(answer)
	case <-ctx.Done():
		return fmt.Errorf("%s %w: %w", address, ErrNoAnswer, ctx.Err())
	case <-s.ctx.Done():
		return nats.ErrConnectionClosed
	}
}

// Ask queries the partition where home lives, waiting out a change of owner. The answer reflects
// only what is committed, and all that this Store had submitted to that partition before.
func (s *Store) Ask(ctx context.Context, to machine.Service, home machine.Home, query, answer proto.Message) error {
	return s.ask(ctx, s.address(to, home), query, answer)
}

// AskAll is Ask of every partition at once: AskAll[batonv1.Lists](ctx, s, machine.Worklist, query).
func AskAll[T any, P interface {
	*T
	proto.Message
}](ctx context.Context, s *Store, to machine.Service, query proto.Message) ([]P, error) {
	answers := make([]P, s.Partitions())
	group, ctx := errgroup.WithContext(ctx)
	for partition := range answers {
		answers[partition] = new(T)
		group.Go(func() error {
			return s.ask(ctx, machine.Address{Service: to, Partition: partition}, query, answers[partition])
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return answers, nil
}

func (s *Store) ask(ctx context.Context, to machine.Address, query, answer proto.Message) error {
	in, err := s.inlet(to)
	if err != nil {
		return err
	}
	data, err := proto.Marshal(query)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	replyTo, answered := s.replies.expect()
	defer s.replies.forget(replyTo)
	request := &nats.Msg{
		Subject: querySubject(to), Reply: replyTo, Data: data,
		Header: nats.Header{afterHeader: {strconv.FormatUint(in.last.Load(), 10)}},
	}
	again := time.NewTimer(askAgainAfter)
	defer again.Stop()
	for patience, send := askAgainAfter, true; ; {
		if send {
			if err := s.conn.PublishMsg(request); errors.Is(err, nats.ErrMaxPayload) {
				return fmt.Errorf("a query of %d bytes is too large", len(data))
			}
			again.Reset(patience)
		}
		select {
		case r := <-answered:
			if !r.unowned {
				return r.decode(answer)
			}
			again.Reset(20 * time.Millisecond)
			patience, send = askAgainAfter/2, false
		case <-again.C:
			patience, send = patience*2, true
		case <-ctx.Done():
			return fmt.Errorf("%s %w: %w", to, ErrNoAnswer, ctx.Err())
		case <-s.ctx.Done():
			return nats.ErrConnectionClosed
		}
	}
}

// Query is a question that has reached a partition's owner. Store.Reply answers it.
type Query struct {
	Data    []byte
	ReplyTo string
	After   uint64 // the asker has written the input up to here, and must see its effect
}

// Serve makes this process the one that answers for a partition, until stop is called.
// cursor tells how far its input is handled. Both functions are called from other goroutines.
func (s *Store) Serve(a machine.Address, ask func(Query), cursor func() uint64) (stop func(), err error) {
	queries, err := s.conn.Subscribe(querySubject(a), func(m *nats.Msg) {
		after, _ := strconv.ParseUint(m.Header.Get(afterHeader), 10, 64)
		ask(Query{m.Data, m.Reply, after})
	})
	if err != nil {
		return nil, err
	}
	cursors, err := s.conn.Subscribe(cursorSubject(a), func(m *nats.Msg) {
		_ = m.Respond(strconv.AppendUint(nil, cursor(), 10)) // the asker has a fallback
	})
	if err != nil {
		return nil, errors.Join(err, queries.Unsubscribe())
	}
	// Unsubscribing fails only on a closed connection, which has the same effect.
	return func() { _, _ = queries.Unsubscribe(), cursors.Unsubscribe() }, nil
}

func querySubject(a machine.Address) string  { return "baton.query." + tokens(a) }
func cursorSubject(a machine.Address) string { return "baton.cursor." + tokens(a) }
