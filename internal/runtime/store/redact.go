package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// redact takes out of a message's items what has been erased. They all keep their places.
func (k Sink) redact(sequence uint64, items []*recordv1.StreamItem) {
	for _, erased := range k.store.erasures.in(k.name, sequence) {
		if int(erased.Index) < len(items) {
			items[erased.Index] = &recordv1.StreamItem{Data: k.remainder(items[erased.Index].Data, erased)}
		}
	}
}

// remainder returns what stays of an erased item. Of most entries of the history that is nothing.
func (k Sink) remainder(data []byte, erased *recordv1.Erasure_Item) []byte {
	var delivery recordv1.Delivery
	var entry batonv1.ActivityEntry
	switch {
	case k.name == machine.Deliveries && proto.Unmarshal(data, &delivery) == nil:
		// A partner may go on reading from its id.
		return machine.Pack(&recordv1.Delivery{Id: delivery.Id, Receivers: delivery.Receivers})
	case len(erased.Ranks) > 0 && proto.Unmarshal(data, &entry) == nil:
		for i, rank := range entry.Ranks {
			if slices.Contains(erased.Ranks, uint32(i)) {
				entry.Ranks[i] = &batonv1.Rank{User: rank.User}
			}
		}
		return machine.Pack(&entry)
	}
	return nil
}

// Redacted returns a message of the sink, or a part of one, without what has been erased. It is for a copy in which
// every message keeps its sequence.
func (k Sink) Redacted(ctx context.Context, m Message) (Message, error) {
	count, err := k.Erasures(ctx)
	switch {
	case err != nil || count == 0 || m.Parted:
		return m, err
	case m.Subject == k.paddingSubject():
		m.Data = machine.Pack(&recordv1.StreamBatch{Format: machine.Format})
		return m, nil
	case m.IsPart():
		return k.redactedPart(ctx, m)
	}
	m.Data = k.redactedData(m)
	return m, nil
}

func (k Sink) redactedData(m Message) []byte {
	var batch recordv1.StreamBatch
	if k.store.erasures.in(k.name, m.Sequence) == nil || Decode(m, &batch) != nil {
		return m.Data
	}
	k.redact(m.Sequence, batch.Items)
	return machine.Pack(&batch)
}

// redactedPart spreads what stays of a message over the parts that it had.
func (k Sink) redactedPart(ctx context.Context, part Message) (Message, error) {
	whole, err := k.stream.Log.From(ctx, k.stream.Name, strings.TrimSuffix(part.Subject, partSuffix), part.Sequence)
	var parts recordv1.StreamParts
	switch {
	case errors.Is(err, ErrNotFound):
		return part, nil // Its message is still being written.
	case err != nil:
		return part, err
	case !whole.Parted || Decode(whole, &parts) != nil || !slices.Contains(parts.Sequences, part.Sequence):
		part.Data = nil // It is left from a write that failed, and no erasure could name it.
		return part, nil
	case k.store.erasures.in(k.name, whole.Sequence) == nil:
		return part, nil
	}
	part.Data = nil
	if whole, err = k.stream.Join(ctx, whole); errors.Is(err, ErrNotFound) {
		return part, nil // An earlier part has expired.
	} else if err != nil {
		return part, err
	}
	data, i, n := k.redactedData(whole), slices.Index(parts.Sequences, part.Sequence), len(parts.Sequences)
	part.Data = data[len(data)*i/n : len(data)*(i+1)/n]
	return part, nil
}
