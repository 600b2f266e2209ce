package main

import (
	"context"
	"fmt"
	"strconv"

	"connectrpc.com/connect/v2"
	"github.com/alecthomas/kong"

	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

type incidentsCommand struct {
	List   listIncidentsCommand `cmd:"" default:"withargs" help:"List the open incidents."`
	Retry  resolveCommand       `cmd:"" help:"Run the failed step again."`
	Skip   resolveCommand       `cmd:"" help:"Go on without the failed event or timer."`
	Cancel resolveCommand       `cmd:"" help:"End the instance and abort its activities."`
}

type listIncidentsCommand struct {
	Limit int `placeholder:"N" help:"Stop after this many."`
	clientFlags
}

func (c *listIncidentsCommand) Run(ctx context.Context) error {
	return c.withRPC(func(rpc *connect.Client) error {
		incidents, err := allPages(c.Limit, (*batonv1.Incident).GetId, func(after string) ([]*batonv1.Incident, error) {
			page, err := batonv1connect.NewOperationsServiceClient(rpc).ListIncidents(ctx, &batonv1.ListIncidentsRequest{After: after})
			return page.GetIncidents(), err
		})
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(&batonv1.ListIncidentsResponse{Incidents: incidents})
		}
		printIncidents(incidents...)
		return nil
	})
}

func printIncidents(incidents ...*batonv1.Incident) {
	rows := newTable("ID", "OPENED", "SERVICE", "INSTANCE", "HANDLING", "QUEUED", "ERROR")
	for _, i := range incidents {
		rows.add(i.GetId(), timeCell(i.GetOpened()), i.GetService(), i.GetInstance(), i.GetTrigger(),
			strconv.Itoa(int(i.GetQueued())), positionCell(i.GetPosition())+": "+i.GetMessage())
	}
	rows.print("No incidents.")
}

type resolveCommand struct {
	ID string `arg:"" help:"The incident."`
	clientFlags
}

var resolutions = map[string]batonv1.ResolveIncidentRequest_Action{
	"retry":  batonv1.ResolveIncidentRequest_ACTION_RETRY,
	"skip":   batonv1.ResolveIncidentRequest_ACTION_SKIP,
	"cancel": batonv1.ResolveIncidentRequest_ACTION_CANCEL,
}

func (c *resolveCommand) Run(ctx context.Context, parsed *kong.Context) error {
	return c.withRPC(func(rpc *connect.Client) error {
		request := &batonv1.ResolveIncidentRequest{Id: c.ID, Action: resolutions[parsed.Selected().Name]}
		outcome, err := batonv1connect.NewOperationsServiceClient(rpc).ResolveIncident(ctx, request)
		switch {
		case err != nil:
			return err
		case c.JSON:
			err = printJSON(outcome)
		case outcome.GetNext() == nil:
			fmt.Println("Resolved", c.ID)
		default:
			fmt.Println("The instance failed again:")
			printIncidents(outcome.GetNext())
			if next := outcome.GetNext(); next.GetInstance() != "" {
				fmt.Printf("It stays on version %d of the rules, whatever has been deployed since. If the fault is in them, skip the step or cancel the instance.\n", next.GetVersion())
			}
		}
		if err == nil && outcome.GetNext() != nil {
			return exitStatus(1)
		}
		return err
	})
}
