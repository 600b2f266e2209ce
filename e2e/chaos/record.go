// Package chaos runs a cluster of real processes under load, breaks it, and judges what its clients saw.
// docs/testing.md describes the method.
//
// The workload (load*.go, client.go), the faults (faults*.go, on cluster.go, servers.go, proxy.go and clock.go) and the
// judge (judge*.go) meet in a record. The judge and the record import nothing of Baton's.
package chaos

import "time"

// record is what the clients did, and what Baton told them.
type record struct {
	ledgers []ledger
	tenders []auction
	repairs []repair
	// deployments were made one after another. The nth has the edition n of the ledger's rules, and the first rules had 0.
	deployments []deployment
	uploads     []upload
	// files has what each file on the uploader's list held afterwards, by its id.
	files map[string]file
	calls []call
	// requests are those that the bureau's API got.
	requests []request
	// skews are the spells in which a NATS server's clock was wrong. A replica's clock excuses nothing, and is not here.
	skews []skew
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
	edition, padding      int
}

// ledger got entries numbered from 1, each after the one before was acknowledged.
type ledger struct {
	ref     string
	opened  span
	entries []entry
}

// entry has the ledger keep some padding until the next one.
type entry struct {
	span
	padding int
}

// deployment is an apply, and then a migration of every instance.
type deployment struct {
	applied span
	version int
	// migrated is when the migration was seen to have ended.
	migrated       time.Time
	moved, refused int
}

// file has the digest of its content. The zero file is one that was not found.
type file struct{ name, digest string }

// upload has what was sent, and what another gateway gave for the id straight afterwards.
type upload struct {
	id         string
	sent, read file
}

// call is an enquiry, which the rules pass to the bureau's API. That answers it, or refuses it.
type call struct {
	ref     string
	number  int
	refused bool
}

// request is one attempt at a call. If it was answered, the answer had a count that no other has.
type request struct {
	number, count int
	key           string
}

type skew struct {
	from, to time.Time
	// by is how far the clock was out, in either direction.
	by time.Duration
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
