package directory

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/shifts"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func (p *planner) planUsers(users []*batonv1.User) {
	owners := map[string]string{}
	for _, u := range users {
		name := u.GetName()
		if len(u.GetSkills()) > 0 {
			u = proto.CloneOf(u) // checkSkills changes it.
		}
		p.checkLabels(name, "a role", u.GetRoles())
		p.checkLabels(name, "a place", u.GetPlaces())
		p.checkLabels(name, "a device", u.GetDevices())
		p.checkLabels(name, "a territory", slices.Concat(u.GetTerritories(), u.GetSupervises()))
		p.checkSkills(u)
		if _, err := shifts.Parse(u.GetShifts()); err != nil {
			p.refuse(UserKind, name, "%v", err)
		}
		for _, device := range u.GetDevices() {
			owner := owners[device]
			if was := p.view.owners[device]; owner == "" && p.listed[was] == None && !p.removed[was] {
				owner = was
			}
			if owner != "" && owner != name {
				p.refuse(UserKind, name, "the device %q belongs to %s", device, owner)
			}
			owners[device] = name
		}

		old := p.view.user(name)
		action, detail := batonv1.DirectoryChange_ACTION_ADD, strings.Join(u.GetRoles(), ", ")
		if old != nil {
			action, detail = batonv1.DirectoryChange_ACTION_CHANGE, differing(map[string]bool{
				"roles":       !slices.Equal(old.GetRoles(), u.GetRoles()),
				"places":      !slices.Equal(old.GetPlaces(), u.GetPlaces()),
				"devices":     !slices.Equal(old.GetDevices(), u.GetDevices()),
				"capacity":    old.GetCapacity() != u.GetCapacity(),
				"skills":      !slices.EqualFunc(old.GetSkills(), u.GetSkills(), func(a, b *batonv1.Skill) bool { return proto.Equal(a, b) }),
				"territories": !slices.Equal(old.GetTerritories(), u.GetTerritories()),
				"shifts":      !proto.Equal(old.GetShifts(), u.GetShifts()),
				"supervises":  !slices.Equal(old.GetSupervises(), u.GetSupervises()),
			})
		}
		if old == nil || detail != "" {
			p.entry.Users = append(p.entry.Users, u)
			p.note(action, UserKind, name, detail)
		}
	}
}

// mostSkills bounds a user's skills and territories, since ranking indexes the user under each pair of them.
const mostSkills = 100

// checkSkills also respells each last day, so that clients can compare them as text.
func (p *planner) checkSkills(u *batonv1.User) {
	if max(len(u.GetSkills()), len(u.GetTerritories())) > mostSkills {
		p.refuse(UserKind, u.GetName(), "a user may have at most %d skills, and as many territories", mostSkills)
		return
	}
	seen := map[string]bool{}
	for _, skill := range u.GetSkills() {
		p.checkLabels(u.GetName(), "a skill", []string{skill.GetName()})
		if seen[skill.GetName()] {
			p.refuse(UserKind, u.GetName(), "the skill %.60q is given twice", skill.GetName())
		}
		seen[skill.GetName()] = true
		if last, err := shifts.ParseDate(skill.GetUntil()); err == nil {
			skill.Until = last.String()
		} else if skill.GetUntil() != "" {
			p.refuse(UserKind, u.GetName(), "the skill %.60q: %v", skill.GetName(), err)
		}
	}
}

func (p *planner) checkLabels(user, what string, labels []string) {
	for _, label := range labels {
		if err := CheckLabel(what, label, p.Limits.Name); err != nil {
			p.refuse(UserKind, user, "%v", err)
		}
	}
}
