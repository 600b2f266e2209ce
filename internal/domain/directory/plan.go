package directory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Change is what someone wants the directory to hold. What is there already is left alone.
type Change struct {
	// Files is all of the rules. With none, the deployed ones stay.
	Files []*batonv1.SourceFile
	// The type of a service may leave out its package.
	Services []*batonv1.ServiceInstance
	Users    []*batonv1.User
	Gateways []string
	Remove   []string
	// Prune removes every name that is not listed, but for users who registered by signing in.
	Prune bool
	// Imported names the settings of Users that come from a spreadsheet.
	Imported []string
	// KeepImported leaves alone the settings that imports have given, and keeps Prune from their users. Without it or
	// Imported, Users no longer count as imported.
	KeepImported bool

	Revoke *recordv1.Revocation
	SignIn *SignIn
}

// Conditions are the facts outside the directory that decide whether a change is allowed.
type Conditions struct {
	Limits     limits.Limits
	Partitions int
	// Delivered is the last message of the deliveries stream.
	Delivered uint64
	// Instances counts the live process instances of each hosted service. It is called only if a change could
	// harm them. Nil means that there are none.
	Instances func() (map[string]uint64, error)
}

// Plan is a change that has been checked.
type Plan struct {
	// Entry follows the revision that was planned on. It is nil if there is nothing to do.
	Entry   *recordv1.DirectoryEntry
	Changes []*batonv1.DirectoryChange
	// Revision is the one that was planned on, or the entry's.
	Revision uint64
	// Version is that of the newest rules afterwards.
	Version uint32
	// Unlisted counts the names that stay although the change does not list them.
	Unlisted int
	// SignedIn is the name of whoever signs in, spelt as the directory has it.
	SignedIn string
	// Warnings say what was asked for and left undone.
	Warnings []string
}

// planner works out one plan, and gathers every reason against it.
type planner struct {
	view *View
	Conditions
	entry    *recordv1.DirectoryEntry
	changes  []*batonv1.DirectoryChange
	problems []refusal.Field
	warnings []string
	signedIn string

	// How things will be afterwards.
	program  *program.Program
	catalog  *types.Catalog
	rerouted []string
	listed   map[string]Kind
	removed  map[string]bool
	// unsettled has what is allowed only for a hosted service with no process instances.
	unsettled []refusal.Field
}

// Plan checks a change. A refusal is a *refusal.Error that gives every reason.
// The caller must see to it that no other entry is applied before the plan's own.
func (v *View) Plan(c Change, conditions Conditions) (Plan, error) {
	p := &planner{view: v, Conditions: conditions, listed: map[string]Kind{}, removed: map[string]bool{}}
	plan, err := p.plan(c)
	if err != nil {
		return Plan{}, err
	}
	// Counting asks another service, so the view is not locked meanwhile.
	return plan, p.spareInstances()
}

func (p *planner) plan(c Change) (Plan, error) {
	v := p.view
	v.mu.RLock()
	defer v.mu.RUnlock()
	p.entry = &recordv1.DirectoryEntry{Format: machine.Format, Revision: v.revision + 1}
	p.program, p.catalog = v.versions.newest().program, v.catalog
	p.planLayouts()

	if err := p.planRules(c.Files); err != nil {
		return Plan{}, err
	}
	c.Users = p.planImported(c)
	listed := c.Users
	if c.SignIn != nil {
		users, err := p.planSignIn(*c.SignIn)
		if err != nil {
			return Plan{}, err
		}
		c.Users = slices.Concat(c.Users, users)
	}
	p.entry.Revocation = c.Revoke
	unlisted := p.planNames(c)
	p.planServices(c.Services)
	p.planUsers(c.Users)
	p.refuseSecondSpellings(listed)
	for _, name := range c.Gateways {
		if v.parties[name].Kind != GatewayKind {
			p.entry.Gateways = append(p.entry.Gateways, name)
			p.note(batonv1.DirectoryChange_ACTION_ADD, GatewayKind, name, "")
		}
	}
	if len(p.problems) > 0 {
		return Plan{}, &refusal.Error{Code: refusal.Invalid, Message: "nothing was changed", Fields: p.problems}
	}

	plan := Plan{Revision: v.revision, Changes: p.changes, Unlisted: unlisted, SignedIn: p.signedIn, Warnings: p.warnings, Version: cmp.Or(p.entry.GetDeployment().GetVersion(), v.versions.newest().number())}
	if len(p.changes) > 0 || p.entry.Revocation != nil || p.entry.Identity != nil || p.entry.Layouts != nil || p.entry.Imported != nil {
		plan.Entry, plan.Revision = p.entry, p.entry.GetRevision()
	}
	order := []Kind{RulesKind, ServiceKind, UserKind, GatewayKind}
	slices.SortStableFunc(plan.Changes, func(a, b *batonv1.DirectoryChange) int {
		return cmp.Or(slices.Index(order, a.GetKind())-slices.Index(order, b.GetKind()), strings.Compare(a.GetName(), b.GetName()))
	})
	return plan, nil
}

