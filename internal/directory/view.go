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
	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Compiler compiles one deployment. One that has been accepted is not held to the limits on source again:
// they may have been lowered since, or be lower in this process than in the gateway.
type Compiler func(files []*batonv1.SourceFile, accepted bool) (*program.Program, error)

// View is the directory at one revision. It is safe for concurrent use, and nothing that it returns may be changed.
type View struct {
	compile Compiler

	mu       sync.RWMutex
	revision uint64
	versions []version // Version n is at index n-1.
	catalog  *types.Catalog
	parties  map[string]Party
	services map[string]*Service
	users    map[string]*batonv1.User
	owners   map[string]string // By device.
	access   access

	// Orders are worked out when first asked for, so that registering one name does not sort them all.
	serviceOrder func() serviceOrder
	userOrder    func() []*batonv1.User
	localNames   func() map[string][]*types.Message
}

type version struct {
	source  *batonv1.Deployment
	program *program.Program
}

// New returns an empty directory. With no compiler it passes over deployments and services.
func New(compile Compiler) *View {
	v := &View{
		compile:  compile,
		catalog:  types.NewCatalog(),
		parties:  map[string]Party{},
		services: map[string]*Service{},
		users:    map[string]*batonv1.User{},
		owners:   map[string]string{},
		access:   newAccess(),
	}
	v.serviceOrder = sync.OnceValue(v.orderServices)
	v.userOrder = sync.OnceValue(v.orderUsers)
	v.localNames = sync.OnceValue(v.indexLocalNames)
	return v
}

// Revision returns that of the last entry applied.
func (v *View) Revision() uint64 {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.revision
}

// Apply takes in an entry, unless its revision has been seen. After an error the view is as it was.
func (v *View) Apply(entry *batonv1.DirectoryEntry) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if entry.GetRevision() <= v.revision {
		return nil
	}
	if err := machine.CheckFormat(fmt.Sprint("directory entry ", entry.GetRevision()), entry.GetFormat()); err != nil {
		return err
	}
	if v.compile != nil {
		if err := v.applyRules(entry); err != nil {
			return fmt.Errorf("directory entry %d: %w", entry.GetRevision(), err)
		}
	}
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
	v.access.apply(entry)
	return nil
}

// applyRules takes in the parts of an entry that need a compiler, which are all the parts that can fail.
func (v *View) applyRules(entry *batonv1.DirectoryEntry) error {
	newest, catalog, versions := v.newest(), v.catalog, v.versions
	records := entry.GetServices()
	if deployment := entry.GetDeployment(); deployment != nil {
		if int(deployment.GetVersion()) != len(versions)+1 {
			return fmt.Errorf("version %d does not follow version %d", deployment.GetVersion(), len(versions))
		}
		var err error
		if newest, err = v.compile(deployment.GetFiles(), true); err != nil {
			return fmt.Errorf("version %d of the rules does not compile: %w", deployment.GetVersion(), err)
		}
		catalog, versions = catalog.With(newest.Types), append(versions, version{deployment, newest})
		records = slices.Concat(v.untouched(entry), records)
	}
	services := make([]*Service, len(records))
	for i, record := range records {
		var err error
		if services[i], err = newService(record, catalog, newest); err != nil {
			return fmt.Errorf("service %q: %w", record.GetName(), err)
		}
	}

	if catalog != v.catalog {
		v.catalog, v.versions, v.localNames = catalog, versions, sync.OnceValue(v.indexLocalNames)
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
func (v *View) untouched(entry *batonv1.DirectoryEntry) []*batonv1.ServiceInstance {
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
