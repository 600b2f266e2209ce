package inbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// post is a real deliveries stream that a test writes to, and counts the messages fetched from.
type post struct {
	store.Sink
	t       *testing.T
	store   *store.Store
	fetched atomic.Int64
	sent    int
}

func newPost(t *testing.T) *post {
	s, err := store.Open(t.Context(), store.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return &post{Sink: s.Deliveries(), t: t, store: s}
}

func (p *post) Get(ctx context.Context, sequence uint64) (store.Batch, error) {
	p.fetched.Add(1)
	return p.Sink.Get(ctx, sequence)
}

func (p *post) Catalog() *types.Catalog           { return types.NewCatalog() }
func (p *post) Service(string) *directory.Service { return nil }
func (p *post) InboxAfter(string) uint64          { return 0 }
func (p *post) Settle(context.Context) error      { return nil }
func (p *post) Refresh(context.Context) error     { return nil }

// send stores one message, with an event for each list of receivers. The events are numbered from 1.
func (p *post) send(receivers ...string) {
	message := &recordv1.StreamBatch{Format: machine.Format, Service: string(machine.RuleBroker)}
	for _, names := range receivers {
		p.sent++
		event := &batonv1.Event{Type: "baton.Bounce", Sender: "the desk", Id: fmt.Sprint(p.sent)}
		data, _ := proto.Marshal(&recordv1.Delivery{Event: event, Receivers: strings.Fields(names), Id: idOf(p.sent)})
		message.Items = append(message.Items, &recordv1.StreamItem{Data: data})
	}
	data, _ := proto.Marshal(message)
	stream := store.SinkStream(p.store.Log(), machine.Deliveries)
	if _, err := stream.Append(p.t.Context(), stream.Subject+".rule-broker.0", data, nil); err != nil {
		p.t.Error(err)
	}
}

func idOf(number int) string { return fmt.Sprintf("%020d", number) }

// expire does what retention does.
func (p *post) expire(below uint64) {
	if err := p.store.Log().Trim(p.t.Context(), store.SinkStream(p.store.Log(), machine.Deliveries).Name, below); err != nil {
		p.t.Fatal(err)
	}
}

// open is the start of a gateway that has since indexed everything.
func (p *post) open(ancestors ...*recordv1.StoreMetadata_Ancestor) *Inboxes {
	in := p.start(ancestors...)
	if _, err := in.reach(p.t.Context(), "", 0); err != nil {
		p.t.Fatal(err)
	}
	return in
}

func (p *post) start(ancestors ...*recordv1.StoreMetadata_Ancestor) *Inboxes {
	marks, err := p.store.Bucket(p.t.Context(), "gateway")
	if err != nil {
		p.t.Fatal(err)
	}
	in, err := Open(p.t.Context(), p, marks, p.store.ID(), p, ancestors...)
	if err != nil {
		p.t.Fatal(err)
	}
	var following sync.WaitGroup
	following.Go(func() { _ = in.Follow(p.t.Context()) })
	p.t.Cleanup(following.Wait)
	return in
}

// read returns the numbers of a page's events, the id of each, and the page's end.
func read(t *testing.T, in *Inboxes, receiver string, q query) (numbers string, ids []string, end Position, err error) {
	p := &page{end: q.after, room: pageBytes}
	if q.limit == 0 {
		q.limit = 1000
	}
	err = in.poll(t.Context(), receiver, q, p, nil)
	var events []struct{ ID, Source, Ref string }
	if err := json.Unmarshal(slices.Concat([]byte("["), p.events, []byte("]")), &events); err != nil {
		t.Fatal(err)
	}
	for _, e := range events {
		if e.Source != "the%20desk" {
			t.Errorf("the source %q is not a URI reference", e.Source)
		}
		numbers, ids = numbers+strings.TrimPrefix(e.Ref, "the desk/"), append(ids, e.ID)
	}
	return numbers, ids, p.end, err
}

func TestPagesResumeOnARebuiltIndex(t *testing.T) {
	p := newPost(t)
	p.send("ana", "bo", "bo ana", "ana")
	p.send("bo")
	p.send("ana", "ana")
	for limit := 1; limit < 7; limit++ {
		all := ""
		for q := (query{limit: limit}); ; {
			numbers, _, end, err := read(t, p.start(), "ana", q)
			if err != nil || len(numbers) > limit {
				t.Fatalf("got %s, %v", numbers, err)
			}
			if all, q.after = all+numbers, end; numbers == "" {
				break
			}
		}
		if all != "13467" {
			t.Errorf("in pages of %d, got %s", limit, all)
		}
	}
}

func TestAnEventsIDResumesAfterIt(t *testing.T) {
	p := newPost(t)
	p.send("ana", "ana")
	p.send("ana")
	in := p.open()
	_, ids, end, _ := read(t, in, "ana", query{})
	for i, want := range []string{"23", "3", ""} {
		if got, _, _, err := read(t, in, "ana", query{afterID: ids[i]}); got != want || err != nil {
			t.Errorf("after event %d got %q, %v", i+1, got, err)
		}
	}
	if _, err := newCursors("another store").parse(in.Cursor(end)); !errors.Is(err, errOtherStore) {
		t.Errorf("another store says %v", err)
	}
	if _, _, _, err := read(t, in, "ana", query{after: Position{Sequence: 9}}); !errors.Is(err, errNoCursor) {
		t.Errorf("a cursor past the end gives %v", err)
	}
}

func TestLongPollEndsWithItsOwnEvent(t *testing.T) {
	p := newPost(t)
	in := p.open()
	var sending sync.WaitGroup
	defer sending.Wait()
	sending.Go(func() {
		p.send("bo")
		p.send("ana")
	})
	if got, _, _, err := read(t, in, "ana", query{wait: time.Minute}); got != "2" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestExpiredCursorIsAnError(t *testing.T) {
	p := newPost(t)
	for range 3 {
		p.send("ana")
	}
	before, untouched, late := p.open(), p.open(), p.start()
	_, _, behind, _ := read(t, before, "ana", query{limit: 1})
	_, _, quiet, _ := read(t, before, "bo", query{})
	p.expire(3)
	for name, in := range map[string]*Inboxes{"running": before, "restarted": p.start(), "not yet indexed": late} {
		in.recent.batches.Purge()
		if _, _, _, err := read(t, in, "ana", query{after: behind}); !errors.Is(err, ErrExpired) {
			t.Errorf("%s: got %v", name, err)
		}
		if _, _, _, err := read(t, in, "bo", query{after: quiet}); err != nil {
			t.Errorf("%s: a partner who keeps up with an empty inbox gets %v", name, err)
		}
	}
	if got, _, _, err := read(t, untouched, "ana", query{}); got != "3" || err != nil {
		t.Errorf("from the oldest, got %q, %v", got, err)
	}
}

func TestOthersTrafficCostsAReaderNothing(t *testing.T) {
	p := newPost(t)
	for range 50 {
		p.send("bo")
	}
	p.send("ana")
	if got, _, _, err := read(t, p.open(), "ana", query{}); got != "51" || err != nil || p.fetched.Load() != 1 {
		t.Errorf("got %q, %v, by fetching %d messages", got, err, p.fetched.Load())
	}
}

func TestAnIDThatCannotBePlacedIsRefused(t *testing.T) {
	p := newPost(t)
	p.send("ana")
	p.send("ana", "bo", "ana")
	p.send("ana")
	p.sent--
	p.send("ana") // The fifth event, once more.
	p.expire(2)
	in := p.start()
	for number, want := range map[int]error{1: errNoEvent, 2: nil, 3: errNoEvent, 5: errTwoEvents, 9: errNoEvent} {
		if _, _, _, err := read(t, in, "ana", query{afterID: idOf(number)}); !errors.Is(err, want) {
			t.Errorf("after event %d: %v, want %v", number, err, want)
		}
	}
}

func TestAnIDFromBeforeARestoreSkipsNothing(t *testing.T) {
	p, restored := newPost(t), &recordv1.StoreMetadata_Ancestor{Id: "old", Deliveries: 1}
	p.send("ana")
	p.send("ana", "ana", "ana") // The old store had delivered the third event, and not the second.
	in := p.open(restored)
	if _, _, _, err := read(t, in, "ana", query{afterID: idOf(3)}); !errors.Is(err, errOtherStore) {
		t.Errorf("an id that this store has not given out: %v", err)
	}
	if got, _, _, err := read(t, in, "ana", query{afterID: idOf(1), limit: 2}); got != "23" || err != nil {
		t.Errorf("after an event of the backup came %q, %v", got, err)
	}
	if got, _, _, err := read(t, p.open(restored), "ana", query{afterID: idOf(3)}); got != "4" || err != nil {
		t.Errorf("another gateway went on with %q, %v", got, err)
	}
}

func TestUnreadableDeliveriesHoldNothingUp(t *testing.T) {
	p := newPost(t)
	stream := store.SinkStream(p.store.Log(), machine.Deliveries)
	good, _ := proto.Marshal(&recordv1.Delivery{Event: &batonv1.Event{Type: "baton.Bounce", Sender: "the desk", Id: "x"}, Receivers: []string{"mill"}})
	mixed, _ := proto.Marshal(&recordv1.StreamBatch{Format: machine.Format, Items: []*recordv1.StreamItem{{Data: []byte("\xff\xff")}, {Data: good}}})
	p.send("mill")
	for _, m := range []store.Message{{Data: []byte("\xff\xff")}, {Data: mixed}, {Data: []byte("\xff\xff"), Parted: true}} {
		m.Subject = stream.Subject + ".rule-broker.0"
		if _, err := stream.Log.Append(t.Context(), m, nil); err != nil {
			t.Fatal(err)
		}
	}
	// The rule broker goes on after a message that is not its own.
	last, _ := proto.Marshal(&recordv1.Delivery{Event: &batonv1.Event{Type: "baton.Bounce", Sender: "the desk", Id: "2"}, Receivers: []string{"mill"}})
	writer := store.NewSinkWriter(stream.Log, machine.Deliveries, machine.Address{Service: machine.RuleBroker})
	if err := writer.Write(t.Context(), &recordv1.StreamBatch{Service: string(machine.RuleBroker), First: 2, Items: []*recordv1.StreamItem{{Data: last}}}); err != nil {
		t.Fatal(err)
	}
	if numbers, _, _, err := read(t, p.open(), "mill", query{}); numbers != "1x2" || err != nil {
		t.Errorf("the inbox has %q: %v", numbers, err)
	}
}

func TestTheIndexGoesBackOnlyAsFarAsAReaderNeeds(t *testing.T) {
	const messages = 150
	p := newPost(t)
	for range messages {
		p.send("ana")
	}
	in := p.start()
	p.send("ana")
	for _, behind := range []uint64{0, 1, 31, 32, 33, 100, messages} {
		var got, want []string
		for n := messages + 1 - behind; n <= messages+1; n++ {
			want = append(want, idOf(int(n)))
		}
		for q := (query{after: Position{Sequence: messages + 1 - behind}, wait: time.Minute}); len(got) < len(want); {
			_, ids, end, err := read(t, in, "ana", q)
			if got, q.after = append(got, ids...), end; err != nil || len(ids) == 0 {
				t.Fatalf("%d behind: %v, %v", behind, got, err)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%d behind: got %v", behind, got)
		}
		if _, start, _ := in.index.missing(); messages+1-start > behind+32 {
			t.Errorf("for a reader %d behind, the index starts at %d", behind, start)
		}
	}
}

func TestABusyInboxIsReadBeforeTheIndexReachesIt(t *testing.T) {
	p := newPost(t)
	p.send("bo")
	p.send("ana", "bo", "ana")
	p.send(slices.Repeat([]string{"ana"}, 1005)...)
	for range farBehind {
		p.send("bo")
	}
	p.send("ana")
	in, late := p.start(), p.start()
	got, _, end, err := read(t, in, "ana", query{limit: 3})
	if _, start, _ := in.index.missing(); got != "245" || err != nil || start != in.opened+1 {
		t.Errorf("got %q, %v, from an index that starts at %d", got, err, start)
	}
	_, _, end, _ = read(t, in, "ana", query{after: end})
	if got, _, _, err := read(t, in, "ana", query{after: end}); got != fmt.Sprint("1006100710081009", p.sent) || err != nil {
		t.Errorf("the rest is %q, %v", got, err)
	}
	p.expire(3)
	if _, _, _, err := read(t, late, "ana", query{after: Position{2, 1}, limit: 1}); !errors.Is(err, ErrExpired) {
		t.Errorf("a cursor that has expired since the start gives %v", err)
	}
}
