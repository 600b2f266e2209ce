package lists

import (
	"crypto/sha256"
	"encoding/binary"
	"unique"

	"github.com/tidwall/btree"
	"google.golang.org/protobuf/proto"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// entry is a job on a list. It never changes, so mirrors and pages share it.
type entry struct {
	job, order string
	partition  int
	// encoded is kept once, however many users are offered the job.
	encoded unique.Handle[string]
	digest  uint64
}

func entriesOf(partition int, answer *recordv1.ListsAnswer) []*entry {
	entries := make([]*entry, len(answer.Listings))
	for i, l := range answer.Listings {
		hash := sha256.New()
		hash.Write(l.Order)
		hash.Write(l.Activity)
		entries[i] = &entry{l.Job, string(l.Order), partition, unique.Make(string(l.Activity)), binary.BigEndian.Uint64(hash.Sum(nil))}
	}
	return entries
}

func (e *entry) list() List { return List(e.order[0]) }

func (e *entry) activity() (*batonv1.Activity, error) {
	a := &batonv1.Activity{}
	return a, proto.Unmarshal([]byte(e.encoded.Value()), a)
}

// Key says whose lists a mirror has, and in which form.
type Key struct {
	User  string
	Paged bool
}

// Mirror is a copy of one user's lists.
type Mirror struct {
	Key
	byJob   map[string]*entry
	ordered *btree.BTreeG[*entry]
}

func newMirror(key Key) *Mirror {
	before := func(a, b *entry) bool { return a.order < b.order }
	return &Mirror{key, map[string]*entry{}, btree.NewBTreeGOptions(before, btree.Options{NoLocks: true})}
}

// MirrorOf joins several partitions' answers to a query for one user. Nothing keeps it up to date.
func MirrorOf(answers ...*recordv1.ListsAnswer) *Mirror {
	m := newMirror(Key{})
	for partition, answer := range answers {
		for _, e := range entriesOf(partition, answer) {
			m.put(e)
		}
	}
	return m
}

// update takes what a partition has found of some jobs or, given none, of all. It reports whether anything changed.
func (m *Mirror) update(partition int, jobs []string, found []*entry) (changed bool) {
	stays := make(map[string]bool, len(found))
	for _, e := range found {
		stays[e.job] = true
		if old := m.byJob[e.job]; old == nil || old.digest != e.digest {
			m.put(e)
			changed = true
		}
	}
	if len(jobs) == 0 {
		for job, e := range m.byJob {
			if e.partition == partition {
				jobs = append(jobs, job)
			}
		}
	}
	for _, job := range jobs {
		if !stays[job] && m.remove(job) {
			changed = true
		}
	}
	return changed
}

func (m *Mirror) put(e *entry) {
	m.remove(e.job)
	m.byJob[e.job] = e
	m.ordered.Set(e)
}

func (m *Mirror) remove(job string) bool {
	e, found := m.byJob[job]
	if found {
		delete(m.byJob, job)
		m.ordered.Delete(e)
	}
	return found
}
