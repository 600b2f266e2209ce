package worklist

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

type activity struct {
	recordv1.ActivityRecord
	id string
	// context has its defaults filled in.
	context *batonv1.ActivityContext
	// listed is who has it in the index of lists, and listedOn the list that they have it on.
	listed   []string
	listedOn list
	// moved is set while a step has changed its state or its context: everyone who sees it must look again,
	// and so must the activities that are bound to it.
	moved bool
	filed filing
}

func unpack(id string, record []byte) *activity {
	a := &activity{id: id}
	machine.Unpack(record, &a.ActivityRecord)
	a.context = people.WithDefaults(a.Context)
	return a
}

func recordKey(kind byte, id string) machine.Key { return machine.NewKey(kind, people.Home(id), id) }

func (a *activity) key(kind byte) machine.Key { return recordKey(kind, a.id) }

// partKey is for a record of which an activity may have several.
func (a *activity) partKey(kind byte, part string) machine.Key {
	return machine.NewKey(kind, people.Home(a.id), a.id+"/"+part)
}

func (a *activity) held() bool { return slices.Contains(heldStates, a.State) }

func (a *activity) holder() string {
	if !a.held() {
		return ""
	}
	return a.Tenure.GetUser()
}

// awaited returns the silent holder who may still get the activity back, if there is one.
func (a *activity) awaited() string {
	if !a.can(comeBack) {
		return ""
	}
	return a.Tenure.GetUser()
}

// external reports whether another engine created the activity, and not a rule.
func (a *activity) external() bool { return a.Version == 0 }

// silenceLimit returns the silence that is always allowed in the present state, and whether the author has set it.
func (a *activity) silenceLimit() (limit time.Duration, set bool) {
	if a.context.Offline != nil && (a.State == started || a.State == suspended) {
		return a.context.Offline.AsDuration(), true
	}
	return a.context.Heartbeat.AsDuration(), a.Context.GetHeartbeat() != nil
}

// viewers returns the users who have the activity on a list.
func (a *activity) viewers() []string {
	if user := cmp.Or(a.holder(), a.Asked); user != "" {
		return []string{user}
	}
	return slices.Clone(a.Offered)
}

// relist brings the index of lists up to date, and returns the users who gained or lost the activity.
func (w *worklist) relist(a *activity) (changed []string) {
	viewers := a.viewers()
	stays := make(map[string]bool, len(viewers))
	for _, user := range viewers {
		if stays[user] = true; !w.lists[user][a] {
			w.enlist(a, user)
			changed = append(changed, user)
		}
	}
	for _, user := range a.listed {
		if stays[user] {
			continue
		}
		w.delist(a, user)
		changed = append(changed, user)
	}
	a.listed, a.listedOn = viewers, a.list()
	return changed
}

func (w *worklist) enlist(a *activity, user string) {
	if w.lists[user] == nil {
		w.lists[user] = map[*activity]bool{}
	}
	w.lists[user][a] = true
}

func (w *worklist) delist(a *activity, user string) {
	if delete(w.lists[user], a); len(w.lists[user]) == 0 {
		delete(w.lists, user)
	}
}

// listedFor returns the activities on a user's lists, oldest first.
func (w *worklist) listedFor(user string) []*activity {
	return slices.SortedFunc(maps.Keys(w.lists[user]), func(a, b *activity) int {
		return cmp.Or(cmp.Compare(a.Serial, b.Serial), cmp.Compare(a.id, b.id))
	})
}

func including(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(names, func(other string) bool { return other == name })
}
