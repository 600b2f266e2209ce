package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/baton/baton/e2e/harness"
)

// call is a request that a partner's endpoint got.
type call struct {
	ID, Type, Ref, CorrelationID string
	Base64                       []byte `json:"data_base64"`
	header                       http.Header
	body                         []byte
	taken                        bool
}

func (c call) note() string { return strings.TrimPrefix(c.Ref, "shop/") }

// endpoint is a partner's server. It checks each request with the Standard Webhooks library.
type endpoint struct {
	*httptest.Server
	t                  *testing.T
	secret, secretFile string

	mu     sync.Mutex
	answer func(call, http.Header) int
	calls  []call
}

func newSecret() string { return "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text())) }

func newEndpoint(t *testing.T, status int) *endpoint {
	e := &endpoint{t: t, secret: newSecret(), secretFile: filepath.Join(t.TempDir(), "secret")}
	e.storeSecrets(e.secret + "\n")
	e.answerAll(status)
	e.Server = httptest.NewServer(e)
	t.Cleanup(e.Close)
	return e
}

func (e *endpoint) storeSecrets(text string) {
	if err := os.WriteFile(e.secretFile, []byte(text), 0o600); err != nil {
		e.t.Fatal(err)
	}
}

func (e *endpoint) settings() string {
	return fmt.Sprintf("webhook: '%s/hush?key=hush', secretFile: '%s', allowPrivate: true", e.URL, e.secretFile)
}

func (e *endpoint) answerWith(answer func(call, http.Header) int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answer = answer
}

func (e *endpoint) answerAll(status int) { e.answerWith(func(call, http.Header) int { return status }) }

func verify(secret string, c call) error {
	hook, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	return hook.Verify(c.body, c.header)
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The sender was killed.
	}
	c := call{ID: r.Header.Get("Ce-Id"), header: r.Header, body: body}
	if c.ID == "" {
		err = json.Unmarshal(body, &c)
	}
	if err := errors.Join(err, verify(e.secret, c)); err != nil || c.ID != r.Header.Get("Webhook-Id") {
		e.t.Errorf("%v: %s: %v", r.Header, body, err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	status := e.answer(c, w.Header())
	c.taken = status == http.StatusOK
	e.calls = append(e.calls, c)
	w.WriteHeader(status)
}

func (e *endpoint) all() []call {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.calls)
}

// await returns the first call that matches.
func (e *endpoint) await(what string, match func(call) bool) (found call) {
	e.t.Helper()
	harness.Eventually(e.t, func() error {
		calls := e.all()
		i := slices.IndexFunc(calls, match)
		if i < 0 {
			return fmt.Errorf("the endpoint has not had %s", what)
		}
		found = calls[i]
		return nil
	})
	return found
}

// awaitTaken waits until exactly these notes have been taken. Each must have kept its id, and none may have been
// tried before the earlier ones of its correlation were taken.
func (e *endpoint) awaitTaken(notes string) {
	e.t.Helper()
	want := strings.Fields(notes)
	for _, note := range want {
		e.await(note, func(c call) bool { return c.taken && c.note() == note })
	}
	ids, taken := map[string]string{}, map[string]bool{}
	for _, c := range e.all() {
		if id, tried := ids[c.note()]; tried && id != c.ID {
			e.t.Errorf("%s came as %s and as %s", c.note(), id, c.ID)
		}
		ids[c.note()], taken[c.note()] = c.ID, taken[c.note()] || c.taken
		if before := fmt.Sprintf("%s%c", c.CorrelationID, c.note()[1]-1); slices.Contains(want, before) && !taken[before] {
			e.t.Errorf("%s was tried before %s was taken", c.note(), before)
		}
		if c.taken && !slices.Contains(want, c.note()) {
			e.t.Errorf("%s was taken too", c.note())
		}
	}
}
