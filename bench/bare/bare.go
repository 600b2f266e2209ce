// Package bare is a yardstick: the writes that a tender needs on JetStream, with no HTTP, tokens, validation, rules,
// timers or state. It runs in the driver's own process.
package bare

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/bench/tender"
)

// event is a request if it names no supplier. Going in it is otherwise a quote, and going out an award.
type event = tender.Quote

type loop struct {
	market *tender.Market
	server *server.Server
	conn   *nats.Conn
	js     jetstream.JetStream
	stop   context.CancelFunc

	published, read, committed, recorded chan []event
	quotes                               map[string][]tender.Quote
	journal                              uint64
}

// Loop starts a server that syncs every write, and the loop on it.
func Loop(m *tender.Market, dir string) (tender.Engine, error) {
	s, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, JetStream: true, StoreDir: dir, SyncAlways: true})
	if err != nil {
		return nil, err
	}
	s.Start()
	ctx, stop := context.WithCancel(m.Context)
	queue := func() chan []event { return make(chan []event, 1<<16) }
	l := &loop{
		market: m, server: s, stop: stop, quotes: map[string][]tender.Quote{},
		published: queue(), read: queue(), committed: queue(), recorded: queue(),
	}
	if err := l.start(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *loop) start(ctx context.Context) (err error) {
	if !l.server.ReadyForConnections(time.Minute) {
		return errors.New("NATS did not start")
	}
	if l.conn, err = nats.Connect("", nats.InProcessServer(l.server)); err != nil {
		return err
	}
	if l.js, err = jetstream.New(l.conn); err != nil {
		return err
	}
	for _, name := range []string{"input", "journal", "inbox", "history"} {
		if _, err := l.js.CreateStream(ctx, jetstream.StreamConfig{Name: name}); err != nil {
			return err
		}
	}
	go l.gather(ctx, l.published, func(events []event) error { return l.write(ctx, "input", events) })
	go l.gather(ctx, l.read, func(events []event) error { return l.commit(ctx, events) })
	go l.gather(ctx, l.committed, func(events []event) error { return l.write(ctx, "inbox", events) })
	go l.gather(ctx, l.recorded, func(events []event) error { return l.write(ctx, "history", events) })
	return errors.Join(l.follow(ctx, "input", func(events []event) { l.read <- events }), l.follow(ctx, "inbox", l.deliver))
}

// gather keeps one write in flight, and gives the next all that has come meanwhile.
func (l *loop) gather(ctx context.Context, queue chan []event, write func([]event) error) {
	for {
		var events []event
		select {
		case first := <-queue:
			events = append(events, first...)
		case <-ctx.Done():
			return
		}
		for len(queue) > 0 {
			events = append(events, <-queue...)
		}
		if err := write(events); err != nil && ctx.Err() == nil {
			l.market.Fail(err)
		}
	}
}

func (l *loop) write(ctx context.Context, stream string, events []event, options ...jetstream.PublishOpt) error {
	data, err := json.Marshal(events)
	if err == nil {
		_, err = l.js.Publish(ctx, stream, data, options...)
	}
	return err
}

func (l *loop) follow(ctx context.Context, stream string, take func([]event)) error {
	consumer, err := l.js.OrderedConsumer(ctx, stream, jetstream.OrderedConsumerConfig{})
	if err != nil {
		return err
	}
	_, err = consumer.Consume(func(message jetstream.Msg) {
		var events []event
		if err := json.Unmarshal(message.Data(), &events); err != nil {
			l.market.Fail(err)
		}
		take(events)
	})
	return err
}

func (l *loop) commit(ctx context.Context, inputs []event) error {
	var outputs []event
	for _, e := range inputs {
		if e.Supplier == "" {
			outputs = append(outputs, e)
		} else if l.quotes[e.ID] = append(l.quotes[e.ID], e); len(l.quotes[e.ID]) == len(tender.Suppliers) {
			outputs = append(outputs, tender.Lowest(l.quotes[e.ID]))
			delete(l.quotes, e.ID)
		}
	}
	if err := l.write(ctx, "journal", outputs, jetstream.WithExpectLastSequencePerSubject(l.journal)); err != nil {
		return err
	}
	l.journal++
	if l.recorded <- append(inputs, outputs...); outputs != nil {
		l.committed <- outputs
	}
	return nil
}

func (l *loop) deliver(events []event) {
	for _, e := range events {
		if e.Supplier != "" {
			l.market.Award(tender.Buyer, e)
			l.market.Award(e.Supplier, e)
			continue
		}
		for _, supplier := range tender.Suppliers {
			l.market.Ask(supplier, e.ID, func(q tender.Quote) error { l.published <- []event{q}; return nil })
		}
	}
}

func (l *loop) Open(_ context.Context, r tender.Request) (func() (tender.Quote, error), error) {
	l.published <- []event{{ID: r.ID}}
	return nil, nil
}

// CPU is nothing, since all of it is the driver's.
func (l *loop) CPU() (time.Duration, error) { return 0, nil }

func (l *loop) Close() error {
	l.stop()
	l.conn.Close()
	l.server.Shutdown()
	l.server.WaitForShutdown()
	return nil
}
