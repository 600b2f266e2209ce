package store

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/internal/runtime/machine"
)

// Courier is the service that makes outgoing calls. It is no machine, but can be given as Options.Machine.
const Courier machine.Service = "courier"

// WebhooksBucket is shared by the courier and the gateway, which creates it.
const WebhooksBucket = "webhooks"

const (
	pushSecret    = "vapid"
	publicPushKey = "vapid-public"
)

// PushKey returns the private key that signs Web Push messages. Only the courier needs it.
func (s *Store) PushKey(ctx context.Context, create func() ([]byte, error)) ([]byte, error) {
	return s.Secret(ctx, pushSecret, create)
}

// PublishPushKey stores the public half of PushKey, for gateways to give to browsers.
func (s *Store) PublishPushKey(ctx context.Context, public string) error {
	return s.Await(ctx, func(ctx context.Context) error {
		if stored, err := s.PublicPushKey(ctx); err == nil && stored == public {
			return nil // So a courier can start on a full disk.
		}
		_, err := s.bucket.PutString(ctx, publicPushKey, public)
		return err
	})
}

// PublicPushKey returns ErrNotFound if no courier has run yet.
func (s *Store) PublicPushKey(ctx context.Context) (string, error) {
	entry, err := s.bucket.Get(ctx, publicPushKey)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return "", ErrNotFound
	} else if err != nil {
		return "", err
	}
	return string(entry.Value()), nil
}

// CourierPermissions let the courier read the deliveries and the directory, keep the webhooks' records, and say what came
// of its calls. Of notices it hears only the orders to push.
func CourierPermissions() Permissions {
	p := Permissions{Subscribe: Subjects{Allow: []string{inboxPrefix(Courier) + ".>", noticeSubject(machine.PushTopic), runningSubject(Courier)}}}
	allow := func(subjects ...string) { p.Publish.Allow = append(p.Publish.Allow, subjects...) }
	allow(serverSettings, flowControl, replyPrefix+">")
	allow(toJoin()...)
	allow(toLease(Courier)...)
	for _, key := range []string{secretPrefix + pushSecret, publicPushKey} {
		allow(toGetKey(key), "$KV."+bucketName+"."+key)
	}

	webhooks := bucketName + "_" + strings.ToUpper(WebhooksBucket)
	records := Stream{Name: "KV_" + webhooks}
	allow("$KV."+webhooks+".>", records.toTrim())
	for _, stream := range []Stream{records, SinkStream(nil, machine.Deliveries), {Name: directoryName}, {Name: "KV_" + erasuresName}} {
		allow(stream.toGet()...)
		allow(stream.toFollow())
	}
	for _, to := range []machine.Service{machine.RuleBroker, machine.ContextCollector} {
		allow(andBelow(InputStream(nil, everyPartition(to)).Subject)...)
	}
	return p
}
