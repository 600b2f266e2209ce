package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/domain/incident"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// bulkFlags belong to the commands that act on one thing by its id, or on many.
type bulkFlags struct {
	All     bool    `help:"Every one. A filter implies it, for those that pass."`
	Confirm *uint64 `placeholder:"N" help:"How many you expect. With any other count, nothing is done. Without it, a terminal asks."`
}

// many reports whether the command is for more than an id.
func (f bulkFlags) many(id string, filter proto.Message) (bool, error) {
	many := f.All || proto.Size(filter) > 0
	switch {
	case id == "" && !many:
		return false, errors.New("give an id, a filter or --all")
	case id != "" && (many || f.Confirm != nil):
		return false, errors.New("an id goes with no filter, --all or --confirm")
	}
	return many, nil
}

// confirmCount has the operator repeat a count. The command then acts on those that were counted, and on no later ones.
func (f bulkFlags) confirmCount(ctx context.Context, verb string, count int, noun string) error {
	what := counted(uint64(count), noun)
	if f.Confirm != nil {
		if *f.Confirm != uint64(count) {
			return fmt.Errorf("this would %s %s, and not %d, so nothing was done", verb, what, *f.Confirm)
		}
		return nil
	}
	if count == 0 {
		return nil
	}
	if input, err := os.Stdin.Stat(); err == nil && input.Mode()&os.ModeCharDevice != 0 {
		fmt.Fprintf(os.Stderr, "To %s %s, type %d: ", verb, what, count)
		typed := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
			typed <- line
		}()
		select {
		case line := <-typed:
			if strings.TrimSpace(line) == strconv.Itoa(count) {
				return nil
			}
		case <-ctx.Done():
		}
		fmt.Fprintln(os.Stderr)
	}
	return fmt.Errorf("nothing was done; to %s %s, add --confirm %d", verb, what, count)
}

// incidentFlags choose incidents.
type incidentFlags struct {
	Service string `group:"Filter" placeholder:"NAME" help:"Only those of this hosted service."`
	Version uint32 `group:"Filter" placeholder:"N" help:"Only those that failed on this version of the rules."`
	At      string `group:"Filter" placeholder:"FILE[:LINE]" help:"Only those that failed there."`
	Cause   string `group:"Filter" placeholder:"TEXT" help:"Only those whose error has these words."`
}

func (f incidentFlags) filter() (*batonv1.IncidentFilter, error) {
	filter := &batonv1.IncidentFilter{Service: f.Service, Version: f.Version, Text: f.Cause}
	if strings.Contains(f.Cause, "…") {
		filter.Text, filter.Cause = "", f.Cause // It was copied from a group.
	}
	// A column may follow the line, as when the place was copied from a list.
	parts := strings.Split(f.At, ":")
	if filter.Path = parts[0]; len(parts) > 1 {
		line, err := strconv.ParseUint(parts[1], 10, 32)
		if err != nil || line == 0 {
			return nil, fmt.Errorf("--at is a file and perhaps a line, such as orders.evie:12, and not %q", f.At)
		}
		filter.Line = uint32(line)
	}
	return filter, nil
}

func gatherIncidents(ctx context.Context, operations batonv1connect.OperationsServiceClient, filter *batonv1.IncidentFilter, most int) ([]*batonv1.Incident, error) {
	return paging.Gather(most, func(after string) ([]*batonv1.Incident, string, error) {
		page, err := operations.ListIncidents(ctx, &batonv1.ListIncidentsRequest{Filter: filter, After: after, Limit: paging.Largest})
		return page.GetIncidents(), page.GetNext(), err
	})
}

func printGroups(groups []*batonv1.IncidentGroup) {
	rows := newTable("INCIDENTS", "SINCE", "SERVICE", "VERSION", "AT", "CAUSE")
	for _, g := range groups {
		f := g.GetFilter()
		rows.add(fmt.Sprint(g.GetCount()), timeCell(g.GetOldest().GetOpened()), f.GetService(), fmt.Sprint(f.GetVersion()),
			fmt.Sprintf("%s:%d", f.GetPath(), f.GetLine()), f.GetCause())
	}
	rows.print("No incidents.")
}

