package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// crewProject has people, the engines flow and rival, the device gateway fleet, and no rules.
// Each user is a line of baton.yaml.
func crewProject(t *testing.T, users ...string) string {
	return harness.Project(t, map[string]string{"baton.yaml": `
services: {flow: {type: baton.Engine}, rival: {type: baton.Engine}}
gateways: [fleet]
users:
  ` + strings.Join(users, "\n  ")})
}

// crew is a running Baton, as those who hand out and do its work meet it.
type crew struct {
	*harness.Baton
	t *testing.T
}

func (c crew) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c crew) activities(name string) batonv1connect.ActivityServiceClient {
	return batonv1connect.NewActivityServiceClient(c.Client(name).RPC())
}

// create has flow start an activity, whose context is given as JSON.
func (c crew) create(key, role, with string) (id string) {
	c.t.Helper()
	request := &batonv1.CreateActivityRequest{IdempotencyKey: key, Type: "Job", Role: role, Context: &batonv1.ActivityContext{}}
	c.must(protojson.Unmarshal([]byte(with), request.Context))
	created, err := c.activities("flow").CreateActivity(c.t.Context(), request)
	c.must(err)
	return created.Activity.Id
}

func (c crew) act(user, id string, action batonv1.Action, data string) {
	c.t.Helper()
	_, err := c.Client(user).Act(c.t.Context(), &batonv1.ActRequest{Activity: id, Action: action, Data: data})
	c.must(err)
}

// awaitEntry returns an activity's story, once that has an entry of some kind.
func (c crew) awaitEntry(id string, kind batonv1.ActivityEntry_Kind) (story []*batonv1.ActivityEntry) {
	c.t.Helper()
	harness.Eventually(c.t, func() error {
		page, err := c.activities("operator").GetStory(c.t.Context(), &batonv1.GetStoryRequest{Id: id, Limit: 1000})
		if story = page.GetEntries(); err == nil && !tells(story, kind) {
			err = fmt.Errorf("the story of %s has no %s", id, kind)
		}
		return err
	})
	return story
}

func tells(story []*batonv1.ActivityEntry, kind batonv1.ActivityEntry_Kind) bool {
	return slices.ContainsFunc(story, func(e *batonv1.ActivityEntry) bool { return e.Kind == kind })
}

// listWith names the list that has an activity, or returns "".
func listWith(ctx context.Context, client *baton.Client, id string) (string, error) {
	lists, err := client.Lists(ctx)
	for name, list := range map[string][]*batonv1.Activity{"at hand": lists.GetAtHand(), "mine": lists.GetMine(), "requests": lists.GetRequests()} {
		if slices.ContainsFunc(list, func(a *batonv1.Activity) bool { return a.Id == id }) {
			return name, nil
		}
	}
	return "", err
}

func (c crew) awaitOn(list string, client *baton.Client, id string) {
	c.t.Helper()
	harness.Eventually(c.t, func() error {
		got, err := listWith(c.t.Context(), client, id)
		if err == nil && got != list {
			err = fmt.Errorf("%s is on the list %q, and not on %q", id, got, list)
		}
		return err
	})
}

// expect sends "METHOD /path" as curl would, and returns the answer, which must have this status and hold want.
func (c crew) expect(token, route, body string, status int, want string) string {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.Gateway.URL()+path, strings.NewReader(body))
	c.must(err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if strings.HasPrefix(path, "/baton.v1.") {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(request)
	c.must(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	c.must(err)
	if response.StatusCode != status || !strings.Contains(string(answer), want) {
		c.t.Errorf("%s %s\n got %d %s\nwant %d %s", route, body, response.StatusCode, answer, status, want)
	}
	return string(answer)
}

func refusedAs(code string, err error) bool {
	refused := baton.AsError(err)
	return refused != nil && refused.Code == code
}
