package worklist

import (
	"slices"

	"github.com/baton/baton/internal/domain/lists"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// mostLogged bounds the names in the log. A gateway that falls further behind reads its users' lists again.
const mostLogged = 200_000

// changeLog has the latest changes to lists. It begins when a gateway first asks, and is lost with the machine.
type changeLog struct {
	epoch uint64
	// dropped is how many came before changes, and names how many users those have.
	dropped uint64
	changes []*recordv1.ListsChange
	names   int
	// awaited is set if a gateway has asked since the last notice. Until one does, another notice would be no news.
	awaited bool
}

func (l *changeLog) add(job string, users []string) {
	if l.epoch == 0 {
		return
	}
	l.changes, l.names = append(l.changes, &recordv1.ListsChange{Job: job, Users: slices.Clone(users)}), l.names+len(users)
	// An entry weighs as much as several names.
	for l.names+8*len(l.changes) > mostLogged && len(l.changes) > 1 {
		l.names -= len(l.changes[0].Users)
		l.changes[0] = nil
		l.changes, l.dropped = l.changes[1:], l.dropped+1
	}
}

func (l *changeLog) read(query *recordv1.ListsQuery, into *recordv1.ListsAnswer) {
	if l.awaited = true; l.epoch == 0 {
		l.epoch = query.NewEpoch
	}
	into.Cursor = &recordv1.ListsCursor{Epoch: l.epoch, Changes: l.dropped + uint64(len(l.changes))}
	after := query.After
	if into.Gap = after.GetEpoch() != l.epoch || after.Changes < l.dropped || after.Changes > into.Cursor.Changes; !into.Gap {
		into.Changes = l.changes[after.Changes-l.dropped:]
	}
}

func (t *step) wakeFollowers() {
	if t.listChanges.awaited {
		t.listChanges.awaited = false
		t.Notify(people.ListsTopic(t.Partition), &recordv1.PeopleNotice{})
	}
}

// formsChanged has every list read again, since inputs and schemas are shown as the deployments declare them.
func (t *step) formsChanged() {
	t.wakeFollowers()
	t.listChanges = changeLog{}
}

func (t *step) answerLists(query *recordv1.ListsQuery) *recordv1.ListsAnswer {
	answer := &recordv1.ListsAnswer{}
	if query.NewEpoch != 0 {
		t.listChanges.read(query, answer)
	}
	// All who have a seat on a list see the same of it.
	type view struct {
		seat  *activity
		paged bool
	}
	indexes := map[view]uint32{}
	for _, wanted := range query.Wanted {
		found := &recordv1.ListsFound{}
		for _, seat := range t.wantedSeats(wanted) {
			index, made := indexes[view{seat, wanted.Paged}]
			if !made {
				index = uint32(len(answer.Listings))
				indexes[view{seat, wanted.Paged}] = index
				answer.Listings = append(answer.Listings, t.listing(seat, wanted))
			}
			found.Listings = append(found.Listings, index)
		}
		answer.Found = append(answer.Found, found)
	}
	return answer
}

// wantedSeats returns the seats by which the wanted jobs are on the user's lists.
func (t *step) wantedSeats(wanted *recordv1.ListsWanted) (seats []*activity) {
	if len(wanted.Jobs) == 0 {
		return slices.DeleteFunc(t.listedFor(wanted.User), func(a *activity) bool {
			return a.crewed() && t.listedSeat(t.jobOf(a), wanted.User) != a
		})
	}
	for _, id := range wanted.Jobs {
		if job, open := t.open.Get(id); open && !job.isSeat() {
			if seat := t.listedSeat(job, wanted.User); seat != nil {
				seats = append(seats, seat)
			}
		}
	}
	return seats
}

func (t *step) listing(seat *activity, wanted *recordv1.ListsWanted) *recordv1.Listing {
	shown := t.showTo(seat, wanted.User)
	list := [...]lists.List{atHand: lists.AtHand, requests: lists.Requests, mine: lists.Mine}[seat.list()]
	if wanted.Paged && list == lists.AtHand {
		abridge(shown)
	}
	return &recordv1.Listing{Job: shown.Id, Order: lists.Order(list, shown, wanted.Paged, t.Partition, seat.Serial), Activity: machine.Pack(shown)}
}
