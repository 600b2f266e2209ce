package gateway

import (
	"context"
	"os"
	"path/filepath"

	"github.com/baton/baton/proto/baton/v1/batonv1connect"
	"github.com/baton/baton/services/gateway/devices"
	"github.com/baton/baton/services/gateway/files"
	"github.com/baton/baton/services/gateway/history"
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
	g.devices = heard
	return nil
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