// planNames keeps the one set of names, and returns how many stay without being listed.
func (p *planner) planNames(c Change) (unlisted int) {
	for _, name := range c.Remove {
		p.remove(name)
	}
	for _, s := range c.Services {
		p.list(s.GetName(), ServiceKind, c.Prune)
	}
	for _, u := range c.Users {
		p.list(u.GetName(), UserKind, c.Prune)
	}
	for _, name := range c.Gateways {
		p.list(name, GatewayKind, c.Prune)
	}
	if c.Prune {
		for name := range p.view.parties {
			if p.listed[name] == None && !p.outsideProject(name, c) {
				p.remove(name)
			}
		}
	}
	slices.Sort(p.entry.Removed)

	counts := func(name string) bool {
		return p.view.parties[name].Kind != None && !p.outsideProject(name, c)
	}
	unlisted = len(p.view.parties) - p.view.access.selfRegistered
	if c.KeepImported {
		for name := range p.view.access.imported {
			if !p.view.access.identities[name].GetSelfRegistered() {
				unlisted--
			}
		}
	}
	for name := range p.removed {
		if counts(name) {
			unlisted--
		}
	}
	for name := range p.listed {
		if counts(name) && !p.removed[name] {
			unlisted--
		}
	}
	return unlisted
}

func (p *planner) list(name string, kind Kind, prune bool) {
	was := p.view.parties[name].Kind
	switch err := CheckName(name, p.Limits.Name); {
	case err != nil:
		p.refuse(kind, name, "%v", err)
	case p.listed[name] == kind:
		p.refuse(kind, name, "it is listed twice")
	case p.listed[name] != None:
		p.refuse(kind, name, "a %s has this name too, and services, users and gateways share one set of names", noun(p.listed[name]))
	case was == None || was == kind && !p.removed[name]:
	case was == kind:
		p.refuse(kind, name, "it is both listed and removed")
	case prune || p.removed[name]:
		p.remove(name)
	default:
		p.refuse(kind, name, "a %s has this name; deregister it first, or prune", noun(was))
	}
	p.listed[name] = kind
}

// remove passes over a name that is not there, so that a request can be sent again.
func (p *planner) remove(name string) {
	kind := p.view.parties[name].Kind
	if kind == None || p.removed[name] {
		return
	}
	p.removed[name] = true
	p.entry.Removed = append(p.entry.Removed, name)
	p.note(batonv1.DirectoryChange_ACTION_REMOVE, kind, name, "")
	if s := p.view.services[name]; s != nil && s.Hosted {
		p.unsettled = append(p.unsettled, refusal.Field{Path: name, Message: "it cannot be deregistered"})
	}
}

// spareInstances refuses what would strand a live process instance.
func (p *planner) spareInstances() error {
	if len(p.unsettled) == 0 || p.Instances == nil {
		return nil
	}
	live, err := p.Instances()
	if err != nil {
		return fmt.Errorf("counting process instances: %w", err)
	}
	slices.SortStableFunc(p.unsettled, func(a, b refusal.Field) int { return strings.Compare(a.Path, b.Path) })
	for _, u := range p.unsettled {
		if n := live[u.Path]; n > 0 {
			p.refuse(ServiceKind, u.Path, "%s while it has process instances (%d now); let them end first", u.Message, n)
		}
		p.entry.PresumedIdle = append(p.entry.PresumedIdle, u.Path)
	}
	if len(p.problems) > 0 {
		return &refusal.Error{Code: refusal.Conflict, Message: "nothing was changed", Fields: p.problems}
	}
	return nil
}

func (p *planner) note(action batonv1.DirectoryChange_Action, kind Kind, name, detail string) {
	p.changes = append(p.changes, &batonv1.DirectoryChange{Action: action, Kind: kind, Name: name, Detail: detail})
}

func (p *planner) refuse(kind Kind, name, format string, args ...any) {
	p.problems = append(p.problems, refusal.Field{
		Path:    fmt.Sprintf("%ss.%.80s", noun(kind), name),
		Message: fmt.Sprintf(format, args...),
	})
}

// differing names the settings whose flag is set, for the detail of a change.
func differing(settings map[string]bool) string {
	var names []string
	for name, differs := range settings {
		if differs {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
