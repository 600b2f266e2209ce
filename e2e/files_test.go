package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func TestFilesGoWithTheWork(t *testing.T) {
	t.Parallel()
	c := crew{harness.Up(t, crewProject(t, "ana: {roles: [Tech]}", "ben: {roles: [Tech]}", "cy: {roles: [Clerk]}"), "--max-file", "1MiB"), t}
	everyone := []string{"ana", "ben", "cy", "flow", "rival", "operator"}
	content := bytes.Repeat([]byte("\x00\xff photo "), 50_000)
	upload := func(client *baton.Client) string {
		id, err := client.Upload(t.Context(), "seal.jpg", content)
		c.must(err)
		return id
	}
	readers := func(file, want string) {
		t.Helper()
		var got []string
		for _, name := range everyone {
			var read bytes.Buffer
			if err := c.Client(name).Download(t.Context(), file, &read); err == nil && bytes.Equal(read.Bytes(), content) {
				got = append(got, name)
			} else if !refusedAs("not_found", err) {
				t.Errorf("%s read %d bytes: %v", name, read.Len(), err)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the readers are %v, want %s", got, want)
		}
	}
	c.expect(c.Token("ana"), "POST /v1/files", strings.Repeat("x", 1<<20+1), http.StatusRequestEntityTooLarge, "at most 1048576 bytes")
	c.expect(c.Token("ana"), "POST /v1/files", "", http.StatusBadRequest, "empty")
	c.expect(c.Token("ana"), "POST /v1/files", "<html><script></script>", http.StatusCreated, `"type":"application/octet-stream"`)

	for _, user := range everyone[:3] {
		c.must(c.Client(user).Report(t.Context()))
	}
	plan := upload(c.Client("flow"))
	readers(plan, "flow operator")
	id := strings.TrimSpace(c.Must("flow", "activities", "create", "Repair", "--role", "Tech", "--key", "1",
		"--inputs", `{"plan":"`+plan+`"}`, "--with", `{"heartbeat":"1h","app":"https://app.example/repair"}`))
	other := c.create("2", "Tech", `{"heartbeat":"3600s","assignTo":"ana"}`)
	c.awaitOn("at hand", c.Client("ana"), id)
	c.awaitOn("at hand", c.Client("ben"), id)
	c.awaitOn("mine", c.Client("ana"), other)
	readers(plan, "ana ben flow operator")
	c.act("ana", id, batonv1.Action_ACTION_CLAIM, "")
	readers(plan, "ana flow operator")

	// The app that the link opens works on this activity, and can reach nothing else of ana's.
	var held struct{ Context struct{ App string } }
	c.must(json.Unmarshal([]byte(c.Must("ana", "work", "show", id, "--json")), &held))
	given, err := url.ParseQuery(strings.TrimPrefix(held.Context.App, "https://app.example/repair#"))
	if err != nil || given.Get("activity") != id {
		t.Fatalf("the link is %s: %v", held.Context.App, err)
	}
	app := c.Gateway.Client(given.Get("token"))
	if lists, err := app.Lists(t.Context()); err != nil || len(lists.Mine) != 1 || lists.Mine[0].Id != id {
		t.Errorf("the app's lists are %v: %v", lists, err)
	}
	if _, err := app.Act(t.Context(), &batonv1.ActRequest{Activity: other, Action: batonv1.Action_ACTION_START}); !refusedAs("forbidden", err) {
		t.Errorf("the app acts on other work: %v", err)
	}
	c.expect(given.Get("token"), "POST /baton.v1.WorklistService/SignOff", "{}", http.StatusForbidden, "")
	c.expect(given.Get("token"), "GET /v1/files/"+upload(c.Client("ana")), "", http.StatusNotFound, "")
	c.expect(given.Get("token"), "GET /v1/files/"+plan, "", http.StatusOK, "photo")
	c.must(app.Report(t.Context()))
	photo := upload(app)
	draft := fmt.Sprintf(`{"photo":%q}`, photo)
	for _, command := range []*batonv1.ActRequest{
		{Activity: id, Action: batonv1.Action_ACTION_START}, {Activity: id, Action: batonv1.Action_ACTION_SAVE, Data: draft},
	} {
		_, err = app.Act(t.Context(), command)
		c.must(err)
	}
	readers(photo, "ana flow operator")

	if _, err := c.Run("rival", "activities", "create", "Peek", "--role", "Clerk", "--key", "1", "--inputs", draft); err == nil {
		t.Error("rival gained a file by naming it")
	}
	c.act("ana", id, batonv1.Action_ACTION_HAND_OVER, "")
	c.awaitOn("requests", c.Client("ben"), id)
	readers(photo, "ana flow operator")
	c.act("ben", id, batonv1.Action_ACTION_ACCEPT, "")
	readers(photo, "ana ben flow operator")
	readers(plan, "ben flow operator")
	c.act("ben", id, batonv1.Action_ACTION_COMPLETE, draft)
	readers(photo, "ana flow operator")
}

func TestRulesPassFilesBetweenPartnersAndPeople(t *testing.T) {
	t.Parallel()
	c := crew{harness.Up(t, harness.Project(t, map[string]string{
		"baton.yaml": `
services: {desk: {type: Desk}, shop: {type: Shop}, rival: {type: Shop}}
users: {ana: {roles: [Courier]}}`,
		"delivery.evie": `package delivery;
message Parcel { file label; }
message Proof { file signature; }
service Shop { accepts Proof from Desk; }
service Desk { accepts Parcel from Shop; }
activity Deliver for Courier with (heartbeat := hours(1)) { file label; returns { file signature; } }
service input rules Desk {
    repeat when (receive Parcel parcel from Shop shop) {
        correlate (parcel) {
            Deliver job = start Deliver(label := parcel.label);
            when (receive Deliver.Completed done from job) { send new Proof(signature := done.signature) to shop; }
        }
    }
}`,
	})), t}
	label, err := c.Client("shop").Upload(t.Context(), "label.txt", []byte("to the harbour"))
	c.must(err)
	signature, err := c.Client("ana").Upload(t.Context(), "", []byte("signed"))
	c.must(err)
	const publish = "POST /v1/services/desk/events/Parcel?id=p1"
	c.expect(c.Token("rival"), publish, `{"label":"`+label+`"}`, http.StatusBadRequest, "no file "+label+" that you may read")
	c.expect(c.Token("ana"), "GET /v1/files/"+label, "", http.StatusNotFound, "")
	c.expect(c.Token("shop"), publish, `{"label":"`+label+`"}`, http.StatusAccepted, "")

	c.must(c.Client("ana").Report(t.Context()))
	var id string
	for news, err := range c.Client("ana").WatchLists(t.Context()) {
		if c.must(err); len(news.Lists.GetAtHand()) > 0 {
			id = news.Lists.AtHand[0].Id
			break
		}
	}
	c.expect(c.Token("ana"), "GET /v1/files/"+label, "", http.StatusOK, "to the harbour")
	c.act("ana", id, batonv1.Action_ACTION_CLAIM, "")
	c.act("ana", id, batonv1.Action_ACTION_START, "")
	c.act("ana", id, batonv1.Action_ACTION_SAVE, `{"signature":"`+signature+`"}`)
	c.expect(c.Token("shop"), "GET /v1/files/"+signature, "", http.StatusNotFound, "")
	c.act("ana", id, batonv1.Action_ACTION_COMPLETE, `{"signature":"`+signature+`"}`)
	c.expect(c.Token("shop"), "GET /v1/inbox?wait=1m", "", http.StatusOK, signature)
	c.expect(c.Token("shop"), "GET /v1/files/"+signature, "", http.StatusOK, "signed")
	c.expect(c.Token("rival"), "GET /v1/files/"+signature, "", http.StatusNotFound, "")
	if history := c.Must("operator", "history", "shop/p1"); !strings.Contains(history, label) {
		t.Errorf("the history lacks the parcel:\n%s", history)
	}
}
