package history

import (
	"cmp"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/fileid"
	"github.com/baton/baton/internal/domain/historykey"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// The states of an instance, and the kinds of occurrence, as they are stored.
const (
	running   = "running"
	incident  = "incident"
	finished  = "finished"
	cancelled = "cancelled"
	bounce    = "bounce"
	handOver  = "hand-over"
)

// performerField is the field under which an instance has those who have had its activities. No real field lacks a name.
const performerField = ""

// digest is what a run of messages says, gathered so that it can be written at once. It does no I/O.
type digest struct {
	instances, activities changes
	occurrences           []occurrence
	mentions              mentions
	entries               int
	// sequence is that of the message being read.
	sequence uint64
	// cancelling is the instance that an operator has last cancelled.
	cancelling string
}

// changes has what is new about instances, or about activities.
type changes struct {
	rows []*row
	byID map[string]*row
	// values has the last message that gave each, or 0 if it is to stay for as long as its row.
	values map[value]uint64
}

// row is an instance or an activity. In a change, a zero field leaves the stored one as it is.
type row struct {
	id, service, typ, ref, instance, state, performer, mates string
	version                                                  uint32
	began, claimed, due, ended                               int64
	firstSequence, firstActivity, sequence                   uint64
	// territory is a pointer, since an update can make it empty.
	territory *string
}

type value struct{ id, field, text string }

type occurrence struct {
	kind, cause, instance, activity, service, typ, person string
	happened                                              int64
	sequence                                              uint64
}

func newDigest() *digest {
	return &digest{
		instances:  changes{byID: map[string]*row{}, values: map[value]uint64{}},
		activities: changes{byID: map[string]*row{}, values: map[value]uint64{}},
		mentions:   mentions{},
	}
}

func (c *changes) row(id string) *row {
	r := c.byID[id]
	if r == nil {
		r = &row{id: id}
		c.byID[id], c.rows = r, append(c.rows, r)
	}
	return r
}

func (c *changes) addValues(id string, values []*batonv1.IndexedValue, sequence uint64) {
	for _, v := range values {
		key := value{id, v.Field, storable(v.Value)}
		if before, known := c.values[key]; !known || before != 0 {
			c.values[key] = sequence
		}
	}
}

func (d *digest) addDeliveries(batch store.Batch) {
	for _, item := range batch.Items {
		for id := range fileid.In(item.Data) {
			d.mentions.add(inDeliveries, historykey.FileInInboxes(id), batch.Sequence)
		}
	}
	d.entries += len(batch.Items)
}

// addHistory passes over an entry that cannot be decoded, and returns how many there were.
func (d *digest) addHistory(batch store.Batch) (unreadable int) {
	d.sequence = batch.Sequence
	var ofInstance batonv1.InstanceEntry
	var ofActivity batonv1.ActivityEntry
	for _, item := range batch.Items {
		for id := range fileid.In(item.Data) {
			d.mention(historykey.FileInHistory(id))
		}
		switch source := batch.Source.Service; {
		case len(item.Data) == 0: // It has been erased.
		case source == machine.RuleBroker && proto.Unmarshal(item.Data, &ofInstance) == nil:
			d.addInstanceEntry(&ofInstance)
		case source == machine.Worklist && proto.Unmarshal(item.Data, &ofActivity) == nil:
			d.addActivityEntry(&ofActivity)
		default:
			unreadable++
		}
	}
	d.entries += len(batch.Items)
	return unreadable
}

func (d *digest) mention(key historykey.Key) { d.mentions.add(inHistory, key, d.sequence) }

func (d *digest) addInstanceEntry(e *batonv1.InstanceEntry) {
	var ref string
	if e.Event != nil {
		ref = directory.Ref(e.Event)
	}
	for _, name := range [...]string{e.Instance, ref, e.Event.GetCorrelation()} {
		if name != "" {
			d.mention(historykey.Process(name))
		}
	}
	occur := func(kind string) {
		d.occurrences = append(d.occurrences, occurrence{
			kind: kind, happened: micros(e.Time), instance: e.Instance, service: e.Service, typ: e.Event.GetType(), sequence: d.sequence,
		})
	}
	switch e.Kind {
	case batonv1.InstanceEntry_KIND_BOUNCED:
		occur(bounce)
	case batonv1.InstanceEntry_KIND_INCIDENT:
		occur(incident)
	case batonv1.InstanceEntry_KIND_DELIVERED:
		d.mention(historykey.Resent(e.Event.GetId()))
	}
	if e.Instance != "" {
		d.changeInstance(e, ref)
	}
}

func (d *digest) changeInstance(e *batonv1.InstanceEntry, ref string) {
	row := func(state string) *row {
		r := d.instances.row(e.Instance)
		r.service, r.state, r.sequence = e.Service, state, d.sequence
		return r
	}
	expires := d.sequence
	switch summary := e.Summary; e.Kind {
	case batonv1.InstanceEntry_KIND_STARTED:
		r := row(running)
		r.typ, r.ref, r.version, r.began, r.firstSequence, expires = e.Event.GetType(), ref, summary.GetVersion(), micros(e.Time), d.sequence, 0
	case batonv1.InstanceEntry_KIND_INCIDENT:
		row(incident)
	case batonv1.InstanceEntry_KIND_RESOLVED:
		row(running)
	case batonv1.InstanceEntry_KIND_MIGRATED:
		r := row(running)
		if r.version = summary.GetVersion(); summary.GetState() == batonv1.InstanceSummary_STATE_INCIDENT {
			r.state = incident
		}
	case batonv1.InstanceEntry_KIND_ENDED:
		r := row(finished)
		// Format 1 has no summary, and says that an instance was cancelled in the entry before.
		if summary.GetState() == batonv1.InstanceSummary_STATE_CANCELLED || d.cancelling == e.Instance {
			r.state = cancelled
		}
		r.typ, r.ref, r.version = cmp.Or(summary.GetType(), r.typ), cmp.Or(summary.GetRef(), r.ref), cmp.Or(summary.GetVersion(), r.version)
		r.began, r.ended = cmp.Or(micros(summary.GetStarted()), r.began), micros(e.Time)
		d.instances.addValues(e.Instance, summary.GetValues(), 0)
	}
	if e.Kind == batonv1.InstanceEntry_KIND_CANCELLED || e.Kind == batonv1.InstanceEntry_KIND_RESOLVED && e.Detail == "cancelled" {
		d.cancelling = e.Instance
	}
	d.instances.addValues(e.Instance, e.Values, expires)
}

func (d *digest) addActivityEntry(e *batonv1.ActivityEntry) {
	d.mention(historykey.Activity(e.Activity))
	r, at := d.activities.row(e.Activity), micros(e.Time)
	r.service, r.typ, r.instance, r.ref, r.state = e.Creator, e.Type, e.Instance, e.Correlation, stateName(e.State)
	switch e.Kind {
	case batonv1.ActivityEntry_KIND_CREATED:
		r.began, r.due, r.firstSequence, r.sequence = at, micros(e.Context.GetDue()), d.sequence, d.sequence
		if e.Instance != "" {
			instance := d.instances.row(e.Instance)
			instance.firstActivity = cmp.Or(instance.firstActivity, d.sequence)
		}
	case batonv1.ActivityEntry_KIND_UPDATED:
		r.due = cmp.Or(micros(e.Context.GetDue()), r.due)
		if e.Context != nil {
			r.territory = cmp.Or(e.Context.Territory, r.territory)
		}
	case batonv1.ActivityEntry_KIND_CLAIMED, batonv1.ActivityEntry_KIND_ASSIGNED, batonv1.ActivityEntry_KIND_ACCEPTED, batonv1.ActivityEntry_KIND_GIVEN:
		if e.Seat == 0 {
			r.claimed, r.performer = cmp.Or(r.claimed, at), e.User
		}
		d.tellInstance(e, []*batonv1.IndexedValue{{Field: performerField, Value: e.User}})
	case batonv1.ActivityEntry_KIND_DELEGATED:
		cause, _, _ := strings.Cut(e.Detail, ":")
		d.occurrences = append(d.occurrences, occurrence{
			kind: handOver, cause: cause, happened: at, instance: e.Instance, activity: e.Activity, service: e.Creator, typ: e.Type,
			person: e.User, sequence: d.sequence,
		})
	case batonv1.ActivityEntry_KIND_COMPLETED, batonv1.ActivityEntry_KIND_FAILED, batonv1.ActivityEntry_KIND_SKIPPED, batonv1.ActivityEntry_KIND_ABORTED:
		r.ended, r.sequence = at, d.sequence
	}
	if e.Summary != nil {
		d.addActivitySummary(r, e.Summary)
		d.tellInstance(e, e.Summary.Values)
		if e.Summary.Performer != "" {
			d.tellInstance(e, []*batonv1.IndexedValue{{Field: performerField, Value: e.Summary.Performer}})
		}
	}
}

func (d *digest) addActivitySummary(r *row, s *batonv1.ActivitySummary) {
	r.version, r.performer = cmp.Or(s.GetVersion(), r.version), cmp.Or(s.GetPerformer(), r.performer)
	r.began, r.claimed, r.due = cmp.Or(r.began, micros(s.GetCreated())), cmp.Or(micros(s.GetClaimed()), r.claimed), cmp.Or(micros(s.GetDue()), r.due)
	r.mates = cmp.Or(packMates(s.GetMates()), r.mates)
	if s.GetTerritory() != "" {
		r.territory = &s.Territory
	}
	d.activities.addValues(r.id, s.GetValues(), 0)
}

// tellInstance lets an instance be found by what its activities are found by.
func (d *digest) tellInstance(e *batonv1.ActivityEntry, values []*batonv1.IndexedValue) {
	if e.Instance != "" {
		d.instances.addValues(e.Instance, values, d.sequence)
	}
}

// addLiveInstance and addLiveActivity take what a partition says is running now.
func (d *digest) addLiveInstance(live *batonv1.Instance) {
	r := d.instances.row(live.Id)
	r.service, r.typ, r.ref, r.version, r.began, r.state = live.Service, live.Type, live.Ref, live.Version, micros(live.Started), running
	if live.Incident != "" {
		r.state = incident
	}
	d.instances.addValues(live.Id, live.Values, 0)
}

func (d *digest) addLiveActivity(live *batonv1.Activity) {
	r := d.activities.row(live.Id)
	r.service, r.typ, r.instance, r.ref, r.state = live.Creator, live.Type, live.Instance, live.Correlation, stateName(live.State)
	r.began, r.due, r.performer = micros(live.Created), micros(live.Context.GetDue()), live.Holder
	d.addActivitySummary(r, live.Summary)
}

func stateName(state batonv1.ActivityState) string { return strings.ToLower(people.StateName(state)) }

func micros(t *timestamppb.Timestamp) int64 {
	if t == nil {
		return 0
	}
	return t.AsTime().UnixMicro()
}

func timestamp(micros int64) *timestamppb.Timestamp {
	if micros == 0 {
		return nil
	}
	return timestamppb.New(time.UnixMicro(micros))
}
