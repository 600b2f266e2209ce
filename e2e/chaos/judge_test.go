package chaos

import (
	"fmt"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func at(second int) time.Time { return time.Unix(int64(second), 0).UTC() }

// blameless has a ledger that is migrated, two calls, an upload, a tender with a tie and a late quote, and a repair
// whose first holder dies.
func blameless() *record {
	r := &record{silence: 4 * time.Second, inboxes: map[string][]event{}, reports: map[string][]time.Time{}}
	tell := func(ref string, e event, receivers ...string) {
		for _, name := range receivers {
			e.id, e.correlation = fmt.Sprint(len(r.inboxes[name])), ref
			r.inboxes[name] = append(r.inboxes[name], e)
		}
	}
	r.ledgers = []ledger{{"l", span{at(0), at(1)}, []entry{{span{at(2), at(3)}, 9}, {span{at(6), at(7)}, 0}, {span{at(9), at(10)}, 0}}}}
	r.deployments = []deployment{{applied: span{at(4), at(5)}, version: 2, migrated: at(8), moved: 1}}
	tell("l", event{kind: "Balance", number: 1, count: 1}, clerk)
	tell("l", event{kind: "Balance", number: 2, count: 2, padding: 9}, clerk)
	tell("l", event{kind: "Balance", number: 3, count: 3, edition: 1}, clerk)

	r.calls = []call{{"q", 1, false}, {"x", 2, true}}
	r.requests = []request{{1, 0, "a"}, {1, 7, "a"}, {1, 8, "a"}, {2, 0, "b"}}
	tell("q", event{kind: "Rating", number: 1, count: 8}, clerk)
	tell("x", event{kind: "Unrated"}, clerk)

	photo := file{"photo", "5e"}
	r.uploads, r.files = []upload{{"f", photo, photo}}, map[string]file{"f": photo}

	r.tenders = []auction{{ref: "t", opened: span{at(0), at(1)}, closes: at(10), bids: []bid{
		{span{at(2), at(3)}, "bolt", 100}, {span{at(4), at(5)}, "anvil", 100}, {span{at(9), at(11)}, "crank", 90},
	}}}
	tell("t", event{kind: "Request"}, suppliers...)
	tell("t", event{kind: "Award", winner: "bolt", price: 100, time: at(10)}, buyer, "bolt")
	tell("t", event{kind: "TooLate"}, "crank")

	job := repair{auction: auction{ref: "r", closes: at(40)}, defect: true, died: at(20), drafts: [2]string{"1", "1"}, activities: 1}
	job.story = []deed{
		{"offered", "", "", at(1)}, {claimed, "ana", "", at(2)}, {started, "ana", "", at(3)}, {saved, "ana", "1", at(4)},
		{silenced, "ana", "", at(24)}, {accepted, "ben", "", at(25)}, {cached, "ana", "2", at(26)}, {completed, "ben", "3", at(27)},
	}
	for _, i := range []int{1, 2, 3, 5, 6, 7} {
		job.did = append(job.did, deed{kind: job.story[i].kind, user: job.story[i].user, data: job.story[i].data})
	}
	r.repairs = []repair{job}
	for second := range 20 {
		r.reports["ana"] = append(r.reports["ana"], at(second))
	}
	tell("r", event{kind: "RepairWanted"}, contractors...)
	tell("r", event{kind: "Closed NO_OFFERS", time: at(40)}, plant)
	return r
}

// judged doctors a record in which the second reading and the webhook agree with the inboxes, unless it says otherwise.
func judged(doctor func(*record)) string {
	r := blameless()
	if doctor(r); r.reread == nil {
		r.reread = r.inboxes
	}
	if r.webhook == nil {
		r.webhook = r.inboxes[clerk]
	}
	return strings.Join(judge(r), "\n")
}

func pick(events []event, order ...int) (picked []event) {
	for _, i := range order {
		picked = append(picked, events[i])
	}
	return picked
}

func TestTheJudgeAllowsWhatBatonMayDo(t *testing.T) {
	for name, doctor := range map[string]func(*record){
		"nothing amiss":         func(*record) {},
		"a webhook is repeated": func(r *record) { r.webhook = pick(r.inboxes[clerk], 0, 1, 0, 1, 2, 3, 4) },
		"a ledger moves before the migration is seen to end": func(r *record) { r.inboxes[clerk][1].edition = 1 },
		"an upload with no answer leaves a copy":             func(r *record) { r.files["g"] = r.files["f"] },
		"a server's clock is ahead, and a quote is late by it": func(r *record) {
			r.tenders[0].bids[2].span, r.skews = span{at(8), at(9)}, []skew{{at(7), at(9), 2 * time.Second}}
		},
		"a quote under way at the deadline wins": func(r *record) {
			r.inboxes[buyer][0].winner, r.inboxes[buyer][0].price = "crank", 90
			r.inboxes["crank"][1], r.inboxes["bolt"] = r.inboxes[buyer][0], r.inboxes["bolt"][:1]
			r.inboxes["crank"][1].id = "1"
		},
	} {
		if findings := judged(doctor); findings != "" {
			t.Errorf("%s:\n%s", name, findings)
		}
	}
}

func TestTheJudgeFindsEachBreach(t *testing.T) {
	again := func(r *record, receiver string, i int) {
		e := r.inboxes[receiver][i]
		e.id = "new"
		r.inboxes[receiver] = append(r.inboxes[receiver], e)
	}
	story := func(r *record, from, to int, with ...deed) {
		r.repairs[0].story = slices.Replace(r.repairs[0].story, from, to, with...)
	}
	for _, c := range []struct {
		name, want string
		doctor     func(*record)
	}{
		{"an entry is lost", "l: partners got", func(r *record) { r.ledgers[0].entries = append(r.ledgers[0].entries, entry{}) }},
		{"a snapshot loses state", "l: partners got", func(r *record) { r.inboxes[clerk][1].padding = 0 }},
		{"a migration misses a ledger", "entry 3 ran on edition 0", func(r *record) { r.inboxes[clerk][2].edition = 0 }},
		{"a ledger moves back", "entry 2 ran on edition 0", func(r *record) { r.inboxes[clerk][0].edition = 1 }},
		{"a ledger begins on old rules", "entry 1 ran on edition 0", func(r *record) { r.ledgers[0].opened = span{at(6), at(7)} }},
		{"rules run that nobody deployed", "entry 3 ran on edition 2", func(r *record) { r.inboxes[clerk][2].edition = 2 }},
		{"a deployment counts twice", "became version 3", func(r *record) { r.deployments[0].version++ }},
		{"an instance cannot move", "could not move", func(r *record) { r.deployments[0].refused++ }},
		{"a fresh file is missing", "read back at once", func(r *record) { r.uploads[0].read = file{} }},
		{"a file is lost", "is not listed", func(r *record) { clear(r.files) }},
		{"a file changes", "read back afterwards", func(r *record) { r.files["f"] = file{"photo", "00"} }},
		{"half an upload is listed", "nobody uploaded", func(r *record) { r.files["g"] = file{"photo", "00"} }},
		{"a call bounces unsent", "never made", func(r *record) { r.requests = r.requests[:3] }},
		{"a call has no cause", "nobody asked for call 3", func(r *record) { r.requests = append(r.requests, request{3, 9, "c"}) }},
		{"a call changes its key", "one and only", func(r *record) { r.requests[1].key = "c" }},
		{"two calls share a key", "one and only", func(r *record) { r.requests[3].key = "a" }},
		{"a call has no key", "one and only", func(r *record) { r.requests[3].key = "" }},
		{"a call is answered twice", "q: partners got", func(r *record) { again(r, clerk, 3) }},
		{"a call bounces twice", "x: partners got", func(r *record) { again(r, clerk, 4) }},
		{"a call never ends", "x: partners got", func(r *record) { r.inboxes[clerk] = r.inboxes[clerk][:4] }},
		{"an answer is made up", "q: partners got", func(r *record) { r.inboxes[clerk][3].count = 9 }},
		{"a quote is later than a skew explains", "t: partners got", func(r *record) {
			r.tenders[0].bids[2].span, r.skews = span{at(6), at(7)}, []skew{{at(5), at(12), 2 * time.Second}}
		}},
		{"a skew is long over", "t: partners got", func(r *record) {
			r.tenders[0].bids[2].span, r.skews = span{at(8), at(9)}, []skew{{at(1), at(7), 2 * time.Second}}
		}},
		{"a skew costs a live device its work", "though the device was reporting", func(r *record) {
			r.skews = []skew{{at(10), at(20), 2 * time.Second}}
			story(r, 4, 4, deed{silenced, "ana", "", at(15)}, deed{returned, "ana", "", at(16)})
		}},
		{"an entry counts twice", "l: partners got", func(r *record) { r.inboxes[clerk][2].count++ }},
		{"a balance comes twice", "l: partners got", func(r *record) { again(r, clerk, 2) }},
		{"balances are out of order", "l: partners got", func(r *record) { r.inboxes[clerk] = pick(r.inboxes[clerk], 1, 0, 2) }},
		{"an event has no cause", "l: nothing was published", func(r *record) { r.ledgers = nil }},
		{"an id is used twice", "two events have the id", func(r *record) { r.inboxes[clerk][1].id = "0" }},
		{"an inbox changes", "not the same afterwards", func(r *record) { r.reread = map[string][]event{} }},
		{"a post is lost", "the webhook got", func(r *record) { r.webhook = pick(r.inboxes[clerk], 0, 2) }},
		{"a post is overtaken", "the webhook got", func(r *record) { r.webhook = pick(r.inboxes[clerk], 0, 2, 1) }},
		{"a post has no cause", "y: the webhook got", func(r *record) { r.webhook = append(pick(r.inboxes[clerk], 0, 1, 2), event{correlation: "y"}) }},
		{"a timer never fires", "r: partners got", func(r *record) { r.inboxes[plant] = nil }},
		{"a timer fires twice", "t: partners got", func(r *record) { again(r, buyer, 0) }},
		{"a timer fires early", "was due to close", func(r *record) { r.inboxes[buyer][0].time = at(9) }},
		{"a timer's step is late", "was due to close", func(r *record) { r.inboxes[buyer][0].time = at(11) }},
		{"a timer overtakes a quote", "t: partners got", func(r *record) { r.tenders[0].bids[2].span = span{at(8), at(9)} }},
		{"a late quote is taken", "t: partners got", func(r *record) { r.tenders[0].closes, r.inboxes[buyer][0].time = at(3), at(3) }},
		{"a later quote wins a tie", "t: partners got", func(r *record) { r.tenders[0].bids[0].from, r.tenders[0].bids[1].from = "anvil", "bolt" }},
		{"a fault starts two activities", "started 2 activities", func(r *record) { r.repairs[0].activities++ }},
		{"a save is lost", "its story has", func(r *record) { story(r, 3, 4) }},
		{"a save is made twice", "its story has", func(r *record) { story(r, 3, 3, r.repairs[0].story[3]) }},
		{"a draft is lost on the way", "was handed over", func(r *record) { r.repairs[0].drafts[1] = "" }},
		{"a live device loses its work", "though the device was reporting", func(r *record) {
			story(r, 4, 4, deed{silenced, "ana", "", at(15)}, deed{returned, "ana", "", at(16)})
		}},
		{"a request lapses for no reason", "requests to take over lapsed", func(r *record) { r.repairs[0].lapsed++ }},
		{"a dead device keeps its work", "did not move", func(r *record) { story(r, 4, 5) }},
	} {
		if findings := judged(c.doctor); !strings.Contains(findings, c.want) {
			t.Errorf("%s: want %q among the findings:\n%s", c.name, c.want, findings)
		}
	}
}

func TestTheJudgeImportsOnlyTheStandardLibrary(t *testing.T) {
	paths, _ := filepath.Glob("judge*.go") // The pattern is sound.
	for _, path := range append(paths, "record.go") {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range file.Imports {
			if strings.Contains(imported.Path.Value, ".") {
				t.Errorf("%s imports %s", path, imported.Path.Value)
			}
		}
	}
}
