package chaos

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton"
)

// read follows an inbox through the faults, always on from its last cursor.
func (l *load) read(name string) {
	for query := (baton.InboxQuery{Wait: firstTimeout * 3 / 4}); l.ctx.Err() == nil; {
		l.demand(func(ctx context.Context) error {
			events, err := l.page(ctx, name, &query)
			l.note(func(r *record) { r.inboxes[name] = append(r.inboxes[name], events...) })
			return err
		})
	}
}

func (l *load) page(ctx context.Context, name string, query *baton.InboxQuery) (events []event, err error) {
	var page baton.InboxPage
	if _, err := l.clients[name].insist(ctx, "to read the inbox", func(ctx context.Context, from *baton.Client) (err error) {
		page, err = from.Inbox(ctx, *query)
		return err
	}); err != nil {
		return nil, err
	}
	query.After = page.Cursor
	for _, received := range page.Events {
		e, err := eventOf(received)
		if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, nil
}

// reread reads every inbox again from its start, at the other gateway.
func (l *load) reread(ctx context.Context) error {
	inboxes := map[string][]event{}
	for _, name := range partners {
		l.clients[name].turn.Add(1)
		for query := (baton.InboxQuery{}); ; {
			events, err := l.page(ctx, name, &query)
			if err != nil {
				return err
			} else if len(events) == 0 {
				break
			}
			inboxes[name] = append(inboxes[name], events...)
		}
	}
	l.note(func(r *record) { r.reread = inboxes })
	return nil
}

func eventOf(r baton.Received) (event, error) {
	var data struct {
		Winner, Contractor, Outcome            string
		Price, Number, Count, Edition, Padding json.Number
	}
	if err := json.Unmarshal(r.Data, &data); err != nil {
		return event{}, fmt.Errorf("the data of event %s: %w", r.ID, err)
	}
	_, kind, _ := strings.Cut(r.Type, ".")
	return event{
		id: r.ID, correlation: r.Correlation, kind: strings.TrimSpace(kind + " " + data.Outcome), time: r.Time.UTC(),
		winner: cmp.Or(data.Winner, data.Contractor), price: whole(data.Price), number: whole(data.Number), count: whole(data.Count),
		edition: whole(data.Edition), padding: whole(data.Padding),
	}, nil
}

func whole(n json.Number) int {
	f, _ := n.Float64() // A field that is absent is 0.
	return int(f)
}

// receivePost is the clerk's webhook.
func (l *load) receivePost(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // The courier died, and another will post it again.
	}
	var received baton.Received
	var e event
	if err = json.Unmarshal(body, &received); err == nil {
		e, err = eventOf(received)
	}
	if err != nil {
		l.fail(fmt.Errorf("the webhook got %s: %w", body, err))
	}
	l.note(func(r *record) { r.webhook = append(r.webhook, e) })
	w.WriteHeader(http.StatusNoContent)
}

// awaitEvent returns a partner's first event of a correlation.
func (l *load) awaitEvent(ctx context.Context, name, ref string) (event, error) {
	return l.awaitMatch(ctx, name, ref, func(event) bool { return true })
}

func (l *load) awaitMatch(ctx context.Context, name, ref string, matches func(event) bool) (found event, err error) {
	for found.id == "" {
		if !pause(ctx, 10*time.Millisecond) {
			return found, fmt.Errorf("%s has heard nothing of %s: %w", name, ref, ctx.Err())
		}
		l.note(func(r *record) {
			if i := slices.IndexFunc(r.inboxes[name], func(e event) bool { return e.correlation == ref && matches(e) }); i >= 0 {
				found = r.inboxes[name][i]
			}
		})
	}
	return found, nil
}
