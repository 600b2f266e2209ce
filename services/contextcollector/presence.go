package contextcollector

import (
	"slices"
	"sort"

	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	// usersInMessage keeps a message to ranking far below the size of one in the stream.
	usersInMessage = 1000
	// messagesInStep keeps a step of a resend to some tens of milliseconds.
	messagesInStep = 10
)

func presenceOf(s *machine.Step, user string) *recordv1.PresenceRecord {
	p := &recordv1.PresenceRecord{}
	s.Load(userKey(presenceKind, user), p)
	return p
}

func (c *collector) save(s *machine.Step, user string, p *recordv1.PresenceRecord) {
	s.Store(userKey(presenceKind, user), p)
	c.announce(user, p)
}

func (c *collector) command(s *machine.Step, command *recordv1.PresenceCommand) {
	user := command.User
	found := c.directory.User(user) != nil
	s.Reply(s.ReplyTo, &recordv1.PresenceAnswer{Found: found})
	if !found {
		return
	}
	p := presenceOf(s, user)
	switch do := command.Command.(type) {
	case *recordv1.PresenceCommand_OnDuty:
		c.switchDuty(s, command, p)
		s.Notify(people.UserTopic(user), &recordv1.PeopleNotice{}) // For the switch on their other devices.
	case *recordv1.PresenceCommand_SignOff:
		signOff(s, user, p, do.SignOff)
		c.announceSignOff(s, user, do.SignOff, p)
		defer c.rewatch(s, user, p)
	case *recordv1.PresenceCommand_Subscribe:
		subscribe(s, user, p, do.Subscribe)
		c.push(s, user, p, nil)
	case *recordv1.PresenceCommand_Unsubscribe:
		unsubscribe(s, user, p, func(old *recordv1.Subscription) bool { return old.Device == do.Unsubscribe })
	case *recordv1.PresenceCommand_SignOut:
		unsubscribe(s, user, p, func(old *recordv1.Subscription) bool { return old.TokenId == do.SignOut })
	case *recordv1.PresenceCommand_Erase:
		p.Position, p.PositionTime, p.Accuracy, p.Places, p.PlacesTime, p.Counters = nil, 0, 0, nil, 0, nil
		for _, d := range p.Devices {
			d.Silences, d.Silence = nil, nil
		}
		forgetTally(s, user)
	}
	c.save(s, user, p)
}

func signOff(s *machine.Step, user string, p *recordv1.PresenceRecord, name string) {
	if len(name) > people.LongestName {
		return // No such device can have reported.
	}
	leaving, now := p.Devices, s.Now.UnixNano()
	if name != "" || len(leaving) == 0 {
		leaving = []*recordv1.DeviceRecord{named(s, user, p, name)}
	}
	for _, d := range leaving {
		d.SignedOff, d.Boot, d.BootTime, d.AwaySince, d.InFront, d.Silence = now, "", now, 0, 0, nil
		endSubscription(s, user, p, d)
	}
	// Those still in use stay in front, where a report that names no device looks for one.
	slices.SortStableFunc(p.Devices, func(a, b *recordv1.DeviceRecord) int { return int(min(a.SignedOff, 1) - min(b.SignedOff, 1)) })
}

func (c *collector) announce(name string, p *recordv1.PresenceRecord) {
	if user := c.directory.User(name); user != nil {
		c.news = append(c.news, c.context(user, p))
	}
}

func (c *collector) context(user *batonv1.User, p *recordv1.PresenceRecord) *recordv1.UserContext {
	context := &recordv1.UserContext{
		User: user.Name, Roles: user.Roles, Places: places(user, p), OffDuty: !people.OnDuty(dutyOf(p)) || p.Finishing || p.SignedOut, AtCapacity: c.full(user),
		Lat: p.Position.GetLat(), Lon: p.Position.GetLon(), PositionTime: p.PositionTime, Counters: p.Counters, Duty: p.Duty.GetState(),
	}
	if len(user.Skills)+len(user.Territories) > 0 {
		context.Profile = &batonv1.User{Skills: user.Skills, Territories: user.Territories, Shifts: &batonv1.Shifts{Zone: user.Shifts.GetZone()}}
	}
	for _, d := range p.Devices {
		device := &recordv1.DeviceContext{
			Battery: charge(d), FormFactor: d.FormFactor, Network: d.Network,
			Away: d.AwaySince != 0, Pushable: pushable(d), Draining: d.Drain.GetCritical(),
		}
		if d.SignedOff == 0 {
			device.Heard, device.AppHeard = d.Heard, appHeard(d)
		}
		context.Devices = append(context.Devices, device)
	}
	return context
}

func places(user *batonv1.User, p *recordv1.PresenceRecord) []string {
	if len(p.Places) == 0 {
		return user.Places
	}
	all := slices.Concat(user.Places, p.Places)
	slices.Sort(all)
	return slices.Compact(all)
}

func (c *collector) tellRanking(s *machine.Step) {
	for users := range slices.Chunk(c.news, usersInMessage) {
		s.Broadcast(machine.Ranking, forRanking(&recordv1.UserContexts{Source: uint32(s.Partition), Users: users}))
	}
	c.news = nil
}

// resend gives a ranking partition that has just started every user of this partition. It takes many steps, so that
// reports and claims are handled meanwhile, and ranking indexes one part while the next is read. A user who changes
// between two of them is announced as ever.
func (c *collector) resend(s *machine.Step, request *recordv1.ResendUsers) {
	if int(request.Partition) >= s.Partitions {
		return // It was asked before a restore into fewer partitions.
	}
	names := c.directory.UserNames()
	names = names[sort.Search(len(names), func(i int) bool { return names[i] > request.After }):]
	message, sent := &recordv1.UserContexts{Source: uint32(s.Partition)}, 0
	for _, name := range names {
		if !livesHere(s, name) {
			continue
		}
		if message.Users = append(message.Users, c.wholeContext(s, c.directory.User(name))); len(message.Users) < usersInMessage {
			continue
		}
		s.SendToPartition(machine.Ranking, int(request.Partition), forRanking(message))
		if message.Users, sent = nil, sent+1; sent == messagesInStep {
			request.After = name
			s.SendToPartition(machine.ContextCollector, s.Partition, &recordv1.ContextCollectorInput{Input: &recordv1.ContextCollectorInput_Resend{Resend: request}})
			return
		}
	}
	message.Listening, message.Resent = c.clock.Time, request.Epoch
	s.SendToPartition(machine.Ranking, int(request.Partition), forRanking(message))
}

func forRanking(users *recordv1.UserContexts) *recordv1.RankingInput {
	return &recordv1.RankingInput{Input: &recordv1.RankingInput_Users{Users: users}}
}
