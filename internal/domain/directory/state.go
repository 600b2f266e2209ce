package directory

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// recordKind is the kind of the records in which a machine keeps its copy of the directory.
//
// Each is a piece of a DirectoryEntry: the revision, one deployment, or one name. So a change writes only what
// it touches. No name holds a slash, which leaves keys with one for the rest.
const recordKind byte = 0xD1

// Load returns the copy of the directory that Follow has stored in a machine's state. It goes on reading the users from
// there, so they cost a load next to nothing.
func Load(state *machine.State, compile Compiler) (*View, error) {
	whole := &recordv1.DirectoryEntry{}
	var deployments []*batonv1.Deployment
	for key, record := range state.All(recordKind) {
		if isUser(record) {
			continue
		}
		if err := (proto.UnmarshalOptions{Merge: true}).Unmarshal(record, whole); err != nil {
			return nil, fmt.Errorf("directory record %q: %w", key.Name(), err)
		}
		if whole.Deployment != nil {
			deployments, whole.Deployment = append(deployments, whole.Deployment), nil
		}
	}
	slices.SortFunc(deployments, func(a, b *batonv1.Deployment) int { return cmp.Compare(a.GetVersion(), b.GetVersion()) })

	if err := machine.CheckFormat("the copy of the directory", whole.GetFormat()); err != nil {
		return nil, err
	}
	v := New(compile)
	v.state = state
	if err := v.applyRules(deployments, whole, true); err != nil {
		return nil, err
	}
	v.applyNames(whole)
	return v, nil
}

var errGap = errors.New("the input has lost a directory entry")

// Follow is how a machine takes in an entry. It reports whether the entry was new. The service stops at one that it
// cannot take in, since all that comes later rests on it.
func (v *View) Follow(s *machine.Step, entry *recordv1.DirectoryEntry) bool {
	fresh, err := v.keep(s.State, entry)
	if errors.Is(err, errGap) {
		// Once an operator has accepted a loss, a gateway sends every entry again. Stopping here would never reach them.
		s.Fault("gap", err)
	} else if err != nil {
		s.Halt(err)
	}
	return fresh
}

// keep applies an entry and stores it in a machine's state. It reports whether the entry was new. A panic is an error
// too, since the loop would set the entry aside and go on to the next.
func (v *View) keep(state *machine.State, entry *recordv1.DirectoryEntry) (fresh bool, err error) {
	if entry.GetRevision() <= v.Revision() {
		return false, nil
	}
	if entry.GetRevision() > v.Revision()+1 {
		return false, fmt.Errorf("%w: entry %d was passed over, since entry %d has not come", errGap, entry.GetRevision(), v.Revision()+1)
	}
	defer func() {
		if cause := recover(); cause != nil {
			fresh, err = false, fmt.Errorf("directory entry %d: panic: %v\n%s", entry.GetRevision(), cause, debug.Stack())
		}
	}()
	if err := v.Apply(entry); err != nil {
		return false, err
	}
	put := func(name string, piece *recordv1.DirectoryEntry) {
		// It cannot fail: every piece is part of an entry that was itself decoded.
		record, _ := proto.Marshal(piece)
		state.Put(machine.SharedKey(recordKind, name), record)
	}
	put("/revision", &recordv1.DirectoryEntry{Format: machine.Format, Revision: entry.GetRevision()})
	for _, name := range entry.GetRemoved() {
		state.Delete(machine.SharedKey(recordKind, name))
	}
	for _, u := range entry.GetUsers() {
		state.Put(machine.SharedKey(recordKind, u.GetName()), packUser(u))
	}
	for _, name := range entry.GetGateways() {
		put(name, &recordv1.DirectoryEntry{Gateways: []string{name}})
	}
	if v.compile == nil {
		return true, nil
	}
	for _, s := range entry.GetServices() {
		put(s.GetName(), &recordv1.DirectoryEntry{Services: []*batonv1.ServiceInstance{s}})
	}
	if d := entry.GetDeployment(); d != nil {
		put(versionName(d.GetVersion()), &recordv1.DirectoryEntry{Deployment: d})
	}
	for _, layout := range entry.GetLayouts() {
		if d := v.Deployment(layout.GetVersion()); d != nil {
			put(versionName(d.GetVersion()), &recordv1.DirectoryEntry{Deployment: d, Layouts: []*recordv1.DeploymentLayout{layout}})
		}
	}
	return true, nil
}

const versionPrefix = "/version/"

func versionName(number uint32) string { return versionPrefix + strconv.Itoa(int(number)) }

// RulesChanged reports whether any of some changed records of a machine is a deployment.
func RulesChanged(changed map[machine.Key][]byte) bool {
	for key := range changed {
		if key.Kind() == recordKind && strings.HasPrefix(key.Name(), versionPrefix) {
			return true
		}
	}
	return false
}

// Prune drops from a machine's copy the versions that are neither in use nor essential, and returns the others.
func (v *View) Prune(state *machine.State, inUse func(version uint32) bool) (kept []uint32, dropped bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	essential := v.versions.essential()
	v.versions = slices.DeleteFunc(v.versions, func(version version) bool {
		number := version.number()
		if essential[number] || inUse(number) {
			kept = append(kept, number)
			return false
		}
		state.Delete(machine.SharedKey(recordKind, versionName(number)))
		dropped = true
		return true
	})
	return kept, dropped
}

// Regroup gives a partition that a restore is making every version that any former one has kept.
func Regroup(state *machine.State, former []*machine.State) {
	for _, from := range former {
		for key, record := range from.All(recordKind) {
			if strings.HasPrefix(key.Name(), versionPrefix) {
				state.Put(key, record)
			}
		}
	}
}
