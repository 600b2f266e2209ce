package edge

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

var key = keyOf(1, 'a')

func keyOf(number uint32, filling byte) *recordv1.TokenKey {
	return &recordv1.TokenKey{Number: number, Secret: bytes.Repeat([]byte{filling}, store.TokenKeySize)}
}

func fixed(keys ...*recordv1.TokenKey) *Keys {
	return NewKeys(keys, func(context.Context) (store.TokenKeys, error) { return keys, nil })
}

// lagging is a directory that learns of entries only when it is refreshed.
type lagging struct {
	*directory.View
	pending []*recordv1.DirectoryEntry
}

func (l *lagging) Refresh(context.Context) (err error) {
	for _, entry := range l.pending {
		err = errors.Join(err, l.Apply(entry))
	}
	return err
}

func withFleet() *lagging {
	return &lagging{directory.New(nil), []*recordv1.DirectoryEntry{{Revision: 1, Gateways: []string{"fleet"}}}}
}

func signed(t *testing.T, key *recordv1.TokenKey, name string, since uint64) string {
	token, err := Sign(key, Grant{Name: name, Expires: time.Now().Add(time.Hour)}, since)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func TestTokenOfANameRegisteredElsewhereWorksAtOnce(t *testing.T) {
	caller, err := NewTokens(fixed(key), withFleet()).Verify(t.Context(), signed(t, key, "fleet", 1))
	if err != nil || caller.Name != "fleet" || caller.Kind != DeviceGateway {
		t.Errorf("got %v, %v", caller, err)
	}
}

func TestTokenExpiresEvenWhenRemembered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tokens, token := NewTokens(fixed(key), withFleet()), signed(t, key, "operator", 0)
		if _, err := tokens.Verify(t.Context(), token); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Hour) // On the test's virtual clock.
		for _, tokens := range []*Tokens{tokens, NewTokens(fixed(key), withFleet())} {
			if _, err := tokens.Verify(t.Context(), token); !errors.Is(err, errExpiredToken) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestTokenDoesNotPassToTheNextBearerOfItsName(t *testing.T) {
	d := withFleet()
	tokens, token := NewTokens(fixed(key), d), signed(t, key, "fleet", 1)
	for _, entry := range []*recordv1.DirectoryEntry{{Revision: 2, Removed: []string{"fleet"}}, {Revision: 3, Gateways: []string{"fleet"}}} {
		d.pending = append(d.pending, entry)
		if err := d.Refresh(t.Context()); err != nil {
			t.Fatal(err)
		}
		if _, err := tokens.Verify(t.Context(), token); !errors.Is(err, errRevokedToken) {
			t.Errorf("at revision %d: %v", entry.GetRevision(), err)
		}
	}
}

func TestOnlyTokensSignedHereCount(t *testing.T) {
	operator := jwt.RegisteredClaims{Issuer: issuer, Subject: "operator", ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	unsigned, _ := jwt.NewWithClaims(jwt.SigningMethodNone, operator).SignedString(jwt.UnsafeAllowNoneSignatureType)
	operator.ExpiresAt = nil
	endless, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, operator).SignedString(key.Secret)
	for _, token := range []string{"x", unsigned, endless, signed(t, keyOf(1, 'b'), "operator", 0), signed(t, keyOf(2, 'a'), "operator", 0)} {
		if _, err := NewTokens(fixed(key), withFleet()).Verify(t.Context(), token); !errors.Is(err, errForeignToken) {
			t.Errorf("%s: %v", token, err)
		}
	}
}

func TestRouteWithNoPermissionCannotBeMounted(t *testing.T) {
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "has no permission") {
			t.Errorf("got %q", message)
		}
	}()
	NewRouter(nil, nil, nil, limits.Default(), slog.Default()).Handle("GET /v1/new", nil)
}

func TestFailureIsLoggedWithNoTokenAndHiddenFromTheCaller(t *testing.T) {
	var logged bytes.Buffer
	router := NewRouter(NewTokens(fixed(key), withFleet()), NewShares(DefaultRate), nil, limits.Default(), slog.New(slog.NewTextHandler(&logged, nil)))
	router.Handle("GET /v1/me", func(http.ResponseWriter, *http.Request, Caller) error { return errors.New("stream gone") })
	token, answer := signed(t, key, "operator", 0), httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodGet, "/v1/me?token="+token, nil)
	request.Header.Set("Authorization", "bearer "+token)
	router.Finish().ServeHTTP(answer, request)
	if answer.Code != http.StatusServiceUnavailable || answer.Header().Get("Retry-After") == "" || strings.Contains(answer.Body.String(), "stream") {
		t.Errorf("the answer is %d %v %s", answer.Code, answer.Header(), answer.Body)
	}
	if log := logged.String(); !strings.Contains(log, "stream gone") || strings.Contains(log, token) {
		t.Errorf("the log is %s", log)
	}
}

// endless is a body that counts what is taken from it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestLongBodyIsRefusedBeforeItIsRead(t *testing.T) {
	for declared, mostRead := range map[int64]int{1 << 40: 0, -1: 1001} {
		body := &endless{}
		_, err := ReadBody(httptest.NewRecorder(), &http.Request{Body: io.NopCloser(body), ContentLength: declared}, 1000)
		if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Code != refusal.TooLarge || body.read > mostRead {
			t.Errorf("with a length of %d: %v, after %d bytes", declared, err, body.read)
		}
	}
}

func TestPressure(t *testing.T) {
	broker := machine.Address{Service: machine.RuleBroker}
	for name, c := range map[string]struct {
		backlog store.Backlog
		disk    int64
		want    *refusal.Error
	}{
		"keeping up": {store.Backlog{Owned: true, Bytes: 1 << 20, Age: time.Second}, 80, nil},
		"restarting": {store.Backlog{Bytes: 1 << 20, Age: time.Hour}, 0, nil},
		"late":       {store.Backlog{Owned: true, Age: time.Minute}, 0, errBehind},
		"long down":  {store.Backlog{Bytes: 65 << 20}, 0, errBehind},
		"full":       {store.Backlog{Owned: true}, 81, errFull},
	} {
		c.backlog.Address = broker
		load := store.Load{Backlogs: []store.Backlog{c.backlog}, DiskUsed: c.disk, DiskLimit: 100}
		if got := NewPressure(DefaultBacklog).judge(load)[machine.RuleBroker]; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestARefusalListsTheKindsOfCallerInPlainEnglish(t *testing.T) {
	for kinds, want := range map[Kind]string{
		Operator:                        "the operator",
		ReadOnly:                        "a read-only operator",
		Operator | Supervisor:           "an operator or a supervisor",
		Service | Operator | Supervisor: "a service, an operator or a supervisor",
	} {
		if got := withArticle(kinds); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
