package people

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/baton/baton/internal/runtime/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// ActivityID returns the id that an activity created through the API gets. It follows from the request, so a repeat
// finds the first one; and those of one correlation share a home, so sameAs and notSameAs can bind them.
func ActivityID(creator string, request *batonv1.CreateActivityRequest) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", creator, request.GetCorrelation(), request.GetIdempotencyKey()))
	home := machine.HomeOf(cmp.Or(request.GetCorrelation(), request.GetIdempotencyKey()))
	return home.ID("x" + hex.EncodeToString(sum[:10]))
}

// Home returns the home of an activity's id. Text that is no id has home 0, where nothing by that name is found.
func Home(activity string) machine.Home {
	home, _ := machine.HomeOfID(activity)
	return home
}

// UserTopic carries a PeopleNotice when a user's duty changes, or a fresh report is wanted.
func UserTopic(user string) string { return "user/" + user }

// ListsTopic carries an empty notice when a partition of the worklist has changes that nobody has asked for yet.
func ListsTopic(partition int) string { return "lists/" + strconv.Itoa(partition) }

// ReportTopic carries the Names of users from whom a fresh report is wanted, for devices that watch no list.
const ReportTopic = "report"

// ActivityTopic carries a PeopleNotice when an activity changes.
func ActivityTopic(id string) string { return "activity/" + id }
