package run

import (
	"slices"
	"strconv"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Host brings a service's top level on this partition into line with the directory: it starts the newest rules,
// with what the unchanged ones remember, and retires the older ones, whose instances run on. If the new rules fail
// to start, the old ones stay.
func (e *Engine) Host(at *machine.Step, name string) *Outcome {
	service := e.directory.Service(name)
	home := machine.HomeOf(name)
	wanted := service != nil && service.Hosted &&
		(service.Behaviour.Routing.Confined == "" || home.Partition(at.Partitions) == at.Partition)
	old := e.find(e.current[name])
	if old == nil && !wanted || old != nil && wanted && old.behaviour == service.Behaviour {
		return &Outcome{}
	}
	return e.attempt(at, name, func(s *step) error {
		s.home = home
		s.triggerByCommand(strconv.FormatUint(e.directory.Revision(), 10))
		return s.do(s.newCause(FailureScope{}, e.directory.Version()), func() error {
			old := e.find(e.current[name])
			if wanted {
				if err := s.startTop(service, old); err != nil {
					return err
				}
			}
			if old != nil {
				s.retire(old)
			}
			return nil
		})
	})
}

// Hosted returns, sorted, the services that have a top level here.
func (e *Engine) Hosted() []string {
	names := make([]string, 0, len(e.current))
	for name := range e.current {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// Stranded returns a failure for each instance of a service, placed at the start of its rules.
func (e *Engine) Stranded(service string) (failures []Failure) {
	const message = "it started just as its service was deregistered, or changed its type, hosting or routing, so its events may no longer reach it"
	for _, key := range e.roster.page(service, "", e.Live()) {
		top := e.find(key).top
		failures = append(failures, Failure{
			Scope: FailureScope{Instance: key}, Version: top.header.Version, Stranded: true,
			Err: &eval.Error{Position: top.behaviour.Position, Message: message},
		})
	}
	return failures
}

// Versions returns those of the rules that run here.
func (e *Engine) Versions() map[uint32]bool {
	running := map[uint32]bool{}
	for top := range e.live {
		running[e.find(top).header.Version] = true
	}
	return running
}

func (s *step) startTop(service *directory.Service, former *instance) error {
	e := s.engine
	header := &recordv1.InstanceRecord_Header{
		Format: format, Service: service.Name, Revision: e.directory.Revision(), Started: s.now.UnixNano(),
		ServiceType: service.Type.Name.String(), Version: e.directory.Version(),
	}
	top := e.newInstance(topKey(header), header)
	top.top, top.behaviour = top, service.Behaviour
	e.remember(top, 0)
	s.handover = newHandover(former, top)
	// Every variable gets its slot now, for a rule may fire before the declarations that follow it have run.
	s.carried = s.shareAll(top.behaviour.Globals)
	return s.runThread(top.thread, top.behaviour.Body, eval.NewFrame(top.behaviour.Scope, nil))
}

// retire ends a top level's rules, and lets go of its instances. Its frames stay for as long as they do.
func (s *step) retire(top *instance) {
	top.touch()
	top.header.Retired, top.changes.reshaped = true, true
	for _, n := range top.nodes {
		if n.kind == instanceNode {
			s.remove(n)
		}
	}
	s.endChildren(top.thread, nil)
}

// clearAway deletes a retired top level once it has no instance left, and with a service's last, its variables.
func (e *Engine) clearAway(top *instance) (cleared bool) {
	if top == nil || !top.header.Retired || e.live[top.key] > 0 || e.resident[top.key] == nil {
		return false
	}
	for id := range top.activities {
		delete(e.owners, id)
	}
	e.state.Delete(top.key)
	delete(e.resident, top.key)
	delete(e.live, top.key)

	service := top.header.Service
	for key := range e.live {
		if e.find(key).header.Service == service {
			return true
		}
	}
	e.state.Delete(sharedKey(service))
	delete(e.resident, sharedKey(service))
	return true
}

func sharedKey(service string) machine.Key {
	return machine.NewKey(kindShared, machine.HomeOf(service), service)
}

// shareAll gives each top-level variable a slot. It returns how many slots there were before.
func (s *step) shareAll(globals []*program.Global) (carried int) {
	if len(globals) == 0 {
		return 0
	}
	e := s.engine
	shared := e.find(sharedKey(s.service))
	if shared == nil {
		shared = e.newInstance(sharedKey(s.service), &recordv1.InstanceRecord_Header{Format: format, Service: s.service})
		shared.pin(&eval.Frame{})
		e.remember(shared, 0)
	}
	shared.touch()
	shared.changes.reshaped = true
	f := shared.pinned[0]
	carried = len(f.Slots)
	for _, global := range globals {
		if _, known := shared.shared[global.Key]; !known {
			shared.share(global.Key)
			f.Slots = append(f.Slots, nil)
		}
	}
	return carried
}

func (in *instance) share(key string) {
	if in.shared == nil {
		in.shared = map[string]int{}
	}
	in.shared[key] = len(in.sharedKeys)
	in.sharedKeys = append(in.sharedKeys, key)
}

// Shared implements eval.World.
func (s *step) Shared(global *program.Global) (frame *eval.Frame, slot int, carried bool) {
	if s.shared == nil {
		s.shared = s.engine.find(sharedKey(s.service))
	}
	slot = s.shared.shared[global.Key]
	if !slices.Contains(s.reads, slot) {
		s.reads = append(s.reads, slot)
	}
	return s.shared.pinned[0], slot, slot < s.carried
}
