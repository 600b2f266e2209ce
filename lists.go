package baton

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/lists"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Lists returns the work that the caller is offered, holds, and is asked to take over.
func (c *Client) Lists(ctx context.Context) (*batonv1.Lists, error) {
	response, err := c.worklist().GetLists(ctx, &batonv1.GetListsRequest{})
	return response.GetLists(), err
}

// ListsPage is Lists with a page of offers: the urgent ones, those with no set time, and then appointments by their time.
// Large ones are abridged, and [Client.Listed] gives them whole. after is empty, or the next of the page before.
func (c *Client) ListsPage(ctx context.Context, limit uint32, after string) (page *batonv1.Lists, next string, err error) {
	response, err := c.worklist().GetLists(ctx, &batonv1.GetListsRequest{Limit: limit, After: after})
	return response.GetLists(), response.GetNext(), err
}

// Listed returns one activity of the caller's lists, whole, or nil if it is on none of them.
func (c *Client) Listed(ctx context.Context, id string) (*batonv1.Activity, error) {
	response, err := c.worklist().GetLists(ctx, &batonv1.GetListsRequest{Activity: id})
	for _, a := range activitiesOn(response.GetLists()) {
		if a.Id == id {
			return a, nil
		}
	}
	return nil, err
}

// WatchLists yields the caller's lists at once and at each change, and Baton's requests for a heartbeat.
// It ends with an error, after which the caller may watch again and has missed nothing.
func (c *Client) WatchLists(ctx context.Context) iter.Seq2[*batonv1.WatchListsResponse, error] {
	return c.WatchListsPage(ctx, 0)
}

// WatchListsPage is WatchLists with only the first limit offers, as [Client.ListsPage] gives them. With 0 they are whole.
func (c *Client) WatchListsPage(ctx context.Context, limit uint32) iter.Seq2[*batonv1.WatchListsResponse, error] {
	return func(yield func(*batonv1.WatchListsResponse, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var known *batonv1.Lists
		stream, err := c.worklist().WatchLists(ctx, &batonv1.WatchListsRequest{Changes: true, Limit: limit})
		for err == nil {
			var news *batonv1.WatchListsResponse
			if news, err = stream.Receive(); err == nil && news.Changes != nil {
				known, err = lists.Apply(known, news.Changes)
				news.Lists, news.Changes = proto.CloneOf(known), nil // The caller may change what it gets.
				for _, a := range activitiesOn(news.Lists) {
					a.Digest = 0
				}
			}
			if err == nil && (news.Lists != nil || news.ReportNow) && !yield(news, nil) {
				return
			}
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		yield(nil, err)
	}
}

func activitiesOn(l *batonv1.Lists) []*batonv1.Activity {
	return slices.Concat(l.GetMine(), l.GetRequests(), l.GetAtHand())
}
