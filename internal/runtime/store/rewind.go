package store

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

const timeLayout = "2006-01-02 15:04:05 UTC"

// lastWholeCommit returns the newest commit of a damaged journal that can still be replayed, or the zero Commit.
func (in *inspection) lastWholeCommit(ctx context.Context, p *survey) (Commit, error) {
	if !p.broken {
		return p.head, nil
	}
	// Commits that follow each other and name one snapshot stand or fall together, so only the last of each run is tried.
	var ends []Commit
	err := in.scan(ctx, p.journal, 0, func(m Message) {
		if m.Subject != p.journal.Subject {
			return
		}
		c, err := p.journal.commit(ctx, m, InFull)
		if err != nil {
			return
		}
		if n := len(ends); n > 0 && ends[n-1].Sequence == c.Previous && ends[n-1].Snapshot == c.Snapshot {
			ends = ends[:n-1]
		}
		ends = append(ends, c)
	})
	if err != nil {
		return Commit{}, err
	}
	for _, c := range slices.Backward(ends) {
		if _, err := p.journal.Replay(ctx, c, InFull, func(Commit) error { return nil }); !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrDamaged) {
			return c, err
		}
	}
	return Commit{}, nil
}

// rewind makes an earlier commit a partition's state, as a snapshot and one new commit that names it.
//
// The partition passes over all that is in its input: some of it has taken effect, and must not do so twice. It numbers
// its outputs from where the others have come, or they would drop them as repeats.
func (c partitionCheck) rewind(ctx context.Context, p *survey, kept Commit) error {
	if err := c.spreadAgain(ctx); err != nil {
		return err
	}
	if err := c.pad(ctx, p.input, max(kept.GetCursor(), p.head.GetCursor())); err != nil {
		return err
	}
	input, err := c.Extent(ctx, p.input)
	if err != nil {
		return err
	}
	// Until the new commit is written, the journal must go on looking damaged, and so must not grow past its mark unnoticed.
	c.marks.update(p.journal.Name, func(m *mark) { m.Reused = c.infos[p.journal.Name].State.LastSeq + 1 })
	if err := c.saveMarks(ctx); err != nil {
		return err
	}
	journal := Stream{unmarkedLog{c.log}, p.journal.Name, p.journal.Subject}
	start, err := journal.Log.Append(ctx, journal.Filler(), nil)
	if err != nil {
		return err
	}
	manifest := &recordv1.SnapshotManifest{Format: machine.Format, Commit: start}
	commit := &recordv1.JournalCommit{
		Format: machine.Format, Previous: start, Relayed: start, Cursor: input.Last,
		Time: max(kept.GetTime(), p.head.GetTime(), c.metadata.Created), TimersSet: kept.GetTimersSet(),
	}
	received, sent, taken := numbers{}, numbers{}, c.taken(p.address)
	_, err = journal.Replay(ctx, kept, InFull, func(old Commit) error {
		if old.Sequence > kept.Relayed {
			commit.Outputs = append(commit.Outputs, old.Outputs...)
		}
		if old.InSnapshot {
			return nil
		}
		received.take(old.Received)
		sent.take(old.Sent)
		old.Outputs = nil
		sequence, err := journal.Write(ctx, journal.SnapshotSubject(), old.JournalCommit, nil)
		manifest.Chunks, manifest.Bytes = append(manifest.Chunks, sequence), manifest.Bytes+uint64(old.Bytes)
		return err
	})
	if err != nil {
		return err
	}
	// The relay needs consecutive numbers, and a destination that is ahead has these already.
	commit.Outputs = slices.DeleteFunc(commit.Outputs, func(o *recordv1.JournalOutput) bool {
		to := addressOf(o.Service, o.Partition)
		return taken[to] > sent[to]
	})
	for _, other := range c.destinations() {
		commit.Sent = appendCounter(commit.Sent, other, max(sent[other], taken[other]))
		if source := c.first[other]; source != nil {
			commit.Received = appendCounter(commit.Received, other, max(received[other], p.arrived[other], source.relayed[p.address]))
		}
	}
	if commit.Snapshot, err = journal.Write(ctx, journal.SnapshotSubject(), manifest, nil); err != nil {
		return err
	}
	if _, err := journal.Write(ctx, journal.Subject, commit, &p.head.Sequence); err != nil {
		return err
	}
	return c.saveMarks(ctx, journal.Name)
}

func appendCounter(counters []*recordv1.JournalCounter, a machine.Address, last uint64) []*recordv1.JournalCounter {
	if last == 0 {
		return counters
	}
	return append(counters, &recordv1.JournalCounter{Service: string(a.Service), Partition: uint32(a.Partition), Last: last})
}

// unmarkedLog writes to a stream that is known to be short of its mark.
type unmarkedLog struct{ *jetLog }

func (l unmarkedLog) Append(ctx context.Context, m Message, guard *uint64) (uint64, error) {
	ack, err := l.publish(ctx, m, guard)
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}
