package baton_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"testing/fstest"
	"time"

	"github.com/baton/baton"
)

// A program would use an embed.FS or os.DirFS.
var shop = fstest.MapFS{
	"baton.yaml": {Data: []byte(`
services:
  desk: {type: Desk}
  mill: {type: Customer}
`)},
	"shop.evie": {Data: []byte(`
package shop;

message Order { string item; int count = 1; }
message Confirmed { string code; }

service Customer { accepts Confirmed from Desk; }
service Desk { accepts Order from Customer; }

native function string stockCode(string item);

service input rules Desk {
    repeat when (receive Order order from Customer customer) {
        send new Confirmed(code := stockCode(order.item)) to customer;
    }
}
`)},
}

func stockCode(item string) string { return "SKU-" + strings.ToUpper(item) }

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// A program runs Baton inside itself, lends the rules a Go function, and plays a partner.
func Example() {
	ctx := context.Background()
	data := must(os.MkdirTemp("", "baton"))
	defer os.RemoveAll(data)

	server := must(baton.Start(ctx, baton.Config{
		Data:    data,
		Project: shop,
		Natives: map[string]any{"stockCode": stockCode},
	}))
	defer server.Close()

	mill := must(server.Client(ctx, "mill"))
	receipt := must(mill.Publish(ctx, baton.Event{To: "desk", Type: "Order", ID: "o1", Data: map[string]any{"item": "rope"}}))
	fmt.Println("stored", receipt.Ref)

	page := must(mill.Inbox(ctx, baton.InboxQuery{Wait: time.Minute}))
	fmt.Println(page.Events[0].Type, string(page.Events[0].Data))
	// Output:
	// stored mill/o1
	// shop.Confirmed {"code":"SKU-ROPE"}
}

// startShop stands for a Baton that runs elsewhere.
func startShop() (url, token string, stop func()) {
	ctx, data := context.Background(), must(os.MkdirTemp("", "baton"))
	server := must(baton.Start(ctx, baton.Config{Data: data, Project: shop, Natives: map[string]any{"stockCode": stockCode}}))
	return server.URL(), must(server.Token(ctx, "mill", time.Hour)), func() {
		server.Close()
		os.RemoveAll(data)
	}
}

// A partner keeps the ID of the last event that it has dealt with, and goes on from there after a restart.
func ExampleClient_Receive() {
	url, token, stop := startShop()
	defer stop()
	ctx, mill := context.Background(), baton.NewClient(url, token)
	for _, item := range []string{"rope", "tar"} {
		must(mill.Publish(ctx, baton.Event{To: "desk", Type: "Order", Data: map[string]any{"item": item}}))
	}

	cursor := ""
	for range 2 {
		for event, err := range mill.Receive(ctx, cursor) {
			fmt.Println(string(must(event, err).Data))
			cursor = event.ID
			break // The partner's program stops here.
		}
	}
	// Output:
	// {"code":"SKU-ROPE"}
	// {"code":"SKU-TAR"}
}

func ExampleAsError() {
	url, token, stop := startShop()
	defer stop()

	order := baton.Event{To: "desk", Type: "Order", Data: map[string]any{"count": 2}}
	_, err := baton.NewClient(url, token).Publish(context.Background(), order)
	if refused := baton.AsError(err); refused != nil && !refused.Temporary() {
		fmt.Println(refused.Code, refused.Fields)
	}
	// Output: invalid [{item is required}]
}
