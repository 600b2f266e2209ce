package directory

import (
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Keepers lists the services that keep a copy of the directory, in the order in which an entry must reach them.
// The rule broker is last, since its rules start activities that the others must already know.
func Keepers() []machine.Service {
	return []machine.Service{machine.ContextCollector, machine.Worklist, machine.RuleBroker}
}

// Input returns what tells a service of an entry, or nil if the service keeps no copy.
func Input(to machine.Service, entry *batonv1.DirectoryEntry) proto.Message {
	switch to {
	case machine.ContextCollector:
		return &batonv1.ContextCollectorInput{Input: &batonv1.ContextCollectorInput_Directory{Directory: entry}}
	case machine.Worklist:
		return &batonv1.WorklistInput{Input: &batonv1.WorklistInput_Directory{Directory: entry}}
	case machine.RuleBroker:
		return &batonv1.RuleBrokerInput{Input: &batonv1.RuleBrokerInput_Directory{Directory: entry}}
	}
	return nil
}
