// Package directory is what every part of Baton knows of deployments, services, users and device gateways.
//
// The directory is a log of entries. A View is the result of applying them, and Plan turns a wish into the next
// entry or refuses it. Nothing here does I/O.
package directory

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Compiler compiles one deployment. One that has been accepted is not judged again: the limits on source may have
// been lowered since, and the checker may have become stricter.
type Compiler func(files []*batonv1.SourceFile, accepted bool) (*program.Program, error)

// View is the directory at one revision. Nothing that it returns may be changed. It is safe for concurrent use, unless it
// was loaded from a machine's state.
type View struct {
	compile Compiler

	mu        sync.RWMutex
	revision  uint64
	versions  versions
	catalog   *types.Catalog
	parties   map[string]registration
	services  map[string]*Service
	userCount int
	owners    map[string]string // By device.
	access    access
	// state is that of the machine whose copy this is, if any. The users are then read from there, and are not in parties.
	state  *machine.State
	recent recentUsers

	// Orders are worked out when first asked for, so that registering one name does not sort them all.
	serviceOrder func() serviceOrder
	userNames    func() []string
	userOrder    func() []*batonv1.User
	localNames   func() map[string][]*types.Message
}

// New returns an empty directory. With no compiler it passes over deployments and services.
func New(compile Compiler) *View {
	v := &View{
		compile:  compile,
		catalog:  types.NewCatalog(),
		parties:  map[string]registration{},
		services: map[string]*Service{},
		owners:   map[string]string{},
		access:   newAccess(),
	}
	v.serviceOrder = sync.OnceValue(v.orderServices)
	v.forgetUserOrder()
	v.localNames = sync.OnceValue(v.indexLocalNames)
	return v
}

// Revision returns that of the last entry applied.
func (v *View) Revision() uint64 {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.revision
}

// Apply takes in entries, but for those whose revision has been seen. Of several deployments it compiles only those
// that are still essential after the last. After an error the view is as it was.
func (v *View) Apply(entries ...*recordv1.DirectoryEntry) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	for len(entries) > 0 && entries[0].GetRevision() <= v.revision {
		entries = entries[1:]
	}
	var deployments []*batonv1.Deployment
	newest := v.versions.newest().number()
	for _, entry := range entries {
		if err := machine.CheckFormat(fmt.Sprint("directory entry ", entry.GetRevision()), entry.GetFormat()); err != nil {
			return err
		}
		if deployment := entry.GetDeployment(); deployment != nil && v.compile != nil {
			if deployment.GetVersion() != newest+1 {
				return fmt.Errorf("directory entry %d: version %d does not follow version %d", entry.GetRevision(), deployment.GetVersion(), newest)
			}
			deployments, newest = append(deployments, deployment), newest+1
		}
	}
	if err := v.applyRules(deployments, combine(entries), false); err != nil {
		return fmt.Errorf("directory entry %d: %w", entries[len(entries)-1].GetRevision(), err)
	}
	for _, entry := range entries {
		v.applyNames(entry)
	}
	return nil
}

// combine returns the services, removals and layouts of entries in a row, as one entry would have them.
func combine(entries []*recordv1.DirectoryEntry) *recordv1.DirectoryEntry {
	all, services := &recordv1.DirectoryEntry{}, map[string]*batonv1.ServiceInstance{}
	for _, entry := range entries {
		all.Removed, all.Layouts = append(all.Removed, entry.GetRemoved()...), append(all.Layouts, entry.GetLayouts()...)
		for _, name := range entry.GetRemoved() {
			delete(services, name)
		}
		for _, s := range entry.GetServices() {
			services[s.GetName()] = s
		}
	}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		all.Services = append(all.Services, services[name])
	}
	return all
}

func (v *View) applyNames(entry *recordv1.DirectoryEntry) {
	v.revision = entry.GetRevision()
	for _, name := range entry.GetRemoved() {
		v.forgetUser(name)
		delete(v.parties, name)
	}
	for _, s := range entry.GetServices() {
		v.enrol(s.GetName(), ServiceKind)
	}
	for _, name := range entry.GetGateways() {
		v.enrol(name, GatewayKind)
	}
	v.applyUsers(entry.GetUsers())
	if len(entry.GetUsers())+len(entry.GetRemoved()) > 0 {
		v.forgetUserOrder()
	}
	v.access.apply(entry)
}

// applyRules takes in the parts of an entry that need a compiler, which are all the parts that can fail.
func (v *View) applyRules(deployments []*batonv1.Deployment, entry *recordv1.DirectoryEntry, compileAll bool) error {
	if v.compile == nil {
		return nil
	}
	catalog, versions, records := v.catalog, v.versions, entry.GetServices()
	if len(deployments) > 0 || len(entry.GetLayouts()) > 0 {
		versions = versions.with(deployments, entry.GetLayouts())
	}
	if len(deployments) > 0 {
		essential := versions.essential()
		for i := len(v.versions); i < len(versions); i++ {
			if !compileAll && !essential[versions[i].number()] {
				continue
			}
			if err := versions[i].compile(v.compile); err != nil {
				return err
			}
			catalog = catalog.With(versions[i].program.Types)
		}
		records = slices.Concat(v.untouched(entry), records)
	}
	newest := versions.newest().program
	services := make([]*Service, len(records))
	for i, record := range records {
		var err error
		if services[i], err = newService(record, catalog, newest); err != nil {
			return fmt.Errorf("service %q: %w", record.GetName(), err)
		}
	}

	if v.versions = versions; catalog != v.catalog {
		v.catalog, v.localNames = catalog, sync.OnceValue(v.indexLocalNames)
	}
	before := len(v.services)
	for _, name := range entry.GetRemoved() {
		delete(v.services, name)
	}
	if len(services) > 0 || len(v.services) < before {
		v.serviceOrder = sync.OnceValue(v.orderServices)
	}
	for _, s := range services {
		v.services[s.Name] = s
	}
	return nil
}

// untouched returns, in name order, the services that an entry neither replaces nor removes.
func (v *View) untouched(entry *recordv1.DirectoryEntry) []*batonv1.ServiceInstance {
	left := maps.Clone(v.services)
	for _, name := range entry.GetRemoved() {
		delete(left, name)
	}
	for _, s := range entry.GetServices() {
		delete(left, s.GetName())
	}
	var records []*batonv1.ServiceInstance
	for _, name := range slices.Sorted(maps.Keys(left)) {
		records = append(records, left[name].Record)
	}
	return records
}
