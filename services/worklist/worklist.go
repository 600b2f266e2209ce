// Package worklist owns activities: their state, offers, holder, draft and cached data. It is the only writer of these.
//
// In come the rules' starts and steering, the commands of users, operators and other engines, the proposals of ranking
// and delegation, and the collector's word on slots and silences. Out go events to the rules, outcomes to other
// engines, each activity's story, notices to whoever watches a list, and to the collector what it should push.
package worklist

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tidwall/btree"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// The kinds of record. An open activity's timer is its notBefore or its claimWithin, and an ended one's its retention.
const (
	openKind       = 'a'
	endedKind      = 'e'
	doneKind       = 'B'
	droppedKind    = 'x'
	briefKind      = 'b'
	draftKind      = 'd'
	cachedKind     = 'c'
	cachedBaseKind = 'C'
	leftKind       = 'l'
	resultKind     = 'r'
	ranksKind      = 'k'
	valuesKind     = 'v'
	receiptKind    = 'p'
	receiptsKind   = 'P'
	instanceKind   = 'i'
	serialKind     = 'n'
	subscriberKind = 'u'
	erasedKind     = 'E'
	// lapseKind is only a timer: when a skill lapses that the holder, or the one who is asked, needs.
	lapseKind = 'L'
	// nearKind is only a timer: a planned appointment comes near.
	nearKind = 'N'
)

// Options configures the worklist.
type Options struct {
	Compiler directory.Compiler
	// Limits are the default ones if zero.
	Limits limits.Limits
	// Retention is how long an activity is kept once it has ended; a day if zero. History outlasts it.
	Retention time.Duration
}

type worklist struct {
	Options
	directory *directory.View
	// warm is set once Warm has read the activities.
	warm bool
	open btree.Map[string, *activity]
	// openSeats is how many of those are further seats of crews.
	openSeats int
	// ended has only ids: those activities stay packed.
	ended btree.Set[string]
	index index
	// lists has, by user, the activities that are offered to them, asked of them or held by them.
	lists map[string]map[*activity]bool
	// listChanges is for the gateways that follow those lists.
	listChanges changeLog
	// withholding has the few activities with an offer that is withheld.
	withholding map[*activity]bool
	schemas     map[*types.Message]string
}

// New returns the worklist.
func New(options Options) machine.Factory {
	options.Limits = cmp.Or(options.Limits, limits.Default())
	options.Retention = cmp.Or(options.Retention, 24*time.Hour)
	return func() machine.Machine {
		return &worklist{Options: options, lists: map[string]map[*activity]bool{}, withholding: map[*activity]bool{}, schemas: map[*types.Message]string{}}
	}
}

func (w *worklist) Start(s *machine.Step) (err error) {
	if !w.warm {
		if err := w.Warm(s.State, nil); err != nil {
			return err
		}
	}
	s.Gauge("baton.activities.open", float64(w.open.Len()-w.openSeats))
	w.directory, err = directory.Load(s.State, w.Compiler)
	return err
}

func (w *worklist) Handle(s *machine.Step, data []byte) error {
	var input recordv1.WorklistInput
	if err := proto.Unmarshal(data, &input); err != nil {
		return err
	}
	t := &step{worklist: w, Step: s}
	switch in := input.Input.(type) {
	case *recordv1.WorklistInput_StartActivity:
		t.startByRule(in.StartActivity)
	case *recordv1.WorklistInput_SteerActivity:
		t.steer(in.SteerActivity)
	case *recordv1.WorklistInput_InstanceEnded:
		t.instanceEnded(in.InstanceEnded.Instance)
	case *recordv1.WorklistInput_Directory:
		t.register(in.Directory)
	case *recordv1.WorklistInput_Deregistered:
		t.deregistered(in.Deregistered)
	case *recordv1.WorklistInput_UserChanged:
		t.userChanged(in.UserChanged)
	case *recordv1.WorklistInput_VersionsKept:
		t.keepVersions(in.VersionsKept)
	case *recordv1.WorklistInput_UserCommand:
		t.userCommand(in.UserCommand.User, cmp.Or(in.UserCommand.Request, &batonv1.ActRequest{}), s.ReplyTo)
	case *recordv1.WorklistInput_ActivityCommand:
		t.activityCommand(in.ActivityCommand)
	case *recordv1.WorklistInput_Offers:
		t.offers(in.Offers)
	case *recordv1.WorklistInput_Delegation:
		t.delegation(in.Delegation)
	case *recordv1.WorklistInput_Slot:
		t.slotAnswered(in.Slot)
	case *recordv1.WorklistInput_Holder:
		t.holderNews(in.Holder)
	case *recordv1.WorklistInput_Subscriber:
		t.keepSubscriber(in.Subscriber)
	case *recordv1.WorklistInput_Erase:
		t.erase(in.Erase)
	case *recordv1.WorklistInput_Full:
		t.passOverFull(in.Full)
	default:
		return fmt.Errorf("unknown input %T", in)
	}
	t.finish()
	return nil
}

// Describe implements machine.Describer.
func (*worklist) Describe(input []byte) string {
	return machine.KindOf(input, &recordv1.WorklistInput{})
}

func (w *worklist) Fire(s *machine.Step, timer machine.Key) {
	t := &step{worklist: w, Step: s}
	switch a := t.find(timer.Name()); {
	case timer.Kind() == droppedKind:
		t.forgetTrace(timer.Name())
	case timer.Kind() == erasedKind:
		s.State.Delete(timer)
	case a == nil:
	case timer.Kind() == lapseKind:
		t.enforce(a)
	case timer.Kind() == nearKind:
		t.comeNear(a)
	case a.State == notActivated:
		t.activate(a)
	case a.State == activated:
		t.delegate(a, runOut, "unclaimed")
	case people.Ended(a.State):
		t.retire(a)
	}
	t.finish()
}
