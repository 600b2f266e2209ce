// Package gateway is Baton's edge. It knows who is calling, checks what they send, writes it to the services'
// inputs, and takes events out to partners. Whatever it keeps outside the store can be rebuilt from there.
package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/directory"
	"github.com/baton/baton/internal/limits"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
	"github.com/baton/baton/services/gateway/audit"
	"github.com/baton/baton/services/gateway/delivery"
	"github.com/baton/baton/services/gateway/delivery/webhook"
	"github.com/baton/baton/services/gateway/devices"
	directorylog "github.com/baton/baton/services/gateway/directory"
	"github.com/baton/baton/services/gateway/edge"
	"github.com/baton/baton/services/gateway/files"
	"github.com/baton/baton/services/gateway/publish"
	"github.com/baton/baton/services/gateway/signin"
	"github.com/baton/baton/services/gateway/work"
)

// Config sets a gateway up.
type Config struct {
	Store    *store.Store
	Compiler directory.Compiler
	Limits   limits.Limits
	Backlog  edge.Backlog
	// Lease is how long the gateway that sends webhooks may be silent before another takes over.
	Lease time.Duration
	// Rate is the default if it is zero.
	Rate edge.Rate
	// TLS, if set, covers HTTP, NATS and MQTT.
	TLS    *tls.Config
	SignIn signin.Config
	// MapTiles is optional. MapCredit is the line that its provider asks for.
	MapTiles  TileURL
	MapCredit string
	// Scratch is a folder for indexes that can be rebuilt.
	Scratch string
	// NATSListen and MQTTListen are where devices and partners may also connect. Each is host:port, or empty for nowhere.
	NATSListen, MQTTListen string
	Log                    *slog.Logger
}

// Gateway is one replica of the gateway.
type Gateway struct {
	config    Config
	store     *store.Store
	directory *directorylog.Log
	tokens    *edge.Tokens
	router    *edge.Router
	pressure  *edge.Pressure
	shares    *edge.Shares
	handler   http.Handler
	files     *files.Files
	devices   *devices.Devices
	work      *work.Work
	publisher *publish.Publisher

	natsAddress, mqttAddress string

	// tasks run for as long as the gateway serves. An error from one stops it.
	tasks []func(context.Context) error
	// stopping is closed when the gateway begins to stop, so that long polls and streams can end in good order.
	stopping chan struct{}
}

// New reads the directory, and returns a gateway that is ready to Serve.
func New(ctx context.Context, c Config) (*Gateway, error) {
	key, err := TokenKey(ctx, c.Store)
	if err != nil {
		return nil, err
	}
	c.Log = edge.WithoutTokens(c.Log)
	g := &Gateway{config: c, store: c.Store, pressure: edge.NewPressure(c.Backlog), stopping: make(chan struct{})}
	if g.directory, err = directorylog.Open(ctx, c.Store, c.Compiler, c.Limits); err != nil {
		return nil, err
	}
	g.tokens = edge.NewTokens(key, g.directory)
	trail, err := audit.Open(ctx, c.Store, c.Log)
	if err != nil {
		return nil, err
	}
	g.shares = edge.NewShares(cmp.Or(c.Rate, edge.DefaultRate))
	g.router = edge.NewRouter(g.tokens, g.shares, trail, c.Limits, c.Log)
	g.mountAccess(key, trail)
	g.pressure.Measure(ctx, c.Store, c.Log)
	inboxes := delivery.NewInboxes(c.Store.Deliveries(), c.Store.ID(), g.directory, c.Store.Ancestors()...)
	g.background(g.directory.Follow, inboxes.Follow, inboxes.Forget,
		func(ctx context.Context) error { return g.pressure.Watch(ctx, c.Store, g.shares, c.Log) })

	g.router.Handle("GET /healthz", g.health)
	g.router.Handle("GET /readyz", g.readiness)
	g.mountApps()
	g.router.Handle("GET /v1/me", g.me)
	g.router.Handle("GET /v1/backup", g.backup)
	inboxes.Mount(g.router, g.stopping)
	directorylog.Mount(g.router, g.directory)
	batonv1connect.RegisterOperationsServiceHandler(g.router.RPC, operations{g})
	webhooks, err := webhook.Open(ctx, webhook.Config{Store: c.Store, Directory: g.directory, Inboxes: inboxes, Lease: c.Lease, Log: c.Log})
	if err != nil {
		return nil, err
	}
	g.background(webhooks.Run, gauge(g.gaugeStore), gauge(gaugeWebhooks(webhooks)))
	batonv1connect.RegisterDeliveryServiceHandler(g.router.RPC, webhooks)
	if err := g.mountPeople(ctx); err != nil {
		return nil, err
	}
	g.publisher = &publish.Publisher{Store: c.Store, Directory: g.directory, Pressure: g.pressure, Files: g.files, Limits: c.Limits}
	g.publisher.Mount(g.router)
	if err := g.listen(inboxes); err != nil {
		return nil, err
	}
	g.handler = g.router.Finish()
	return g, nil
}

// TokenKey returns the key that signs a store's tokens.
func TokenKey(ctx context.Context, s *store.Store) ([]byte, error) {
	return s.Secret(ctx, "tokens", func() ([]byte, error) {
		key := make([]byte, 32)
		_, err := rand.Read(key)
		return key, err
	})
}

// Directory returns the gateway's directory, through which it can also be changed.
func (g *Gateway) Directory() *directorylog.Log { return g.directory }

// Tokens returns what issues and verifies the gateway's tokens.
func (g *Gateway) Tokens() *edge.Tokens { return g.tokens }

func (g *Gateway) background(tasks ...func(context.Context) error) {
	g.tasks = append(g.tasks, tasks...)
}

// Serve answers on a listener until ctx ends, and then lets the requests under way finish.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	// Requests need the tasks to the last, so neither ends with ctx.
	working, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	group, working := errgroup.WithContext(working)
	for _, task := range g.tasks {
		group.Go(func() error {
			if err := task(working); working.Err() == nil {
				return err
			}
			return nil
		})
	}

	server := &http.Server{
		Handler:           g.handler,
		Protocols:         new(http.Protocols),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute, // It bounds the sending of a body, and not a long poll.
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(g.config.Log.Handler(), slog.LevelWarn),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true) // For gRPC.
	serve := server.Serve
	if g.config.TLS != nil {
		server.Protocols.SetHTTP2(true)
		server.TLSConfig = g.config.TLS.Clone()
		serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	group.Go(func() error {
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})

	select {
	case <-ctx.Done():
	case <-working.Done():
	}
	close(g.stopping)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
	stopWork()
	return group.Wait()
}
