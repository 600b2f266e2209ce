package peers

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5"

	"github.com/baton/baton/bench/tender"
)

type dbosEngine struct {
	Setting
	server
	market *tender.Market
	root   dbos.Context
}

// DBOS starts PostgreSQL, and runs the library in this process.
func DBOS(m *tender.Market, s Setting) (tender.Engine, error) {
	e := &dbosEngine{Setting: s, market: m}
	if err := e.startPostgres(m.Context); err != nil {
		return nil, err
	}
	if err := e.launch(m.Context); err != nil {
		e.end()
		return nil, err
	}
	return e, nil
}

func (e *dbosEngine) startPostgres(ctx context.Context) error {
	postgres, err := e.conda(ctx, "postgresql", "18.6", "postgres")
	if err != nil {
		return err
	}
	// PostgreSQL refuses to run as root.
	const nobody = 65534
	var as *syscall.SysProcAttr
	if os.Geteuid() == 0 {
		as = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		if err := os.Chown(e.Dir, nobody, nobody); err != nil {
			return err
		}
	}
	data := filepath.Join(e.Dir, "data")
	create := exec.CommandContext(ctx, filepath.Join(filepath.Dir(postgres), "initdb"), "-D", data, "-U", "bench", "-A", "trust", "-E", "UTF8", "--locale", "C")
	create.Dir, create.SysProcAttr = e.Dir, as
	if output, err := create.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	run := exec.CommandContext(ctx, postgres, "-D", data, "-k", e.Dir, "-c", "listen_addresses=",
		"-c", "fsync=on", "-c", "synchronous_commit=on", "-c", "shared_buffers=512MB", "-c", "max_wal_size=4GB")
	run.SysProcAttr = as
	e.server, err = e.serve(run, syscall.SIGINT)
	return err
}

func (e *dbosEngine) launch(ctx context.Context) error {
	address := "host=" + e.Dir + " user=bench dbname=postgres sslmode=disable"
	err := e.Await(ctx, func() error {
		connection, err := pgx.Connect(ctx, address)
		if err != nil {
			return err
		}
		return connection.Close(ctx)
	})
	if err != nil {
		return err
	}
	e.root, err = dbos.NewContext(ctx, dbos.Config{
		AppName: "tender", DatabaseURL: address + " pool_max_conns=20",
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		return err
	}
	dbos.RegisterWorkflow(e.root, e.run)
	return dbos.Launch(e.root)
}

// run has no timer: its deadline is the durable timeout of each Recv.
func (e *dbosEngine) run(ctx dbos.Context, r tender.Request) (tender.Quote, error) {
	err := e.fanOut(ctx, "request", tender.Suppliers, func(to string) {
		e.market.Ask(to, r.ID, func(q tender.Quote) error { return dbos.Send(e.root, q.ID, q, "quote") })
	})
	if err != nil {
		return tender.Quote{}, err
	}
	var quotes []tender.Quote
	for range tender.Suppliers {
		quote, err := dbos.Recv[tender.Quote](ctx, "quote", time.Until(r.Deadline))
		if err != nil {
			return tender.Quote{}, err
		}
		quotes = append(quotes, quote)
	}
	won := tender.Lowest(quotes)
	return won, e.fanOut(ctx, "award", []string{tender.Buyer, won.Supplier}, func(to string) { e.market.Award(to, won) })
}

func (e *dbosEngine) fanOut(ctx dbos.Context, name string, recipients []string, effect func(to string)) error {
	for _, step := range e.steps(recipients...) {
		_, err := dbos.RunAsStep(ctx, func(context.Context) (bool, error) {
			for _, to := range step {
				effect(to)
			}
			return true, nil
		}, dbos.WithStepName(name))
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *dbosEngine) Open(_ context.Context, r tender.Request) (func() (tender.Quote, error), error) {
	handle, err := dbos.RunWorkflow(e.root, e.run, r, dbos.WithWorkflowID(r.ID))
	return func() (tender.Quote, error) { return handle.GetResult() }, err
}

func (e *dbosEngine) Close() error {
	defer e.end()
	return dbos.Shutdown(e.root, patience)
}
