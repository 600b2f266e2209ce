package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/pause"
	"github.com/baton/baton/internal/runtime/machine"
)

const (
	historySubject = "baton.query.history"
	// HistoryPatience is how long AskHistory waits for an answer.
	HistoryPatience = 30 * time.Second
	// historyRestart is how long it waits for a replica to appear.
	historyRestart = time.Second
)

// ErrNoHistory means that no replica of the history service is running.
var ErrNoHistory = errors.New("no history service is running")

// AskHistory queries any one replica of the history service.
func (s *Store) AskHistory(ctx context.Context, query, answer proto.Message) error {
	data, err := proto.Marshal(query)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, HistoryPatience)
	defer cancel()
	replyTo, answered := s.replies.expect()
	defer s.replies.forget(replyTo)
	for began, patience := time.Now(), 5*time.Second; ; {
		if err := s.conn.PublishRequest(historySubject, replyTo, data); err != nil {
			return err
		}
		select {
		case r := <-answered:
			if !r.unowned {
				return r.decode(answer)
			}
		case <-time.After(patience):
			// The replica may have died with the question.
			began, patience = time.Now(), 2*patience
		case <-ctx.Done():
			return fmt.Errorf("%s %w: %w", machine.History, ErrNoAnswer, ctx.Err())
		case <-s.ctx.Done():
			return nats.ErrConnectionClosed
		}
		if time.Since(began) > historyRestart || pause.For(ctx, 50*time.Millisecond) != nil {
			return ErrNoHistory
		}
	}
}

// ServeHistory makes this process one of those that answer AskHistory, until stop is called.
func (s *Store) ServeHistory() (queries <-chan Query, stop func(), err error) {
	asked, stopped := make(chan Query), make(chan struct{})
	subscription, err := s.conn.QueueSubscribe(historySubject, string(machine.History), func(m *nats.Msg) {
		select {
		case asked <- Query{Data: m.Data, ReplyTo: m.Reply}:
		case <-stopped:
		}
	})
	return asked, func() {
		_ = subscription.Unsubscribe() // It fails only on a closed connection, which has the same effect.
		close(stopped)
	}, err
}

// HistoryPermissions cover the history service. It reads the two sinks and the erasures, asks what is running, and writes nothing.
func HistoryPermissions() Permissions {
	p := Permissions{Subscribe: Subjects{Allow: []string{inboxPrefix(machine.History) + ".>", historySubject, replyPrefixOf(machine.History) + ">"}}}
	p.Subscribe.Allow = append(p.Subscribe.Allow, runningSubject(machine.History))
	allow := func(subjects ...string) { p.Publish.Allow = append(p.Publish.Allow, subjects...) }
	allow(serverSettings, flowControl, replyPrefix+">")
	allow(api+"STREAM.INFO.KV_"+bucketName, api+"DIRECT.GET.KV_"+bucketName+".$KV."+bucketName+"."+metadataKey, api+"STREAM.INFO.KV_"+leasesName)
	for _, stream := range []Stream{SinkStream(nil, machine.History), SinkStream(nil, machine.Deliveries), {Name: "KV_" + erasuresName}} {
		allow(stream.toGet()...)
		allow(stream.toFollow())
	}
	allow(querySubject(everyPartition(machine.RuleBroker)), querySubject(everyPartition(machine.Worklist)))
	return p
}
