package delivery

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/baton/baton/internal/refusal"
	"github.com/baton/baton/services/gateway/edge"
)

const longestWait = 10 * time.Minute

// Mount serves GET /v1/inbox. Closing stopping ends the long polls, each with an empty page.
func (in *Inboxes) Mount(router *edge.Router, stopping <-chan struct{}) {
	router.Handle("GET /v1/inbox", func(w http.ResponseWriter, r *http.Request, caller edge.Caller) error {
		q, err := in.readQuery(r)
		if err != nil {
			return err
		}
		p := pages.Get().(*page)
		defer pages.Put(p)
		*p = page{events: append(p.events[:0], `{"events":[`...), end: q.after}
		if err := in.poll(r.Context(), caller.Name, q, p, stopping); err != nil {
			return err
		}
		p.events = append(in.cursors.append(append(p.events, `],"cursor":"`...), p.end), "\"}\n"...)
		edge.WriteEncoded(w, http.StatusOK, p.events)
		return nil
	})
}

var pages = sync.Pool{New: func() any { return new(page) }}

type query struct {
	after position
	wait  time.Duration
	limit int
}

func (in *Inboxes) readQuery(r *http.Request) (query, error) {
	given, err := edge.ReadQuery(r, "after", "wait", "limit")
	if err != nil {
		return query{}, err
	}
	q := query{limit: int(edge.PageSize(0))}
	if after := given.Get("after"); after != "" {
		if q.after, err = in.cursors.parse(after); err != nil {
			return q, err
		}
	}
	if wait := given.Get("wait"); wait != "" {
		if q.wait, err = time.ParseDuration(wait); err != nil || q.wait < 0 || q.wait > longestWait {
			return q, refusal.At(refusal.Invalid, "wait", "must be a duration with its unit, such as 30s, and at most 10m")
		}
	}
	if limit := given.Get("limit"); limit != "" {
		asked, err := strconv.ParseUint(limit, 10, 32)
		if err != nil || asked == 0 {
			return q, refusal.At(refusal.Invalid, "limit", "must be a whole number above 0")
		}
		q.limit = int(edge.PageSize(uint32(asked)))
	}
	return q, nil
}

func (in *Inboxes) poll(ctx context.Context, receiver string, q query, p *page, stopping <-chan struct{}) error {
	select {
	case <-in.rebuilt:
	case <-ctx.Done():
		return ctx.Err()
	}
	// A cursor ahead of the index comes from a gateway that is further on, or was made up and would skip events.
	if q.after.sequence > in.index.from(receiver, q.after.sequence).next {
		if _, last, err := in.stream.Bounds(ctx); err != nil {
			return err
		} else if q.after.sequence > last+1 {
			return errNoCursor
		}
	}
	for timeout := (<-chan time.Time)(nil); ; {
		if err := in.read(ctx, receiver, q.limit, p); err != nil || p.count > 0 || q.wait == 0 {
			return err
		}
		if timeout == nil {
			timeout = time.After(q.wait)
		}
		select {
		case <-in.index.arrival(receiver, p.end.sequence):
		case <-timeout:
			q.wait = 0
		case <-stopping:
			q.wait = 0
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
