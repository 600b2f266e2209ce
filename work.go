package baton

import (
	"context"
	"crypto/rand"
	"net/http"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/refusal"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// Report sends heartbeats, and returns once they are on disk. With none, it only shows that the caller is alive.
// A device should report at a third of the shortest heartbeat of the work that it may hold.
//
// If a device gateway's list names devices that are not registered, the others are stored, and the [Error] has a
// field for each one that was not.
func (c *Client) Report(ctx context.Context, heartbeats ...*batonv1.Heartbeat) error {
	if len(heartbeats) == 0 {
		heartbeats = []*batonv1.Heartbeat{{}}
	}
	body, err := proto.Marshal(&batonv1.Heartbeats{Heartbeats: heartbeats})
	if err != nil {
		return err
	}
	var receipt struct {
		Refused []FieldError `json:"refused"`
	}
	if err := c.call(ctx, http.MethodPost, "/v1/heartbeats", "application/protobuf", body, &receipt); err != nil || receipt.Refused == nil {
		return err
	}
	first := receipt.Refused[0]
	return &Error{Code: string(refusal.NotFound), Message: "some heartbeats were refused, such as " + first.Path + ": " + first.Message, Fields: receipt.Refused}
}

// Act carries out a command on an activity. It makes up a command id if there is none, and while Baton is overloaded
// or unavailable it tries a few times under that id. Look at the answer's Cached: data that arrive after the work
// has gone to someone else are kept, and that is no error.
func (c *Client) Act(ctx context.Context, command *batonv1.ActRequest) (*batonv1.ActResponse, error) {
	if command.GetCommandId() == "" {
		command = proto.CloneOf(command)
		command.CommandId = rand.Text()
	}
	var response *batonv1.ActResponse
	err := retrying(ctx, func() (err error) {
		response, err = c.worklist().Act(ctx, command)
		return err
	})
	return response, err
}

func (c *Client) worklist() batonv1connect.WorklistServiceClient {
	return batonv1connect.NewWorklistServiceClient(c.RPC())
}
