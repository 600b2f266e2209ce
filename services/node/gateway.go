package node

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	"github.com/baton/baton/services/gateway"
	directorylog "github.com/baton/baton/services/gateway/directory"
	"github.com/baton/baton/services/gateway/edge"
)

func (n *Node) startGateway(ctx context.Context, o Options) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
	if err != nil {
		return fmt.Errorf("%w; give another address to listen on, such as 127.0.0.1:8081", err)
	}
	n.onClose(func() error {
		_ = listener.Close() // Serving closes it too.
		return nil
	})
	if n.URL = URLOf(listener); o.Gateway.TLS != nil {
		n.URL = "https" + strings.TrimPrefix(n.URL, "http")
	}

	o.Gateway.Backlog = cmp.Or(o.Gateway.Backlog, edge.DefaultBacklog)
	if n.Gateway, err = gateway.New(ctx, o.Gateway); err != nil {
		return err
	}
	if o.Store.Dir != "" {
		if err := n.keepKeyring(o); err != nil {
			return err
		}
	}
	var refused error
	if o.Prepare != nil {
		refused = o.Prepare(ctx, n.Gateway)
	}

	serving, stop := context.WithCancel(context.Background())
	if refused != nil {
		// Serving for no time at all lets the gateway close what it has opened.
		stop()
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := n.Gateway.Serve(serving, listener); err != nil && refused == nil {
			n.fail(fmt.Errorf("%s: %w", Gateway, err))
		}
	}()
	n.onClose(func() error {
		stop()
		<-stopped
		return nil
	})
	return refused
}

// URLOf returns an address that a client on this machine can call, even if the server listens on all.
func URLOf(listener net.Listener) string {
	address := listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	return "http://" + address.String()
}

func (n *Node) keepKeyring(o Options) error {
	if err := os.WriteFile(filepath.Join(o.Store.Dir, publicURLFile), []byte(o.Gateway.SignIn.PublicURL), 0o600); err != nil {
		return err
	}
	log, keys := n.Gateway.Directory(), n.Gateway.Tokens().Keys
	ring := &keyring{path: filepath.Join(o.Store.Dir, keyringFile), keys: keys, view: log.View}
	if err := ring.write(); err != nil {
		return err
	}
	warn := func(err error) {
		if err != nil {
			o.Log.Warn("`baton token --data` will not know the newest names and keys until the next start", "error", err)
		}
	}
	log.Watch(func(entry *recordv1.DirectoryEntry) { warn(ring.note(entry)) })
	keys.Watch(func() { warn(ring.write()) })
	return nil
}

// TokenFromStore returns a token of the Baton that runs on a NATS cluster.
func TokenFromStore(ctx context.Context, options store.Options, grant edge.Grant) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	options.Existing = true // A store made here would lack the gateway's settings.
	options.Unchecked = true
	s, err := store.Open(ctx, options)
	if err != nil {
		return "", err
	}
	defer s.Close()
	keys, err := edge.OpenKeys(ctx, s)
	if err != nil {
		return "", err
	}
	// With no compiler, since this program may lack the native functions that the rules call.
	log, err := directorylog.Open(ctx, s, nil, limits.Default())
	if err != nil {
		return "", err
	}
	return edge.NewTokens(keys, log).Issue(ctx, grant)
}
