package worklist

import (
	"fmt"
	"testing"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

func put(t testing.TB, core *machine.Core, kind byte, id string, record *recordv1.ActivityRecord) {
	change := &recordv1.JournalChange{Key: []byte(recordKey(kind, id)), Record: recordv1.JournalChange_RECORD_DELETE}
	if record != nil {
		change.Record, change.Data = recordv1.JournalChange_RECORD_PUT, machine.Pack(record)
	}
	succeed(t, core.Apply(&recordv1.JournalCommit{Format: machine.Format, Changes: []*recordv1.JournalChange{change}}))
}

func succeed(t testing.TB, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func TestAStandbyFollowsTheLists(t *testing.T) {
	w := New(Options{})().(*worklist)
	core := machine.NewCore(machine.Config{Factory: func() machine.Machine { return w }})
	put(t, core, openKind, "a", &recordv1.ActivityRecord{Offered: []string{"ana", "ben"}})
	put(t, core, openKind, "b", &recordv1.ActivityRecord{Offered: []string{"cy"}, Seat: 2})
	put(t, core, endedKind, "c", &recordv1.ActivityRecord{})
	succeed(t, core.Warm())
	put(t, core, openKind, "a", &recordv1.ActivityRecord{Asked: "ben"})
	put(t, core, openKind, "b", nil)
	put(t, core, endedKind, "b", &recordv1.ActivityRecord{})
	put(t, core, endedKind, "c", nil)
	succeed(t, core.Start())
	got := fmt.Sprint(w.open.Keys(), w.ended.Keys(), w.openSeats, len(w.lists), len(w.lists["ben"]), w.listedFor("ben")[0].Asked == "ben")
	if want := "[a] [b] 0 1 1 true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkTakeover starts a partition with 100,000 open activities, each offered to five people.
func BenchmarkTakeover(b *testing.B) {
	for _, from := range []string{"load", "standby"} {
		b.Run(from, func(b *testing.B) {
			for range b.N {
				b.StopTimer()
				core := machine.NewCore(machine.Config{Factory: New(Options{})})
				for i := range 101_000 {
					if i == 100_000 && from == "standby" {
						succeed(b, core.Warm()) // The rest changes activities that it has.
					}
					record := &recordv1.ActivityRecord{Type: "shop.Pack", Creator: "shop", Serial: uint64(i)}
					for user := range 5 {
						record.Offered = append(record.Offered, fmt.Sprint("user", (i+user)%10_000))
					}
					put(b, core, openKind, machine.HomeOf(fmt.Sprint(i%100_000)).ID("1"), record)
				}
				b.StartTimer()
				succeed(b, core.Start())
			}
		})
	}
}
