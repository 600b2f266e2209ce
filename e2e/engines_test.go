package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func TestAnotherEngineUsesOneHumanStep(t *testing.T) {
	t.Parallel()
	c := crew{harness.Up(t, crewProject(t, "ana: {roles: [Inspector]}", "ben: {roles: [Inspector]}", "cy: {roles: [Clerk]}")), t}
	for _, user := range []string{"ana", "ben", "cy"} {
		c.Must(user, "work", "report")
	}
	const create = "POST /baton.v1.ActivityService/CreateActivity"
	const request = `{"idempotencyKey":"order-17/inspect","correlation":"order-17","type":"Inspect","role":"Inspector",
		"inputs":"{\"pallet\":\"P-204\"}","context":{"heartbeat":"3600s"},
		"resultSchema":"{\"type\":\"object\",\"required\":[\"ok\"],\"properties\":{\"ok\":{\"type\":\"boolean\"}}}"}`
	var created struct{ Activity struct{ ID string } }
	c.must(json.Unmarshal([]byte(c.expect(c.Token("flow"), create, request, http.StatusOK, "")), &created))
	id := created.Activity.ID
	c.expect(c.Token("flow"), create, request, http.StatusOK, id)
	c.expect(c.Token("flow"), create, strings.Replace(request, "P-204", "P-205", 1), http.StatusBadRequest, "used for a different activity")
	for _, caller := range []string{"rival", "ana"} {
		for _, command := range []string{"show", "wait", "abort"} {
			if output, err := c.Run(caller, "activities", command, id); err == nil {
				t.Errorf("%s may %s flow's activity: %s", caller, command, output)
			}
		}
	}
	watch, err := c.activities("flow").WatchActivity(t.Context(), &batonv1.WatchActivityRequest{Id: id})
	c.must(err)

	c.awaitOn("at hand", c.Client("ana"), id)
	c.awaitOn("at hand", c.Client("ben"), id)
	c.awaitOn("", c.Client("cy"), id)
	c.Must("ana", "work", "claim", id)
	c.Must("ana", "work", "start", id)
	c.Must("ana", "work", "save", id, "--data", `{"note":"dented"}`)
	if _, err := c.Run("ana", "work", "complete", id, "--data", `{"ok":"yes"}`); err == nil || !strings.Contains(err.Error(), "ok: must be true or false, not a string") {
		t.Errorf("a result that breaks the schema gives %v", err)
	}
	c.Must("ana", "work", "hand-over", id, "--reason", "end of shift")
	c.awaitOn("requests", c.Client("ben"), id)
	if lists := c.Must("ben", "work", "list", "--json"); strings.Contains(lists, "dented") {
		t.Errorf("ben sees the draft before he has the work: %s", lists)
	}
	c.Must("ben", "work", "accept", id)
	if lists := c.Must("ben", "work", "list", "--json"); !strings.Contains(lists, `"draft":{"note":"dented"}`) {
		t.Errorf("ben has not got the draft: %s", lists)
	}
	c.awaitOn("", c.Client("ana"), id)
	c.Must("ben", "work", "complete", id, "--data", `{"ok":false}`)

	for result := ""; result != `{"ok":false}`; {
		news, err := watch.Receive()
		c.must(err)
		result = news.Activity.Result
	}
	c.Must("flow", "activities", "wait", id)
	withdrawn := strings.TrimSpace(c.Must("flow", "activities", "create", "Inspect", "--role", "Inspector", "--key", "order-18"))
	c.Must("flow", "activities", "abort", withdrawn, "--reason", "cancelled")
	if output, err := c.Run("flow", "activities", "create", "Inspect", "--role", "Inspector", "--key", "order-18", "--wait"); err == nil || output != withdrawn+" is ABORTED.\n" {
		t.Errorf("a step that is tried again after an abort gives %q, %v", output, err)
	}
	query := baton.InboxQuery{Wait: harness.Patience / 4, Limit: 1}
	for _, want := range []string{
		`baton.ActivityEnded order-17 {"activity":"` + id + `","type":"Inspect","state":"COMPLETED","performer":"ben","result":"{\"ok\":false}"}`,
		`baton.ActivityEnded order-18 {"activity":"` + withdrawn + `","type":"Inspect","state":"ABORTED","reason":"cancelled"}`,
	} {
		page, err := c.Client("flow").Inbox(t.Context(), query)
		if err != nil || len(page.Events) != 1 {
			t.Fatalf("the inbox gives %v, %v", page, err)
		}
		if e := page.Events[0]; e.Type+" "+e.Correlation+" "+string(e.Data) != want {
			t.Errorf("the outcome is %s %s %s\nwant %s", e.Type, e.Correlation, e.Data, want)
		}
		query.After = page.Cursor
	}

	c.awaitEntry(id, batonv1.ActivityEntry_KIND_COMPLETED)
	story := c.Must("operator", "activities", "show", id)
	for _, line := range []string{
		"flow created it", "is fit and elsewhere (tier 3)", "ana claimed it", "ana saved a draft", `draft: {"note":"dented"}`,
		"the result of ana was refused", "end of shift", "ana asked to hand it over", "ben ranks 20 = 20 elsewhere + ",
		"ben was asked to take over", "ben accepted", "ben completed it",
	} {
		var found bool
		if _, story, found = strings.Cut(story, line); !found {
			t.Fatalf("the story lacks %q in its place:\n%s", line, c.Must("operator", "activities", "show", id))
		}
	}
}
