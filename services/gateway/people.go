package gateway

import (
	"context"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/refusal"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
	"github.com/baton/baton/services/gateway/devices"
	"github.com/baton/baton/services/gateway/edge"
	"github.com/baton/baton/services/gateway/files"
	"github.com/baton/baton/services/gateway/history"
	"github.com/baton/baton/services/gateway/listener"
	"github.com/baton/baton/services/gateway/work"
)

// mountPeople adds all that serves people and their devices: work, heartbeats, files and history.
func (g *Gateway) mountPeople(ctx context.Context) error {
	c := g.config
	index, err := g.openHistory()
	if err != nil {
		return err
	}
	batonv1connect.RegisterHistoryServiceHandler(g.router.RPC, history.Service{Index: index, Directory: g.directory.View})

	if g.files, err = files.Open(ctx, c.Store, index, g.pressure, c.Limits.File, c.Log); err != nil {
		return err
	}
	g.files.Mount(g.router)
	g.work = &work.Work{
		Store: c.Store, Directory: g.directory.View, Tokens: g.tokens, Pressure: g.pressure, Files: g.files, History: index, Closing: g.stopping,
	}
	g.work.Mount(g.router)

	heard := devices.New(c.Store, g.directory, g.shares, c.Limits, c.Log)
	heard.Mount(g.router)
	g.background(g.files.Run, func(ctx context.Context) error { return heard.Beacon(ctx, g.stopping) })
	return g.listenForDevices(heard)
}

func (g *Gateway) openHistory() (index *history.Index, err error) {
	dir := filepath.Join(g.config.Scratch, "history")
	if g.config.Scratch == "" {
		if dir, err = os.MkdirTemp("", "baton-history-"); err != nil {
			return nil, err
		}
	}
	g.background(func(ctx context.Context) error {
		if g.config.Scratch == "" {
			defer os.RemoveAll(dir)
		}
		return index.Run(ctx)
	})
	return history.Open(g.store, dir, g.config.Log)
}

// listenForDevices opens the ports for NATS and MQTT clients, if they were asked for.
func (g *Gateway) listenForDevices(heard *devices.Devices) error {
	c := g.config
	if c.NATSListen == "" && c.MQTTListen == "" {
		return nil
	}
	l, err := listener.Start(listener.Config{
		NATS: c.NATSListen, MQTT: c.MQTTListen, TLS: c.TLS, MaxMessage: c.Limits.Request, Authenticate: g.authenticateDevice, Log: c.Log,
	})
	if err != nil {
		return err
	}
	g.natsAddress, g.mqttAddress = l.Addresses()
	g.background(func(ctx context.Context) error {
		defer l.Close()
		return heard.Listen(ctx, l)
	})
	return nil
}

// DeviceAddresses returns where NATS and MQTT clients connect. That of a protocol which is off is empty.
func (g *Gateway) DeviceAddresses() (nats, mqtt string) { return g.natsAddress, g.mqttAddress }

func (g *Gateway) authenticateDevice(ctx context.Context, token string) (listener.Client, error) {
	caller, err := g.tokens.Verify(ctx, token)
	if err == nil && (caller.Kind&(edge.User|edge.DeviceGateway) == 0 || caller.Activity != "") {
		err = refusal.New(refusal.Forbidden, "this needs the token of a user or a gateway, which that of %q is not", caller.Name)
	}
	return listener.Client{Name: caller.Name, Check: func() error { return g.tokens.Recheck(caller) }}, err
}
