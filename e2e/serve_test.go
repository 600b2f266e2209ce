package e2e

import (
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
)

func TestEventAcknowledgedByOneGatewayIsReadAtAnother(t *testing.T) {
	t.Parallel()
	b := harness.Cluster(t, harness.Example("tender"), "--partitions", "2")
	second := b.Serve("gateway")
	// With no rule broker, the event can only wait in the store.
	b.Services["rule-broker"].Stop()
	request := baton.Event{To: "exchange", Type: "Request", ID: "r1", Data: map[string]any{"item": "rope", "closes": time.Now().Add(time.Hour)}}
	if _, err := b.Client("shipyard").Publish(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	b.Gateway.Kill()
	b.Services["rule-broker"].Start()

	page, err := second.Client(b.Token("anvil")).Inbox(t.Context(), baton.InboxQuery{Wait: time.Minute})
	if err != nil || len(page.Events) != 1 || page.Events[0].Ref != "shipyard/r1" {
		t.Errorf("anvil's inbox has %+v, %v", page, err)
	}
}
