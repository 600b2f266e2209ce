// Package webhook has what is stored about webhooks: the progress of each, its parked events, and operators' orders to
// resend those. The courier does the sending, and the gateway shows it to operators and takes their orders.
package webhook

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/inbox"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// The kinds of record. A key is the kind, the service and, for all but progress, a name of its own.
const (
	progressKind = "progress"
	parkedKind   = "parked"
	contentKind  = "content"
	resendKind   = "resend"
	idKind       = "id"
)

func keyOf(kind, service string, own ...string) string {
	return strings.Join(append([]string{kind, base64.RawURLEncoding.EncodeToString([]byte(service))}, own...), ".")
}

func serviceOf(key string) string {
	name, _ := base64.RawURLEncoding.DecodeString(strings.Split(key, ".")[1]) // keyOf wrote it.
	return string(name)
}

// eventKey sorts as the positions do.
func eventKey(kind, service string, at inbox.Position) string {
	return keyOf(kind, service, fmt.Sprintf("%016x-%08x", at.Sequence, at.Passed))
}

func idKey(service, id string) string { return keyOf(idKind, service, id) }

func eventOf(key string) (at inbox.Position) {
	_, _ = fmt.Sscanf(key[strings.LastIndexByte(key, '.')+1:], "%x-%x", &at.Sequence, &at.Passed) // eventKey wrote it.
	return at
}

// Records is the bucket that holds all that is stored about webhooks. A backup copies it.
type Records struct {
	bucket    *store.Bucket
	inboxes   *inbox.Inboxes
	directory *directory.View
}

// Open returns the records of a store.
func Open(ctx context.Context, s *store.Store, inboxes *inbox.Inboxes, view *directory.View) (*Records, error) {
	bucket, err := s.Bucket(ctx, store.WebhooksBucket)
	return &Records{bucket, inboxes, view}, err
}

// Settings returns nil for a service with no webhook.
func (r *Records) Settings(service string) *batonv1.Deliver {
	if s := r.directory.Service(service); s != nil && s.Record.GetDeliver().GetWebhook() != "" {
		return s.Record.GetDeliver()
	}
	return nil
}

// Tidy frees the room that deleted records take.
func (r *Records) Tidy(ctx context.Context) error { return r.bucket.PurgeDeletes(ctx) }

type record interface {
	proto.Message
	GetFormat() uint32
}

// read returns the record's revision, or 0 if there is none.
func (r *Records) read(ctx context.Context, key string, into record) (uint64, error) {
	entry, err := r.bucket.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if err := proto.Unmarshal(entry.Value(), into); err != nil {
		return 0, fmt.Errorf("the record %s is damaged: %w", key, err)
	}
	return entry.Revision(), machine.CheckFormat("the webhook record "+key, into.GetFormat())
}

func (r *Records) write(ctx context.Context, key string, from record) error {
	data, err := proto.Marshal(from)
	if err == nil {
		_, err = r.bucket.Put(ctx, key, data)
	}
	return err
}

// replace fails unless the record is still at the revision that was read.
func (r *Records) replace(ctx context.Context, key string, from record, revision uint64) (uint64, error) {
	data, err := proto.Marshal(from)
	switch {
	case err != nil:
		return 0, err
	case revision == 0:
		return r.bucket.Create(ctx, key, data)
	}
	return r.bucket.Update(ctx, key, data, revision)
}

// scan visits the keys that match a pattern, in no particular order.
func (r *Records) scan(ctx context.Context, pattern string, visit func(key string)) error {
	entries, err := r.bucket.Scan(ctx, pattern)
	for key := range entries {
		visit(key)
	}
	return err
}

// Scrub takes the records that have been deleted off the disk.
func (r *Records) Scrub(ctx context.Context) error {
	return r.bucket.Scrub(ctx, func(a, b jetstream.KeyValueEntry) int { return cmp.Compare(a.Revision(), b.Revision()) })
}
