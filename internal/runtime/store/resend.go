package store

import (
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// resend relays again the items after a number that a source's journal still has. As with any relay, the destination
// takes only those that follow its last.
func (in *inspection) resend(ctx context.Context, source, to machine.Address, after uint64) error {
	var retention time.Duration
	write := func(ctx context.Context, batch *recordv1.StreamBatch) error {
		input := InputStream(in.log, to)
		_, err := input.Write(ctx, input.Subject, batch, nil)
		return err
	}
	if to.Service.IsSink() {
		write, retention = NewSinkWriter(in.log, to.Service, source).Write, in.infos[SinkStream(nil, to.Service).Name].Config.MaxAge
	}
	journal := JournalStream(in.log, source)
	head, err := journal.Head(ctx)
	if err == nil {
		_, err = journal.Replay(ctx, head, Detail{}, func(c Commit) error {
			if retention > 0 && time.Since(c.Stored) > retention {
				return nil
			}
			for _, o := range c.Outputs {
				if addressOf(o.Service, o.Partition) != to || o.First+uint64(len(o.Items)) <= after+1 {
					continue
				}
				batch := &recordv1.StreamBatch{Format: machine.Format, Service: string(source.Service), Partition: uint32(source.Partition), First: o.First, Items: o.Items}
				if err := write(ctx, batch); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrDamaged) {
		return nil // That journal is a finding of its own.
	}
	return err
}
