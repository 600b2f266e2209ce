package history

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/base/refusal"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// searchRequest is what the two kinds of search have in common.
type searchRequest interface {
	GetFilter() *batonv1.Filter
	GetAfter() string
	GetLimit() uint32
	GetCount() bool
}

type page struct {
	rows   []row
	values map[string][]*batonv1.IndexedValue
	next   string
	count  uint64
}

const (
	selectRow = `SELECT r.id, COALESCE(r.service, ''), COALESCE(r.type, ''), COALESCE(r.ref, ''), COALESCE(r.instance, ''),
		COALESCE(r.version, 0), r.state, COALESCE(r.performer, ''), r.began, COALESCE(r.claimed, 0), COALESCE(r.due, 0),
		COALESCE(r.ended, 0), COALESCE(r.first_sequence, 0), COALESCE(r.first_activity, 0), COALESCE(r.sequence, 0), r.territory,
		COALESCE(r.mates, '') FROM `
	// mostValues bounds those of one field of one row in an answer.
	mostValues = 1000
)

func (db *database) search(ctx context.Context, s subject, request searchRequest) (found page, err error) {
	filter, size := request.GetFilter(), paging.Size(request.GetLimit())
	p, err := db.plan(ctx, s, filter)
	if err != nil {
		return found, err
	}
	from, to := micros(filter.GetFrom()), int64(math.MaxInt64)
	if filter.GetTo() != nil {
		to = micros(filter.To)
	}
	// One upper bound, since SQLite takes only one for the range of an index.
	last, lastID := to, ""
	if after := request.GetAfter(); after != "" {
		began, id, ok := strings.Cut(after, "_")
		if last, err = strconv.ParseInt(began, 36, 64); err != nil || !ok || last > to {
			return found, refusal.At(refusal.Invalid, "after", "this must be the `next` of the page before")
		}
		lastID = storable(id)
	}
	window := where(p.began()+" BETWEEN ? AND ? AND (r.began + 0 < ? OR r.id || '' < ?)", from, last, last, lastID)
	var r row
	into := []any{
		&r.id, &r.service, &r.typ, &r.ref, &r.instance, &r.version, &r.state, &r.performer, &r.began, &r.claimed, &r.due, &r.ended,
		&r.firstSequence, &r.firstActivity, &r.sequence, &r.territory, &r.mates,
	}
	for _, c := range p.conditions(window) {
		query := selectRow + p.from() + " WHERE " + c.sql + " ORDER BY " + p.began() + " DESC, r.id DESC LIMIT ?"
		if err := db.each(ctx, query, append(c.args, size+1), into, func() { found.rows = append(found.rows, r) }); err != nil {
			return found, err
		}
	}
	slices.SortFunc(found.rows, func(a, b row) int { return cmp.Or(cmp.Compare(b.began, a.began), cmp.Compare(b.id, a.id)) })
	found.rows, found.next = paging.Cut(found.rows, request.GetLimit(), func(r row) string { return strconv.FormatInt(r.began, 36) + "_" + r.id })

	if request.GetCount() {
		for _, c := range p.conditions(where(p.began()+" >= ? AND "+p.began()+" < ?", from, to)) {
			n, err := db.count(ctx, "SELECT count(*) FROM "+p.from()+" WHERE "+c.sql, c.args...)
			if err != nil {
				return found, err
			}
			found.count += uint64(n)
		}
	}
	found.values, err = db.valuesOf(ctx, s, found.rows)
	return found, err
}

func (db *database) valuesOf(ctx context.Context, s subject, rows []row) (map[string][]*batonv1.IndexedValue, error) {
	values := map[string][]*batonv1.IndexedValue{}
	for some := range slices.Chunk(rows, 100) {
		var ids []any
		for _, r := range some {
			ids = append(ids, r.id)
		}
		var v, last value
		var ofField int
		query := "SELECT id, field, value FROM " + s.values() + " WHERE id IN (" + strings.Repeat("?, ", len(ids)-1) + "?) ORDER BY id, field, value"
		err := db.each(ctx, query, ids, []any{&v.id, &v.field, &v.text}, func() {
			if v.id != last.id || v.field != last.field {
				last, ofField = v, 0
			}
			if ofField++; v.field != performerField && ofField <= mostValues {
				values[v.id] = append(values[v.id], &batonv1.IndexedValue{Field: v.field, Value: v.text})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// span returns the first and the last message that may have entries of the page's rows, given the last that was read.
func (p page) span(read uint64) []uint64 {
	first, last := read, uint64(0)
	for _, r := range p.rows {
		if first, last = min(first, r.firstSequence, cmp.Or(r.firstActivity, first)), max(last, r.sequence); r.ended == 0 {
			last = read
		}
	}
	return []uint64{first, last}
}

func (db *database) searchInstances(ctx context.Context, request *batonv1.SearchInstancesRequest, read uint64) (*recordv1.HistoryAnswer, error) {
	found, err := db.search(ctx, instances, request)
	response := &batonv1.SearchInstancesResponse{Next: found.next, Count: found.count}
	for _, r := range found.rows {
		response.Instances = append(response.Instances, &batonv1.InstanceSummary{
			Id: r.id, Service: r.service, Type: r.typ, Ref: r.ref, Version: r.version,
			State:   batonv1.InstanceSummary_State(batonv1.InstanceSummary_State_value["STATE_"+strings.ToUpper(r.state)]),
			Started: timestamp(r.began), Ended: timestamp(r.ended), Values: found.values[r.id],
		})
	}
	return &recordv1.HistoryAnswer{Instances: response, Sequences: found.span(read)}, err
}

func (db *database) searchActivities(ctx context.Context, request *batonv1.SearchActivitiesRequest, read uint64) (*recordv1.HistoryAnswer, error) {
	found, err := db.search(ctx, activities, request)
	response := &batonv1.SearchActivitiesResponse{Next: found.next, Count: found.count}
	for _, r := range found.rows {
		response.Activities = append(response.Activities, &batonv1.ActivitySummary{
			Id: r.id, Service: r.service, Type: r.typ, Instance: r.instance, Correlation: r.ref, Version: r.version, Performer: r.performer,
			State:   batonv1.ActivityState(batonv1.ActivityState_value["ACTIVITY_STATE_"+strings.ToUpper(r.state)]),
			Created: timestamp(r.began), Claimed: timestamp(r.claimed), Due: timestamp(r.due), Ended: timestamp(r.ended), Values: found.values[r.id],
			Territory: *cmp.Or(r.territory, new("")), Mates: unpackMates(r.mates),
		})
	}
	return &recordv1.HistoryAnswer{Activities: response, Sequences: found.span(read)}, err
}
