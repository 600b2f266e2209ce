// Package sending takes events from the deliveries stream to an endpoint: at least once, in order within a correlation,
// and again after a failure. Webhooks and calls are each one kind of Endpoint.
//
// In come the deliveries and the directory. Out go jobs for the endpoints. It owns the progress of each.
package sending

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/base/pause"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/inbox"
	stored "github.com/baton/baton/internal/domain/webhook"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Endpoint is where one service's events go. Its methods are called from several goroutines.
type Endpoint interface {
	// GiveUpAfter is how old an event may get before a failure is its last.
	GiveUpAfter(inbox.Parcel) time.Duration
	// Work tries an event, and gives it up if that was its last chance. An error means that the trouble is Baton's own.
	Work(context.Context, Job) (Result, error)
	Close()
}

// Resender is an Endpoint that keeps the events which it gives up, and sends them again outside the schedule.
type Resender interface {
	// Resend carries out operators' orders until ctx ends. It tells revived of each success.
	Resend(ctx context.Context, revived chan<- struct{})
}

// Job is one attempt for an endpoint to make.
type Job struct {
	At     inbox.Position
	Parcel inbox.Parcel
	// Attempts counts the earlier ones.
	Attempts int
	// Last means that a failure gives the event up.
	Last bool
	// GiveUpReason, if set, is the reason to give it up with no attempt.
	GiveUpReason string
	// TooLate means that the reason is a wait, and Status is then the one that asked for it.
	TooLate bool
	Status  int
}

// Settings are what a sender must know of an endpoint. A sender whose settings change is replaced.
type Settings struct {
	// Queue is the receiver whose deliveries it takes. It is empty if the service has no such endpoint.
	Queue string
	// Since is the last message of the deliveries stream from before the endpoint was set.
	Since uint64
	// Digest stands for all else that the endpoint rests on.
	Digest uint64
	// Concurrency is 16 if 0. Interval is the least time between the starts of two attempts.
	Concurrency int
	Interval    time.Duration
	// These are for the log: what the endpoint is, where it is, and what is said of an event that is given up.
	Noun, Origin, GivenUp string
}

// Config is what senders need of a courier.
type Config struct {
	Store     *store.Store
	Directory *directory.View
	Inboxes   *inbox.Inboxes
	Log       *slog.Logger
}

// Senders is what all the senders of one replica share.
type Senders struct {
	Config
	Records *stored.Records
	// retention is that of the inboxes, in nanoseconds. A gateway that starts may change it.
	retention atomic.Int64
}

// Open returns senders that are ready to Run.
func Open(ctx context.Context, c Config) (*Senders, error) {
	records, err := stored.Open(ctx, c.Store, c.Inboxes, c.Directory)
	if err != nil {
		return nil, err
	}
	s := &Senders{Config: c, Records: records}
	return s, c.Store.Await(ctx, s.readRetention)
}

func (s *Senders) readRetention(ctx context.Context) error {
	extent, err := s.Store.Extent(ctx, store.SinkStream(nil, machine.Deliveries))
	if err == nil {
		s.retention.Store(int64(extent.Retention))
	}
	return err
}

// Run follows the inboxes' retention until ctx ends.
func (s *Senders) Run(ctx context.Context) error {
	for pause.For(ctx, 10*time.Second) == nil {
		_ = s.readRetention(ctx) // If it fails, the last reading stands.
	}
	return nil
}

// patience leaves time to give an event up before retention removes it.
func (s *Senders) patience() time.Duration { return time.Duration(s.retention.Load()) / 2 }

// TellRuleBroker keeps all that is said of one event in one partition, and so in order.
func (s *Senders) TellRuleBroker(ctx context.Context, event *batonv1.Event, input *recordv1.RuleBrokerInput) error {
	input.Revision = s.Directory.Revision()
	return s.Store.Submit(ctx, machine.RuleBroker, machine.HomeOf(cmp.Or(event.GetCorrelation(), directory.Ref(event))), input)
}
