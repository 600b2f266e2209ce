package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

const drawingRules = `package drawings;
	message Drawing { string text; }
	message Remark { string text; }
	service Buyer { }
	service Supplier { accepts Drawing from Exchange; }
	service Exchange { accepts Drawing, Remark from Buyer; }
	service input rules Exchange {
		repeat when (receive Drawing drawing from Buyer) {
			correlate (drawing) {
				send drawing to role Supplier;
				when (receive Remark from Buyer) { }
			}
		}
	}`

func drawingProject(t *testing.T, suppliers int) string {
	var settings strings.Builder
	settings.WriteString("services:\n  exchange: {type: Exchange}\n  yard: {type: Buyer}\n")
	for i := range suppliers {
		fmt.Fprintf(&settings, "  s%d: {type: Supplier}\n", i)
	}
	return harness.Project(t, map[string]string{"drawings.evie": drawingRules, "baton.yaml": settings.String()})
}

// dataOf returns JSON of exactly that many bytes.
func dataOf(bytes int) string {
	return `{"text":"` + strings.Repeat("x", bytes-len(`{"text":""}`)) + `"}`
}

// postDrawing publishes once, where a client would try again.
func postDrawing(t *testing.T, b *harness.Baton, message, id, data string) (status int, answer string) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, b.Gateway.URL()+"/v1/services/exchange/events/"+message+"?id="+id, strings.NewReader(data))
	request.Header.Set("Authorization", "Bearer "+b.Token("yard"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

// receiveAll returns the first events of an inbox.
func receiveAll(t *testing.T, client *baton.Client, count int) (events []baton.Received) {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	for e, err := range client.Receive(ctx, "") {
		if err != nil {
			t.Fatalf("after %d events of %d: %v", len(events), count, err)
		}
		if events = append(events, e); len(events) == count {
			break
		}
	}
	return events
}

// With a copy for each supplier, the store would be full, and would refuse what follows.
func TestLargeEventReachesFiveHundredSuppliersAndIsStoredOnce(t *testing.T) {
	t.Parallel()
	const suppliers = 500
	b, drawing := harness.Up(t, drawingProject(t, suppliers), "--max-disk", "8MiB"), dataOf(200<<10)
	if status, answer := postDrawing(t, b, "Drawing", "d1", drawing); status != http.StatusAccepted {
		t.Fatal(answer)
	}
	tokens := batonv1connect.NewAccessServiceClient(b.Client("operator").RPC())
	for i := range suppliers {
		issued, err := tokens.IssueToken(t.Context(), &batonv1.IssueTokenRequest{Name: fmt.Sprint("s", i)})
		if err != nil {
			t.Fatal(err)
		}
		if e := receiveAll(t, b.Gateway.Client(issued.GetToken()), 1)[0]; string(e.Data) != drawing {
			t.Fatalf("s%d got %.80s, of %d bytes", i, e.Data, len(e.Data))
		}
	}

	b.Gateway.Stop()
	b.Gateway.Start() // It measures the store as it starts.
	if status, answer := postDrawing(t, b, "Remark", "over", dataOf(256<<10+1)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a byte past the limit gives %d %s", status, answer)
	}
	if status, answer := postDrawing(t, b, "Remark", "unmatched", dataOf(256<<10)); status != http.StatusAccepted {
		t.Fatal(answer)
	}
	if e := receiveAll(t, b.Client("yard"), 1)[0]; e.Type != "baton.Bounce" || !strings.Contains(string(e.Data), `"yard/unmatched"`) {
		t.Errorf("an unmatched event at the limit gives %s %.200s", e.Type, e.Data)
	}
}

func TestFullStoreRefusesNewEventsAndLosesNone(t *testing.T) {
	t.Parallel()
	b, drawing := harness.Up(t, drawingProject(t, 1), "--max-disk", "2MiB"), dataOf(20<<10)
	accepted := 0
	for ; ; accepted++ {
		status, answer := postDrawing(t, b, "Drawing", fmt.Sprint(accepted), drawing)
		if status == http.StatusServiceUnavailable && strings.Contains(answer, "storage is nearly full") {
			break
		} else if status != http.StatusAccepted || accepted > 20_000 {
			t.Fatalf("event %d gives %d %s", accepted, status, answer)
		}
	}
	b.Gateway.Kill()
	b.Gateway.Start()
	supplier := b.Client("s0")
	events := receiveAll(t, supplier, accepted)
	for i, e := range events {
		if e.Ref != fmt.Sprint("yard/", i) || string(e.Data) != drawing {
			t.Fatalf("event %d of %d is %s, of %d bytes", i, accepted, e.Ref, len(e.Data))
		}
	}
	if rest, err := supplier.Inbox(t.Context(), baton.InboxQuery{After: events[accepted-1].ID}); err != nil || len(rest.Events) > 0 {
		t.Errorf("%d events came that were refused: %v", len(rest.Events), err)
	}
}
