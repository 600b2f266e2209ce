package scenario

import (
	"cmp"
	"strconv"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// command returns the reader of something that a user does to an activity.
func command(action batonv1.Action, extra ...string) func(*reader, *yaml.Node) move {
	return func(r *reader, node *yaml.Node) move {
		f := r.fields(node, append([]string{"user", "activity", "refused"}, extra...)...)
		user, name, reason, author, data := f.need("user"), f.need("activity"), f.text("reason"), f.text("author"), ""
		if action == batonv1.Action_ACTION_SAVE || action == batonv1.Action_ACTION_COMPLETE {
			data = string(f.object("data"))
		}
		return asUser(user, f.refusable(func(r *run) error {
			id, err := r.activityID(name)
			if err != nil {
				return err
			}
			answer, err := r.baton.Act(user, &batonv1.ActRequest{Activity: id, Action: action, Data: data, Reason: reason, Author: author})
			r.warnOfUnknown("the result", answer.GetUnknown())
			return err
		}))
	}
}

// asUser keeps a misspelt name from passing as someone who is refused, or whose lists are empty.
func asUser(name string, play move) move {
	return func(r *run) error {
		if view := r.baton.Directory(); view.User(name) == nil {
			var names []string
			for _, user := range view.Users() {
				names = append(names, user.GetName())
			}
			return unknown("user", name, names)
		}
		return play(r)
	}
}

func readDevice(r *reader, node *yaml.Node) move {
	f := r.fields(node, "user", "battery", "lat", "lon", "formFactor", "network", "boot", "places")
	report := &batonv1.Heartbeat{
		User: f.need("user"), Boot: f.text("boot"),
		Battery: f.number("battery"), Lat: f.number("lat"), Lon: f.number("lon"),
		FormFactor: f.oneOf("formFactor", "phone", "tablet", "wearable", "desktop"),
		Network:    f.oneOf("network", "wifi", "cellular", "wired"),
	}
	if f.has("places") {
		report.Places = &batonv1.Names{Names: r.Texts(f.given["places"])}
	}
	return asUser(report.GetUser(), func(r *run) error {
		before := cmp.Or(r.devices[report.GetUser()], &batonv1.Heartbeat{FormFactor: "phone"})
		now := &batonv1.Heartbeat{
			User:       report.GetUser(),
			Battery:    cmp.Or(report.Battery, before.Battery),
			Lat:        cmp.Or(report.Lat, before.Lat),
			Lon:        cmp.Or(report.Lon, before.Lon),
			FormFactor: cmp.Or(report.GetFormFactor(), before.GetFormFactor()),
			Network:    cmp.Or(report.GetNetwork(), before.GetNetwork()),
			Boot:       cmp.Or(report.GetBoot(), before.GetBoot()),
			Places:     cmp.Or(report.GetPlaces(), before.GetPlaces()),
		}
		if (now.Lat == nil) != (now.Lon == nil) {
			return fails("a first position needs both lat and lon")
		}
		// Baton drops what a real device gets wrong. In a scenario it is a slip, and would go unseen.
		if faults := people.Clean(proto.CloneOf(now)); len(faults) > 0 {
			return fails("%s %s", faults[0].GetPath(), faults[0].GetMessage())
		}
		r.devices[now.GetUser()] = now
		return r.baton.KeepReporting(now)
	})
}

// number returns nil for a number that is left out.
func (f fields) number(key string) *float64 {
	if !f.has(key) {
		return nil
	}
	return new(f.float(f.given[key]))
}

func (r *reader) float(node *yaml.Node) float64 {
	n, err := strconv.ParseFloat(string(r.JSON(node)), 64)
	if err != nil {
		r.Errorf(node, "expected a number such as 52.5, found %s", r.JSON(node))
	}
	return n
}

func readSilence(r *reader, node *yaml.Node) move {
	user := r.fieldsOr(node, "user").need("user")
	return asUser(user, func(r *run) error {
		// Someone who has claimed work with no `device` step has a device all the same.
		last := cmp.Or(r.devices[user], &batonv1.Heartbeat{User: user, FormFactor: "phone"})
		r.baton.StopReporting(user)
		return r.baton.Report(last)
	})
}

func readSignOff(r *reader, node *yaml.Node) move {
	user := r.fieldsOr(node, "user").need("user")
	return asUser(user, func(r *run) error { return r.baton.SignOff(user) })
}

func readDuty(r *reader, node *yaml.Node) move {
	f := r.fields(node, "user", "on")
	f.need("on")
	user, on := f.need("user"), r.Bool(f.given["on"])
	return asUser(user, func(r *run) error { return r.baton.SetDuty(user, on) })
}
