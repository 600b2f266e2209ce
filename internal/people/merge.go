package people

import (
	"cmp"
	"math"
	"slices"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// MergeLists joins the parts of a user's lists, and sorts them. Activities of one instant keep their order.
func MergeLists(parts []*batonv1.Lists) *batonv1.Lists {
	all := &batonv1.Lists{}
	for _, part := range parts {
		all.AtHand = append(all.AtHand, part.AtHand...)
		all.Mine = append(all.Mine, part.Mine...)
		all.Requests = append(all.Requests, part.Requests...)
	}
	for _, list := range [][]*batonv1.Activity{all.AtHand, all.Mine, all.Requests} {
		slices.SortStableFunc(list, morePressing)
	}
	return all
}

func morePressing(a, b *batonv1.Activity) int {
	return cmp.Or(
		cmp.Compare(urgency(b), urgency(a)),
		cmp.Compare(b.Context.GetPriority(), a.Context.GetPriority()),
		cmp.Compare(due(a), due(b)),
		a.Created.AsTime().Compare(b.Created.AsTime()),
	)
}

func urgency(a *batonv1.Activity) int {
	if a.Context.GetUrgent() {
		return 1
	}
	return 0
}

func due(a *batonv1.Activity) int64 {
	if t := a.Context.GetDue(); t != nil {
		return t.AsTime().UnixNano()
	}
	return math.MaxInt64
}

// PageSize returns the size of the page that a request's limit asks for.
func PageSize(limit uint32) int { return int(min(cmp.Or(limit, 100), 1000)) }

// MergeActivities makes one page of every partition's answer to the same request.
func MergeActivities(request *batonv1.ListActivitiesRequest, parts []*batonv1.ListActivitiesResponse) *batonv1.ListActivitiesResponse {
	var all []*batonv1.Activity
	more := false
	for _, part := range parts {
		all, more = append(all, part.Activities...), more || part.Next != ""
	}
	page, next := firstPage(all, more, request.GetLimit(), (*batonv1.Activity).GetId)
	return &batonv1.ListActivitiesResponse{Activities: page, Next: next}
}

// MergePresence makes one page of every partition's answer to the same request.
func MergePresence(request *batonv1.ListPresenceRequest, parts []*batonv1.ListPresenceResponse) *batonv1.ListPresenceResponse {
	var all []*batonv1.Presence
	more := false
	for _, part := range parts {
		all, more = append(all, part.Presences...), more || part.Next != ""
	}
	page, next := firstPage(all, more, request.GetLimit(), (*batonv1.Presence).GetUser)
	return &batonv1.ListPresenceResponse{Presences: page, Next: next}
}

func firstPage[T any](all []T, more bool, limit uint32, key func(T) string) (page []T, next string) {
	slices.SortFunc(all, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	page = all[:min(len(all), PageSize(limit))]
	if len(page) > 0 && (more || len(page) < len(all)) {
		next = key(page[len(page)-1])
	}
	return page, next
}
