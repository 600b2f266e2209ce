package backup

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// cut is a commit of each partition, such that none has taken an item that another has yet to send.
type cut struct {
	partitions []*place
	byAddress  map[machine.Address]*place
}

// place is where the cut passes through one partition.
type place struct {
	address machine.Address
	journal store.Stream
	// accepted is the end of the input just before the cut. What gateways wrote later may answer something after it.
	accepted uint64
	head     store.Commit
	// relayed is the commit up to which all outputs are in their destinations' streams, and unrelayed has the rest.
	relayed        uint64
	unrelayed      []store.Commit
	received, sent map[machine.Address]uint64
}

func address(service string, partition uint32) machine.Address {
	return machine.Address{Service: machine.Service(service), Partition: int(partition)}
}

// copyJournals copies each journal up to its head. Those were not read at one instant, so it then goes on, a commit at
// a time, in any that lacks the sending of an item that another has taken. That ends, for it only adds causes of what
// had happened when the last head was read.
func (t *taking) copyJournals(ctx context.Context, c *cut) (err error) {
	for _, p := range c.partitions {
		if err := t.copyJournal(ctx, p); err != nil {
			return fmt.Errorf("copying the journal of %s: %w", p.address, err)
		}
	}
	for p := c.behind(); p != nil; p = c.behind() {
		if p.head, err = p.journal.NextCommit(ctx, p.head.Sequence); err == nil {
			err = t.copyCommit(p, p.head)
		}
		if err != nil {
			return fmt.Errorf("copying the journal of %s: %w", p.address, err)
		}
	}
	return nil
}

func (t *taking) findHeads(ctx context.Context) (*cut, error) {
	c := &cut{byAddress: map[machine.Address]*place{}}
	var inputs, heads errgroup.Group
	for _, a := range t.store.Addresses() {
		p := &place{
			address: a, journal: store.JournalStream(t.store.Log(), a),
			received: map[machine.Address]uint64{}, sent: map[machine.Address]uint64{},
		}
		c.partitions, c.byAddress[a] = append(c.partitions, p), p
		inputs.Go(func() error {
			extent, err := t.store.Extent(ctx, store.InputStream(nil, a))
			p.accepted = extent.Last
			return err
		})
	}
	if err := inputs.Wait(); err != nil {
		return nil, err
	}
	for _, p := range c.partitions {
		heads.Go(func() (err error) {
			p.head, err = p.journal.Head(ctx)
			p.relayed = p.head.GetRelayed()
			return err
		})
	}
	return c, heads.Wait()
}

func (t *taking) copyCommit(p *place, commit store.Commit) error {
	if commit.Sequence > p.relayed && len(commit.Outputs) > 0 {
		p.unrelayed = append(p.unrelayed, store.Commit{JournalCommit: &recordv1.JournalCommit{Time: commit.Time, Outputs: commit.Outputs}})
	}
	if commit.InSnapshot {
		return nil
	}
	for _, counter := range commit.Received {
		p.received[address(counter.Service, counter.Partition)] = counter.Last
	}
	for _, counter := range commit.Sent {
		p.sent[address(counter.Service, counter.Partition)] = counter.Last
	}
	commit.Outputs, commit.Padding = nil, nil
	return t.write(&record{Record: &recordv1.BackupRecord_Commit_{Commit: &recordv1.BackupRecord_Commit{
		Service: string(p.address.Service), Partition: uint32(p.address.Partition), Commit: commit.JournalCommit,
	}}})
}

// behind returns a partition that has not sent all that another has taken from it, or nil.
func (c *cut) behind() *place {
	for _, to := range c.partitions {
		for from, taken := range to.received {
			if source := c.byAddress[from]; source != nil && source.sent[to.address] < taken {
				return source
			}
		}
	}
	return nil
}

// clip removes from a relayed batch what was sent after the cut. The restored source will send its own.
func (c *cut) clip(batch *recordv1.StreamBatch, to machine.Address) *recordv1.StreamBatch {
	var sent uint64
	if source := c.byAddress[address(batch.Service, batch.Partition)]; source != nil {
		sent = source.sent[to]
	}
	batch.Items = batch.Items[:min(uint64(len(batch.Items)), max(sent+1, batch.First)-batch.First)]
	return batch
}

// copyInput copies what a partition has yet to handle: the rest of its input, then what has yet to be relayed to it.
func (t *taking) copyInput(ctx context.Context, c *cut, p *place) error {
	stream := store.InputStream(t.store.Log(), p.address)
	at, handled := p.head.GetCursor(), p.head.GetHandled()
	err := t.scan(ctx, stream, at, func(m store.Message) error {
		if at++; m.Sequence != at {
			return errors.New("it was trimmed meanwhile; try again")
		}
		batch, err := batchOf(ctx, stream, m)
		begun := handled
		switch handled = 0; {
		case err != nil || batch == nil:
			return err
		case batch.Service != "":
			batch = c.clip(batch, p.address)
		case m.Sequence > p.accepted && begun == 0:
			return nil
		default:
			batch.Items = batch.Items[begun:]
		}
		return t.pend(p.address, batch)
	})
	if err != nil {
		return err
	}
	return t.copyUnrelayed(c, p.address)
}

func (t *taking) copyUnrelayed(c *cut, to machine.Address) error {
	for _, from := range c.partitions {
		for _, commit := range from.unrelayed {
			for _, output := range commit.Outputs {
				if address(output.Service, output.Partition) != to {
					continue
				}
				if err := t.pend(to, relayed(from.address, output, commit.Time)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func relayed(from machine.Address, output *recordv1.JournalOutput, at int64) *recordv1.StreamBatch {
	return &recordv1.StreamBatch{
		Format: machine.Format, Service: string(from.Service), Partition: uint32(from.Partition),
		First: output.First, Items: output.Items, Stored: at,
	}
}

func (t *taking) pend(to machine.Address, batch *recordv1.StreamBatch) error {
	if len(batch.Items) == 0 {
		return nil
	}
	return t.write(&record{Record: &recordv1.BackupRecord_Pending_{Pending: &recordv1.BackupRecord_Pending{
		Service: string(to.Service), Partition: uint32(to.Partition), Batch: batch,
	}}})
}
