package work

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/base/pause"
	"github.com/baton/baton/internal/domain/lists"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

const (
	// A notice can be lost, and a partition's new owner sends none until it is asked. So each is asked this often.
	askEvery = time.Second
	// A mirror outlasts its readers, since an app watches anew after each command and pages are read one by one.
	keepUnread = time.Minute
)

// follower drives a lists.Cache, with one query at a time for each partition, however many users are looking.
type follower struct {
	store *store.Store
	// prompts has, for each partition, a signal to ask it now.
	prompts []chan struct{}

	mu      sync.Mutex
	cache   *lists.Cache
	readers map[*lists.Mirror]map[*reader]bool
	// unread has since when a mirror has had no readers.
	unread map[*lists.Mirror]time.Time
	// waiting has the readers whose mirrors have yet to catch up with the moment at which they began.
	waiting map[*reader]lists.Mark
}

// reader is one request's use of a mirror.
type reader struct {
	mirror *lists.Mirror
	// changed is signalled once the mirror has caught up, and then at each change.
	changed chan struct{}
	// failed gets the reason why the mirror can no longer be kept up to date.
	failed chan error
}

func newFollower(s *store.Store) *follower {
	f := &follower{
		store: s, cache: lists.NewCache(s.Partitions()),
		readers: map[*lists.Mirror]map[*reader]bool{}, unread: map[*lists.Mirror]time.Time{}, waiting: map[*reader]lists.Mark{},
	}
	for range s.Partitions() {
		f.prompts = append(f.prompts, make(chan struct{}, 1))
	}
	return f
}

// open returns once a mirror has all that was committed before the call. Unless it fails, close must follow.
func (f *follower) open(ctx context.Context, key lists.Key) (*reader, error) {
	f.mu.Lock()
	r := &reader{f.cache.Open(key), make(chan struct{}, 1), make(chan error, 1)}
	if f.readers[r.mirror] == nil {
		f.readers[r.mirror] = map[*reader]bool{}
	}
	f.readers[r.mirror][r], f.waiting[r] = true, f.cache.Mark()
	delete(f.unread, r.mirror)
	f.mu.Unlock()
	for _, prompt := range f.prompts {
		wake(prompt)
	}
	var err error
	select {
	case <-r.changed:
		return r, nil
	case err = <-r.failed:
	case <-ctx.Done():
		err = ctx.Err()
	}
	f.close(r)
	return nil, err
}

func (f *follower) close(r *reader) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.waiting, r)
	if delete(f.readers[r.mirror], r); len(f.readers[r.mirror]) == 0 {
		delete(f.readers, r.mirror)
		f.unread[r.mirror] = time.Now()
	}
}

func (f *follower) page(r *reader, window lists.Window) lists.Page {
	f.mu.Lock()
	defer f.mu.Unlock()
	return r.mirror.Page(window)
}

// read returns a page as it is now.
func (f *follower) read(ctx context.Context, key lists.Key, window lists.Window) (lists.Page, error) {
	r, err := f.open(ctx, key)
	if err != nil {
		return lists.Page{}, err
	}
	defer f.close(r)
	return f.page(r, window), nil
}

func (f *follower) run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for partition := range f.prompts {
		group.Go(func() error { return f.follow(ctx, partition) })
	}
	for pause.For(ctx, keepUnread/4) == nil {
		f.closeUnread()
	}
	return group.Wait()
}

func (f *follower) closeUnread() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for mirror, since := range f.unread {
		if time.Since(since) > keepUnread {
			delete(f.unread, mirror)
			f.cache.Close(mirror)
		}
	}
}

func (f *follower) follow(ctx context.Context, partition int) error {
	prompt := f.prompts[partition]
	stop, err := f.store.Subscribe(people.ListsTopic(partition), func([]byte) { wake(prompt) })
	if err != nil {
		return err
	}
	defer stop()
	for unprompted := (<-chan time.Time)(nil); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-prompt:
		case <-unprompted:
		}
		f.mu.Lock()
		question := f.cache.Ask(partition, rand.Uint64()|1)
		f.mu.Unlock()
		if unprompted = nil; question == nil {
			continue
		}
		answer, query := &recordv1.ListsAnswer{}, &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_Lists{Lists: question.Query}}
		if err := f.store.AskPartition(ctx, machine.Worklist, partition, query, answer); err != nil {
			f.fail(err)
		} else if behind := f.take(partition, question, answer); behind {
			wake(prompt)
		}
		unprompted = time.After(askEvery)
	}
}

func (f *follower) take(partition int, question *lists.Question, answer *recordv1.ListsAnswer) (behind bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, mirror := range f.cache.Take(question, answer) {
		for r := range f.readers[mirror] {
			if f.waiting[r] == nil {
				wake(r.changed)
			}
		}
	}
	for r, mark := range f.waiting {
		if f.cache.Reached(r.mirror, mark) {
			delete(f.waiting, r)
			wake(r.changed)
		}
	}
	return f.cache.Behind(partition)
}

// fail ends every watch, so that no device takes its lists for current while a partition does not answer.
func (f *follower) fail(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, readers := range f.readers {
		for r := range readers {
			select {
			case r.failed <- err:
			default:
			}
		}
	}
}
