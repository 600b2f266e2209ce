package work

import (
	"context"
	"encoding/base64"
	"net/url"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/lists"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

func (s worklistService) GetLists(ctx context.Context, request *batonv1.GetListsRequest) (*batonv1.GetListsResponse, error) {
	if request.Activity != "" {
		one, err := s.listsWith(ctx, request.Activity)
		return &batonv1.GetListsResponse{Lists: one}, err
	}
	caller := edge.CallerOf(ctx)
	window := windowOf(caller)
	if request.Limit > 0 || request.After != "" {
		after, err := base64.RawURLEncoding.DecodeString(request.After)
		if err != nil || len(after) > 0 && lists.List(after[0]) != lists.AtHand {
			return nil, refusal.At(refusal.Invalid, "after", "must be the `next` of an earlier page")
		}
		window.Limit, window.After = paging.Size(request.Limit), string(after)
	}
	page, err := s.lists.read(ctx, lists.Key{User: caller.Name, Paged: window.Limit > 0}, window)
	if err != nil {
		return nil, err
	}
	shown, err := s.show(caller, page)
	return &batonv1.GetListsResponse{Lists: shown, Next: base64.RawURLEncoding.EncodeToString([]byte(page.Next))}, err
}

// listsWith returns the caller's lists with nothing but one job on them, whole. Only its own partition is asked.
func (s worklistService) listsWith(ctx context.Context, job string) (*batonv1.Lists, error) {
	caller, answer := edge.CallerOf(ctx), &recordv1.ListsAnswer{}
	query := &recordv1.ListsQuery{Wanted: []*recordv1.ListsWanted{{User: caller.Name, Jobs: []string{job}}}}
	if err := s.Store.Ask(ctx, machine.Worklist, people.Home(job), &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_Lists{Lists: query}}, answer); err != nil {
		return nil, err
	}
	return s.show(caller, lists.MirrorOf(answer).Page(windowOf(caller)))
}

// ListsOf returns a user's lists with no regard to who asks: all that they hold or are asked, and every offer.
func (w *Work) ListsOf(ctx context.Context, user string) (*batonv1.Lists, error) {
	page, err := w.lists.read(ctx, lists.Key{User: user, Paged: true}, lists.Window{})
	if err != nil {
		return nil, err
	}
	return page.Lists()
}

// windowOf returns all that a caller's token lets them see.
func windowOf(caller edge.Caller) lists.Window {
	return lists.Window{Only: caller.Activity, OnlyMine: caller.Finishing()}
}

func (s worklistService) show(caller edge.Caller, page lists.Page) (*batonv1.Lists, error) {
	shown, err := page.Lists()
	if err != nil {
		return nil, err
	}
	for _, a := range shown.Mine {
		if err := s.signAppLink(caller, a); err != nil {
			return nil, err
		}
	}
	return shown, nil
}

const appTokenLifetime = 24 * time.Hour

// signAppLink adds the activity's id, and a token for that activity alone, to the app link of work that the caller
// holds. They go in the fragment, which a browser sends to no server.
func (s worklistService) signAppLink(caller edge.Caller, a *batonv1.Activity) error {
	link := a.Context.GetApp()
	if link == "" {
		return nil
	}
	token, err := s.Tokens.Narrow(caller, a.Id, appTokenLifetime)
	if err != nil {
		return err
	}
	joint := "#"
	if strings.Contains(link, "#") {
		joint = "&"
	}
	a.Context.App = new(link + joint + url.Values{"activity": {a.Id}, "token": {token}}.Encode())
	return nil
}
