package lists

import (
	"errors"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Apply returns a client's lists after some changes. It leaves the earlier ones as they are, and shares their activities.
func Apply(before *batonv1.Lists, changes *batonv1.ListChanges) (*batonv1.Lists, error) {
	removed := make(map[uint64]bool, len(changes.Removed))
	for _, digest := range changes.Removed {
		removed[digest] = true
	}
	var err error
	apply := func(list []*batonv1.Activity, insertions []*batonv1.ListInsertion) (after []*batonv1.Activity) {
		insertDue := func() {
			for ; len(insertions) > 0 && int(insertions[0].Index) == len(after); insertions = insertions[1:] {
				after = append(after, insertions[0].Activity)
			}
		}
		insertDue()
		for _, a := range list {
			if !removed[a.GetDigest()] {
				after = append(after, a)
				insertDue()
			}
		}
		if len(insertions) > 0 {
			err = errors.New("the changes do not fit the lists; watch again")
		}
		return after
	}
	after := &batonv1.Lists{
		AtHand: apply(before.GetAtHand(), changes.AtHand), Mine: apply(before.GetMine(), changes.Mine),
		Requests: apply(before.GetRequests(), changes.Requests), MoreAtHand: changes.MoreAtHand,
	}
	return after, err
}
