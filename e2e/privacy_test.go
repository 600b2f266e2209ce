package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func TestPartnersSpeakAndReadOnlyForThemselves(t *testing.T) {
	t.Parallel()
	c := crew{harness.Up(t, harness.Project(t, map[string]string{
		"post.evie":  "package post;\nmessage Note { string text; }\nservice Firm { accepts Note from Firm; }\n",
		"baton.yaml": "services: {mill: {type: Firm}, bolt: {type: Firm}, spy: {type: Firm}}",
	})), t}
	mill, bolt, spy := c.Token("mill"), c.Token("bolt"), c.Token("spy")
	c.expect(mill, "POST /v1/services/bolt/events/Note?id=1", `{"text":"secret"}`, http.StatusAccepted, `"mill/1"`)
	c.expect(bolt, "GET /v1/inbox?wait=1m", "", http.StatusOK, "secret")

	// Whatever an event says of its source, it is its sender's.
	c.expect(spy, "POST /v1/services/bolt/events/Note?id=2&from=mill", `{"text":"forged"}`, http.StatusBadRequest, "no parameter")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.Gateway.URL()+"/v1/services/mill/events",
		strings.NewReader(`{"specversion":"1.0","type":"Note","source":"bolt","id":"1","ref":"bolt/1","data":{"text":"forged"}}`))
	c.must(err)
	request.Header = http.Header{"Authorization": {"Bearer " + spy}, "Content-Type": {"application/cloudevents+json"}}
	response, err := http.DefaultClient.Do(request)
	c.must(err)
	defer response.Body.Close()
	if receipt, _ := io.ReadAll(response.Body); !strings.Contains(string(receipt), `"spy/bolt#1"`) {
		t.Fatalf("the receipt is %s", receipt)
	}
	if inbox := c.expect(mill, "GET /v1/inbox?wait=1m", "", http.StatusOK, `"source":"spy"`); strings.Contains(inbox, `"bolt/1"`) {
		t.Errorf("mill reads %s", inbox)
	}
	c.expect(spy, "GET /v1/inbox", "", http.StatusOK, `"events":[]`)
	c.expect(spy, "GET /v1/inbox?service=bolt", "", http.StatusBadRequest, "no parameter")

	// Nor does a name's next bearer read what came before.
	c.Must("operator", "services", "deregister", "bolt")
	c.expect(mill, "POST /v1/services/bolt/events/Note?id=3", `{"text":"late"}`, http.StatusNotFound, "bolt")
	c.Must("operator", "services", "register", "bolt", "Firm")
	c.expect(bolt, "GET /v1/inbox", "", http.StatusUnauthorized, "deregistered")
	c.expect(c.issue("bolt"), "GET /v1/inbox", "", http.StatusOK, `"events":[]`)
}

func TestUsersAndEnginesSeeNothingOfOthers(t *testing.T) {
	t.Parallel()
	c := crew{harness.Up(t, crewProject(t, "ana: {roles: [Tech], devices: [van]}", "ben: {roles: [Tech]}")), t}
	ana, ben := c.Token("ana"), c.Token("ben")
	c.expect(ana, "POST /v1/heartbeats", `{"lat":52.0917,"lon":5.1219}`, http.StatusAccepted, "")
	c.expect(ben, "POST /v1/heartbeats", `{}`, http.StatusAccepted, "")
	id := c.create("1", "Tech", `{"heartbeat":"3600s","assignTo":"ana"}`)
	c.awaitOn("mine", c.Client("ana"), id)
	photo, err := c.Client("ana").Upload(t.Context(), "seal.jpg", []byte("photo"))
	c.must(err)
	c.act("ana", id, batonv1.Action_ACTION_START, "")
	c.act("ana", id, batonv1.Action_ACTION_SAVE, `{"note":"private","photo":"`+photo+`"}`)
	c.awaitContext("ana", "52.0917")

	for _, route := range []string{"GET /v1/me", "GET /v1/me?name=ana", "POST /baton.v1.WorklistService/GetLists"} {
		if seen := c.expect(ben, route, "{}", http.StatusOK, ""); strings.Contains(seen, "52.09") || strings.Contains(seen, id) {
			t.Errorf("%s shows ben %s", route, seen)
		}
	}
	for action := range batonv1.Action_name {
		answer, err := c.Client("ben").Act(t.Context(), &batonv1.ActRequest{Activity: id, Action: batonv1.Action(action)})
		if err == nil || strings.Contains(err.Error(), "private") {
			t.Errorf("%v gives ben %v, %v", batonv1.Action(action), answer, err)
		}
	}
	c.expect(ben, "POST /baton.v1.WorklistService/GetStanding", `{"activity":"`+id+`"}`, http.StatusNotFound, id)
	c.expect(ben, "GET /v1/files/"+photo, "", http.StatusNotFound, "")
	c.expect(ben, "POST /v1/heartbeats", `{"user":"ana","lat":1,"lon":1}`, http.StatusForbidden, "")
	c.expect(ben, "POST /v1/heartbeats", `{"device":"van","lat":1,"lon":1}`, http.StatusForbidden, "")

	for _, rpc := range []string{"GetActivity", "GetStory", "AbortActivity", "ReleaseActivity", "AssignActivity"} {
		c.expect(c.Token("rival"), "POST /baton.v1.ActivityService/"+rpc, `{"id":"`+id+`","user":"ben"}`, http.StatusNotFound, "")
	}
	if seen := c.expect(c.Token("rival"), "POST /baton.v1.ActivityService/ListActivities", "{}", http.StatusOK, ""); strings.Contains(seen, id) {
		t.Errorf("another engine sees %s", seen)
	}
	for _, rpc := range []string{"GetActivity", "GetStory"} {
		if seen := c.expect(c.Token("flow"), "POST /baton.v1.ActivityService/"+rpc, `{"id":"`+id+`"}`, http.StatusOK, ""); strings.Contains(seen, "52.09") {
			t.Errorf("%s shows the engine where ana is: %s", rpc, seen)
		}
	}
	c.awaitOn("mine", c.Client("ana"), id)
}
