package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/domain/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

type usersCommand struct {
	List         listUsersCommand    `cmd:"" default:"withargs" help:"List the users, with their context."`
	Show         showUserCommand     `cmd:"" help:"Show a user's duty, shifts, devices and counters."`
	SetUpTracker setUpTrackerCommand `cmd:"" help:"Print a tracking app's settings, with a token that can only send reports."`
	Duty         userDutyCommand     `cmd:"" help:"Put a user on or off duty."`
	Register     registerUserCommand `cmd:"" help:"Register a user, or replace their settings."`
	Import       importUsersCommand  `cmd:"" help:"Register or change users from a CSV or .xlsx file."`
	Deregister   deregisterCommand   `cmd:"" help:"Remove a user. Their tokens stop working, and their work is delegated."`
	Erase        eraseUserCommand    `cmd:"" help:"The same as baton erase --user."`
}

func (f clientFlags) withPresence(calls func(batonv1connect.PresenceServiceClient) error) error {
	return f.withRPC(func(rpc *connect.Client) error { return calls(batonv1connect.NewPresenceServiceClient(rpc)) })
}

type listUsersCommand struct {
	Role      string   `placeholder:"ROLE" help:"Only those who have this role."`
	Territory []string `placeholder:"NAME" help:"Only those in one of these territories."`
	Away      bool     `help:"Only those whose app is in the background."`
	Expiring  bool     `help:"Only those with a tracker whose token expires within a week, or did so in the past week."`
	Limit     int      `placeholder:"N" help:"Stop after this many."`
	clientFlags
}

func (c *listUsersCommand) Run(ctx context.Context) error {
	request, now := &batonv1.ListPresenceRequest{Role: c.Role, Territories: c.Territory, Away: c.Away, Limit: paging.Largest}, time.Now()
	if c.Expiring {
		request.TokenExpiresBefore = timestamppb.New(now.Add(people.TokenWarning))
	}
	return c.withPresence(func(service batonv1connect.PresenceServiceClient) error {
		users, err := paging.Gather(c.Limit, func(after string) ([]*batonv1.Presence, string, error) {
			request.After = after
			page, err := service.ListPresence(ctx, request)
			return slices.DeleteFunc(page.GetPresences(), func(user *batonv1.Presence) bool {
				return c.Expiring && len(people.ExpiringTrackers(user, now)) == 0
			}), page.GetNext(), err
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
	rows := newTable("NAME", "ROLES", "DUTY", "HOLDS", "LAST HEARD", "BATTERY", "POSITION", "PLACES", "TERRITORIES", "SKILLS", "NOTE")
	for _, u := range users {
		holds, position, latest := strconv.Itoa(len(u.Holding)+int(u.HoldingElsewhere)), "", &batonv1.Device{}
		if u.Capacity > 0 {
			holds += fmt.Sprintf(" of %d", u.Capacity)
		}
		if u.Position != nil {
			position = fmt.Sprintf("%.5f, %.5f", u.Position.Lat, u.Position.Lon)
		}
		if len(u.Devices) > 0 {
			latest = u.Devices[0]
		}
		rows.add(u.User, strings.Join(u.Roles, ", "), dutyCell(u), holds, heardCell(latest), batteryCell(latest), position, strings.Join(u.Places, ", "),
			strings.Join(u.Territories, ", "), skillsCell(u), userNotes(u))
	}
	rows.print("No users.")
}

// userNotes says what about a user's devices should not be missed.
func userNotes(u *batonv1.Presence) string {
	var all []string
	expiring := people.ExpiringTrackers(u, time.Now())
	for _, d := range u.Devices {
		var notes []string
		if d.AwaySince != nil {
			notes = append(notes, "away since "+timeCell(d.AwaySince))
		}
		if d.Push {
			notes = append(notes, "can be pushed to")
		}
		if d.FlatAt != nil {
			notes = append(notes, "flat by "+timeCell(d.FlatAt))
		}
		if slices.Contains(expiring, d) {
			verb := "expires"
			if d.TokenExpires.AsTime().Before(time.Now()) {
				verb = "expired"
			}
			notes = append(notes, "tracker's token "+verb+" "+timeCell(d.TokenExpires))
		}
		if len(notes) > 0 && d.Name != "" && len(u.Devices) > 1 {
			notes[0] = d.Name + ": " + notes[0]
		}
		if len(notes) > 0 {
			all = append(all, strings.Join(notes, ", "))
		}
	}
	return strings.Join(all, "; ")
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
		fmt.Println()
		printQualifications(user)

		devices := newTable("DEVICE", "LAST HEARD", "BATTERY", "FORM FACTOR", "NETWORK", "TRACKER", "TOKEN EXPIRES")
		for _, d := range user.Devices {
			devices.add(d.Name, heardCell(d), batteryCell(d), d.FormFactor, d.Network, d.Tracker, timeCell(d.TokenExpires))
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
