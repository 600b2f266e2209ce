package gateway

import (
	"net/http"
	"strings"
	"testing"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/store"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func TestSignatureNamesOneSenderAndComesAfterTheSizeLimit(t *testing.T) {
	t.Setenv("SHARED_SECRET", "Jefe")
	f := plantFront(t, store.Options{}, func(c *Config) { c.Limits.Request = 4096 })
	verify := &batonv1.Verify{Scheme: "hmac", Header: "X-Sig", Algorithm: "sha1", SecretEnv: "SHARED_SECRET"}
	f.change(directory.Change{Services: []*batonv1.ServiceInstance{{Name: "mill", Type: "Plant", Verify: verify}, {Name: "forge", Type: "Plant", Verify: verify}}})
	const route, body, signature = "POST /v1/services/desk/events/Fault?id=1", `{"site":"a"}`, "X-Sig: 534c8ed7bd3ff0fc2fc2c6c177bd730fb4b74f5a"
	for _, c := range []struct {
		query, body string
		status      int
		want        string
	}{
		{"", body, http.StatusUnauthorized, "add ?from=NAME"},
		{"&from=forge", body, http.StatusOK, `"forge/1"`},
		{"&from=desk", body, http.StatusUnauthorized, "or a signature in the header"},
		{"&from=forge", strings.Repeat(" ", 4097), http.StatusRequestEntityTooLarge, "at most 4096 bytes"},
	} {
		if status, answer := f.request("", route+c.query, c.body, signature); status != c.status || !strings.Contains(answer, c.want) {
			t.Errorf("%q gives %d %s", c.query, status, answer)
		}
	}
}
