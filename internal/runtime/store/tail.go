package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/baton/baton/internal/base/pause"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

const noEnd = math.MaxUint64

// read is a joined message, and how many before it expired unread.
type read struct {
	Message
	missed uint64
}

// tail yields a stream's messages after one sequence and up to another. It rides out NATS's
// troubles; its one error, which comes last, is that ctx ended or the store closed.
func (s *Store) tail(ctx context.Context, stream Stream, after, until uint64) iter.Seq2[read, error] {
	return func(yield func(read, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.ctx, cancel)()
		t := tailer{stream: stream, after: after, until: until}
		defer t.close()
		for t.after < until {
			m, whole, err := t.next(ctx)
			switch {
			case err == nil:
				if whole && !yield(m, nil) {
					return
				}
			case isPermanent(err):
				yield(read{}, err)
				return
			default:
				t.close()
				if pause.For(ctx, 250*time.Millisecond) != nil {
					yield(read{}, fmt.Errorf("reading %s: %w", stream.Name, ctx.Err()))
					return
				}
			}
		}
	}
}

type tailer struct {
	stream               Stream
	follower             Follower
	after, until, missed uint64
}

// next follows the whole stream. A gap at its start is retention's; any other is a loss that an operator has accepted.
func (t *tailer) next(ctx context.Context) (r read, whole bool, err error) {
	if t.follower == nil {
		if t.follower, err = t.stream.Log.Follow(ctx, t.stream.Name, "", t.after); err != nil {
			return r, false, err
		}
	}
	m, err := t.await(ctx)
	if errors.Is(err, ErrNotFound) {
		// An empty batch stands in for the last message, so that the reader learns what it has missed.
		r = read{Message{Sequence: t.until, Data: machine.Pack(&recordv1.StreamBatch{Format: machine.Format})}, t.missed + t.until - t.after}
		t.after = t.until
		return r, true, nil
	} else if err != nil {
		return r, false, err
	}
	if whole = !m.IsPart(); whole {
		if m, err = t.stream.Join(ctx, m); errors.Is(err, ErrNotFound) {
			whole = false
			t.missed++
		} else if err != nil && !errors.Is(err, ErrDamaged) { // Whoever decodes it finds it unreadable too.
			return r, false, err
		}
	}
	if gap := m.Sequence - t.after - 1; gap > 0 {
		oldest, err := t.stream.Log.From(ctx, t.stream.Name, ">", 1)
		if err != nil {
			return r, false, err
		}
		if oldest.Sequence > t.after {
			t.missed += gap
		}
	}
	t.after = m.Sequence
	if whole {
		r, t.missed = read{m, t.missed}, 0
	}
	return r, whole, nil
}

// await returns the next message. A reading that has an end fails with ErrNotFound if retention has emptied the stream
// since it began, since it would otherwise wait for the next write.
func (t *tailer) await(ctx context.Context) (Message, error) {
	if t.until == noEnd {
		return t.follower.Next(ctx)
	}
	for {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		m, err := t.follower.Next(brief)
		quiet := err != nil && brief.Err() != nil && ctx.Err() == nil
		if cancel(); !quiet {
			return m, err
		}
		if _, err := t.stream.Log.From(ctx, t.stream.Name, ">", t.after+1); err != nil {
			return m, err
		}
	}
}

func (t *tailer) close() {
	if t.follower != nil {
		t.follower.Close()
		t.follower = nil
	}
}
