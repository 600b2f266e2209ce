package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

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
