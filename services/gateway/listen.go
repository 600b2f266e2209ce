package gateway

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/services/gateway/edge"
	"github.com/baton/baton/services/gateway/listener"
	"github.com/baton/baton/services/gateway/partners"
)

// listen opens the ports for NATS and MQTT clients, if they were asked for.
func (g *Gateway) listen() error {
	c := g.config
	if c.NATSListen == "" && c.MQTTListen == "" {
		return nil
	}
	served := partners.New(partners.Config{
		Directory: g.directory.View, Shares: g.shares, Publisher: g.publisher, Inboxes: g.inboxes, MaxMessage: c.Limits.Request, Log: c.Log,
	})
	l, err := listener.Start(listener.Config{
		NATS: c.NATSListen, MQTT: c.MQTTListen, TLS: c.TLS, MaxMessage: c.Limits.Request,
		Authenticate: g.authenticateClient, Partners: served.Handle, Log: c.Log,
		IsFlooding: func(ctx context.Context, address string, refused error) bool {
			return errors.Is(g.router.Anonymous.Screen(ctx, address, refused), edge.ErrTooManyAnonymous)
		},
	})
	if err != nil {
		return err
	}
	g.natsAddress, g.mqttAddress = l.Addresses()
	g.background(
		func(ctx context.Context) error { return served.Run(ctx, g.stopping) },
		func(ctx context.Context) error {
			defer l.Close()
			return g.devices.Listen(ctx, l)
		})
	return nil
}

// DeviceAddresses returns where NATS and MQTT clients connect. That of a protocol which is off is empty.
func (g *Gateway) DeviceAddresses() (nats, mqtt string) { return g.natsAddress, g.mqttAddress }

func (g *Gateway) authenticateClient(ctx context.Context, token string) (listener.Client, error) {
	caller, err := g.tokens.Verify(ctx, token)
	switch {
	case err != nil:
	case caller.Kind == edge.Operator || caller.Activity != "":
		err = refusal.New(refusal.Forbidden, "this needs the token of a service, a user or a gateway, which that of %q is not", caller.Name)
	case caller.Kind == edge.Service:
		err = partners.Check(g.directory.View, caller.Name)
	}
	return listener.Client{
		Name: caller.Name, Partner: caller.Kind == edge.Service, Device: caller.Device, Expires: caller.Expires,
		Check: func() error { return g.tokens.Recheck(caller) },
	}, err
}
