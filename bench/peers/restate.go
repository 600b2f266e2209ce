package peers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	restate "github.com/restatedev/sdk-go"
	endpoint "github.com/restatedev/sdk-go/server"

	"github.com/baton/baton/bench/process"
	"github.com/baton/baton/bench/tender"
)

const restateVersion = "1.8.1"

type restateEngine struct {
	Setting
	server
	market   *tender.Market
	ingress  string
	client   *http.Client
	endpoint *http.Server
}

// Restate starts a server, and serves it the workflow from this process.
func Restate(m *tender.Market, s Setting) (tender.Engine, error) {
	ctx, dir := m.Context, filepath.Join(s.Cache, "restate-"+restateVersion)
	// Without its scripts, the package sends no analytics.
	program, err := install(filepath.Join(dir, "node_modules/@restatedev/restate-server-*/bin/restate-server"),
		exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", dir, "@restatedev/restate-server@"+restateVersion))
	if err != nil {
		return nil, err
	}
	ports, err := process.FreePorts(ctx, 3)
	if err != nil {
		return nil, err
	}
	admin := "127.0.0.1:" + ports[1]
	e := &restateEngine{
		Setting: s, market: m, ingress: "127.0.0.1:" + ports[0],
		client: &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 4096}},
	}
	e.server, err = s.serve(exec.CommandContext(ctx, program, "--no-logo", "--log-filter", "warn", "--base-dir", filepath.Join(s.Dir, "data"),
		"--listen-mode", "tcp", "--bind-ip", "127.0.0.1", "--bind-port", ports[2], "--advertised-host", "127.0.0.1"),
		syscall.SIGKILL, "AWS_EC2_METADATA_DISABLED=true", "RESTATE_DISABLE_TELEMETRY=true", "RESTATE_DEFAULT_NUM_PARTITIONS=1",
		"RESTATE_INGRESS__BIND_ADDRESS="+e.ingress, "RESTATE_ADMIN__BIND_ADDRESS="+admin)
	if err != nil {
		return nil, err
	}
	if err := e.register(ctx, admin); err != nil {
		e.end()
		return nil, err
	}
	return e, nil
}

func (e *restateEngine) register(ctx context.Context, admin string) error {
	workflow := restate.NewWorkflow("Tender", restate.WithJournalRetention(0)).
		Handler("Run", restate.NewWorkflowHandler(e.run)).
		Handler("Ready", restate.NewWorkflowSharedHandler(func(restate.WorkflowSharedContext, bool) (bool, error) { return true, nil }))
	quiet := slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})
	handler, err := endpoint.NewRestate().WithLogger(quiet, true).Bind(workflow).Handler()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	e.endpoint = &http.Server{Handler: handler, Protocols: new(http.Protocols), ReadHeaderTimeout: patience}
	e.endpoint.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = e.endpoint.Serve(listener) }() // If it fails, tenders are stuck.
	return e.Await(ctx, func() error {
		if err := e.call(ctx, http.MethodPost, admin+"/deployments", map[string]string{"uri": "http://" + listener.Addr().String()}, nil); err != nil {
			return err
		}
		return e.call(ctx, http.MethodPost, e.ingress+"/Tender/probe/Ready", true, nil)
	})
}

// run takes quotes by a reply token sent with the request, which is faster than by the tender's id.
// It abandons its timer, since the SDK cannot cancel one.
func (e *restateEngine) run(ctx restate.WorkflowContext, r tender.Request) (tender.Quote, error) {
	deadline := restate.After(ctx, time.Until(r.Deadline))
	var awaited []restate.AwakeableFuture[tender.Quote]
	replyTo := map[string]string{}
	for _, supplier := range tender.Suppliers {
		reply := restate.Awakeable[tender.Quote](ctx)
		awaited, replyTo[supplier] = append(awaited, reply), e.ingress+"/restate/awakeables/"+reply.Id()+"/resolve"
	}
	err := e.fanOut(ctx, tender.Suppliers, func(to string) {
		e.market.Ask(to, r.ID, func(q tender.Quote) error { return e.call(e.market.Context, http.MethodPost, replyTo[to], q, nil) })
	})
	if err != nil {
		return tender.Quote{}, err
	}
	var quotes []tender.Quote
	for _, reply := range awaited {
		if first, err := restate.WaitFirst(ctx, reply, deadline); err != nil {
			return tender.Quote{}, err
		} else if first == deadline {
			return tender.Quote{}, restate.TerminalErrorf("the deadline has passed")
		}
		quote, err := reply.Result()
		if err != nil {
			return tender.Quote{}, err
		}
		quotes = append(quotes, quote)
	}
	won := tender.Lowest(quotes)
	return won, e.fanOut(ctx, []string{tender.Buyer, won.Supplier}, func(to string) { e.market.Award(to, won) })
}

func (e *restateEngine) fanOut(ctx restate.Context, recipients []string, effect func(to string)) error {
	var running []restate.RunAsyncFuture[bool]
	for _, step := range e.steps(recipients...) {
		running = append(running, restate.RunAsync(ctx, func(restate.RunContext) (bool, error) {
			for _, to := range step {
				effect(to)
			}
			return true, nil
		}))
	}
	for _, step := range running {
		if _, err := step.Result(); err != nil {
			return err
		}
	}
	return nil
}

func (e *restateEngine) Open(ctx context.Context, r tender.Request) (func() (tender.Quote, error), error) {
	return func() (won tender.Quote, err error) {
		err = e.call(ctx, http.MethodGet, e.ingress+"/restate/workflow/Tender/"+r.ID+"/attach", nil, &won)
		return won, err
	}, e.call(ctx, http.MethodPost, e.ingress+"/Tender/"+r.ID+"/Run/send", r, nil)
}

func (e *restateEngine) call(ctx context.Context, method, address string, in, out any) (err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if in != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := e.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s: %s: %s", address, response.Status, body)
	}
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(body, out)
}

func (e *restateEngine) Close() error {
	e.end()
	e.client.CloseIdleConnections()
	return e.endpoint.Close()
}
