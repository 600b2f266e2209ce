package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/dev/natstest"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

var broker = machine.Address{Service: machine.RuleBroker}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline, tick := time.Now().Add(time.Minute), time.Tick(20*time.Millisecond); !holds(); <-tick {
		if time.Now().After(deadline) {
			t.Fatal("never:", what)
		}
	}
}

func blockOf(dir, stream string, number int) string {
	return filepath.Join(dir, "jetstream", "$G", "streams", stream, "msgs", fmt.Sprint(number, ".blk"))
}

func flipBit(path string) error {
	block, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	block[len(block)/2] ^= 1
	return os.WriteFile(path, block, 0o600)
}

func cutTail(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return os.Truncate(path, info.Size()-10)
}

func expectLoss(t *testing.T, err error, stream string) {
	t.Helper()
	loss, ok := errors.AsType[*LossError](err)
	if !ok || !slices.ContainsFunc(loss.Findings, func(f Finding) bool { return f.Stream == stream }) {
		t.Fatalf("want a loss in %s, got %v", stream, err)
	}
}

func quiet(options Options) Options {
	options.Logger = slog.New(slog.DiscardHandler)
	return options
}

func commitTo(t *testing.T, s *Store, commit *recordv1.JournalCommit) {
	t.Helper()
	journal := JournalStream(s.log, broker)
	head, err := journal.Head(t.Context())
	noError(t, err)
	commit.Format, commit.Previous, commit.Relayed = machine.Format, head.Sequence, head.Sequence
	_, err = journal.Write(t.Context(), journal.Subject, commit, &head.Sequence)
	noError(t, err)
}

func deliver(t *testing.T, s *Store, number uint64, data []byte) {
	t.Helper()
	noError(t, NewSinkWriter(s.log, machine.Deliveries, broker).Write(t.Context(),
		&recordv1.StreamBatch{Service: string(broker.Service), First: number, Items: []*recordv1.StreamItem{{Data: data}}}))
}

// Each stream is given three blocks and stopped in good order, so that its end is whole and its index says that all is well.
func TestDamageBeforeAStreamsEnd(t *testing.T) {
	const writes = 36
	large := noise(500 << 10)
	fills := map[string]func(t *testing.T, s *Store, n uint64){
		"BATON_INPUT_RULE_BROKER_0": func(t *testing.T, s *Store, _ uint64) {
			noError(t, s.SubmitTo(t.Context(), broker.Service, 0, &recordv1.StreamItem{Data: large}))
		},
		"BATON_JOURNAL_RULE_BROKER_0": func(t *testing.T, s *Store, n uint64) {
			commitTo(t, s, &recordv1.JournalCommit{Changes: []*recordv1.JournalChange{{Key: fmt.Append(nil, n), Data: large}}})
		},
		"BATON_DELIVERIES": func(t *testing.T, s *Store, n uint64) {
			commitTo(t, s, &recordv1.JournalCommit{Sent: []*recordv1.JournalCounter{{Service: string(machine.Deliveries), Last: n}}})
			deliver(t, s, n, large)
		},
		"BATON_DIRECTORY": func(t *testing.T, s *Store, n uint64) {
			_, err := s.Directory().Append(t.Context(), n-1, &recordv1.DirectoryEntry{Revision: n, Gateways: []string{strings.Repeat("g", len(large))}})
			noError(t, err)
		},
		"KV_BATON_AUDIT": func(t *testing.T, s *Store, n uint64) {
			bucket, err := s.Bucket(t.Context(), "audit")
			noError(t, err)
			_, err = bucket.Put(t.Context(), fmt.Sprint(n), large)
			noError(t, err)
		},
		"OBJ_BATON_FILES": func(t *testing.T, s *Store, n uint64) {
			objects, err := s.Objects(t.Context(), FilesBucket)
			noError(t, err)
			_, err = objects.Put(t.Context(), fmt.Sprint(n), nil, bytes.NewReader(large))
			noError(t, err)
		},
	}
	for stream, fill := range fills {
		t.Run(stream, func(t *testing.T) {
			t.Parallel()
			whole := t.TempDir()
			s := openQuietly(t, Options{Dir: whole})
			for n := range uint64(writes) {
				fill(t, s, n+1)
			}
			s.Close()
			for kind, damage := range map[string]func(dir string) error{
				"flipped bit":          func(dir string) error { return flipBit(blockOf(dir, stream, 2)) },
				"missing first block":  func(dir string) error { return os.Remove(blockOf(dir, stream, 1)) },
				"missing middle block": func(dir string) error { return os.Remove(blockOf(dir, stream, 2)) },
			} {
				t.Run(kind, func(t *testing.T) {
					options := quiet(Options{Dir: t.TempDir()})
					noError(t, os.CopyFS(options.Dir, os.DirFS(whole)))
					noError(t, damage(options.Dir))
					if stream != "BATON_DIRECTORY" {
						for range 2 { // A start that was refused must not make the next one pass.
							_, err := Open(t.Context(), options)
							expectLoss(t, err, stream)
						}
						_, err := AcceptLoss(t.Context(), options)
						noError(t, err)
					}
					expectRest(t, openQuietly(t, options), stream, kind, writes)
				})
			}
		})
	}
}

