// Package history is the gateway's side of the history service. It asks that service where things are, or for a search
// or a report, and reads the entries themselves from the streams.
package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/historykey"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Client answers from all that was in the streams when it was asked, or says that it cannot.
type Client struct{ Store *store.Store }

var errMissing = refusal.New(refusal.Unavailable,
	"no history service is running, so history, search and reports are not available; start one with `baton serve history`")

// Ask returns the history service's answer, and its refusal as an error.
func (c *Client) Ask(ctx context.Context, query *recordv1.HistoryQuery) (*recordv1.HistoryAnswer, error) {
	answer := &recordv1.HistoryAnswer{}
	switch err := c.Store.AskHistory(ctx, query, answer); {
	case errors.Is(err, store.ErrNoHistory):
		return nil, errMissing
	case errors.Is(err, store.ErrNoAnswer):
		return nil, refusal.New(refusal.Unavailable, "the history service did not answer in time; try again")
	case err != nil:
		return nil, err
	}
	return answer, refusal.FromProto(answer.Refusal)
}

// CatchUp returns once a replica of the history service has taken in all that has happened.
func (c *Client) CatchUp(ctx context.Context) error {
	_, err := c.locate(ctx, machine.History, 0)
	return err
}

// locate returns, for each key, the messages of a sink that may mention it, in order.
func (c *Client) locate(ctx context.Context, sink machine.Service, keys ...historykey.Key) (all [][]uint64, err error) {
	const keysAtOnce = 1000
	for some := range slices.Chunk(keys, keysAtOnce) {
		mentions := &recordv1.HistoryQuery_Mentions{Keys: some, Deliveries: sink == machine.Deliveries}
		answer, err := c.Ask(ctx, &recordv1.HistoryQuery{Query: &recordv1.HistoryQuery_Mentions_{Mentions: mentions}})
		if err != nil {
			return nil, err
		}
		for _, found := range answer.Mentions {
			all = append(all, found.Sequences)
		}
	}
	return all, nil
}

// An item is one entry or delivery, and where it is.
type item struct {
	cursor
	source machine.Service
	data   []byte
}

// order is the direction in which a stream is read.
type order bool

const (
	oldestFirst order = false
	newestFirst order = true
)

// read yields the items beyond a cursor, in some messages of a sink, whose bytes contain a text.
func read(ctx context.Context, sink store.Sink, sequences []uint64, text string, after cursor, in order) iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		from, _ := slices.BinarySearch(sequences, after.sequence)
		batches, items, beyond := slices.All(sequences[from:]), slices.All[[]*recordv1.StreamItem], after.precedes
		if in == newestFirst {
			after = cmp.Or(after, cursor{sequence: math.MaxInt64})
			upTo, _ := slices.BinarySearch(sequences, after.sequence+1)
			batches, items, beyond = slices.Backward(sequences[:upTo]), slices.Backward, after.follows
		}
		for _, sequence := range batches {
			batch, err := sink.Get(ctx, sequence)
			if errors.Is(err, store.ErrNotFound) {
				continue // Retention has taken it.
			}
			if err != nil {
				yield(item{}, err)
				return
			}
			for i, stored := range items(batch.Items) {
				found := item{cursor{sequence, i}, batch.Source.Service, stored.Data}
				if beyond(found.cursor) && bytes.Contains(found.data, []byte(text)) && !yield(found, nil) {
					return
				}
			}
		}
	}
}
