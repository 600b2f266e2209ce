package e2e

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/harness"
)

func TestAFloodWithNoTokenThroughAProxyCostsOthersNothing(t *testing.T) {
	t.Parallel()
	c := crew{harness.Up(t, crewProject(t, "ana: {}"), "--max-anonymous-rate", "1", "--trusted-proxies", "10.0.0.0/8, 127.0.0.1"), t}
	call := func(from, token string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.Gateway.URL()+"/baton.v1.AccessService/IssueToken", strings.NewReader(`{"name":"ana"}`))
		c.must(err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}, "X-Forwarded-For": {from}}
		response, err := http.DefaultClient.Do(request)
		c.must(err)
		response.Body.Close()
		return response.StatusCode
	}
	operator := c.Token("operator")
	harness.Eventually(t, func() error {
		for range 100 {
			if call("192.0.2.1", "wrong") == http.StatusTooManyRequests {
				return nil
			}
		}
		return errors.New("the flood is not limited")
	})
	if neighbour, stranger := call("192.0.2.1", operator), call("192.0.2.2", "wrong"); neighbour != http.StatusOK || stranger != http.StatusUnauthorized {
		t.Errorf("a neighbour with a token gets %d, and another address %d", neighbour, stranger)
	}
	if trail := c.Must("operator", "audit", "--json"); !strings.Contains(trail, `"address":"192.0.2.1"`) {
		t.Errorf("the audit trail is %s", trail)
	}
}
