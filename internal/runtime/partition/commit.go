package partition

import (
	"bytes"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// journal is what the last acknowledged commit said.
type journal struct {
	stream       store.Stream
	last, digest uint64
	cursor       uint64
	cursorStored time.Time
	relayed      uint64
	snapshot     uint64

	inFlight    bool
	urgent      bool      // the next commit cannot wait, even if nothing has changed
	behindSince time.Time // when the cursors first moved with nothing else to commit
	suspicions  []machine.Fault
}

// resume makes the first commit urgent: it is the claim that fences the former owner.
func (j *journal) resume(found *recovered) {
	j.last, j.cursor, j.relayed, j.snapshot, j.urgent = found.last, found.core.Cursor(), found.relayed, found.snapshot, true
	j.digest = found.digest
}

// suspect reports something amiss in the input. Most likely a new owner has trimmed it, so nothing
// more leaves, not even the report, until a commit has shown that this is still the owner.
func (l *loop) suspect(kind string, err error) {
	l.journal.urgent = true
	l.journal.suspicions = append(l.journal.suspicions, machine.Fault{Kind: kind, Err: err})
}

func (l *loop) commit() {
	j := &l.journal
	if j.inFlight {
		return
	}
	effects, answers := l.core.TakeEffects(), l.answers
	l.answers = nil
	if !l.core.Changed() && !j.urgent && !l.snapshotOverdue() {
		// All that these steps saw is committed, and after a crash they would do the same again.
		l.world.emit(effects, answers)
		if effects, answers = (machine.Effects{}), nil; !l.cursorsDue() {
			return
		}
	}
	effects.Faults, j.suspicions = append(effects.Faults, j.suspicions...), nil

	commit := l.core.Commit()
	commit.Previous, commit.Snapshot, commit.Relayed = j.last, l.snapshots.manifest, l.relay.through(j.last)
	commit.PreviousDigest = j.digest
	cut := l.cutSnapshot()
	scrub := cut && l.snapshots.scrub
	if scrub {
		// The trim after the snapshot then takes every file that has an earlier commit.
		commit.Padding, l.snapshots.scrub = store.Padding(store.FileBytes), false
	}
	j.inFlight, j.urgent, j.behindSince = true, false, time.Time{}
	began, cursorStored := l.world.now(), l.input.stored
	w := commitWrite{stream: j.stream, commit: commit}
	l.persist("commit", w.try, func() {
		j.inFlight, l.claimed = false, true
		j.last, j.relayed, j.snapshot = w.sequence, commit.Relayed, commit.Snapshot
		j.cursor, j.cursorStored, j.digest = commit.Cursor, cursorStored, store.Digest(w.data)
		l.snapshots.committed(w.sequence, len(w.data), cut, l.world.now())
		if scrub {
			l.input.untrimmed = l.pacing.trimAfter
		}
		l.enqueue(w.sequence, commit.Previous, commit.Outputs)
		// Reply after the commit: a crash before it must look like no answer.
		l.world.emit(effects, answers)
		l.world.measure(machine.Histogram, "baton.commit.duration", l.world.now().Sub(began).Seconds())
		l.world.measure(machine.Gauge, "baton.timers", float64(l.core.Timers()))
		l.world.measure(machine.Gauge, "baton.steps.set_aside", float64(l.core.SetAside()))
	})
}

// cursorsDue reports whether the input's and the relay's cursors are worth a commit of their own.
// They only save work after a restart, and let the streams be trimmed.
func (l *loop) cursorsDue() bool {
	j := &l.journal
	relayed := j.relayed < l.relay.newest && l.relay.through(j.last) > j.relayed
	if l.core.Cursor() == j.cursor && !relayed {
		return false
	}
	if l.stopping {
		return l.relay.idle()
	}
	if j.behindSince.IsZero() {
		j.behindSince = l.world.now()
	}
	return l.reached(j.behindSince.Add(l.pacing.lazyCommit))
}

// commitWrite writes one commit, guarded by the one before it.
type commitWrite struct {
	stream   store.Stream
	commit   *recordv1.JournalCommit
	data     []byte
	sequence uint64
}

// try appends the commit. After a conflict it reads the last message, to see whether an earlier attempt landed.
// The guard lets at most one attempt in, so it can be repeated through an election, which is far cheaper than loading
// the partition again.
func (w *commitWrite) try(ctx context.Context) (err error) {
	if w.data == nil {
		if w.data, err = proto.Marshal(w.commit); err != nil {
			return fatal{err}
		}
	}
	w.sequence, err = w.stream.Append(ctx, w.stream.Subject, w.data, &w.commit.Previous)
	if !errors.Is(err, store.ErrConflict) {
		return err
	}
	last, err := w.stream.Last(ctx, w.stream.Subject)
	switch {
	case errors.Is(err, store.ErrNotFound) && w.commit.Previous != 0:
		return errFenced
	case err != nil:
		return err
	case last.Sequence <= w.commit.Previous:
		return store.ErrConflict // a replicated subject refuses while another write is undecided
	case bytes.Equal(last.Data, w.data):
		// Even if a rival wrote these very bytes, the journal now says what we hold.
		w.sequence = last.Sequence
		return nil
	}
	return errFenced
}
