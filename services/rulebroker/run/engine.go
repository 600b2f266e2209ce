// Package run runs Evie's rules: it matches events and timers against the live rules of a partition's process
// instances, and runs the blocks that fire.
//
// An instance is a tree of threads, rules and activities, packed into one record while it sleeps. A step unpacks
// the instances that it needs, and either appends their changes to their records or drops them unsaved. Nothing
// leaves the engine but an Outcome.
package run

import (
	"encoding/binary"
	"strconv"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/machine"
)

// The kinds of record and timer that the engine keeps. They are stored.
const (
	kindInstance = 'i'
	kindTop      = 't'
	kindShared   = 'v'
	kindSerial   = 'n'
	// TimerKind is the kind of the timers that belong to Wake.
	TimerKind = 'w'
)

var serialKey = machine.SharedKey(kindSerial, "")

// Engine runs the rules of all hosted services on one partition.
type Engine struct {
	state     *machine.State
	directory *directory.View
	limits    limits.Limits

	serial uint64
	step   *step  // the one that is running
	offers uint64 // counts the events offered since the load

	// The rest is rebuilt from the records.
	current   map[string]machine.Key // the top level that starts each service's new instances
	live      map[machine.Key]int    // instances under each top level
	roster    roster
	topics    topicIndex
	refs      topicIndex             // by refTopic
	owners    map[string]machine.Key // of open activities
	suspended map[machine.Key]bool
	resident  map[machine.Key]*instance // top levels and shared variables
	awake     cache

	// outline and skimmed are the memory that skim uses again and again.
	outline outline
	skimmed instance

	chainSteps *simplelru.LRU[chainMinute, int]
}

// Index returns an engine over the records in state. It runs nothing until Start.
func Index(state *machine.State, view *directory.View, bounds limits.Limits) (*Engine, error) {
	e := &Engine{
		state: state, directory: view, limits: bounds,
		current:   map[string]machine.Key{},
		live:      map[machine.Key]int{},
		roster:    roster{},
		topics:    newTopicIndex(state.Len(kindInstance)),
		refs:      newTopicIndex(state.Len(kindInstance)),
		owners:    map[string]machine.Key{},
		suspended: map[machine.Key]bool{},
		resident:  map[machine.Key]*instance{},
	}
	e.chainSteps, _ = simplelru.NewLRU[chainMinute, int](chainsCounted, nil) // It fails only on a size below 1.
	return e, e.indexAll(state.All)
}

// Start readies an engine whose indexes are up to date to run rules.
func (e *Engine) Start(view *directory.View) {
	e.directory = view
	e.serial, _ = binary.Uvarint(e.state.Get(serialKey))
	clear(e.resident)
	for top, live := range e.live {
		if live > 0 {
			e.find(top) // One that cannot be unpacked stops the service, instead of failing each step.
		}
	}
}

// NextSerial returns a number that this partition has not given before.
func (e *Engine) NextSerial() uint64 {
	serial := e.nextSerial()
	e.saveSerial()
	return serial
}

func (e *Engine) nextSerial() uint64 {
	e.serial++
	return e.serial
}

func (e *Engine) saveSerial() { e.state.Put(serialKey, binary.AppendUvarint(nil, e.serial)) }

func serialName(serial uint64) string { return strconv.FormatUint(serial, 36) }

// Suspend keeps events from an instance until Resume. Those that it would take are reported as waiting for it.
func (e *Engine) Suspend(instance machine.Key) { e.suspended[instance] = true }

// Resume undoes Suspend.
func (e *Engine) Resume(instance machine.Key) { delete(e.suspended, instance) }

// ID returns the name by which operators and the worklist know an instance.
func ID(instance machine.Key) string { return instance.Home().ID(instance.Name()) }

// IsInstance reports whether a key is that of a process instance, and not of a top level.
func IsInstance(key machine.Key) bool { return key != "" && key.Kind() == kindInstance }

// RecordKinds returns the kinds of the records that hold variables.
func RecordKinds() []byte { return []byte{kindInstance, kindTop, kindShared} }
