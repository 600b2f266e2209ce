package worklist

import (
	"slices"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// register takes in an entry. What follows from it has steps of its own, so that a fault there cannot undo the entry.
func (t *step) register(entry *recordv1.DirectoryEntry) {
	if !t.directory.Follow(t.Step, entry) {
		return
	}
	if entry.Deployment != nil {
		clear(t.schemas)
		t.formsChanged()
	}
	for _, user := range entry.Users {
		if len(t.lists[user.Name])+len(t.withholding) > 0 {
			t.FollowUp(&recordv1.WorklistInput{Input: &recordv1.WorklistInput_UserChanged{UserChanged: user.Name}})
		}
	}
	for _, name := range entry.Removed {
		if len(t.lists[name]) > 0 {
			t.FollowUp(&recordv1.WorklistInput{Input: &recordv1.WorklistInput_Deregistered{Deregistered: name}})
		}
	}
}

// deregistered takes their work from a user who has left the directory.
func (t *step) deregistered(user string) {
	for _, a := range t.listedFor(user) {
		if a.holder() == user && t.directory.User(user) == nil {
			t.delegate(a, withdraw, "deregistered")
		}
	}
}

// keepVersions forgets the deployments that the rule broker has dropped, unless an activity still has one.
func (t *step) keepVersions(kept *recordv1.VersionsKept) {
	if kept.Restored != nil {
		t.directory.Restore(t.Step, kept.Restored)
		t.formsChanged()
	}
	inUse, newest := map[uint32]bool{}, slices.Max(kept.Versions)
	for _, version := range kept.Versions {
		inUse[version] = true
	}
	t.open.Scan(func(_ string, a *activity) bool {
		inUse[a.Version] = true
		return true
	})
	// The inputs of an ended activity can be read only by its own form.
	t.ended.Scan(func(id string) bool {
		inUse[t.find(id).Version] = true
		return true
	})
	t.directory.Prune(t.State, func(version uint32) bool { return version > newest || inUse[version] })
}
