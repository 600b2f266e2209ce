package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/types/known/durationpb"

	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

type keysCommand struct {
	List   listKeysCommand   `cmd:"" default:"withargs" help:"List the keys, and who still uses the old ones."`
	Rotate rotateKeysCommand `cmd:"" help:"Sign with a new key from now on, on every gateway."`
	Retire retireKeyCommand  `cmd:"" help:"End the tokens of an old key, before its overlap is over."`
}

func (f clientFlags) withKeys(calls func(batonv1connect.KeyServiceClient) error) error {
	return f.withRPC(func(rpc *connect.Client) error { return calls(batonv1connect.NewKeyServiceClient(rpc)) })
}

type listKeysCommand struct{ clientFlags }

func (c *listKeysCommand) Run(ctx context.Context) error {
	return c.withKeys(func(service batonv1connect.KeyServiceClient) error {
		listed, err := service.ListKeys(ctx, &batonv1.ListKeysRequest{})
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(listed)
		}
		keys, callers := newTable("KEY", "STATE", "CREATED", "UNTIL"), newTable("STILL USING", "NAME", "KIND", "LAST USED")
		overlapping := false
		for _, key := range listed.GetKeys() {
			number, state := fmt.Sprint(key.GetNumber()), strings.ToLower(strings.TrimPrefix(key.GetState().String(), "STATE_"))
			keys.add(number, state, timeCell(key.GetCreated()), timeCell(key.GetUntil()))
			overlapping = overlapping || key.GetState() == batonv1.SigningKey_STATE_ACCEPTED
			for _, caller := range key.GetCallers() {
				callers.add(number, caller.GetName(), caller.GetKind(), timeCell(caller.GetLastUsed()))
			}
		}
		if printColumns(*keys); overlapping {
			fmt.Println()
			callers.print("Nobody has used an old key since it stopped signing.")
		}
		return nil
	})
}

type rotateKeysCommand struct {
	Overlap *time.Duration `xor:"when" placeholder:"720h" help:"How long the earlier tokens still work."`
	Now     bool           `xor:"when" help:"End every token at once, as after a leak, and print a new one for you."`
	clientFlags
}

func (c *rotateKeysCommand) Run(ctx context.Context) error {
	request := &batonv1.RotateKeysRequest{Now: c.Now}
	if c.Overlap != nil {
		if *c.Overlap < time.Second {
			return errors.New("--overlap must be at least 1s; to end every token at once, give --now")
		}
		request.Overlap = durationpb.New(*c.Overlap)
	}
	return c.withKeys(func(service batonv1connect.KeyServiceClient) error {
		rotated, err := service.RotateKeys(ctx, request)
		const backUp = "Take a backup, since the earlier ones lack this key."
		switch {
		case err != nil:
			return err
		case c.JSON:
			return printJSON(rotated)
		case c.Now:
			// Only the token goes to standard output, so that a shell can take it.
			fmt.Fprintf(os.Stderr, "Key %d signs now. Every earlier token has ended: issue new ones, have people sign in, and set trackers up again.\n"+
				"%s Your new token is on standard output.\n", rotated.GetNumber(), backUp)
			fmt.Println(rotated.GetToken())
		default:
			fmt.Printf("Key %d signs now. Earlier tokens, yours too, work until %s at the latest.\n"+
				"The worker's app renews its own. Issue the others again: `baton keys` shows who still uses one.\n%s\n",
				rotated.GetNumber(), timeCell(rotated.GetUntil()), backUp)
		}
		return nil
	})
}

type retireKeyCommand struct {
	Key uint32 `arg:"" help:"Its number."`
	clientFlags
}

func (c *retireKeyCommand) Run(ctx context.Context) error {
	return c.withKeys(func(service batonv1connect.KeyServiceClient) error {
		if _, err := service.RetireKey(ctx, &batonv1.RetireKeyRequest{Number: c.Key}); err != nil {
			return err
		}
		return c.confirm(fmt.Sprintf("The tokens of key %d have ended.", c.Key))
	})
}
