// Package chaos runs a cluster of real processes under load, breaks it, and judges what its clients saw.
// docs/recovery.md describes the method.
//
// The workload (load*.go, client.go), the faults (faults.go, on cluster.go and proxy.go) and the judge (judge*.go) meet
// only in a record. The judge and the record import nothing of Baton's.
package chaos

import "time"

// record is what the clients did, and what Baton told them.
type record struct {
	ledgers []ledger
	tenders []auction
	repairs []repair
	// inboxes has each partner's events as it read them through the faults, and reread has them as read afterwards.
	inboxes, reread map[string][]event
	// webhook has the clerk's events as they were posted to it, repeats included.
	webhook []event
	// silence is how long a device may be silent.
	silence time.Duration
	// reports has, by user, when the device tried to send a heartbeat.
	reports map[string][]time.Time
}

// span is a request that was repeated until it was acknowledged, and so was stored between these times.
type span struct{ sent, acknowledged time.Time }

// event is what a partner received. Of its data, it has the fields that tell events apart.
type event struct {
	id, correlation, kind string
	time                  time.Time
	winner                string
	price, number, count  int
}

// ledger got the entries 1 to entries, each after the one before was acknowledged.
type ledger struct {
	ref     string
	entries int
}

// auction is a tender, or the bidding for a repair.
type auction struct {
	ref    string
	opened span
	closes time.Time
	// bids are from different bidders, each sent after the one before was acknowledged.
	bids []bid
}

type bid struct {
	span
	from  string
	price int
}

// repair is a fault, its inspection, and the bidding if there was a defect.
type repair struct {
	auction
	defect bool
	// did has the commands that were acknowledged, each sent after the one before.
	did []deed
	// died is when the first holder's device stopped reporting, or zero.
	died time.Time
	// lapsed counts the requests to take over that were gone when they were accepted.
	lapsed int
	// drafts has what the first holder last saved, and what the second found.
	drafts [2]string
	// story is the activity's history. activities counts those that the fault started.
	story      []deed
	activities int
}

// deed is a line of a story.
type deed struct {
	kind, user, data string
	time             time.Time
}

// The partners.
var (
	suppliers   = []string{"anvil", "bolt", "crank"}
	contractors = []string{"drill", "emery"}
)

const (
	buyer = "shipyard"
	plant = "mill"
	clerk = "clerk"
)
