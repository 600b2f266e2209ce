package gateway

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/baton/baton/internal/domain/backup"
	"github.com/baton/baton/internal/runtime/store"
	"github.com/baton/baton/services/gateway/edge"
)

func TestABackupThatFailsIsNoWholeDownload(t *testing.T) {
	f := serveFront(t, openStore(t, store.Options{Dir: t.TempDir()}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		failed, fail := context.WithCancel(r.Context())
		fail()
		_ = f.backup(w, r.WithContext(failed), edge.Caller{})
	}))
	defer server.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil {
		t.Error("the download ended as if it were whole")
	}
	if _, err := backup.Check(strings.NewReader(string(body))); err == nil || !strings.Contains(err.Error(), "failed while it was being taken") {
		t.Errorf("what came does not say why: %v", err)
	}
}
