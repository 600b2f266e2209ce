package erase

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/erasure"
	"github.com/baton/baton/internal/domain/fileid"
	"github.com/baton/baton/internal/domain/inbox"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// finding works out what belongs to a subject. It does no I/O: it is shown all that there is, again and again, until a
// pass adds nothing.
//
//   - An instance belongs if an event about the subject began it. So does one that met the subject later, or that was
//     begun by one that belongs, unless it also serves others. That one only loses the subject's entries.
//   - An activity belongs if it is about the subject, or its instance belongs.
//   - An event outside any instance belongs if it is about the subject, or one that belongs sent it. So does one under
//     a correlation that only those use, such as a reply that came too late.
type finding struct {
	subject erasure.Subject
	user    string
	catalog *types.Catalog
	// closed is set once all that was there at the start has been seen. New work about the subject then stays.
	closed bool

	// These only grow, and grown says that one has in this pass.
	instances, activities, files set
	// involved has the instances that may belong, and shared those of them that serve others too.
	involved, shared set
	// own has the keys of the events that belong wherever they are.
	own set
	// names has the correlations and refs of what belongs, and keys those of its events.
	names, keys set
	grown       bool

	// inUse has the names, keys and files that something which stays has too, and usedAtClose those of the last whole pass.
	inUse, usedAtClose set
	doubtful           []stray

	// What runs or waits, as of this pass. Events are given by their fingerprints.
	running, open, waiting set

	// What is to be erased. An item of history has the ranks to erase, or none for all of it.
	history      map[place][]uint32
	deliveries   map[place][]uint32
	parked       map[parkedEvent]bool
	fingerprints set

	// For the operator. touched has the instances that lose an entry, and holding those that have the subject's text.
	similar, others, touched, holding, services set
}

type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

func (s set) without(other set) []string {
	return slices.DeleteFunc(s.sorted(), func(member string) bool { return other[member] })
}

// place is that of an item in a sink.
type place struct {
	sequence uint64
	index    int
}

type parkedEvent struct {
	service string
	at      inbox.Position
}

// stray is an event outside any instance, with the bytes that it is in, and the way to erase those.
type stray struct {
	event *batonv1.Event
	data  []byte
	erase func()
}

func newFinding(subject erasure.Subject, user string, catalog *types.Catalog) *finding {
	f := &finding{subject: subject, user: user, catalog: catalog}
	for _, s := range []*set{
		&f.instances, &f.activities, &f.files, &f.involved, &f.shared, &f.own, &f.names, &f.keys, &f.usedAtClose, &f.fingerprints,
		&f.similar, &f.others, &f.touched, &f.holding, &f.services,
	} {
		*s = set{}
	}
	f.forgetPlaces()
	return f
}

func (f *finding) forgetPlaces() {
	f.history, f.deliveries, f.parked = map[place][]uint32{}, map[place][]uint32{}, map[parkedEvent]bool{}
}

func (f *finding) add(to set, members ...string) {
	for _, member := range members {
		if member != "" && !to[member] {
			to[member], f.grown = true, true
		}
	}
}

func (f *finding) beginPass() {
	f.grown, f.inUse, f.doubtful = false, maps.Clone(f.usedAtClose), nil
	f.running, f.open, f.waiting = set{}, set{}, set{}
}

// endPass decides what needed a whole pass with the same sets, and reports whether another must follow.
func (f *finding) endPass() (again bool) {
	if !f.grown {
		f.add(f.instances, f.involved.without(f.shared)...)
	}
	if f.grown {
		return true
	}
	for _, s := range f.doubtful {
		if slices.ContainsFunc(f.tiesOf(s.event), func(tie string) bool { return f.knows(tie) && !f.inUse[tie] }) {
			f.eraseStray(s)
		} else {
			f.keepFiles(s.data)
		}
	}
	return f.grown
}

// close is called once what was there at the start has been found.
func (f *finding) close() { f.closed, f.usedAtClose = true, f.inUse }

// isAbout reports whether something with these labels is about the subject.
func (f *finding) isAbout(labels []string) bool {
	for _, label := range labels {
		if f.subject.Resembles(label) {
			f.similar[label] = true
		}
	}
	return !f.closed && f.subject.Is(labels)
}

// keyOf is the same wherever one event is recorded, with its data or without.
func keyOf(e *batonv1.Event) string {
	if e == nil {
		return ""
	}
	return strings.Join([]string{"", directory.Ref(e), e.Type, e.Correlation, e.Send}, "\x00")
}

func (f *finding) instanceEntry(at place, e *batonv1.InstanceEntry, data []byte) {
	erase := func() { f.history[at] = nil }
	if e.Instance == "" {
		f.stray(stray{e.Event, data, erase})
		return
	}
	// The last entry repeats what the first said, which may have expired.
	first := f.subject.LabelsOf("", e.Summary.GetValues())
	if ref := e.Summary.GetRef(); ref != "" && ref == f.subject.Correlation {
		first = []string{ref}
	}
	labels := slices.Concat(f.subject.Labels(f.catalog, e.Event), f.subject.LabelsOf("", e.Values), first)
	about, begins, own := f.isAbout(labels), e.Kind == batonv1.InstanceEntry_KIND_STARTED, f.own[keyOf(e.Event)]
	if about && (begins || first != nil) {
		f.add(f.instances, e.Instance)
	} else if about || own && begins {
		f.add(f.involved, e.Instance)
	}
	f.noteOthers(e.Instance, labels)

	switch whole := f.instances[e.Instance]; {
	case whole || about || own || f.activities[e.Event.GetSender()]:
		erase()
		f.touched[e.Instance] = true
		f.adopt(e.Event, data, about || whole && e.Kind == batonv1.InstanceEntry_KIND_SENT)
		if f.add(f.names, e.Summary.GetRef()); e.Kind == batonv1.InstanceEntry_KIND_ACTIVITY_STARTED {
			f.add(f.activities, e.Detail)
		}
	default:
		f.keep(e.Event, data)
	}
}