// resolveMany goes oldest first, so that events which waited are taken in the order that they came.
func (c *resolveCommand) resolveMany(ctx context.Context, operations batonv1connect.OperationsServiceClient, verb string, filter *batonv1.IncidentFilter) error {
	open, err := gatherIncidents(ctx, operations, filter, 0)
	if err != nil {
		return err
	}
	slices.SortFunc(open, incident.ByAge)
	ids, groups := make([]string, len(open)), incident.Groups{}
	for i, one := range open {
		ids[i] = one.GetId()
		groups.Add(one, 1)
	}
	if !c.JSON {
		printGroups(groups.Largest())
	}
	if err := c.confirmCount(ctx, verb, len(ids), "incident"); err != nil {
		return err
	}
	total := &batonv1.ResolveIncidentsResponse{}
	for page := range slices.Chunk(ids, paging.Largest) {
		done, err := operations.ResolveIncidents(ctx, &batonv1.ResolveIncidentsRequest{Ids: page, Action: resolutions[verb]})
		if err != nil {
			fmt.Fprintf(os.Stderr, "baton: at least %d of %d were resolved before this\n", total.Resolved, len(ids))
			return err
		}
		total.Resolved, total.FailedAgain = total.Resolved+done.GetResolved(), total.FailedAgain+done.GetFailedAgain()
	}
	switch {
	case c.JSON:
		err = printJSON(total)
	case total.FailedAgain > 0:
		fmt.Printf("%d of %s failed again. `baton incidents --group` shows where.\n", total.FailedAgain, counted(uint64(total.Resolved), "incident"))
		fmt.Println("An instance stays on its version of the rules. If the fault is in them, mend it, run `baton apply --migrate`, and retry.")
	default:
		fmt.Printf("Resolved %s.\n", counted(uint64(total.Resolved), "incident"))
	}
	if err == nil && total.FailedAgain > 0 {
		return exitStatus(1)
	}
	return err
}

func (c *cancelInstanceCommand) cancelMany(ctx context.Context, rpc *connect.Client, filter *batonv1.Filter) error {
	operations := batonv1connect.NewOperationsServiceClient(rpc)
	ids, err := liveInstances(ctx, rpc, filter)
	if err != nil {
		return err
	}
	if err := c.confirmCount(ctx, "cancel", len(ids), "instance"); err != nil {
		return err
	}
	total := &batonv1.CancelInstancesResponse{}
	for page := range slices.Chunk(ids, paging.Largest) {
		done, err := operations.CancelInstances(ctx, &batonv1.CancelInstancesRequest{Ids: page})
		if err != nil {
			fmt.Fprintf(os.Stderr, "baton: at least %d of %d were cancelled before this\n", total.Cancelled, len(ids))
			return err
		}
		total.Cancelled += done.GetCancelled()
	}
	if c.JSON {
		return printJSON(total)
	}
	fmt.Printf("Cancelled %s.\n", counted(uint64(total.Cancelled), "instance"))
	return nil
}

// liveInstances returns the ids of those that pass a filter. It asks the history service only if it must.
func liveInstances(ctx context.Context, rpc *connect.Client, filter *batonv1.Filter) ([]string, error) {
	if proto.Equal(filter, &batonv1.Filter{Service: filter.GetService(), Version: filter.GetVersion()}) {
		return paging.Gather(0, func(after string) (ids []string, next string, err error) {
			request := &batonv1.ListInstancesRequest{Service: filter.GetService(), After: after, Limit: paging.Largest}
			page, err := batonv1connect.NewOperationsServiceClient(rpc).ListInstances(ctx, request)
			for _, instance := range page.GetInstances() {
				if filter.GetVersion() == 0 || filter.GetVersion() == instance.GetVersion() {
					ids = append(ids, instance.GetId())
				}
			}
			return ids, page.GetNext(), err
		})
	}
	if len(filter.States) == 0 {
		filter.States = []string{"running"}
	}
	found, err := gatherFound(0, func(after string, limit uint32) (*batonv1.SearchInstancesResponse, error) {
		return batonv1connect.NewSearchServiceClient(rpc).SearchInstances(ctx, &batonv1.SearchInstancesRequest{Filter: filter, After: after, Limit: limit})
	}, (*batonv1.SearchInstancesResponse).GetInstances)
	var ids []string
	for _, instance := range found {
		if instance.GetEnded() == nil {
			ids = append(ids, instance.GetId())
		}
	}
	return ids, err
}
