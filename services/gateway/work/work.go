// Package work serves the RPCs about activities and the people who do them. It decides who may ask what, and leaves
// everything else to the worklist and the context collector.
package work

import (
	"context"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/fileid"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
	"github.com/baton/baton/services/gateway/edge"
	"github.com/baton/baton/services/gateway/files"
	"github.com/baton/baton/services/gateway/history"
)

// Work is what the three services share.
type Work struct {
	// Erase is the RPC of that name.
	Erase func(context.Context, *batonv1.EraseRequest) (*batonv1.EraseResponse, error)

	Store     *store.Store
	Directory *directory.View
	Tokens    *edge.Tokens
	Pressure  *edge.Pressure
	Files     *files.Files
	History   *history.Client
	// Closing ends every watch, which would otherwise hold up the gateway's shutdown.
	Closing <-chan struct{}

	lists *follower
}

// Mount registers the services.
func (w *Work) Mount(router *edge.Router) {
	w.lists = newFollower(w.Store)
	batonv1connect.RegisterWorklistServiceHandler(router.RPC, worklistService{w})
	batonv1connect.RegisterActivityServiceHandler(router.RPC, activityService{w})
	batonv1connect.RegisterPresenceServiceHandler(router.RPC, presenceService{w})
}

// Run keeps the lists that are in use up to date, until ctx ends.
func (w *Work) Run(ctx context.Context) error { return w.lists.run(ctx) }

// command has the worklist carry out an input, and returns its refusal as an error.
func (w *Work) command(ctx context.Context, activity string, input *recordv1.WorklistInput) (*recordv1.WorklistAnswer, error) {
	answer := &recordv1.WorklistAnswer{}
	if err := w.Store.Call(ctx, machine.Worklist, people.Home(activity), input, answer); err != nil {
		return nil, err
	}
	if err := refusal.FromProto(answer.Refusal); err != nil {
		return nil, err
	}
	return answer, nil
}

// checkFiles refuses an outsider's JSON if it names a file that they may not read.
func (w *Work) checkFiles(ctx context.Context, activity, data string) error {
	return w.Files.CheckMentions(ctx, edge.CallerOf(ctx), activity, fileid.Unescape([]byte(data)))
}
