package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/baton/baton/internal/paging"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

type usersCommand struct {
	List       listUsersCommand    `cmd:"" default:"withargs" help:"List the users, with their context."`
	Show       showUserCommand     `cmd:"" help:"Show a user's devices and counters."`
	Register   registerUserCommand `cmd:"" help:"Register a user, or replace their settings."`
	Deregister deregisterCommand   `cmd:"" help:"Remove a user. Their tokens stop working, and their work is delegated."`
	Erase      eraseUserCommand    `cmd:"" help:"Forget a user's position, reported places and counters."`
}

func (f clientFlags) withPresence(calls func(batonv1connect.PresenceServiceClient) error) error {
	return f.withRPC(func(rpc *connect.Client) error { return calls(batonv1connect.NewPresenceServiceClient(rpc)) })
}

type listUsersCommand struct {
	Role  string `placeholder:"ROLE" help:"Only those who have this role."`
	Limit int    `placeholder:"N" help:"Stop after this many."`
	clientFlags
}

func (c *listUsersCommand) Run(ctx context.Context) error {
	return c.withPresence(func(service batonv1connect.PresenceServiceClient) error {
		users, err := paging.Gather(c.Limit, func(after string) ([]*batonv1.Presence, string, error) {
			page, err := service.ListPresence(ctx, &batonv1.ListPresenceRequest{Role: c.Role, After: after, Limit: paging.Largest})
			return page.GetPresences(), page.GetNext(), err
		})
		if err != nil {
			return err
		}
		if c.JSON {
			return printListJSON("presences", users)
		}
		printUsers(users...)
		return nil
	})
}

func printUsers(users ...*batonv1.Presence) {
	rows := newTable("NAME", "ROLES", "DUTY", "HOLDS", "LAST HEARD", "BATTERY", "POSITION", "PLACES")
	for _, u := range users {
		duty, holds, position, latest := "off", strconv.Itoa(len(u.Holding)), "", &batonv1.Device{}
		if u.OnDuty {
			duty = "on"
		}
		if u.Capacity > 0 {
			holds += fmt.Sprintf(" of %d", u.Capacity)
		}
		if u.Position != nil {
			position = fmt.Sprintf("%.5f, %.5f", u.Position.Lat, u.Position.Lon)
		}
		if len(u.Devices) > 0 {
			latest = u.Devices[0]
		}
		rows.add(u.User, strings.Join(u.Roles, ", "), duty, holds, heardCell(latest), batteryCell(latest), position, strings.Join(u.Places, ", "))
	}
	rows.print("No users.")
}

func heardCell(d *batonv1.Device) string {
	if d.SignedOff {
		return strings.TrimSpace(timeCell(d.Heard) + " (signed off)")
	}
	return timeCell(d.Heard)
}

func batteryCell(d *batonv1.Device) string {
	if d.Battery == nil {
		return ""
	}
	return fmt.Sprintf("%.0f%%", *d.Battery)
}

type showUserCommand struct {
	Name string `arg:"" help:"The user."`
	clientFlags
}

func (c *showUserCommand) Run(ctx context.Context) error {
	return c.withPresence(func(service batonv1connect.PresenceServiceClient) error {
		found, err := service.GetPresence(ctx, &batonv1.GetPresenceRequest{User: c.Name})
		if err != nil {
			return err
		}
		user := found.Presence
		if c.JSON {
			return printJSON(user)
		}
		printUsers(user)

		devices := newTable("DEVICE", "LAST HEARD", "BATTERY", "FORM FACTOR", "NETWORK")
		for _, d := range user.Devices {
			devices.add(d.Name, heardCell(d), batteryCell(d), d.FormFactor, d.Network)
		}
		fmt.Println()
		devices.print("No device has reported.")

		n := user.Counters
		fmt.Printf("\nIn 30 days: claims %d, taken over %d, connection losses %d, low-battery claims %d, instant shutdowns %d\n",
			n.GetClaims(), n.GetTakenOver(), n.GetConnectionLosses(), n.GetLowBatteryClaims(), n.GetInstantShutdowns())
		if len(user.Holding) > 0 {
			fmt.Println("Holds:", strings.Join(user.Holding, ", "))
		}
		return nil
	})
}

type registerUserCommand struct {
	Name     string   `arg:"" help:"The user."`
	Roles    []string `placeholder:"ROLE" help:"What work they can be given."`
	Places   []string `placeholder:"PLACE" help:"Their symbolic locations."`
	Capacity uint32   `placeholder:"N" help:"The most activities that they hold at once."`
	Devices  []string `placeholder:"NAME" help:"The names by which device gateways report for them."`
	clientFlags
}

func (c *registerUserCommand) Run(ctx context.Context) error {
	user := &batonv1.User{Name: c.Name, Roles: c.Roles, Places: c.Places, Capacity: c.Capacity, Devices: c.Devices}
	return c.changeDirectory(ctx, &batonv1.ChangeDirectoryRequest{Users: []*batonv1.User{user}})
}

type eraseUserCommand struct {
	Name string `arg:"" help:"The user."`
	clientFlags
}

func (c *eraseUserCommand) Run(ctx context.Context) error {
	return c.withPresence(func(service batonv1connect.PresenceServiceClient) error {
		if _, err := service.ErasePresence(ctx, &batonv1.ErasePresenceRequest{User: c.Name}); err != nil {
			return err
		}
		return c.confirm("Erased.")
	})
}
