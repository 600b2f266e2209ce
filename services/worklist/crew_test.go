package worklist_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/dev/peopletest"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/domain/story"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// newCrew has users with a capacity of one, who are all in reach.
func newCrew(t *testing.T, seed uint64, names ...string) planner {
	var users []string
	for _, name := range names {
		users = append(users, fmt.Sprintf("name:%q capacity:1", name))
	}
	p := newPlanner(t, seed, users...)
	for _, name := range names {
		p.Live(fmt.Sprintf("user:%q", name))
	}
	return p
}

func (p planner) listed(filter string) (ids []string) {
	for partition := range p.System.Partitions() {
		page := &batonv1.ListActivitiesResponse{}
		p.Must(p.System.AskPartition(machine.Worklist, partition, peopletest.Parse(&recordv1.WorklistQuery{}, "list_activities{"+filter+"}"), page))
		for _, a := range page.Activities {
			ids = append(ids, a.Id)
		}
	}
	return ids
}

func TestOfThreeWhoClaimAJobForTwoAtOnceTwoGetASeat(t *testing.T) {
	for seed := range uint64(8) {
		p := newCrew(t, seed, "ana", "ben", "cy")
		id := p.visit(0.5, "crew:2")
		var replies, codes []string
		for _, user := range []string{"ana", "ben", "cy"} {
			replies = append(replies, p.request(id, fmt.Sprintf("user_command{user:%q request{activity:%q action:ACTION_CLAIM}}", user, id)))
		}
		for _, reply := range replies {
			codes = append(codes, p.answer(reply).Refusal.GetCode())
		}
		p.Want(slices.Sorted(slices.Values(codes)), "[  not_offered]")
		p.Want(p.Get(id).Attention, "[]")
		for _, written := range p.Drain().History {
			if e := written.(*batonv1.ActivityEntry); e.Kind == batonv1.ActivityEntry_KIND_CONFLICT {
				t.Errorf("a seat was taken to overlap its own job: %v", e)
			}
		}
	}
}

func TestAClaimOfAFurtherSeatNamesTheSkillThatIsMissing(t *testing.T) {
	p := newPlanner(t, 1, `name:"ana" skills{name:"gas"}`, `name:"ben"`)
	p.Live(`user:"ana"`)
	id := p.Create(`context{crew:2 skills{names:"gas"}}`)
	p.Do("ana", id, "CLAIM")
	refused := p.answer(p.request(id, fmt.Sprintf(`user_command{user:"ben" request{activity:%q action:ACTION_CLAIM}}`, id))).Refusal
	p.Want(refused.Code, "not_qualified")
	p.Want(story.Reason(refused.PassedOver), "lacks the skill gas")
}

func TestTwoWhoEachHoldHalfOfAJobCanStillJoinEachOther(t *testing.T) {
	p := newCrew(t, 1, "ana", "ben")
	first, second := p.Create("context{crew:2}"), p.Create("context{crew:2}")
	p.Do("ana", first, "CLAIM")
	p.Do("ben", second, "CLAIM")
	p.Do("ben", first, "CLAIM")
	p.Want(p.Try("ana", second, "CLAIM"), "not_offered")
	p.Do("ana", first, "START", "COMPLETE")
	p.Do("ana", second, "CLAIM")
	p.Do("ben", second, "START", "COMPLETE")
}

