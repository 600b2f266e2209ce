package store

import (
	"errors"
	"testing"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/dev/natstest"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

func TestOnlyAGatewayRaisesTheFormat(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t, 1).URL()
	open := func(options Options) *Store {
		options.URL = url
		s, err := Open(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		return s
	}
	first, service := open(Options{}), open(Options{Machine: machine.Worklist})
	want, old := first.Metadata(), first.Metadata()
	old.Format = 1
	data, err := proto.Marshal(old)
	if err == nil {
		_, err = first.bucket.Put(t.Context(), metadataKey, data)
	}
	if err != nil {
		t.Fatal(err)
	}
	stored := func() *recordv1.StoreMetadata { return open(Options{Existing: true}).Metadata() }

	if stored(); !proto.Equal(stored(), old) {
		t.Errorf("a command has changed the metadata to %v", stored())
	}
	if err := service.join(t.Context()); !errors.Is(err, errNotUpgraded) || isPermanent(err) {
		t.Errorf("a service should wait for the upgrade, and got %v", err)
	}

	var gateways errgroup.Group
	for range 3 {
		gateways.Go(func() error {
			s, err := Open(t.Context(), Options{URL: url})
			if err == nil {
				s.Close()
			}
			return err
		})
	}
	if err := errors.Join(gateways.Wait(), service.join(t.Context())); err != nil || !proto.Equal(stored(), want) {
		t.Errorf("after the upgrade the metadata are %v, want %v: %v", stored(), want, err)
	}
}
