package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/node"
)

type serverCommands struct {
	Up    upCommand    `cmd:"" group:"Running Baton" help:"Run everything in one durable process, with a project applied."`
	Serve serveCommand `cmd:"" group:"Running Baton" help:"Run one service against a NATS cluster."`
	Apply applyCommand `cmd:"" group:"Running Baton" help:"Deploy a project's rules, services and users to a running Baton."`
	Token tokenCommand `cmd:"" group:"Running Baton" help:"Print a token for a service, a user, a device gateway or the operator."`
}

type serveCommand struct {
	Service string `arg:"" enum:"gateway,rule-broker,worklist,delegation,ranking,context-collector" help:"One of ${enum}."`
	natsFlags
	Replicas int    `group:"Storage" env:"BATON_REPLICAS" placeholder:"N" help:"Servers that hold each stream of a new store: 1, or 3 on a cluster."`
	Scratch  string `group:"Storage" env:"BATON_SCRATCH" placeholder:"DIR" help:"Where the gateway keeps indexes between starts. It can rebuild them."`
	serverFlags
}

func (c *serveCommand) Run(ctx context.Context) error {
	if c.NATS == "" {
		return errors.New("serve needs --nats URL, or BATON_NATS; `baton up` runs with no NATS server")
	}
	options, err := c.options(c.store())
	if err != nil {
		return err
	}
	options.Only, options.Store.Replicas, options.Gateway.Scratch = c.Service, c.Replicas, c.Scratch
	return runNode(ctx, options, func(_ context.Context, n *node.Node) {
		if n.URL != "" {
			printDeviceAddresses(n)
			fmt.Println("The gateway is ready at", n.URL)
		} else {
			fmt.Println(c.Service, "is running")
		}
	})
}

// runNode runs a node until a signal comes or a service fails. The context given to started ends then too.
func runNode(ctx context.Context, options node.Options, started func(context.Context, *node.Node)) error {
	n, err := node.Start(ctx, options)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-n.Failed():
			stop()
		case <-ctx.Done():
		}
	}()
	started(ctx, n)
	<-ctx.Done()
	return n.Close()
}

func printDeviceAddresses(n *node.Node) {
	nats, mqtt := n.Gateway.DeviceAddresses()
	if nats != "" {
		fmt.Println("NATS devices connect to", nats)
	}
	if mqtt != "" {
		fmt.Println("MQTT devices connect to", mqtt)
	}
}
