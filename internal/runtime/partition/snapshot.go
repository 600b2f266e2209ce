package partition

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// commitOverhead is what replaying a commit costs besides its bytes, in bytes.
const commitOverhead = 512

type snapshots struct {
	// The last snapshot whose manifest is written. It counts once journal.snapshot names it, since
	// only a guarded write can tell an owner's snapshot from a former owner's.
	manifest uint64
	commit   uint64
	bytes    int
	// sinceCut is the size of the journal after the last snapshot begun.
	sinceCut int
	oldest   time.Time // of that part of the journal, or zero while it is empty

	taking  *machine.Snapshot
	draft   *recordv1.SnapshotManifest // set once the commit that it follows is acknowledged
	writing bool

	// scrub is set when a snapshot is wanted at once, to get erased data off the disk.
	scrub bool

	trimming bool
	trimmed  uint64
}

func (s *snapshots) resume(found *recovered) {
	s.manifest, s.commit, s.bytes = found.snapshot, found.manifest.GetCommit(), int(found.manifest.GetBytes())
	for _, c := range found.sinceSnapshot {
		s.sinceCut, s.oldest = s.sinceCut+c.bytes+commitOverhead, cmp.Or(s.oldest, time.Unix(0, c.stored))
	}
}

// cutSnapshot begins a snapshot at the commit just built, if the journal has outgrown the last.
// That keeps both the writing and a replay within a constant factor of the work they stand for.
func (l *loop) cutSnapshot() bool {
	s := &l.snapshots
	if s.taking != nil || l.stopping || s.sinceCut < max(s.bytes, l.pacing.snapshotAfter) && !l.snapshotOverdue() {
		return false
	}
	s.taking = l.core.Snapshot()
	return true
}

// snapshotOverdue gives even a quiet partition a snapshot, so that deleted data does not stay in its journal.
func (l *loop) snapshotOverdue() bool {
	s, every := &l.snapshots, l.pacing.snapshotEvery
	return s.taking == nil && !l.stopping && (s.scrub || every > 0 && !s.oldest.IsZero() && l.reached(s.oldest.Add(every)))
}

func (s *snapshots) committed(sequence uint64, bytes int, cut bool, now time.Time) {
	s.sinceCut, s.oldest = s.sinceCut+bytes+commitOverhead, cmp.Or(s.oldest, now)
	if cut {
		s.draft, s.sinceCut, s.oldest = &recordv1.SnapshotManifest{Format: machine.Format, Commit: sequence}, 0, time.Time{}
	}
}

// writeSnapshot keeps one chunk in flight, between the commits, and writes the manifest last.
func (l *loop) writeSnapshot() {
	s := &l.snapshots
	if s.draft == nil || s.writing {
		return
	}
	s.writing = true
	chunk, more := s.taking.Next(l.pacing.chunkBytes)
	stream, draft := l.journal.stream, s.draft
	var sequence uint64
	var size int
	l.persist("write a snapshot", func(ctx context.Context) (err error) {
		size = proto.Size(chunk)
		sequence, err = stream.Write(ctx, stream.SnapshotSubject(), chunk, nil)
		return err
	}, func() {
		draft.Chunks, draft.Bytes = append(draft.Chunks, sequence), draft.Bytes+uint64(size)
		if more {
			s.writing = false
		} else {
			l.writeManifest(draft)
		}
	})
}

func (l *loop) writeManifest(manifest *recordv1.SnapshotManifest) {
	s, stream := &l.snapshots, l.journal.stream
	var sequence uint64
	l.persist("write a snapshot", func(ctx context.Context) (err error) {
		sequence, err = stream.Write(ctx, stream.SnapshotSubject(), manifest, nil)
		return err
	}, func() {
		s.manifest, s.commit, s.bytes = sequence, manifest.Commit, int(manifest.Bytes)
		s.taking, s.draft, s.writing = nil, nil, false
		l.journal.urgent = true
		l.world.measure(machine.Counter, "baton.snapshots", 1)
	})
}

// trimJournal stays below both the snapshot and the relay's cursor, as committed. The last commit
// is above both, so the guard never finds the subject empty.
func (l *loop) trimJournal() {
	s := &l.snapshots
	below := min(s.commit, l.journal.relayed)
	if s.trimming || l.journal.snapshot != s.manifest || below <= s.trimmed {
		return
	}
	s.trimming = true
	stream := l.journal.stream
	l.persist("trim the journal", func(ctx context.Context) error { return stream.Log.Trim(ctx, stream.Name, below) },
		func() { s.trimming, s.trimmed = false, below })
}
