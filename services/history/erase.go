package history

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// errErasing refuses an answer that could have what has been erased.
var errErasing = refusal.New(refusal.Unavailable, "the history service has yet to catch up with an erasure; try again shortly")

// applyErasures deletes what was read before it was erased. The streams must have been read to their ends since the
// erasures were listed: no replica that has yet to hear of them can then commit what it has read.
func (s *Service) applyErasures(ctx context.Context, db *database, at *cursor, all []*recordv1.Erasure) error {
	for at.erased < len(all) {
		erasure := all[at.erased]
		rest, err := s.readRest(ctx, erasure)
		if err != nil {
			return err
		}
		err = db.transact(ctx, func(tx transaction) error {
			if err := tx.moveCursor(ctx, "erased = ? WHERE erased = ?", at.erased+1, at.erased); err != nil {
				return err
			}
			return tx.erase(ctx, erasure, rest)
		})
		if err != nil {
			return err
		}
		at.erased++
		s.note(*at)
	}
	return nil
}

// readRest returns the occurrences, and the values of the instances that stay, in the messages that an erasure has touched.
// Their rows name a message and not an item, so they are all deleted, and these are written again.
func (s *Service) readRest(ctx context.Context, erasure *recordv1.Erasure) (*digest, error) {
	whole := newDigest()
	for _, sequence := range touched(erasure) {
		batch, err := s.sinks[inHistory].Get(ctx, uint64(sequence))
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		whole.addHistory(batch)
	}
	rest := newDigest()
	rest.occurrences = whole.occurrences
	for v, sequence := range whole.instances.values {
		if _, kept := slices.BinarySearch(erasure.KeptInstances, v.id); kept {
			rest.instances.values[v] = sequence
		}
	}
	return rest, nil
}

func touched(erasure *recordv1.Erasure) (sequences []int64) {
	for _, item := range erasure.History {
		if len(item.Ranks) == 0 { // The database has no ranks.
			sequences = append(sequences, int64(item.Sequence))
		}
	}
	return slices.Compact(sequences)
}

func (tx transaction) erase(ctx context.Context, erasure *recordv1.Erasure, rest *digest) error {
	sequences := touched(erasure)
	errs := []error{deleteIn(ctx, tx, "baton_occurrence_rows WHERE kind IN (?, ?, ?) AND sequence", sequences, bounce, incident, handOver)}
	for s, ids := range map[subject][]string{instances: erasure.Instances, activities: erasure.Activities} {
		errs = append(errs, deleteIn(ctx, tx, s.values()+" WHERE id", ids), deleteIn(ctx, tx, s.rows()+" WHERE id", ids))
	}
	for _, id := range erasure.KeptInstances {
		errs = append(errs, deleteIn(ctx, tx, instances.values()+" WHERE id = ? AND sequence", sequences, id), tx.relabel(ctx, instances, where("r.id = ?", id), 0))
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return tx.write(ctx, rest, false)
}

// deleteIn runs `DELETE FROM rows IN (list)`, with args for the parameters of rows.
func deleteIn[T any](ctx context.Context, tx transaction, rows string, list []T, args ...any) error {
	for some := range slices.Chunk(list, 500) {
		all := slices.Clone(args)
		for _, one := range some {
			all = append(all, one)
		}
		if err := tx.exec(ctx, "DELETE FROM "+rows+" IN ("+strings.Repeat("?, ", len(some)-1)+"?)", all...); err != nil {
			return err
		}
	}
	return nil
}

// vacuumIfDue writes the database anew, since a deleted row's bytes stay in its page, its indexes and the log. That holds
// up searches, so it waits for half of the retention, for which the stream has the bytes anyway, and serves all erasures since.
func (s *Service) vacuumIfDue(ctx context.Context, db *database, at *cursor, all []*recordv1.Erasure) error {
	if at.vacuumed >= min(at.erased, len(all)) {
		return nil
	}
	extent, err := s.Store.Extent(ctx, store.SinkStream(nil, machine.History))
	if err != nil || time.Since(time.Unix(0, all[at.vacuumed].Time)) < extent.Retention/2 || time.Now().Before(s.vacuumAfter) {
		return err
	}
	if err := db.vacuum(ctx); err != nil {
		s.vacuumAfter = time.Now().Add(time.Minute)
		s.Log.ErrorContext(ctx, "erased data are still in the history database's files; still trying", "error", err)
		return nil
	}
	at.vacuumed = at.erased
	return db.transact(ctx, func(tx transaction) error { return tx.exec(ctx, "UPDATE baton_cursor SET vacuumed = ?", at.vacuumed) })
}

func (db *database) vacuum(ctx context.Context) error {
	if db.file == "" {
		var tables []string
		for _, object := range created.FindAllStringSubmatch(schema, -1) {
			if object[1] == "TABLE" {
				tables = append(tables, object[2])
			}
		}
		// The statistics have samples of the values.
		_, err := db.ExecContext(ctx, "VACUUM (FULL, ANALYZE) "+strings.Join(tables, ", "))
		return err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// The copy is as large as the database, so it goes beside that, and not into memory.
	folder := strings.ReplaceAll(filepath.Dir(db.file), "'", "''")
	if _, err := conn.ExecContext(ctx, "PRAGMA temp_store = FILE; PRAGMA temp_store_directory = '"+folder+"'; VACUUM; PRAGMA temp_store = MEMORY"); err != nil {
		return err
	}
	var busy, pages, copied int
	if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &copied); err != nil || busy == 0 {
		return err
	}
	return errors.New("a reader has history.db open in a long transaction")
}