// expectRest wants what a repair should have kept.
func expectRest(t *testing.T, s *Store, stream, damage string, writes int) {
	kept := 0
	switch stream {
	case "BATON_DIRECTORY":
		records, err := s.Directory().Read(t.Context(), 0)
		noError(t, err)
		for i, r := range records {
			if r.Entry.Revision != uint64(i+1) {
				t.Fatalf("entry %d has the revision %d", i+1, r.Entry.Revision)
			}
		}
		if len(records) != writes || s.Mended() != 1 {
			t.Errorf("%d mendings left %d entries", s.Mended(), len(records))
		}
	case "BATON_DELIVERIES":
		for batch, err := range s.Deliveries().Read(t.Context(), 0) {
			if noError(t, err); kept > 0 && batch.Missed > 0 {
				t.Error("a hole was taken for retention, which would expire every cursor before it")
			}
			kept++
		}
		if kept < writes/2 {
			t.Errorf("only %d deliveries are left", kept)
		}
	case "BATON_JOURNAL_RULE_BROKER_0":
		journal := JournalStream(s.log, broker)
		head, err := journal.Head(t.Context())
		noError(t, err)
		_, err = journal.Replay(t.Context(), head, InFull, func(c Commit) error {
			for _, change := range c.Changes {
				if kept++; string(change.Key) != fmt.Sprint(kept) {
					t.Errorf("change %d is that of %s", kept, change.Key)
				}
			}
			return nil
		})
		if noError(t, err); (kept == 0) != (damage == "missing first block") {
			t.Errorf("the partition has %d changes", kept)
		}
	}
}

func TestHoleThatMayHaveHeldADirectoryEntryEndsTheInput(t *testing.T) {
	t.Parallel()
	ctx, options := t.Context(), quiet(Options{Dir: t.TempDir()})
	s := openQuietly(t, options)
	input := InputStream(s.log, broker)
	_, err := s.Directory().Append(ctx, 0, &recordv1.DirectoryEntry{Revision: 1})
	noError(t, err)
	for range 3 {
		noError(t, s.SubmitTo(ctx, broker.Service, 0, &recordv1.StreamItem{}))
	}
	noError(t, s.log.Trim(ctx, input.Name, 2))
	s.Close()
	_, err = AcceptLoss(ctx, options)
	noError(t, err)
	s = openQuietly(t, options)
	if head, err := JournalStream(s.log, broker).Head(ctx); head.GetCursor() < 3 || err != nil {
		t.Errorf("the cursor is %d: %v", head.GetCursor(), err)
	}
}

