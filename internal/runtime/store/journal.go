package store

import (
	"context"
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Commit is a commit as a journal has it, or a snapshot's chunk.
type Commit struct {
	*recordv1.JournalCommit
	Sequence uint64 // 0 for a chunk
	Bytes    int
	Stored   time.Time
	Digest   uint64 // which the next commit names
	// InSnapshot means that the snapshot has its changes, and it is read only for its outputs.
	InSnapshot bool
}

// Digest identifies an encoded commit.
func Digest(commit []byte) uint64 { return xxhash.Sum64(commit) }

// Head returns a journal's last commit, or the zero Commit if it has none. If the commit's parts
// are gone it returns its sequence, and ErrNotFound.
func (s Stream) Head(ctx context.Context) (Commit, error) {
	m, err := s.Log.Last(ctx, s.Name, s.Subject)
	if errors.Is(err, ErrNotFound) {
		return Commit{}, nil
	} else if err != nil {
		return Commit{}, err
	}
	return s.commit(ctx, m, InFull)
}

// NextCommit returns the commit that follows another, or ErrNotFound.
func (s Stream) NextCommit(ctx context.Context, previous uint64) (Commit, error) {
	m, err := s.Log.From(ctx, s.Name, s.Subject, previous+1)
	if err != nil {
		return Commit{}, err
	}
	c, err := s.commit(ctx, m, InFull)
	if err == nil && c.Previous != previous {
		err = ErrNotFound
	}
	return c, err
}

func (s Stream) commit(ctx context.Context, m Message, detail Detail) (c Commit, err error) {
	c = Commit{JournalCommit: new(recordv1.JournalCommit), Sequence: m.Sequence, Stored: m.Time}
	if m, err = s.Join(ctx, m); err != nil {
		return c, err
	}
	c.Bytes, c.Digest = len(m.Data), Digest(m.Data)
	return c, decodeCommit(m, detail, c.JournalCommit)
}

// Replay gives visit all that a journal's head rests on: the chunks of the snapshot that it names,
// then the commits up to it. Those start before the snapshot if the relay was that far behind.
// It returns the snapshot's manifest, if there is one, and ErrNotFound if anything is missing.
func (s Stream) Replay(ctx context.Context, head Commit, detail Detail, visit func(Commit) error) (manifest *recordv1.SnapshotManifest, err error) {
	if head.Sequence == 0 {
		return nil, nil
	}
	if head.Snapshot != 0 {
		if manifest, err = s.replaySnapshot(ctx, head.Snapshot, detail, visit); err != nil {
			return nil, err
		}
	}
	return manifest, s.Commits(ctx, min(manifest.GetCommit(), head.Relayed), head.Sequence, detail, func(c Commit) error {
		c.InSnapshot = c.Sequence <= manifest.GetCommit()
		return visit(c)
	})
}

// Commits gives visit the commits after one and up to another, and waits for those that are not written yet. It returns
// ErrNotFound if one is missing.
func (s Stream) Commits(ctx context.Context, after, until uint64, detail Detail, visit func(Commit) error) error {
	if after >= until {
		return nil
	}
	return insist(func() error {
		follower, err := s.Log.Follow(ctx, s.Name, s.Subject, after)
		if err != nil {
			return err
		}
		defer follower.Close()
		for after < until {
			m, err := follower.Next(ctx)
			if err != nil {
				return err
			}
			c, err := s.commit(ctx, m, detail)
			if err != nil {
				return err
			}
			if c.Previous != after {
				return errPassedOver
			}
			after = c.Sequence
			if err := visit(c); err != nil {
				return err
			}
		}
		return nil
	})
}

// Manifest returns the manifest at a sequence, or ErrNotFound.
func (s Stream) Manifest(ctx context.Context, sequence uint64) (*recordv1.SnapshotManifest, error) {
	m, err := s.Get(ctx, s.SnapshotSubject(), sequence)
	if err != nil {
		return nil, err
	}
	manifest := new(recordv1.SnapshotManifest)
	return manifest, Decode(m, manifest)
}

// CheckStart returns ErrNotFound if a journal has lost the first chunk or the first commit that Replay would read.
func (s Stream) CheckStart(ctx context.Context, head Commit, manifest *recordv1.SnapshotManifest) error {
	if chunks := manifest.GetChunks(); len(chunks) > 0 {
		if _, err := s.Get(ctx, s.SnapshotSubject(), chunks[0]); err != nil {
			return err
		}
	}
	if at := min(manifest.GetCommit(), head.GetRelayed()); at < head.Sequence {
		_, err := s.NextCommit(ctx, at)
		return err
	}
	return nil
}

func (s Stream) replaySnapshot(ctx context.Context, sequence uint64, detail Detail, visit func(Commit) error) (*recordv1.SnapshotManifest, error) {
	manifest, err := s.Manifest(ctx, sequence)
	if err != nil {
		return nil, err
	}
	chunks := manifest.Chunks
	return manifest, insist(func() error {
		follower, err := s.Log.Follow(ctx, s.Name, s.SnapshotSubject(), manifest.Commit)
		if err != nil {
			return err
		}
		defer follower.Close()
		for len(chunks) > 0 {
			m, err := follower.Next(ctx)
			switch {
			case err != nil:
				return err
			case m.Sequence < chunks[0]:
				continue // written twice, or a former owner's, or read already
			case m.Sequence > chunks[0]:
				return errPassedOver
			}
			chunk, err := s.commit(ctx, m, detail)
			if err != nil {
				return err
			}
			chunk.Sequence, chunks = 0, chunks[1:]
			if err := visit(chunk); err != nil {
				return err
			}
		}
		return nil
	})
}
