package history

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/baton/baton/internal/base/pause"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

const (
	// A search waits this long for the latest events, and then answers without them, saying so.
	searchPatience = 2 * time.Second
	// Any other query needs the streams read whole, and is refused after this long.
	wholePatience = 12 * time.Second
	// answerWithin is a little less than a gateway waits.
	answerWithin = store.HistoryPatience - 2*time.Second
)

func (s *Service) reply(ctx context.Context, q store.Query) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	query := &recordv1.HistoryQuery{}
	var answer *recordv1.HistoryAnswer
	err := proto.Unmarshal(q.Data, query)
	if err == nil {
		answer, err = s.answer(ctx, query)
	}
	if err != nil {
		answer = &recordv1.HistoryAnswer{Refusal: s.refuse(ctx, err).Proto()}
	}
	data, err := proto.Marshal(answer)
	s.Store.Reply(q.ReplyTo, data, err)
}

func (s *Service) refuse(ctx context.Context, err error) *refusal.Error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return refusal.New(refusal.Unavailable, "this took the history service over %v; ask about a shorter period, or with a narrower filter", answerWithin)
	}
	if s.database().isLost(err) {
		s.damaged.Store(true)
	}
	s.Log.WarnContext(ctx, "a query failed", "error", err)
	return refusal.New(refusal.Unavailable, "the history service cannot use its database just now; its log says why. Events and work go on")
}

func (s *Service) answer(ctx context.Context, query *recordv1.HistoryQuery) (*recordv1.HistoryAnswer, error) {
	if query.GetMentions() != nil || query.GetBounces() != nil {
		return s.locate(ctx, query)
	}
	waiting, cancel := context.WithTimeout(ctx, searchPatience)
	defer cancel()
	r := s.awaitRound(waiting)
	for r != nil && r.err == nil && !s.cursor().hasLive && pause.For(waiting, 20*time.Millisecond) == nil {
		r = s.awaitRound(waiting)
	}
	db, at := s.database(), s.cursor()
	var behind *durationpb.Duration
	if r == nil || !at.hasLive {
		behind = durationpb.New(max(s.behind(ctx), searchPatience).Round(time.Second))
	}
	if r != nil && r.err != nil {
		return nil, r.err // The database may not even be this store's.
	}
	if erasures, err := s.Store.Erasures().Count(ctx); err != nil || r == nil && at.erased < erasures {
		return nil, cmp.Or(err, error(errErasing))
	}

	answer, err := &recordv1.HistoryAnswer{}, errors.New("the query is of no kind that this history service knows")
	switch q := query.Query.(type) {
	case *recordv1.HistoryQuery_Instances:
		answer, err = db.searchInstances(ctx, q.Instances, at.read[inHistory])
	case *recordv1.HistoryQuery_Activities:
		answer, err = db.searchActivities(ctx, q.Activities, at.read[inHistory])
	case *recordv1.HistoryQuery_Report:
		var keptFrom time.Time
		if keptFrom, err = s.sinks[inHistory].KeptFrom(ctx); err == nil {
			answer.Report, err = db.report(ctx, q.Report, keptFrom, time.Now())
		}
	}
	answer.Behind = behind
	return answer, err
}

// locate says where in the streams something is. A file may be deleted on its word, so it never answers in part.
func (s *Service) locate(ctx context.Context, query *recordv1.HistoryQuery) (*recordv1.HistoryAnswer, error) {
	waiting, cancel := context.WithTimeout(ctx, wholePatience)
	defer cancel()
	r := s.awaitRound(waiting)
	if r == nil {
		return nil, refusal.New(refusal.Unavailable, "the history service is catching up, and is %v behind; try again shortly", s.behind(ctx).Round(time.Second))
	} else if r.err != nil {
		return nil, r.err
	}
	answer, err := &recordv1.HistoryAnswer{}, error(nil)
	if q := query.GetBounces(); q != nil {
		answer.Sequences, err = r.db.findBounces(ctx, q.UpTo, q.Limit)
		return answer, err
	}
	in := inHistory
	if query.GetMentions().Deliveries {
		in = inDeliveries
	}
	found, err := r.db.findMentions(ctx, in, query.GetMentions().Keys, r.first[in])
	if err != nil {
		return nil, err
	}
	// Somebody may have emptied the database since the round.
	read, err := r.db.count(ctx, "SELECT history + deliveries FROM baton_cursor")
	if err == nil && uint64(read) < r.read[inHistory]+r.read[inDeliveries] {
		return nil, refusal.New(refusal.Unavailable, "the history database is being built afresh; try again shortly")
	}
	for _, sequences := range found {
		answer.Mentions = append(answer.Mentions, &recordv1.HistoryAnswer_Sequences{Sequences: sequences})
	}
	return answer, err
}

// awaitRound returns a round that began after the call, or nil if ctx ends first.
func (s *Service) awaitRound(ctx context.Context) *round {
	s.mu.Lock()
	r := s.next
	s.mu.Unlock()
	select {
	case s.wanted <- struct{}{}:
	default:
	}
	select {
	case <-r.done:
		return r
	case <-ctx.Done():
		return nil
	}
}
