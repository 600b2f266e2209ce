package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"connectrpc.com/connect/v2"

	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

type operatorCommands struct {
	Instances  instancesCommand  `cmd:"" group:"Operators" help:"List the live process instances, or show one."`
	Incidents  incidentsCommand  `cmd:"" group:"Operators" help:"List the open incidents, or retry, skip or cancel one."`
	Services   servicesCommand   `cmd:"" group:"Operators" help:"List, register or deregister service instances."`
	Deliveries deliveriesCommand `cmd:"" group:"Operators" help:"Show how webhooks fare, and list, resend or discard parked events."`
	Revoke     revokeCommand     `cmd:"" group:"Operators" help:"End one token, or all of a name's, on every gateway."`
	Audit      auditCommand      `cmd:"" group:"Operators" help:"List what operators have done, newest first."`
	Backup     backupCommand     `cmd:"" group:"Operators" help:"Copy the whole store into one file, while Baton runs."`
	Restore    restoreCommand    `cmd:"" group:"Operators" help:"Make a new store out of a backup."`
}

type instancesCommand struct {
	ID      string `arg:"" optional:"" help:"Show this instance's variables, and what it waits for."`
	Service string `placeholder:"NAME" help:"Only those of this hosted service."`
	Key     string `placeholder:"REF" help:"Only those started by this ref, or waiting under this correlation."`
	Limit   int    `placeholder:"N" help:"Stop after this many."`
	Count   bool   `help:"Only count them, for each service."`
	clientFlags
}

func (c *instancesCommand) Run(ctx context.Context) error {
	return c.withRPC(func(rpc *connect.Client) error {
		operations := batonv1connect.NewOperationsServiceClient(rpc)
		switch {
		case c.ID != "":
			return c.show(ctx, operations)
		case c.Count:
			return c.count(ctx, operations)
		}
		return c.list(ctx, operations)
	})
}

func (c *instancesCommand) list(ctx context.Context, operations batonv1connect.OperationsServiceClient) error {
	instances, err := allPages(c.Limit, (*batonv1.Instance).GetId, func(after string) ([]*batonv1.Instance, error) {
		page, err := operations.ListInstances(ctx, &batonv1.ListInstancesRequest{Service: c.Service, Key: c.Key, After: after})
		return page.GetInstances(), err
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(&batonv1.ListInstancesResponse{Instances: instances})
	}
	printInstances(instances...)
	return nil
}

func printInstances(instances ...*batonv1.Instance) {
	rows := newTable("ID", "SERVICE", "VERSION", "STARTED", "REF", "WAITS UNDER", "INCIDENT")
	for _, i := range instances {
		rows.add(i.GetId(), i.GetService(), strconv.Itoa(int(i.GetVersion())), timeCell(i.GetStarted()), i.GetRef(),
			strings.Join(i.GetCorrelations(), ", "), i.GetIncident())
	}
	rows.print("No process instances.")
}

func (c *instancesCommand) count(ctx context.Context, operations batonv1connect.OperationsServiceClient) error {
	counts, err := operations.CountInstances(ctx, &batonv1.CountInstancesRequest{})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(counts)
	}
	rows := newTable("SERVICE", "INSTANCES")
	for _, name := range slices.Sorted(maps.Keys(counts.GetByService())) {
		rows.add(name, strconv.FormatUint(counts.GetByService()[name], 10))
	}
	rows.print("No process instances.")
	return nil
}

func (c *instancesCommand) show(ctx context.Context, operations batonv1connect.OperationsServiceClient) error {
	found, err := operations.GetInstance(ctx, &batonv1.GetInstanceRequest{Id: c.ID})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(found)
	}
	printInstances(found.GetInstance())

	variables := newTable("VARIABLE", "VALUE")
	for _, v := range found.GetVariables() {
		variables.add(v.GetName(), v.GetValue())
	}
	fmt.Println()
	variables.print("No variables.")

	rules := newTable("RULE", "WAITS FOR", "NEXT TIMER")
	for _, r := range found.GetWaiting() {
		rules.add(positionCell(r.GetPosition()), strings.Join(r.GetMessages(), ", "), timeCell(r.GetNextTimer()))
	}
	fmt.Println()
	rules.print("No waiting rules.")

	if activities := found.GetActivities(); len(activities) > 0 {
		fmt.Println("\nOpen activities:", strings.Join(activities, ", "))
	}
	return nil
}

func positionCell(p *batonv1.SourcePosition) string {
	return fmt.Sprintf("%s:%d:%d", p.GetPath(), p.GetLine(), p.GetColumn())
}

// allPages gathers a list that is fetched in the order of its keys, up to a limit if that is above 0.
func allPages[T any](limit int, key func(T) string, fetch func(after string) ([]T, error)) ([]T, error) {
	var all []T
	for after := ""; ; after = key(all[len(all)-1]) {
		page, err := fetch(after)
		if all = append(all, page...); limit > 0 && len(all) >= limit {
			return all[:limit], err
		}
		if err != nil || len(page) == 0 {
			return all, err
		}
	}
}
