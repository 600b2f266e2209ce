package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
	"github.com/baton/baton/internal/runtime/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// TestKeptStoresFinishTheirWork holds Baton to its promise that stored data opens whole in every later release.
// If it fails, mend Baton or write a migration. The stores stay as they are.
func TestKeptStoresFinishTheirWork(t *testing.T) {
	t.Parallel()
	for format := 1; format <= machine.Format; format++ {
		folder := keptStore(format)
		var facts storeFacts
		if text, err := os.ReadFile(filepath.Join(folder, "facts.json")); err != nil {
			t.Fatalf("%v; a new format gets its store from `make keep-store`", err)
		} else if err := json.Unmarshal(text, &facts); err != nil {
			t.Fatal(err)
		}
		for way, unpack := range map[string]func(data string) error{
			"data folder":      func(data string) error { return unzip(filepath.Join(folder, "data.zip"), data) },
			"backup":           func(data string) error { return restoreKept(folder, "--data", data) },
			"migrated":         func(data string) error { return unzip(filepath.Join(folder, "data.zip"), data) },
			"other partitions": func(data string) error { return restoreKept(folder, "--data", data, "--partitions", "3") },
		} {
			t.Run(fmt.Sprintf("format %d/%s", format, way), func(t *testing.T) {
				t.Parallel()
				data := filepath.Join(t.TempDir(), "data")
				if err := unpack(data); err != nil {
					t.Fatal(err)
				}
				d := openDepot(t, data)
				d.storeFacts = facts
				d.checkThePast()
				if way == "migrated" {
					d.migrateToACopy()
				}
				d.checkAnswers(d.finishWork())
				d.server.Stop()
			})
		}
	}
}

func unzip(file, into string) error {
	zipped, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer zipped.Close()
	return os.CopyFS(into, zipped)
}