func TestACrewIsListedAndForgottenAsOneActivity(t *testing.T) {
	p := newCrew(t, 1, "ana", "ben")
	id := p.Create("context{crew:2}")
	one := fmt.Sprint([]string{id})
	p.Do("ana", id, "CLAIM")
	p.Do("ben", id, "CLAIM")
	p.Want(p.listed(""), one)
	p.Want(p.listed(`holder:"ben"`), one)
	p.Do("ana", id, "START")
	p.StopReporting("ben")
	p.Pass(5 * time.Minute)
	p.Must(p.System.Restart(machine.Worklist))
	p.Want(story.Attention(p.Get(id)), "backed up, nobody is reachable, short-handed")
	p.Want(p.listed("attention:ATTENTION_BACKED_UP"), one)
	p.Live(`user:"ben"`)
	p.Want(story.Crew(p.Get(id).Crew), "ana (lead) + ben (seat 2)")
	p.Want(p.listed("needs_attention:true"), "[]")
	p.Want(p.Get(id).Summary.Mates, "[]")
	p.Do("ana", id, "COMPLETE")
	p.Want(p.Get(id).Summary.Mates, "[ben]")
	p.Want(p.listed(""), one)
	p.Pass(25 * time.Hour)
	if seat, err := p.Activity(people.SeatID(id, 2)); err == nil && seat != nil {
		t.Errorf("a seat has outlived its job: %v", seat)
	}
}

func TestAFormerLeadsLateResultIsCachedThoughTheyAreNowAMate(t *testing.T) {
	p := newCrew(t, 1, "ana", "ben")
	id := p.Create("context{crew:2}")
	p.Do("ana", id, "CLAIM")
	p.Want(p.assign(id, `user:"ben"`), "")
	p.Do("ana", id, "CLAIM")
	p.Want(p.Try("ana", id, `COMPLETE assignment:1 data:'{"n":1}'`), "cached")
	p.Want(p.Try("ana", id, "RELEASE assignment:1"), "stale_assignment")
	p.Want(story.Crew(p.Get(id).Crew), "ben (lead) + ana (seat 2)")
}

func TestWhoeverSameAsBindsToLeadGetsNoOtherSeat(t *testing.T) {
	p := newCrew(t, 1, "ana", "ben")
	survey := p.Create(`correlation:"c"`)
	p.Do("ben", survey, "CLAIM", "START", "COMPLETE")
	id := p.Create(fmt.Sprintf(`correlation:"c" context{crew:2 same_as{names:%q}}`, survey))
	p.Want(p.assign(people.SeatID(id, 2), `user:"ben"`), "not_qualified")
	p.Do("ana", id, "CLAIM")
	p.Do("ben", id, "CLAIM", "START")
	p.Want(story.Crew(p.Get(id).Crew), "ben (lead) + ana (seat 2)")
}

func TestALockedPhoneIsToldOfAJobOnce(t *testing.T) {
	for _, urgent := range []bool{false, true} {
		p := newCrew(t, 1, "ana", "ben")
		var pushed []string
		p.Must(p.Subscribe("ben", "", func(m *batonv1.PushMessage) *batonv1.Heartbeat {
			pushed = append(pushed, fmt.Sprintf("%v %d %s", m.Kind, m.Count, m.Activity))
			return nil
		}))
		p.StopReporting("ben")
		p.Once(`user:"ben" away:true`)
		id := p.Create(fmt.Sprintf("context{crew:3 urgent:%v}", urgent))
		p.Pass(time.Minute)
		p.Do("ana", id, "CLAIM")
		p.Pass(time.Minute)
		p.Want(pushed, map[bool]string{false: "[KIND_OFFERS 1 " + id + "]", true: "[KIND_URGENT_OFFER 0 " + id + "]"}[urgent])
	}
}

func TestHalvesOfOverlappingAppointmentsAreFlagged(t *testing.T) {
	p := newCrew(t, 1, "ana", "ben")
	first, second := p.visit(9, "crew:2"), p.visit(9.5, "crew:2")
	p.Do("ana", first, "CLAIM")
	p.Do("ben", second, "CLAIM")
	p.Want(len(p.listed("attention:ATTENTION_NOBODY_QUALIFIES")), "2")
	p.Want(p.assign(second, p.at(11)), "")
	p.Do("ben", first, "CLAIM")
	p.Do("ana", second, "CLAIM")
	p.Want(p.listed("needs_attention:true"), "[]")
}