func TestWhatBatonRemovesIsNoDamage(t *testing.T) {
	t.Parallel()
	ctx, options := t.Context(), Options{Dir: t.TempDir(), Retention: Retention{Deliveries: time.Second}}
	s := openQuietly(t, options)
	input := InputStream(s.log, broker)
	for range 3 {
		noError(t, s.SubmitTo(ctx, broker.Service, 0, &recordv1.StreamItem{}))
	}
	commitTo(t, s, &recordv1.JournalCommit{Cursor: 3, Sent: []*recordv1.JournalCounter{{Service: string(machine.Deliveries), Last: 1}}})
	deliver(t, s, 1, nil)
	bucket, err := s.Bucket(ctx, "webhooks")
	noError(t, err)
	objects, err := s.Objects(ctx, FilesBucket)
	noError(t, err)
	for _, key := range []string{"a", "b", "c"} {
		_, err = bucket.PutString(ctx, key, "value")
		noError(t, errors.Join(err, bucket.Delete(ctx, key)))
		_, err = objects.Put(ctx, key, nil, strings.NewReader(key))
		noError(t, err)
		_, err = objects.Delete(ctx, key, time.Time{})
		noError(t, err)
	}
	noError(t, s.repair(ctx)) // The marks now count all of that.

	noError(t, s.log.Trim(ctx, input.Name, 4))
	noError(t, bucket.PurgeDeletes(ctx, jetstream.DeleteMarkersOlderThan(-1)))
	_, err = objects.Tidy(ctx, time.Now(), time.Now(), func(*jetstream.ObjectInfo) {})
	noError(t, err)
	_, err = objects.Put(ctx, "broken off", nil, iotest.TimeoutReader(bytes.NewReader(noise(chunkSize))))
	if err == nil {
		t.Fatal("an upload that broke off was stored")
	}
	eventually(t, "the delivery expires", func() bool {
		first, _, err := s.Deliveries().Bounds(ctx)
		return err == nil && first == 2
	})
	s.Close()

	options.Retention.Deliveries = time.Hour
	s = openQuietly(t, options)
	if _, err := s.log.Last(ctx, input.Name, input.Subject); s.Mended() != 0 || !errors.Is(err, ErrNotFound) {
		t.Errorf("%d streams were mended, and reading what was trimmed gave %v", s.Mended(), err)
	}
}

// With no marks, as when they lag, the partitions' own records still show a loss.
func TestLossShowsWithoutMarks(t *testing.T) {
	for _, stream := range []string{"BATON_DELIVERIES", "BATON_JOURNAL_RULE_BROKER_0"} {
		t.Run(stream, func(t *testing.T) {
			t.Parallel()
			options := quiet(Options{Dir: t.TempDir()})
			s := openQuietly(t, options)
			for n := range uint64(3) {
				commitTo(t, s, &recordv1.JournalCommit{Sent: []*recordv1.JournalCounter{{Service: string(machine.Deliveries), Last: n + 1}}})
				deliver(t, s, n+1, nil)
			}
			s.Close()
			noError(t, os.Truncate(filepath.Join(options.Dir, marksFileName), 0))
			noError(t, cutTail(blockOf(options.Dir, stream, 1)))
			_, err := Open(t.Context(), options)
			expectLoss(t, err, stream)
			_, err = AcceptLoss(t.Context(), options)
			noError(t, err)
			openQuietly(t, options)
		})
	}
}

func TestServerComesBackDamagedUnderARunningGateway(t *testing.T) {
	for _, handled := range []uint64{2, 3} {
		t.Run(fmt.Sprint(handled, " of 3 handled"), func(t *testing.T) {
			t.Parallel()
			ctx, cluster := t.Context(), natstest.Start(t, 1)
			options := quiet(Options{URL: cluster.URL()})
			s := openQuietly(t, options)
			input := InputStream(s.log, broker)
			for range 3 {
				noError(t, s.SubmitTo(ctx, broker.Service, 0, &recordv1.StreamItem{}))
			}
			commitTo(t, s, &recordv1.JournalCommit{Cursor: handled})
			cluster.Stop(0)
			noError(t, cutTail(blockOf(cluster.Dir(0), input.Name, 1)))
			noError(t, os.Remove(filepath.Join(filepath.Dir(blockOf(cluster.Dir(0), input.Name, 1)), "index.db"))) // as after a crash
			cluster.Start(0)

			var sequence uint64
			eventually(t, "a write is taken, or the store fails", func() bool {
				sequence, _ = input.Write(ctx, input.Subject, &recordv1.StreamBatch{Format: machine.Format}, nil)
				return sequence != 0 || s.Failed().Err() != nil
			})
			if handled == 3 {
				if sequence != 4 {
					t.Errorf("the next write has the sequence %d: %v", sequence, context.Cause(s.Failed()))
				}
				return
			}
			expectLoss(t, context.Cause(s.Failed()), input.Name)
			s.Close()
			_, err := Open(ctx, options)
			expectLoss(t, err, input.Name)
			_, err = AcceptLoss(ctx, options)
			noError(t, err)
			openQuietly(t, options)
		})
	}
}
