package partition

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
)

// standby keeps a copy of a partition that another replica owns, by following its journal. It only reads: it runs no step,
// writes nothing and answers nobody. Whenever its copy is in doubt it drops it, so that damage is judged only by a load.
type standby struct {
	journal store.Stream
	config  machine.Config
	retry   time.Duration
	logger  *slog.Logger
	sleep   func(context.Context, time.Duration) error
	// report is told whenever the standby has caught up, and whenever it has failed.
	report func(warm bool)

	copy *recovered // nil until loaded; always as of some commit
}

var errDiverged = errors.New("the journal no longer has what the standby has read")

// follow runs until following ends. A load that is under way then is worth finishing, so that ends only with ctx.
func (s *standby) follow(ctx, following context.Context) {
	for failedLoads := 0; following.Err() == nil; {
		var err error
		if s.copy == nil {
			if s.copy, err = replay(ctx, s.journal, s.config); err == nil {
				s.warm()
			}
		}
		if err == nil {
			_, err = s.catchUp(following)
		}
		if err == nil {
			failedLoads = 0
			s.report(true)
			err = s.journal.Commits(following, s.copy.last, math.MaxUint64, store.InFull, func(c store.Commit) error { return s.take(following, c) })
		}
		if s.dropIfLost(err); following.Err() != nil {
			return
		}
		s.report(false)
		pause := 3 * s.retry
		if s.copy == nil {
			// Loads are dear, and some fail until an operator acts.
			pause = s.retry << min(failedLoads, 9)
			if failedLoads++; failedLoads > 3 || isFatal(err) {
				s.logger.Warn("cannot stand by yet; still trying", "error", err)
			}
		}
		if s.sleep(following, pause) != nil {
			return
		}
	}
}

// takeOver reads the journal's tail, after follow has returned. If it succeeds, the copy is as a load would have it, or nil.
func (s *standby) takeOver(ctx context.Context) error {
	if s.copy == nil {
		return nil
	}
	head, err := s.catchUp(ctx)
	if err == nil {
		err = s.journal.CheckStart(ctx, head, s.copy.manifest)
	}
	if s.dropIfLost(err); s.copy == nil {
		return nil
	}
	return err
}

// dropIfLost drops the copy unless trying again could bring it up to date.
func (s *standby) dropIfLost(err error) {
	if s.copy != nil && (errors.Is(err, store.ErrNotFound) || errors.Is(err, errDiverged) || isFatal(err)) {
		s.logger.Info("the standby has lost its place in the journal, and the partition will be loaded again", "cause", err)
		s.copy = nil
	}
}

func (s *standby) catchUp(ctx context.Context) (store.Commit, error) {
	head, err := s.journal.Head(ctx)
	if err == nil {
		err = s.journal.Commits(ctx, s.copy.last, head.Sequence, store.InFull, func(c store.Commit) error { return s.take(ctx, c) })
	}
	if err == nil && (s.copy.last != head.Sequence || s.copy.digest != head.Digest) {
		err = errDiverged
	}
	return head, err
}

// take applies the next commit. All that can be tried again comes before the first change to the copy.
func (s *standby) take(ctx context.Context, c store.Commit) error {
	r := s.copy
	if c.PreviousDigest != r.digest {
		return errDiverged
	}
	if c.Snapshot != r.snapshot {
		// The copy already has all that is in the snapshot, so its chunks are never read.
		manifest, err := s.journal.Manifest(ctx, c.Snapshot)
		if err != nil {
			return err
		}
		r.manifest = manifest
		r.sinceSnapshot = slices.DeleteFunc(r.sinceSnapshot, func(j journalled) bool { return j.sequence <= manifest.Commit })
	}
	r.last, r.digest, r.relayed, r.snapshot = c.Sequence, c.Digest, c.Relayed, c.Snapshot
	for len(r.unrelayed) > 0 && r.unrelayed[0].sequence <= r.relayed {
		r.unrelayed[0], r.unrelayed = unrelayed{}, r.unrelayed[1:]
	}
	if err := r.take(c); err != nil {
		return err
	}
	if r.core.WarmDue() {
		s.warm()
	}
	return nil
}

func (s *standby) warm() {
	if err := s.copy.core.Warm(); err != nil {
		s.logger.Warn("the standby cannot keep its indexes, so a takeover will have to build them", "error", err)
	}
}
