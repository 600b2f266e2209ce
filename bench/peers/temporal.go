package peers

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/baton/baton/bench/process"
	"github.com/baton/baton/bench/tender"
)

type temporalEngine struct {
	Setting
	server
	market *tender.Market
	client client.Client
	worker worker.Worker
}

// temporalSettings take away rate limits and needless hops.
var temporalSettings = []string{
	"frontend.enableServerVersionCheck=false", "system.enableEagerWorkflowStart=true",
	"matching.numTaskqueueReadPartitions=1", "matching.numTaskqueueWritePartitions=1",
	"frontend.rps=1000000", "frontend.namespaceRPS=1000000", "history.rps=1000000", "matching.rps=1000000",
	"frontend.persistenceMaxQPS=1000000", "history.persistenceMaxQPS=1000000", "matching.persistenceMaxQPS=1000000",
}

// Temporal starts the development server on SQLite, which is not its production set-up, and a worker in this process.
func Temporal(m *tender.Market, s Setting) (tender.Engine, error) {
	program, err := s.conda(m.Context, "temporalio-cli", "1.7.0", "temporal")
	if err != nil {
		return nil, err
	}
	ports, err := process.FreePorts(m.Context, 1)
	if err != nil {
		return nil, err
	}
	args := []string{
		"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", ports[0], "--log-level", "error",
		"--db-filename", filepath.Join(s.Dir, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL",
	}
	for _, setting := range temporalSettings {
		args = append(args, "--dynamic-config-value="+setting)
	}
	e := &temporalEngine{Setting: s, market: m}
	if e.server, err = s.serve(exec.CommandContext(m.Context, program, args...), syscall.SIGKILL, "TEMPORAL_VERSION_CHECK_DISABLED=1"); err != nil {
		return nil, err
	}
	if err := e.connect(m.Context, "127.0.0.1:"+ports[0]); err != nil {
		e.end()
		return nil, err
	}
	return e, nil
}

func (e *temporalEngine) connect(ctx context.Context, address string) error {
	logger := log.NewStructuredLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	err := e.Await(ctx, func() (err error) {
		e.client, err = client.DialContext(ctx, client.Options{HostPort: address, Logger: logger})
		return err
	})
	if err != nil {
		return err
	}
	e.worker = worker.New(e.client, "tender", worker.Options{MaxConcurrentWorkflowTaskPollers: 8, LocalActivityWorkerOnly: true})
	e.worker.RegisterWorkflowWithOptions(e.run, workflow.RegisterOptions{Name: "Tender"})
	return e.worker.Start()
}

func (e *temporalEngine) run(ctx workflow.Context, r tender.Request) (tender.Quote, error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: patience})
	timing, cancelTimer := workflow.WithCancel(ctx)
	deadline := workflow.NewTimer(timing, r.Deadline.Sub(workflow.Now(ctx)))
	if err := e.fanOut(ctx, tender.Suppliers, e.ask, r); err != nil {
		return tender.Quote{}, err
	}
	var quotes []tender.Quote
	var late bool
	selector := workflow.NewSelector(ctx)
	selector.AddFuture(deadline, func(workflow.Future) { late = true })
	selector.AddReceive(workflow.GetSignalChannel(ctx, "quote"), func(c workflow.ReceiveChannel, _ bool) {
		var quote tender.Quote
		c.Receive(ctx, &quote)
		quotes = append(quotes, quote)
	})
	for len(quotes) < len(tender.Suppliers) {
		if selector.Select(ctx); late {
			return tender.Quote{}, errors.New("the deadline has passed")
		}
	}
	cancelTimer()
	won := tender.Lowest(quotes)
	return won, e.fanOut(ctx, []string{tender.Buyer, won.Supplier}, e.award, won)
}

func (e *temporalEngine) ask(_ context.Context, recipients []string, r tender.Request) error {
	for _, to := range recipients {
		e.market.Ask(to, r.ID, func(q tender.Quote) error { return e.client.SignalWorkflow(e.market.Context, q.ID, "", "quote", q) })
	}
	return nil
}

func (e *temporalEngine) award(_ context.Context, recipients []string, won tender.Quote) error {
	for _, to := range recipients {
		e.market.Award(to, won)
	}
	return nil
}

func (e *temporalEngine) fanOut(ctx workflow.Context, recipients []string, activity, argument any) error {
	var running []workflow.Future
	for _, step := range e.steps(recipients...) {
		running = append(running, workflow.ExecuteLocalActivity(ctx, activity, step, argument))
	}
	for _, step := range running {
		if err := step.Get(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

func (e *temporalEngine) Open(ctx context.Context, r tender.Request) (func() (tender.Quote, error), error) {
	run, err := e.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: r.ID, TaskQueue: "tender", EnableEagerStart: true}, "Tender", r)
	return func() (won tender.Quote, err error) {
		err = run.Get(ctx, &won)
		return won, err
	}, err
}

func (e *temporalEngine) Close() error {
	e.worker.Stop()
	worker.PurgeStickyWorkflowCache() // The next round uses the same ids.
	e.client.Close()
	e.end()
	return nil
}
