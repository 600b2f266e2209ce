package erase

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/inbox"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// What one query names fits in one message.
const (
	idsAtOnce   = 10_000
	namesAtOnce = 1000
)

// search shows a finding what the store has, until that adds nothing more. It reads the streams themselves: the history
// service knows no values of deliveries or of bounced events, and would miss them.
type search struct {
	*Eraser
	*finding
	// read is how far each sink has been searched by earlier runs.
	read map[machine.Service]uint64
}

// run goes on from where the last run ended.
func (s *search) run(ctx context.Context) error {
	// What is on its way between the services is in neither. A cancellation takes three hops to reach history.
	for range 3 {
		if err := s.Store.Settle(ctx, machine.RuleBroker, machine.Worklist); err != nil {
			return err
		}
	}
	until := map[machine.Service]uint64{}
	for _, sink := range []machine.Service{machine.History, machine.Deliveries} {
		extent, err := s.Store.Extent(ctx, store.SinkStream(nil, sink))
		if until[sink] = extent.Last; err != nil {
			return err
		}
	}
	for again := true; again; again = s.endPass() {
		s.beginPass()
		if err := s.pass(ctx, until); err != nil {
			return err
		}
	}
	s.read = until
	s.close()
	return nil
}

func (s *search) pass(ctx context.Context, until map[machine.Service]uint64) error {
	if err := s.readSink(ctx, machine.History, until[machine.History], s.historyItem); err != nil || s.user != "" {
		return err
	}
	if err := s.readSink(ctx, machine.Deliveries, until[machine.Deliveries], s.delivery); err != nil {
		return err
	}
	if err := s.readParked(ctx); err != nil {
		return err
	}
	return s.askPartitions(ctx)
}

func (s *search) readSink(ctx context.Context, sink machine.Service, until uint64, visit func(machine.Service, place, []byte)) error {
	for batch, err := range s.Store.Sink(sink).Read(ctx, s.read[sink]) {
		if err != nil || batch.Sequence > until {
			return err
		}
		for i, item := range batch.Items {
			if len(item.Data) > 0 {
				visit(batch.Source.Service, place{batch.Sequence, i}, item.Data)
			}
		}
	}
	return nil
}

func (s *search) historyItem(source machine.Service, at place, data []byte) {
	var ofInstance batonv1.InstanceEntry
	var ofActivity batonv1.ActivityEntry
	switch {
	case s.user != "" && !bytes.Contains(data, []byte(s.user)):
	case source == machine.RuleBroker && proto.Unmarshal(data, &ofInstance) == nil:
		s.instanceEntry(at, &ofInstance, data)
	case source == machine.Worklist && proto.Unmarshal(data, &ofActivity) == nil:
		s.activityEntry(at, &ofActivity, data)
	}
}

func (s *search) delivery(_ machine.Service, at place, data []byte) {
	var delivery recordv1.Delivery
	if proto.Unmarshal(data, &delivery) == nil && delivery.Event != nil {
		s.stray(stray{delivery.Event, data, func() { s.deliveries[at] = nil }})
	}
}

func (s *search) readParked(ctx context.Context) error {
	counts, err := s.Parked.CountParked(ctx)
	for service := range counts {
		if err == nil {
			err = s.Parked.EachParked(ctx, service, func(at inbox.Position) error { return s.parkedEvent(ctx, service, at) })
		}
	}
	return err
}

func (s *search) parkedEvent(ctx context.Context, service string, at inbox.Position) error {
	parcel, err := s.Parked.Content(ctx, service, at)
	event := parcel.GetEvent()
	if errors.Is(err, inbox.ErrExpired) || errors.Is(err, inbox.ErrErased) {
		// It was too large to be copied, so only what its listing shows is left.
		var listed *recordv1.ParkedRecord
		listed, _, err = s.Parked.Parked(ctx, service, at)
		sender, id, _ := strings.Cut(listed.GetEvent().GetRef(), "/")
		event = &batonv1.Event{Sender: sender, Id: id, Correlation: listed.GetEvent().GetCorrelation()}
	}
	if err == nil {
		s.stray(stray{event, event.GetData(), func() { s.parked[parkedEvent{service, at}] = true }})
	}
	return err
}

func (s *search) askPartitions(ctx context.Context) error {
	var queries []*recordv1.ErasureQuery
	if !s.closed {
		queries = append(queries, &recordv1.ErasureQuery{Correlation: s.subject.Correlation, Where: s.subject.Where})
	}
	for ids := range slices.Chunk(s.instances.sorted(), idsAtOnce) {
		queries = append(queries, &recordv1.ErasureQuery{Instances: ids})
	}
	for ids := range slices.Chunk(s.activities.sorted(), idsAtOnce) {
		queries = append(queries, &recordv1.ErasureQuery{Activities: ids})
	}
	for names := range slices.Chunk(s.names.sorted(), namesAtOnce) {
		queries = append(queries, &recordv1.ErasureQuery{Names: names})
	}
	for _, q := range queries {
		err := s.ask(ctx, machine.RuleBroker, &recordv1.RuleBrokerQuery{Query: &recordv1.RuleBrokerQuery_Erasable{Erasable: q}})
		if err == nil && q.Names == nil {
			err = s.ask(ctx, machine.Worklist, &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_Erasable{Erasable: q}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) ask(ctx context.Context, service machine.Service, query proto.Message) error {
	answers, err := store.AskAll[recordv1.ErasureAnswer](ctx, s.Store, service, query)
	for _, answer := range answers {
		s.partition(answer)
	}
	return err
}

// record returns what has been found, as it is stored.
func (s *search) record(ctx context.Context) (_ *recordv1.Erasure, err error) {
	record := &recordv1.Erasure{
		Format: machine.Format, Id: rand.Text()[:16], Time: time.Now().UnixNano(), History: itemsAt(s.history), Deliveries: itemsAt(s.deliveries),
		Instances: s.instances.sorted(), Activities: s.activities.sorted(), KeptInstances: s.touched.without(s.instances), Files: s.files.without(s.inUse),
	}
	for p := range s.parked {
		record.Parked = append(record.Parked, &recordv1.Erasure_Parked{Service: p.service, Sequence: p.at.Sequence, Passed: uint32(p.at.Passed)})
	}
	if s.user == "" {
		record.Audit, err = s.Trail.Find(ctx, s.mentionedIn)
	}
	return record, err
}

func itemsAt(places map[place][]uint32) (items []*recordv1.Erasure_Item) {
	for at, ranks := range places {
		items = append(items, &recordv1.Erasure_Item{Sequence: at.sequence, Index: uint32(at.index), Ranks: ranks})
	}
	slices.SortFunc(items, func(a, b *recordv1.Erasure_Item) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Index, b.Index))
	})
	return items
}
