package directory

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// recordKind is the kind of the records in which a machine keeps its copy of the directory.
//
// Each is a piece of a DirectoryEntry: the revision, one deployment, or one name. So a change writes only what
// it touches. No name holds a slash, which leaves keys with one for the rest.
const recordKind byte = 0xD1

// Load returns the copy of the directory that Keep has stored in a machine's state.
func Load(state *machine.State, compile Compiler) (*View, error) {
	whole := &batonv1.DirectoryEntry{}
	var deployments []*batonv1.Deployment
	for key, record := range state.All(recordKind) {
		if err := (proto.UnmarshalOptions{Merge: true}).Unmarshal(record, whole); err != nil {
			return nil, fmt.Errorf("directory record %q: %w", key.Name(), err)
		}
		if whole.Deployment != nil {
			deployments, whole.Deployment = append(deployments, whole.Deployment), nil
		}
	}
	slices.SortFunc(deployments, func(a, b *batonv1.Deployment) int { return cmp.Compare(a.GetVersion(), b.GetVersion()) })

	v := New(compile)
	for _, deployment := range deployments {
		if err := v.applyRules(&batonv1.DirectoryEntry{Deployment: deployment}); err != nil {
			return nil, err
		}
	}
	return v, v.Apply(whole)
}

// Keep applies an entry and stores it in a machine's state. It reports whether the entry was new.
func (v *View) Keep(state *machine.State, entry *batonv1.DirectoryEntry) (fresh bool, err error) {
	if entry.GetRevision() <= v.Revision() {
		return false, nil
	}
	if err := v.Apply(entry); err != nil {
		return false, err
	}
	put := func(name string, piece *batonv1.DirectoryEntry) {
		// It cannot fail: every piece is part of an entry that was itself decoded.
		record, _ := proto.Marshal(piece)
		state.Put(machine.SharedKey(recordKind, name), record)
	}
	put("/revision", &batonv1.DirectoryEntry{Format: machine.Format, Revision: entry.GetRevision()})
	for _, name := range entry.GetRemoved() {
		state.Delete(machine.SharedKey(recordKind, name))
	}
	for _, u := range entry.GetUsers() {
		put(u.GetName(), &batonv1.DirectoryEntry{Users: []*batonv1.User{u}})
	}
	for _, name := range entry.GetGateways() {
		put(name, &batonv1.DirectoryEntry{Gateways: []string{name}})
	}
	if v.compile == nil {
		return true, nil
	}
	for _, s := range entry.GetServices() {
		put(s.GetName(), &batonv1.DirectoryEntry{Services: []*batonv1.ServiceInstance{s}})
	}
	if d := entry.GetDeployment(); d != nil {
		put("/version/"+strconv.Itoa(int(d.GetVersion())), &batonv1.DirectoryEntry{Deployment: d})
	}
	return true, nil
}
