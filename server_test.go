package baton_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

func shopConfig(t *testing.T, data string, function any) baton.Config {
	natives := map[string]any{"stockCode": function}
	return baton.Config{Data: data, Project: shop, Natives: natives, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func start(t *testing.T, c baton.Config) *baton.Server {
	server, err := baton.Start(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

func TestFailedStartSaysWhyAndFreesTheFolder(t *testing.T) {
	data := t.TempDir()
	missing := shopConfig(t, data, nil)
	missing.Natives = map[string]any{"stokCode": stockCode}
	for want, config := range map[string]baton.Config{
		"Config.Data must name a folder":   {},
		`no Go function "stockCode"`:       missing,
		"argument 1: int cannot carry str": shopConfig(t, data, func(int) string { return "" }),
	} {
		if _, err := baton.Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := start(t, shopConfig(t, data, stockCode)).Close(); err != nil {
		t.Fatal(err)
	}
	// The stored rules need the function too.
	missing.Project = nil
	if _, err := baton.Start(t.Context(), missing); err == nil || !strings.Contains(err.Error(), `no Go function "stockCode"`) {
		t.Errorf("with no project: %v", err)
	}
	start(t, shopConfig(t, data, stockCode))
}

func TestFailedNativeIsRetriedByTheProgramsNextBuild(t *testing.T) {
	ctx, data := t.Context(), t.TempDir()
	first := start(t, shopConfig(t, data, func(string) (string, error) { return "", errors.New("no such item") }))
	must(must(first.Client(ctx, "mill")).Publish(ctx, baton.Event{To: "desk", Type: "Order", Data: map[string]any{"item": "tar"}}))
	operations := batonv1connect.NewOperationsServiceClient(must(first.Client(ctx, "operator")).RPC())
	incidents := must(operations.ListIncidents(ctx, &batonv1.ListIncidentsRequest{})).GetIncidents()
	if len(incidents) != 1 || incidents[0].GetMessage() != "stockCode: no such item" {
		t.Fatalf("the incidents are %v", incidents)
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}

	second := start(t, shopConfig(t, data, stockCode))
	operations = batonv1connect.NewOperationsServiceClient(must(second.Client(ctx, "operator")).RPC())
	must(operations.ResolveIncident(ctx, &batonv1.ResolveIncidentRequest{Id: incidents[0].GetId(), Action: batonv1.ResolveIncidentRequest_ACTION_RETRY}))
	page := must(must(second.Client(ctx, "mill")).Inbox(ctx, baton.InboxQuery{Wait: time.Minute}))
	if len(page.Events) != 1 || string(page.Events[0].Data) != `{"code":"SKU-TAR"}` {
		t.Errorf("the inbox has %+v", page)
	}
}
