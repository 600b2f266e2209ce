package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// numbers holds the number of an item, for each other partition or sink.
type numbers map[machine.Address]uint64

func (n numbers) take(counters []*recordv1.JournalCounter) {
	for _, c := range counters {
		n[addressOf(c.Service, c.Partition)] = c.Last
	}
}

func addressOf(service string, partition uint32) machine.Address {
	return machine.Address{Service: machine.Service(service), Partition: int(partition)}
}

// survey is what a partition's streams say of its exchange with the others.
type survey struct {
	address        machine.Address
	input, journal Stream
	head           Commit
	// broken means that the journal cannot be replayed. The numbers then mean nothing.
	broken bool
	// arrived is the last item from each source that is handled or waits in the input.
	arrived numbers
	// sent is the last item for each destination that is committed, and relayed the last that is known to have been stored there.
	sent, relayed numbers
}

func (in *inspection) survey(ctx context.Context, a machine.Address) (*survey, error) {
	p := &survey{address: a, input: InputStream(in.log, a), journal: JournalStream(in.log, a), arrived: numbers{}, sent: numbers{}, relayed: numbers{}}
	before, err := in.Extent(ctx, p.journal)
	if err != nil {
		return nil, err
	}
	// The input is read before the journal, since what is trimmed from the one is in the other by then.
	waiting, at := numbers{}, numbers{}
	if p.head, err = p.journal.Head(ctx); err == nil {
		err = in.scan(ctx, p.input, p.head.GetCursor(), func(m Message) {
			var batch recordv1.StreamBatch
			if Decode(m, &batch) != nil || batch.Service == "" || len(batch.Items) == 0 {
				return
			}
			if source, last := addressOf(batch.Service, batch.Partition), batch.First+uint64(len(batch.Items))-1; last >= waiting[source] {
				waiting[source], at[source] = last, m.Sequence
			}
		})
	}
	if err == nil {
		p.head, err = p.journal.Head(ctx)
	}
	if err == nil {
		_, err = p.journal.Replay(ctx, p.head, Detail{OutputsAfter: p.head.GetRelayed()}, p.take)
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrDamaged) {
		p.broken = true
		var now Extent
		if now, err = in.Extent(ctx, p.journal); err == nil && now.First != before.First {
			err = fmt.Errorf("%s was trimmed while it was being read", p.journal.Name)
		}
	}
	for source, last := range waiting {
		if at[source] > p.head.GetCursor() {
			p.arrived[source] = max(p.arrived[source], last)
		}
	}
	for to, last := range p.sent {
		if _, behind := p.relayed[to]; !behind {
			p.relayed[to] = last
		}
	}
	return p, err
}

func (p *survey) take(c Commit) error {
	for _, output := range c.Outputs {
		to := addressOf(output.Service, output.Partition)
		if _, behind := p.relayed[to]; !behind && c.Sequence > p.head.Relayed {
			p.relayed[to] = output.First - 1
		}
	}
	if !c.InSnapshot {
		p.arrived.take(c.Received)
		p.sent.take(c.Sent)
	}
	return nil
}

// surveyAgain is for a partition that seems behind another, which may only have been read later.
func (in *inspection) surveyAgain(ctx context.Context, p *survey) (*survey, error) {
	info, err := in.streamInfo(ctx, p.input.Name)
	if err != nil {
		return nil, err
	}
	later := &inspection{Store: in.Store, infos: map[string]*jetstream.StreamInfo{p.input.Name: info}}
	return later.survey(ctx, p.address)
}
