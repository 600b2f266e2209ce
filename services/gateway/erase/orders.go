package erase

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/inbox"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// stop drops the waiting events, and then ends the instances and the activities.
func (s *search) stop(ctx context.Context) error {
	for some := range slices.Chunk(asBytes(s.waiting), idsAtOnce) {
		if err := s.tellAll(ctx, machine.RuleBroker, &recordv1.ErasureOrder{Drop: some}); err != nil {
			return err
		}
	}
	if err := s.tellHomes(ctx, machine.RuleBroker, s.running.sorted(), func(ids []string) *recordv1.ErasureOrder { return &recordv1.ErasureOrder{Cancel: ids} }); err != nil {
		return err
	}
	return s.tellHomes(ctx, machine.Worklist, s.open.sorted(), func(ids []string) *recordv1.ErasureOrder { return &recordv1.ErasureOrder{Abort: ids} })
}

// ignoreRepeats tells every partition, since a deployment may route a repeat elsewhere.
func (s *search) ignoreRepeats(ctx context.Context) error {
	for some := range slices.Chunk(asBytes(s.fingerprints), idsAtOnce) {
		if err := s.tellAll(ctx, machine.RuleBroker, &recordv1.ErasureOrder{Ignore: some}); err != nil {
			return err
		}
	}
	return nil
}

func asBytes(fingerprints set) (all [][]byte) {
	for _, fingerprint := range fingerprints.sorted() {
		all = append(all, []byte(fingerprint))
	}
	return all
}

// forgetUser comes before the record, which may not have the name.
func (e *Eraser) forgetUser(ctx context.Context, user string) error {
	command := &recordv1.PresenceCommand{User: user, Command: &recordv1.PresenceCommand_Erase{Erase: true}}
	input := &recordv1.ContextCollectorInput{Input: &recordv1.ContextCollectorInput_Command{Command: command}}
	if err := e.Store.Call(ctx, machine.ContextCollector, machine.HomeOf(user), input, &recordv1.PresenceAnswer{}); err != nil {
		return err
	}
	// Ranks that were worked out from the old position must have reached the worklist.
	for _, service := range []machine.Service{machine.ContextCollector, machine.Ranking, machine.Delegation} {
		if err := e.Store.Settle(ctx, service); err != nil {
			return err
		}
	}
	return e.tellAll(ctx, machine.Worklist, &recordv1.ErasureOrder{User: user})
}

// carryOut deletes what a record names outside the sinks. It may be called again, by any gateway.
func (e *Eraser) carryOut(ctx context.Context, record *recordv1.Erasure) error {
	e.carrying.Lock()
	defer e.carrying.Unlock()
	if pending, err := e.Store.Erasures().Before(ctx, store.CarriedOut); err != nil ||
		!slices.ContainsFunc(pending, func(other *recordv1.Erasure) bool { return other.Id == record.Id }) {
		return err
	}
	if err := e.tellHomes(ctx, machine.Worklist, record.Activities, func(ids []string) *recordv1.ErasureOrder { return &recordv1.ErasureOrder{Forget: ids} }); err != nil {
		return err
	}
	for _, p := range record.Parked {
		if err := e.Parked.Unpark(ctx, p.Service, inbox.Position{Sequence: p.Sequence, Passed: int(p.Passed)}); err != nil {
			return err
		}
	}
	for _, key := range record.Audit {
		if err := e.Trail.Erase(ctx, key, record.Id); err != nil {
			return err
		}
	}
	if err := e.Files.Erase(ctx, record.Files); err != nil {
		return err
	}
	return e.Store.Erasures().Mark(ctx, record.Id, store.CarriedOut)
}

// tellHomes gives each partition an order about its share of some ids.
func (e *Eraser) tellHomes(ctx context.Context, service machine.Service, ids []string, order func([]string) *recordv1.ErasureOrder) error {
	shares := make([][]string, e.Store.Partitions())
	for _, id := range ids {
		home, _ := machine.HomeOfID(id)
		shares[home.Partition(len(shares))] = append(shares[home.Partition(len(shares))], id)
	}
	for partition, share := range shares {
		for some := range slices.Chunk(share, inOneStep) {
			if err := e.tell(ctx, service, partition, order(some)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Eraser) tellAll(ctx context.Context, service machine.Service, order *recordv1.ErasureOrder) error {
	for partition := range e.Store.Partitions() {
		if err := e.tell(ctx, service, partition, order); err != nil {
			return err
		}
	}
	return nil
}

func (e *Eraser) tell(ctx context.Context, service machine.Service, partition int, order *recordv1.ErasureOrder) error {
	var input proto.Message = &recordv1.RuleBrokerInput{Input: &recordv1.RuleBrokerInput_Erase{Erase: order}}
	if service == machine.Worklist {
		input = &recordv1.WorklistInput{Input: &recordv1.WorklistInput_Erase{Erase: order}}
	}
	return e.Store.Call(ctx, service, machine.Home(partition), input, &recordv1.ErasureOrder{})
}
