package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/e2e/harness"
	"github.com/baton/baton/internal/runtime/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

var keepStore = flag.Bool("keep-store", false, "write the store of the present format into testdata/stores")

// TestKeepStore is `make keep-store`. It leaves work half done, for TestKeptStoresFinishTheirWork.
// Whatever can expire is given a century, since the store is opened by the real clock for as long as Baton lives.
func TestKeepStore(t *testing.T) {
	if !*keepStore {
		t.Skip("only with -keep-store")
	}
	folder := keptStore(machine.Format)
	if _, err := os.Stat(folder); err == nil {
		t.Fatalf("%s stands for what users have on their disks, and is never written again", folder)
	}
	hook, data, project := newEndpoint(t, http.StatusOK), t.TempDir(), copyDepotProject(t)
	t.Setenv("CARRIER_SECRET", hook.secret) // The name of a file would put a path of this machine into the store.
	d := openDepot(t, data, append([]string{project}, lastingStore...)...)
	d.leaveWork(project, hook, "secretEnv: CARRIER_SECRET", "--data", data)

	backup := filepath.Join(t.TempDir(), "backup")
	d.operate("backup", backup)
	d.server.Stop()
	if time.Now().After(d.Reminder) {
		t.Fatal("the timer came due before Baton had stopped; try again on a quieter machine")
	}
	d.keep(folder, data, backup)
}

var lastingStore = []string{"--partitions", "2", "--inbox-retention", century, "--history-retention", century}

func copyDepotProject(t *testing.T) string {
	project := t.TempDir()
	if err := os.CopyFS(project, os.DirFS("testdata/stores/project")); err != nil {
		t.Fatal(err)
	}
	return project
}

// leaveWork takes the setting that names the hook's secret, and the flags that tell `baton token` where the store is.
func (d *depot) leaveWork(project string, hook *endpoint, secret string, store ...string) {
	lastingToken := func(name string) string {
		token, err := harness.CommandOf(d.program, append([]string{"token", name, "--lifetime", century}, store...)...).Output()
		d.must(err)
		return strings.TrimSpace(string(token))
	}
	d.Tokens = map[string]string{"revoked": lastingToken("shop")}
	for _, name := range []string{"operator", "shop", "carrier", "ana", "ben"} {
		d.Tokens[name] = lastingToken(name)
	}
	d.operate("revoke", "--only", d.Tokens["revoked"])

	d.leaveFirstVersion()
	d.leaveActivities()
	d.deploySecondVersion(project)
	d.leaveCalls(hook, secret)
	d.leaveTimers()
}

func (d *depot) leaveFirstVersion() {
	for n := range 4 {
		d.publish("Order", fmt.Sprint("first", n), "", everyType)
	}
	d.publish("Paid", "", "shop/held", "{}")
	d.count("count1")

	d.publish("Tender", "tender", "", "{}")
	d.publish("Bid", "", "shop/tender", `{"price":"10.50"}`)
	d.publish("Bid", "", "shop/tender", `{"price":"9.999"}`)
	d.publish("Split", "", "shop/tender", `{"ways":0}`)
	d.publish("Split", "", "shop/tender", `{"ways":4}`)

	// The snapshot has what is above, and the journal after it the rest.
	d.publish("Ballast", "ballast", "", "{}")
	for range ballastGrowth {
		d.publish("Grow", "", "shop/ballast", "{}")
		d.operate("instances", "--count") // This waits for the commit, so that the next is another.
	}
}

// leaveActivities leaves Ana with a draft, and the driving with nobody to offer it to.
func (d *depot) leaveActivities() {
	d.must(d.as("ana").Report(d.t.Context()))
	d.publish("Parcel", "parcel", "", `{"name":"vase"}`)
	d.Activity = d.awaitOffer("ana")
	photo, err := d.as("ana").Upload(d.t.Context(), "vase.jpg", keptPhoto)
	d.must(err)
	d.Photo = photo
	d.act("ana", d.Activity, batonv1.Action_ACTION_CLAIM, "")
	d.act("ana", d.Activity, batonv1.Action_ACTION_START, "")
	d.act("ana", d.Activity, batonv1.Action_ACTION_SAVE, d.draft())
}

func (d *depot) deploySecondVersion(project string) {
	path := filepath.Join(project, "depot.evie")
	rules, err := os.ReadFile(path)
	d.must(err)
	d.must(os.WriteFile(path, bytes.ReplaceAll(rules, []byte("first"), []byte("second")), 0o600))
	d.operate("apply", project)
	d.publish("Order", "second", "", everyType)
	d.count("count2")
}

// leaveCalls leaves the webhook one event delivered, one parked and two waiting.
func (d *depot) leaveCalls(hook *endpoint, secret string) {
	deliver := func(settings string) {
		// That is as long as may be: half of the retention.
		d.operate("services", "register", "carrier", "Carrier", "--deliver", "{giveUpAfter: 438000h, "+settings+"}")
	}
	ring := func(name string) { d.publish("Call", name, "", fmt.Sprintf(`{"name":%q}`, name)) }
	deliver(secret + ", allowPrivate: true, webhook: '" + hook.URL + "'")
	ring("delivered")
	hook.await("the first call", func(c call) bool { return c.taken })
	hook.answerAll(http.StatusGone)
	ring("parked")
	d.awaitOutput("410", "deliveries", "parked", "carrier")

	// With no secret nothing is sent, so the store calls nobody when it is opened. The harness passes on no BATON_ variable.
	deliver("secretEnv: BATON_NO_SECRET, webhook: 'https://carrier.invalid/'")
	ring("third")
	ring("fourth")
	d.awaitOutput("BATON_NO_SECRET", "deliveries")
	d.Calls = awaitInbox(d.t, d.as("carrier"), "", 4).Events
}

func (d *depot) leaveTimers() {
	d.Reminder = time.Now().Add(5 * time.Second).UTC()
	d.publish("Remind", "remind", "", fmt.Sprintf(`{"at":%q}`, d.Reminder.Format(time.RFC3339Nano)))
	d.awaitOutput("shop/remind", "instances")
	d.Inbox = awaitInbox(d.t, d.as("shop"), "", 7)
}

// keep writes the folder, unless the store says anything of the machine that made it.
func (d *depot) keep(folder, data, backup string) {
	home, err := os.UserHomeDir()
	d.must(err)
	checkout, err := filepath.Abs("..")
	d.must(err)
	snapshot := false
	d.must(filepath.WalkDir(data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, private := range []string{os.TempDir(), home, checkout} {
			if bytes.Contains(content, []byte(private+string(filepath.Separator))) {
				d.t.Fatalf("%s mentions %s", path, private)
			}
		}
		snapshot = snapshot || strings.HasSuffix(path, ".blk") && bytes.Contains(content, []byte(".snapshot"))
		return err
	}))
	if !snapshot {
		d.t.Fatal("no partition has written a snapshot; raise ballastGrowth")
	}

	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	d.must(w.AddFS(os.DirFS(data)))
	d.must(w.Close())
	facts, err := json.MarshalIndent(d.storeFacts, "", "  ")
	d.must(err)
	copied, err := os.ReadFile(backup)
	d.must(err)
	d.must(os.Mkdir(folder, 0o755))
	for name, content := range map[string][]byte{"data.zip": zipped.Bytes(), "backup": copied, "facts.json": append(facts, '\n')} {
		d.must(os.WriteFile(filepath.Join(folder, name), content, 0o644))
	}
}