func (f *finding) noteOthers(instance string, labels []string) {
	for _, label := range labels {
		if label == f.subject.Text() {
			continue
		}
		if f.instances[instance] && f.subject.Where != nil {
			f.others[label] = true
		} else if f.involved[instance] {
			f.shared[instance] = true
		}
	}
}

func (f *finding) activityEntry(at place, e *batonv1.ActivityEntry, data []byte) {
	labels := f.subject.LabelsOf(e.Correlation, e.Summary.GetValues())
	if about := f.isAbout(labels); about || f.instances[e.Instance] {
		f.addActivity(e.Activity, e.Instance, e.Correlation)
	}
	if f.noteOthers(e.Instance, labels); f.activities[e.Activity] {
		f.history[at] = nil
		f.adopt(nil, data, false)
		return
	}
	f.use(e.Correlation)
	f.keepFiles(data)
	for i, rank := range e.Ranks {
		if f.user != "" && rank.User == f.user && !proto.Equal(rank, &batonv1.Rank{User: f.user}) {
			f.history[at] = append(f.history[at], uint32(i))
		}
	}
}

func (f *finding) addActivity(id, instance, correlation string) {
	f.add(f.activities, id)
	f.add(f.names, correlation)
	if instance != "" && !f.instances[instance] {
		f.add(f.involved, instance)
		f.touched[instance] = true
	}
}

func (f *finding) stray(s stray) {
	e := s.event
	labels := f.subject.Labels(f.catalog, e)
	anothers := f.subject.Where != nil && len(labels) > 0 && !f.subject.Is(labels)
	ofActivity := f.activities[e.GetSender()] || e.GetType() == types.ActivityEnded.Name.String() && f.activities[e.GetId()]
	switch {
	case f.isAbout(labels) || !anothers && (f.own[keyOf(e)] || ofActivity):
		f.eraseStray(s)
		f.adopt(e, nil, true)
		for _, label := range labels {
			if f.subject.Where != nil && label != f.subject.Text() {
				f.others[label] = true
			}
		}
	case anothers || f.subject.Is(labels):
		f.keep(e, s.data)
	case slices.ContainsFunc(f.tiesOf(e), f.knows):
		f.doubtful = append(f.doubtful, s)
	default:
		f.keepFiles(s.data)
	}
}

func (f *finding) eraseStray(s stray) {
	s.erase()
	f.fingerprints[erasure.Fingerprint(s.event)] = true
	f.add(f.files, slices.Collect(fileid.In(s.data))...)
}

// tiesOf returns the key and the names by which an event may belong.
func (f *finding) tiesOf(e *batonv1.Event) []string {
	ties := []string{keyOf(e), e.GetCorrelation()}
	if e.GetType() == types.Bounce.Name.String() {
		ref, _ := value.DecodeEvent(f.catalog, types.Bounce, e.Data).Get(types.Bounce.Field("ref")).(string)
		ties = append(ties, ref)
	}
	return ties
}

func (f *finding) knows(tie string) bool { return f.names[tie] || f.keys[tie] }

// adopt notes the names and the files of something that is erased. Its event may be nil.
func (f *finding) adopt(e *batonv1.Event, data []byte, own bool) {
	f.add(f.files, slices.Collect(fileid.In(data))...)
	if e == nil {
		return
	}
	f.fingerprints[erasure.Fingerprint(e)] = true
	f.add(f.names, e.Correlation, directory.Ref(e))
	if f.add(f.keys, keyOf(e)); own {
		f.add(f.own, keyOf(e))
	}
}

// keep notes the names and the files of something that stays.
func (f *finding) keep(e *batonv1.Event, data []byte) {
	if f.keepFiles(data); e != nil && len(f.names) > 0 {
		f.use(keyOf(e), e.Correlation, directory.Ref(e))
	}
}

func (f *finding) use(ties ...string) {
	for _, tie := range ties {
		if f.knows(tie) {
			f.inUse[tie] = true
		}
	}
}

func (f *finding) keepFiles(data []byte) {
	for id := range fileid.In(data) {
		if f.files[id] {
			f.inUse[id] = true
		}
	}
}

// partition takes in what the rule broker or the worklist has.
func (f *finding) partition(answer *recordv1.ErasureAnswer) {
	f.add(f.instances, answer.Running...)
	f.add(f.involved, answer.Listening...)
	f.add(f.files, answer.Files...)
	maps.Copy(f.running, erasure.Set(answer.Running))
	maps.Copy(f.holding, erasure.Set(answer.HoldingInstances))
	maps.Copy(f.services, erasure.Set(answer.HoldingServices))
	for _, a := range answer.Activities {
		if f.addActivity(a.Id, a.Instance, a.Correlation); a.Open {
			f.open[a.Id] = true
		}
	}
	for _, e := range answer.Waiting {
		f.stray(stray{e, e.Data, func() { f.waiting[erasure.Fingerprint(e)] = true }})
	}
}

// mentionedIn reports whether a record of the audit trail has the subject, or a name of what belongs to it.
func (f *finding) mentionedIn(record *batonv1.AuditRecord) bool {
	subject := record.Subject
	if f.instances[subject.GetInstance()] || f.activities[subject.GetActivity()] {
		return subject.Ref+subject.Correlation != ""
	}
	names := []string{subject.GetRef(), subject.GetCorrelation(), record.Request["correlation"], record.Request["idempotencyKey"]}
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && name == f.subject.Text() || f.names[name] && !f.inUse[name]
	})
}
