package partition

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/domain/backup"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
)

func (s *site) backUp() []byte {
	s.t.Helper()
	var file bytes.Buffer
	must(s.t, backup.Take(s.context(), s.Store, &file))
	return file.Bytes()
}

func restore(t *testing.T, file []byte, into store.Options) error {
	machines := map[machine.Service]machine.Factory{}
	for _, service := range machine.Services() {
		machines[service] = ledgerOf(service)
	}
	_, err := backup.Restore(t.Context(), bytes.NewReader(file), into, machines)
	return err
}

func restored(t *testing.T, file []byte, partitions int) *site {
	t.Helper()
	into := store.Options{Dir: t.TempDir(), Partitions: partitions}
	must(t, restore(t, file, into))
	s := openSite(t, into)
	s.startLedgers(Options{pacing: hurried()})
	return s
}

func TestABackupUnderLoadIsConsistent(t *testing.T) {
	t.Parallel()
	s := openSite(t, store.Options{Dir: t.TempDir(), Partitions: 3})
	s.startLedgers(Options{pacing: hurried()})
	var acknowledged atomic.Int64
	var load sync.WaitGroup
	var stop atomic.Bool
	load.Go(func() {
		for n := 0; !stop.Load() && n < 6000; n += 6 {
			s.submit(entries(n, 6)...)
			acknowledged.Store(int64(n + 6))
		}
	})
	type taken struct {
		file   []byte
		before int
	}
	var backups []taken
	for round := range 3 {
		eventually(t, func() error { return atLeast(int(acknowledged.Load()), 100*(round+1)) })
		before := int(acknowledged.Load())
		backups = append(backups, taken{s.backUp(), before})
	}
	stop.Store(true)
	load.Wait()
	s.stop()

	for i, partitions := range []int{3, 1, 4} {
		r := restored(t, backups[i].file, partitions)
		// Each account has the entries up to some point, which is no earlier than the backup.
		var has []entry
		for _, first := range entries(0, 12) {
			r.submit(entry{ID: "after", Account: first.Account})
			ids, err := r.booked(front, first.Account)
			must(t, err)
			all := slices.DeleteFunc(entries(0, 6000), func(e entry) bool { return e.Account != first.Account })
			must(t, atLeast(len(ids)-1, backups[i].before/12))
			has = append(append(has, all[:len(ids)-1]...), entry{ID: "after", Account: first.Account})
		}
		r.expect(has)
		r.stop()
	}
}

func atLeast(n, least int) error {
	if n < least {
		return fmt.Errorf("there are %d, want at least %d", n, least)
	}
	return nil
}

func TestARestoreKeepsAnUnhandledInputAheadOfALaterTimer(t *testing.T) {
	t.Parallel()
	s := openSite(t, store.Options{Dir: t.TempDir(), Partitions: 2})
	deadline, inTime := entry{ID: "deadline", Account: "x", Wait: time.Nanosecond}, entry{ID: "in-time", Account: "x"}
	large := entry{ID: "large", Account: "y", Padding: strings.Repeat("x", 1<<20)}
	s.submit(deadline, inTime, large, entry{ID: "never", Account: "x", Wait: time.Hour})
	stored, err := store.InputStream(s.Log(), machine.Address{Service: front, Partition: homeOf(front, "x").Partition(2)}).
		Last(s.context(), fmt.Sprintf("baton.%s.%d", front, homeOf(front, "x").Partition(2)))
	must(t, err)
	file := s.backUp()
	for _, partitions := range []int{2, 1} {
		r := restored(t, file, partitions)
		r.expect([]entry{inTime, deadline, large})
		for _, d := range r.read(r.Deliveries()) {
			if d.Event.Id == inTime.ID && d.Event.Sender == string(front) && !d.Time.AsTime().Equal(stored.Time) {
				t.Errorf("with %d partitions it was handled at %s, and was stored at %s", partitions, d.Time.AsTime(), stored.Time)
			}
		}
	}
}

func TestPartitionsThatComeBackLoseNoDelivery(t *testing.T) {
	t.Parallel()
	s := openSite(t, store.Options{Dir: t.TempDir(), Partitions: 3})
	s.startLedgers(Options{})
	for round, partitions := range []int{1, 3, 0} {
		s.submit(entries(24*round, 24)...)
		s.expect(entries(0, 24*(round+1)))
		if s.stop(); partitions != 0 {
			s = restored(t, s.backUp(), partitions)
		}
	}
}

func TestARestoreKeepsSequencesSecretsAndRetention(t *testing.T) {
	t.Parallel()
	s := openSite(t, store.Options{Dir: t.TempDir(), Retention: store.Retention{History: 5 * time.Hour}})
	s.startLedgers(Options{})
	for n := range 3 {
		s.submit(entries(n, 1)...)
		s.expect(entries(0, n+1))
	}
	must(t, s.Log().Trim(s.context(), store.SinkStream(nil, machine.Deliveries).Name, 3))
	_, err := s.Secret(s.context(), "key", func() ([]byte, error) { return []byte("kept"), nil })
	must(t, err)

	r := restored(t, s.backUp(), 0)
	for _, sink := range []machine.Service{machine.Deliveries, machine.History} {
		was, err := s.Extent(s.context(), store.SinkStream(nil, sink))
		must(t, err)
		if is, err := r.Extent(s.context(), store.SinkStream(nil, sink)); err != nil || is != was {
			t.Errorf("the %s are %+v (%v), and were %+v", sink, is, err, was)
		}
	}
	if key, err := r.Secret(s.context(), "key", func() ([]byte, error) { return nil, errors.New("lost") }); string(key) != "kept" {
		t.Errorf("the secret is %q: %v", key, err)
	}
	if holds, err := s.Extent(s.context(), store.Stream{Name: "BATON_HOLDS"}); err != nil || holds.Last == 0 {
		t.Errorf("the backup did not hold off trimming: %v", err)
	}
}

func TestARestoreRefusesWhatIsNotWholeAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	s := openSite(t, store.Options{Dir: t.TempDir()})
	var all []entry
	for n := range 40 {
		// Enough, and random enough, that the start of the file can be read without its end.
		all = append(all, entry{ID: fmt.Sprint(n), Account: "x", Padding: fmt.Sprint(randomOf(uint64(n)).Perm(2000))})
		s.submit(all[n])
	}
	file := s.backUp()
	flipped := slices.Clone(file)
	flipped[len(file)-2] ^= 1

	into := store.Options{Dir: t.TempDir()}
	for _, bad := range []struct {
		file []byte
		want string
	}{{[]byte("hello, world"), "not a file that"}, {nil, "cut short"}, {flipped, "damaged"}, {file[:len(file)-100], "cut short"}} {
		if err := restore(t, bad.file, into); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("got %v, want %q", err, bad.want)
		}
	}
	if _, err := store.Open(s.context(), into); err == nil || !strings.Contains(err.Error(), "has not finished") {
		t.Fatalf("opening half a restore gave %v", err)
	}
	must(t, restore(t, file, into))
	if err := restore(t, file, into); err == nil || !strings.Contains(err.Error(), "never overwrites") {
		t.Errorf("a second restore gave %v", err)
	}
	r := openSite(t, into)
	r.startLedgers(Options{})
	r.expect(all)
}
