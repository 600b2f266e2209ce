package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// The kept stores were written with these, so they cannot change.
const (
	century       = "876000h"
	ballastGrowth = 20
	everyType     = `{"price":"19.90","weight":0.1,"fragile":true,"size":"LARGE","day":"2030-01-31","by":"2030-01-31T09:00:00.5Z",` +
		`"slack":"1m30s","site":{"lat":52.5,"lon":-13.4},"lines":[{"item":"vase é","count":-9007199254740991}],` +
		`"tags":["b","a"],"stock":{"z":1,"a":2}}`
)

var keptPhoto = bytes.Repeat([]byte("a photo "), 40_000)

func keptStore(format int) string { return fmt.Sprint("testdata/stores/format-", format) }

// storeFacts is what the callers of a kept store knew when it stopped.
type storeFacts struct {
	Tokens          map[string]string
	Inbox           baton.InboxPage
	Calls           []baton.Received
	Activity, Photo string
	Reminder        time.Time
}

// depot is a Baton that runs the rules in testdata/stores/project. It is called only in ways that are promised.
type depot struct {
	storeFacts
	t *testing.T
	// server has the gateway, and program is the operator's binary.
	server  *harness.Process
	program string
}

func openDepot(t *testing.T, data string, args ...string) *depot {
	return openDepotWith(t, harness.Binary(), data, args...)
}

func openDepotWith(t *testing.T, program, data string, args ...string) *depot {
	server := harness.LaunchProgram(t, program, slices.Concat([]string{"up", "--data", data, "--listen", "127.0.0.1:0", "--max-id-age", century}, args)...)
	server.Ready()
	return &depot{t: t, server: server, program: program}
}

func (d *depot) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *depot) as(name string) *baton.Client { return d.server.Client(d.Tokens[name]) }

func (d *depot) operate(args ...string) string {
	d.t.Helper()
	cmd := harness.CommandOf(d.program, args...)
	cmd.Env = append(cmd.Env, "BATON_URL="+d.server.URL(), "BATON_TOKEN="+d.Tokens["operator"])
	output, err := cmd.CombinedOutput()
	if err != nil {
		d.t.Fatalf("baton %s: %v: %s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// awaitOutput repeats an operator's command until it prints some text.
func (d *depot) awaitOutput(want string, args ...string) {
	d.t.Helper()
	harness.Eventually(d.t, func() error {
		if output := d.operate(args...); !strings.Contains(output, want) {
			return fmt.Errorf("baton %s does not print %q:\n%s", strings.Join(args, " "), want, output)
		}
		return nil
	})
}

func (d *depot) publish(message, id, correlation, data string) {
	d.t.Helper()
	_, err := d.as("shop").Publish(d.t.Context(), baton.Event{To: "desk", Type: message, ID: id, Correlation: correlation, Data: json.RawMessage(data)})
	d.must(err)
}

func (d *depot) count(id string) {
	d.t.Helper()
	_, err := d.as("shop").Publish(d.t.Context(), baton.Event{To: "counter", Type: "Count", ID: id})
	d.must(err)
}

func (d *depot) act(user, activity string, action batonv1.Action, data string) {
	d.t.Helper()
	_, err := d.as(user).Act(d.t.Context(), &batonv1.ActRequest{Activity: activity, Action: action, Data: data})
	d.must(err)
}

func (d *depot) awaitOffer(user string) (id string) {
	d.t.Helper()
	harness.Eventually(d.t, func() error {
		lists, err := d.as(user).Lists(d.t.Context())
		if len(lists.GetAtHand()) != 1 {
			return fmt.Errorf("%s has the lists %v, and not one offer: %w", user, lists, err)
		}
		id = lists.AtHand[0].Id
		return nil
	})
	return id
}

func (d *depot) draft() string { return fmt.Sprintf(`{"note":"chipped","photo":%q}`, d.Photo) }
