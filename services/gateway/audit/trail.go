// Package audit keeps the record of what operators and supervisors have done: who, what, when, and with what outcome.
package audit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

// Trail is the record of one store. Each action is a key of a bucket, which a backup copies. It is written before the
// action and again after it, so the order of the bucket's stream is that in which actions ended.
type Trail struct {
	store  *store.Store
	bucket *store.Bucket
	log    *slog.Logger
}

// Open returns a store's trail.
func Open(ctx context.Context, s *store.Store, log *slog.Logger) (*Trail, error) {
	bucket, err := s.Bucket(ctx, "audit")
	return &Trail{s, bucket, log}, err
}

// Begin implements [edge.Trail].
func (t *Trail) Begin(ctx context.Context, caller edge.Caller, address, action string, request proto.Message) (func(edge.Ending), error) {
	record := &batonv1.AuditRecord{
		Format: machine.Format, Time: timestamppb.Now(), Person: caller.Person, TokenId: caller.TokenID, Address: address,
		Action: action, Request: summarise(request), Outcome: edge.OutcomeUnknown,
	}
	if title := caller.Title(); title == edge.Supervisor {
		record.Person, record.Caller = caller.Name, title.String()
	} else if title == edge.ReadOnly {
		record.Caller = title.String()
	}
	key := rand.Text()
	if err := t.put(ctx, key, record); err != nil {
		return nil, fmt.Errorf("recording an operator's action: %w", err)
	}
	return func(ending edge.Ending) {
		record.Outcome, record.Result, record.Subject = ending.Outcome, shorten(ending.Result, longestResult), redact(ending.Subject)
		// Hanging up must not keep the outcome off the record.
		if err := t.put(context.WithoutCancel(ctx), key, record); err != nil {
			t.log.WarnContext(ctx, "the outcome of an operator's action was not recorded", "action", action, "outcome", ending.Outcome, "error", err)
		}
	}, nil
}

func (t *Trail) put(ctx context.Context, key string, record *batonv1.AuditRecord) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	data, err := proto.Marshal(record)
	if err == nil {
		_, err = t.bucket.Put(ctx, key, data)
	}
	return err
}

// List returns a page of records, newest first.
func (t *Trail) List(ctx context.Context, r *batonv1.ListAuditRequest) (*batonv1.ListAuditResponse, error) {
	stream := store.Stream{Log: t.store.Log(), Name: "KV_" + t.bucket.Bucket(), Subject: "$KV." + t.bucket.Bucket() + ".>"}
	extent, err := t.store.Extent(ctx, stream)
	if err != nil {
		return nil, err
	}
	below := extent.Last + 1
	if r.GetAfter() != "" {
		after, err := strconv.ParseUint(r.GetAfter(), 10, 64)
		if err != nil {
			return nil, refusal.At(refusal.Invalid, "after", "must be the `next` of an earlier page")
		}
		below = min(below, after)
	}
	page := &batonv1.ListAuditResponse{}
	for ; below > max(extent.First, 1); below-- {
		if len(page.Records) == paging.Size(r.GetLimit()) {
			page.Next = strconv.FormatUint(below, 10)
			break
		}
		record := &batonv1.AuditRecord{}
		m, err := stream.Get(ctx, stream.Subject, below-1)
		if errors.Is(err, store.ErrNotFound) || store.IsInternalKey(m.Subject[strings.LastIndexByte(m.Subject, '.')+1:]) {
			continue // Its outcome has replaced it, or it is no record.
		}
		if err == nil {
			err = store.Decode(m, record)
		}
		if err != nil {
			return nil, err
		}
		page.Records = append(page.Records, record)
	}
	return page, nil
}
