package edge

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/base/refusal"
)

func TestOnlyRequestsWithNoValidTokenAreLimitedByAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		router := NewRouter(NewTokens(fixed(key), withFleet()), NewShares(DefaultRate), nil, limits.Default(), slog.Default())
		router.Anonymous = NewAnonymous(1)
		if err := router.Proxies.UnmarshalText([]byte("10.0.0.0/8")); err != nil {
			t.Fatal(err)
		}
		const hook = "POST /v1/services/{to}/raw"
		for _, route := range []string{"GET /v1/me", "GET /healthz", "GET /app/", "GET /v1/sign-in/start", hook} {
			router.Handle(route, func(http.ResponseWriter, *http.Request, Caller) error { return nil })
		}
		router.VerifyWith(func(_ http.ResponseWriter, _ *http.Request, password string) (string, error) {
			if password != "signed" {
				return "", refusal.New(refusal.Unauthenticated, "the signature is wrong")
			}
			return "mill", nil
		})
		handler, valid := router.Finish(), signed(t, key, "fleet", 1)
		// from is the peer, and then what it says that it has forwarded.
		want := func(status int, from, route, token string) {
			t.Helper()
			method, path, _ := strings.Cut(route, " ")
			request, answer := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
			peer, forwarded, _ := strings.Cut(from, " ")
			request.RemoteAddr, request.Header = peer, http.Header{"Authorization": {"Bearer " + token}, "X-Forwarded-For": {forwarded}}
			if handler.ServeHTTP(answer, request); answer.Code != status || status == http.StatusTooManyRequests && answer.Header().Get("Retry-After") == "" {
				t.Fatalf("%s from %s: %d %s, want %d", route, from, answer.Code, answer.Body, status)
			}
		}
		const flooder = "192.0.2.1:9"
		for i := range anonymousSaving {
			want(http.StatusUnauthorized, fmt.Sprintf("192.0.2.1:%d 198.51.100.%d", i, i), "GET /v1/me", "")
			want(http.StatusUnauthorized, fmt.Sprintf("10.0.0.1:9 2001:db8::%d", i), "GET /v1/me", "wrong")
			want(http.StatusOK, "192.0.2.3:9", "GET /v1/sign-in/start", "")
		}
		for _, route := range []string{"GET /v1/me", "GET /nowhere", hook} {
			want(http.StatusTooManyRequests, flooder, route, "wrong")
		}
		want(http.StatusTooManyRequests, "10.0.0.2:9 192.0.2.1", "GET /v1/me", "")
		want(http.StatusTooManyRequests, "[2001:db8::ffff]:9", "GET /v1/me", "")
		want(http.StatusTooManyRequests, "192.0.2.3:9", "GET /v1/sign-in/start", "")

		want(http.StatusOK, flooder, "GET /v1/me", valid)
		want(http.StatusForbidden, flooder, hook, valid)
		want(http.StatusNotFound, flooder, "GET /nowhere", valid)
		want(http.StatusOK, flooder, hook, "signed")
		for _, route := range []string{"GET /healthz", "GET /app/", "GET /v1/sign-in/start"} {
			want(http.StatusOK, flooder, route, "")
		}
		want(http.StatusUnauthorized, "10.0.0.1:9 2001:db8:0:1::1", "GET /v1/me", "")

		time.Sleep(time.Second) // On the test's virtual clock.
		want(http.StatusUnauthorized, flooder, "GET /v1/me", "")
		want(http.StatusTooManyRequests, flooder, "GET /v1/me", "")
	})
}

func TestManyAddressesTakeBoundedMemoryAndDoNotFreeABusyOne(t *testing.T) {
	a, now := NewAnonymous(1), time.Now()
	for i := range 2 * mostAddresses {
		a.take(now, fmt.Sprintf("2001:db8:%x:%x::1", i>>16, i&0xffff), false)
		if admitted, _ := a.take(now, "192.0.2.1", false); admitted != (i < anonymousSaving) {
			t.Fatalf("request %d is admitted: %v", i, admitted)
		}
	}
	if a.allowances.Len() != mostAddresses {
		t.Errorf("%d addresses are kept", a.allowances.Len())
	}
}

func TestTheClientIsTheLastAddressThatIsNoProxy(t *testing.T) {
	var proxies Proxies
	if err := proxies.UnmarshalText([]byte(" 10.1.2.3/8, ::ffff:192.0.2.7 fd00::/8,")); err != nil {
		t.Fatal(err)
	}
	for header, want := range map[string]string{
		"":                                      "10.0.0.1",
		"198.51.100.1":                          "198.51.100.1",
		"203.0.113.9, 198.51.100.1,192.0.2.7":   "198.51.100.1",
		"10.0.0.9, 198.51.100.1:4711, [fd00::]": "198.51.100.1",
		"[2001:db8::1]:443":                     "2001:db8::1",
		"::ffff:198.51.100.1":                   "198.51.100.1",
		"198.51.100.1, unknown, 10.0.0.2":       "10.0.0.2",
		"10.0.0.3, 10.0.0.2":                    "10.0.0.3",
	} {
		if got := proxies.client(parseAddress("10.0.0.1:80"), header); got.String() != want {
			t.Errorf("%q gives %s, want %s", header, got, want)
		}
	}
	for _, wrong := range []string{"ingress", "10.0.0.0/33", "10.0.0.1:80", "10.*", "0.0.0.0/0", "::/0", "::ffff:10.0.0.0/104"} {
		if new(Proxies).UnmarshalText([]byte(wrong)) == nil {
			t.Errorf("%s is taken for a proxy", wrong)
		}
	}
}
