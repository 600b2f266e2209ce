package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// patience bounds the wait for a message that a stream is known to have had.
const patience = time.Minute

var sinks = []machine.Service{machine.Deliveries, machine.History}

// Take writes a backup of a store, on which services may be running. It holds the buckets and one file in memory.
// If it fails, what it has written says so.
func Take(ctx context.Context, s *store.Store, to io.Writer) error {
	encoder, err := zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	t, end := &taking{store: s, out: encoder}, &recordv1.BackupRecord_End{}
	if err = t.copyAll(ctx); err != nil {
		end.Failure = err.Error()
	}
	return errors.Join(err, t.write(&record{Record: &recordv1.BackupRecord_End_{End: end}}), encoder.Close())
}

type taking struct {
	store *store.Store
	out   io.Writer
}

func (t *taking) write(r *record) error {
	_, err := protodelim.MarshalTo(t.out, r)
	return err
}

// copyAll copies what may lag the partitions before them, and what they refer to after them.
func (t *taking) copyAll(ctx context.Context) (err error) {
	header := &recordv1.BackupRecord_Header{Format: machine.Format, Store: t.store.Metadata(), Taken: time.Now().UnixNano()}
	// A bucket may hold a place in a sink, which must not lie past the part that keeps its sequences.
	var values []*record
	err = t.store.Values(ctx, func(v store.Value) error {
		value := &recordv1.BackupRecord_Value{Bucket: v.Bucket, Key: v.Key, Data: v.Data}
		values = append(values, &record{Record: &recordv1.BackupRecord_Value_{Value: value}})
		return nil
	})
	if err != nil {
		return err
	}
	if header.Deliveries, err = t.extent(ctx, machine.Deliveries); err != nil {
		return err
	}
	if header.History, err = t.extent(ctx, machine.History); err != nil {
		return err
	}
	for _, r := range append([]*record{{Record: &recordv1.BackupRecord_Header_{Header: header}}}, values...) {
		if err := t.write(r); err != nil {
			return err
		}
	}
	if err := t.copyStreams(ctx, header); err != nil {
		return err
	}
	entries, err := t.store.Directory().Read(ctx, 0)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := t.write(&record{Record: &recordv1.BackupRecord_Directory{Directory: e.Entry}}); err != nil {
			return err
		}
	}
	return t.copyFiles(ctx)
}

func (t *taking) extent(ctx context.Context, sink machine.Service) (*recordv1.BackupRecord_Sink, error) {
	e, err := t.store.Extent(ctx, store.SinkStream(nil, sink))
	return &recordv1.BackupRecord_Sink{First: e.First, Last: e.Last, Retention: int64(e.Retention)}, err
}

func (t *taking) copyStreams(ctx context.Context, header *recordv1.BackupRecord_Header) error {
	held, release := context.WithCancel(ctx)
	defer release()
	if err := t.store.HoldTrimming(held); err != nil {
		return err
	}
	c, err := t.findHeads(ctx)
	if err != nil {
		return err
	}
	if err := t.copyJournals(ctx, c); err != nil {
		return err
	}
	for _, p := range c.partitions {
		if err := t.copyInput(ctx, c, p); err != nil {
			return fmt.Errorf("copying the input of %s: %w", p.address, err)
		}
	}
	release()
	for i, kept := range []*recordv1.BackupRecord_Sink{header.Deliveries, header.History} {
		if err := t.copySink(ctx, c, sinks[i], kept.Last); err != nil {
			return fmt.Errorf("copying the %s: %w", sinks[i], err)
		}
	}
	return nil
}

// copySink copies a sink as it is up to a sequence, and from there on only what the cut has sent.
func (t *taking) copySink(ctx context.Context, c *cut, sink machine.Service, kept uint64) error {
	stream, to := store.SinkStream(t.store.Log(), sink), machine.Address{Service: sink}
	err := t.scan(ctx, stream, 0, func(m store.Message) error {
		if m.Sequence <= kept {
			m, err := t.store.Sink(sink).Redacted(ctx, m)
			if err != nil {
				return err
			}
			return t.write(&record{Record: &recordv1.BackupRecord_Message_{Message: &recordv1.BackupRecord_Message{
				Sink: string(sink), Sequence: m.Sequence, Subject: m.Subject, Data: m.Data, Parted: m.Parted,
			}}})
		}
		batch, err := batchOf(ctx, stream, m)
		if err != nil || batch == nil {
			return err
		}
		return t.pend(to, c.clip(batch, to))
	})
	if err != nil {
		return err
	}
	return t.copyUnrelayed(c, to)
}

// scan visits what a stream now has after a sequence.
func (t *taking) scan(ctx context.Context, stream store.Stream, after uint64, visit func(store.Message) error) error {
	extent, err := t.store.Extent(ctx, stream)
	if after = max(after, max(extent.First, 1)-1); err != nil || after >= extent.Last {
		return err
	}
	follower, err := stream.Log.Follow(ctx, stream.Name, "", after)
	if err != nil {
		return err
	}
	defer follower.Close()
	for after < extent.Last {
		brief, cancel := context.WithTimeout(ctx, patience)
		m, err := follower.Next(brief)
		if cancel(); err != nil {
			return err
		}
		if err := visit(m); err != nil {
			return err
		}
		after = m.Sequence
	}
	return nil
}

// batchOf returns nil for a message that its reader would pass over.
func batchOf(ctx context.Context, stream store.Stream, m store.Message) (*recordv1.StreamBatch, error) {
	if m.IsPart() {
		return nil, nil
	}
	batch := new(recordv1.StreamBatch)
	m, err := stream.Join(ctx, m)
	if err == nil {
		err = store.Decode(m, batch)
	}
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	if batch.Stored == 0 {
		batch.Stored = m.Time.UnixNano()
	}
	return batch, err
}
