package erase

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/domain/erasure"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/runtime/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

type entry = batonv1.InstanceEntry

// line is an entry about an event "id@correlation", with the customers that it names.
func line(kind batonv1.InstanceEntry_Kind, instance, event string, customers ...string) *entry {
	id, correlation, _ := strings.Cut(event, "@")
	e := &entry{Kind: kind, Instance: instance, Event: &batonv1.Event{Sender: "shop", Id: id, Correlation: correlation}}
	for _, customer := range customers {
		e.Values = append(e.Values, &batonv1.IndexedValue{Field: "customer", Value: customer})
	}
	return e
}

func withFile(e *entry, digit string) *entry {
	e.Event.Data = []byte("file_" + strings.Repeat(digit, 32))
	return e
}

func TestWhatBelongsToASubject(t *testing.T) {
	const (
		started, received = batonv1.InstanceEntry_KIND_STARTED, batonv1.InstanceEntry_KIND_RECEIVED
		sent, bounced     = batonv1.InstanceEntry_KIND_SENT, batonv1.InstanceEntry_KIND_BOUNCED
		held              = batonv1.InstanceEntry_KIND_HELD
	)
	acme := erasure.Subject{Where: &batonv1.IndexedValue{Field: "customer", Value: "acme"}}
	for name, c := range map[string]struct {
		subject erasure.Subject
		history []*entry
		want    string
	}{
		"an instance that learns of its customer later": {
			acme,
			[]*entry{line(started, "a", "1@x"), line(started, "b", "2@y"), line(received, "a", "3@x", "acme")},
			"entries [0 2] instances [a]",
		},
		"a tally stays": {
			acme,
			[]*entry{line(started, "t", "1@t"), line(received, "t", "2@t", "bolt"), line(received, "t", "3@t", "acme"), line(bounced, "", "4@t")},
			"entries [2] kept [t]",
		},
		"what it sends begins another": {
			acme,
			[]*entry{line(started, "bill", "s@x"), line(started, "a", "1@x", "acme"), line(sent, "a", "s@x"), line(sent, "bill", "t@x")},
			"entries [0 1 2 3] instances [a bill]",
		},
		"a broadcast stays with the others": {
			acme,
			[]*entry{line(held, "", "p@"), line(started, "a", "1@x", "acme"), line(received, "a", "p@"), line(started, "b", "2@y", "bolt"), line(received, "b", "p@")},
			"entries [1 2] instances [a]",
		},
		"a late reply goes": {
			acme,
			[]*entry{line(started, "a", "1@x", "acme"), line(bounced, "", "2@x"), line(bounced, "", "3@y")},
			"entries [0 1] instances [a]",
		},
		"a correlation that a neighbour uses": {
			acme,
			[]*entry{line(held, "", "r@lift"), line(started, "a", "1@lift", "acme"), line(received, "a", "r@lift"), line(started, "b", "2@lift", "bolt"), line(bounced, "", "3@lift")},
			"entries [0 1 2] instances [a]",
		},
		"one event for two customers": {
			acme,
			[]*entry{line(started, "a", "1@x", "acme", "bolt")},
			"entries [0] instances [a] others [bolt]",
		},
		"a file that a neighbour has too": {
			acme,
			[]*entry{withFile(line(started, "b", "2@y", "bolt"), "1"), withFile(line(started, "a", "1@x", "acme"), "1"), withFile(line(sent, "a", "s@x"), "2")},
			"entries [1 2] instances [a] files [file_22222222222222222222222222222222]",
		},
		"other spellings": {
			acme,
			[]*entry{line(started, "a", "1@", "ACME"), line(started, "b", "2@", "acme "), line(started, "c", "3@", "acmé"), line(started, "d", "4@", "acme2")},
			"similar [ACME acme  acmé]",
		},
		"a ref as the correlation": {
			erasure.Subject{Correlation: "shop/1"},
			[]*entry{line(started, "a", "1@"), line(sent, "a", "s@elsewhere"), line(started, "b", "10@"), line(bounced, "", "2@shop/1")},
			"entries [0 1 3] instances [a]",
		},
	} {
		f := newFinding(c.subject, "", &types.Catalog{})
		for again := true; again; again = f.endPass() {
			f.beginPass()
			for i, e := range c.history {
				f.instanceEntry(place{index: i}, e, machine.Pack(e))
			}
		}
		var entries, got []string
		for _, item := range itemsAt(f.history) {
			entries = append(entries, fmt.Sprint(item.Index))
		}
		for i, list := range [][]string{entries, f.instances.sorted(), f.touched.without(f.instances), f.others.sorted(), f.similar.sorted(), f.files.without(f.inUse)} {
			if len(list) > 0 {
				got = append(got, fmt.Sprint(strings.Fields("entries instances kept others similar files")[i], " ", list))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