func restoreKept(folder string, flags ...string) error {
	if output, err := harness.Command(append([]string{"restore", filepath.Join(folder, "backup"), "--keep-tokens"}, flags...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (d *depot) checkThePast() {
	for name, events := range map[string][]baton.Received{"shop": d.Inbox.Events, "carrier": d.Calls} {
		page, err := d.as(name).Inbox(d.t.Context(), baton.InboxQuery{Limit: len(events)})
		d.must(err)
		// Marshalling takes the spaces out of the data.
		got, _ := json.Marshal(page.Events)
		if want, _ := json.Marshal(events); !bytes.Equal(got, want) {
			d.t.Errorf("the inbox of %s has\n%s\nand had\n%s", name, got, want)
		}
	}
	if _, err := d.as("revoked").Inbox(d.t.Context(), baton.InboxQuery{}); !refusedAs("unauthenticated", err) {
		d.t.Errorf("a revoked token gave %v", err)
	}
	d.awaitOutput("confirmed by the first rules", "history", "shop/first0")
	d.awaitOutput("ana saved a draft", "activities", "show", d.Activity)
	d.awaitOutput("Apply", "audit")
}

// migrateToACopy moves the instances of the newest version to a copy of it, back, and there again.
func (d *depot) migrateToACopy() {
	deployments := batonv1connect.NewDeploymentServiceClient(d.as("operator").RPC())
	newest, err := deployments.GetDeployment(d.t.Context(), &batonv1.GetDeploymentRequest{})
	d.must(err)
	files, was := newest.Deployment.Files, newest.Deployment.Version
	files[0].Text = "// A copy.\n" + files[0].Text
	_, err = deployments.Apply(d.t.Context(), &batonv1.ApplyRequest{Files: files})
	d.must(err)
	for _, move := range [][2]uint32{{was, was + 1}, {was + 1, was}, {was, was + 1}} {
		if said := d.operate("instances", "migrate", "--version", fmt.Sprint(move[0]), "--to-version", fmt.Sprint(move[1])); strings.HasPrefix(said, "Moved 0") {
			d.t.Fatalf("from version %d: %s", move[0], said)
		}
	}
}

// finishCalls gives the webhook an address. What waited comes in order, then what was parked, and nothing else.
func (d *depot) finishCalls() {
	hook := newEndpoint(d.t, http.StatusOK)
	parked, waiting := d.Calls[1].ID, []string{d.Calls[2].ID, d.Calls[3].ID}
	d.operate("services", "register", "carrier", "Carrier", "--deliver", "{giveUpAfter: 438000h, "+hook.settings()+"}")
	hook.await("the last that waited", func(c call) bool { return c.ID == waiting[1] })
	d.operate("deliveries", "resend", "carrier", "--all")
	hook.await("the parked event", func(c call) bool { return c.ID == parked })
	var got []string
	for _, c := range hook.all() {
		got = append(got, c.ID)
	}
	if want := slices.Concat(waiting, []string{parked}); !slices.Equal(got, want) {
		d.t.Errorf("the webhook got %q, want %q", got, want)
	}
}

// finishWork, and each finish function below, returns the answers that the shop is owed, as CORRELATION DATA.
func (d *depot) finishWork() []string {
	d.finishCalls()
	return slices.Concat(d.finishOrders(), d.finishTender(), d.finishActivities(), d.finishTheRest())
}

func note(id, text string) string { return fmt.Sprintf(`shop/%s {"text":%q}`, id, text) }

func (d *depot) finishOrders() (answers []string) {
	shipped := func(id, rules string) {
		answers = append(answers, fmt.Sprintf(`shop/%s {"order":%s,"rules":%q}`, id, everyType, rules))
	}
	for _, id := range []string{"first0", "first1", "first2", "first3", "second"} {
		d.publish("Order", id, "", everyType) // A duplicate, which does nothing.
		d.publish("Paid", "", "shop/"+id, "{}")
		shipped(id, strings.TrimRight(id, "0123"))
	}
	d.publish("Order", "held", "", everyType) // Its payment came first, and is held.
	shipped("held", "second")
	return append(answers, note("held", "confirmed by the second rules"))
}

func (d *depot) finishTender() []string {
	var open struct {
		Incidents []struct {
			ID, Message     string
			Version, Queued int
		}
	}
	d.must(json.Unmarshal([]byte(d.operate("incidents", "--json")), &open))
	if i := open.Incidents; len(i) != 1 || !strings.Contains(i[0].Message, "division by zero") || i[0].Version != 1 || i[0].Queued != 1 {
		d.t.Fatalf("the incidents are %+v", i)
	}
	d.operate("incidents", "skip", open.Incidents[0].ID)
	d.publish("Bid", "", "shop/tender", `{"price":"7"}`)
	return []string{note("tender", "each gets 3"), note("tender", "bids: 10.50 9.999 7")}
}

// finishActivities finds the packing still Ana's, since the time that Baton was down is nobody's silence.
func (d *depot) finishActivities() []string {
	lists, err := d.as("ana").Lists(d.t.Context())
	d.must(err)
	if mine := lists.Mine; len(mine) != 1 || mine[0].Id != d.Activity || mine[0].Draft != d.draft() || mine[0].Inputs != `{"name":"vase"}` {
		d.t.Fatalf("Ana has %v", lists)
	}
	var photo bytes.Buffer
	if err := d.as("ana").Download(d.t.Context(), d.Photo, &photo); err != nil || !bytes.Equal(photo.Bytes(), keptPhoto) {
		d.t.Errorf("the photo has %d of its %d bytes: %v", photo.Len(), len(keptPhoto), err)
	}
	d.act("ana", d.Activity, batonv1.Action_ACTION_COMPLETE, d.draft())

	d.must(d.as("ben").Report(d.t.Context()))
	drive := d.awaitOffer("ben")
	d.act("ben", drive, batonv1.Action_ACTION_CLAIM, "")
	d.act("ben", drive, batonv1.Action_ACTION_START, "")
	d.act("ben", drive, batonv1.Action_ACTION_COMPLETE, `{"km":12}`)
	return []string{fmt.Sprintf(`shop/parcel {"note":"chipped","photo":%q,"by":"ana"}`, d.Photo), note("parcel", "ben drove 12")}
}

func (d *depot) finishTheRest() []string {
	d.count("count3")
	d.publish("Paid", "", "shop/ballast", "{}")
	return []string{
		note("count3", "count 3"), note("ballast", fmt.Sprint("ballast of ", 1<<20+ballastGrowth)),
		note("remind", "woken on time: true"), note("remind", "sent late"),
	}
}

func (d *depot) checkAnswers(want []string) {
	d.awaitOutput("No process instances", "instances")
	var got []string
	for _, event := range awaitInbox(d.t, d.as("shop"), d.Inbox.Cursor, len(want)).Events {
		got = append(got, event.Correlation+" "+string(event.Data))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		d.t.Errorf("after its old cursor the shop got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
