package directory

import (
	"fmt"
	"slices"
	"strings"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// planImported returns the users as they are to be, and records which of their settings have come from imports.
func (p *planner) planImported(c Change) []*batonv1.User {
	if c.KeepImported {
		return p.keepImported(c.Users)
	}
	groups := map[string]*recordv1.ImportedUsers{}
	for _, u := range c.Users {
		was := p.view.access.imported[u.GetName()]
		var now []string
		if len(c.Imported) > 0 {
			now = slices.Compact(slices.Sorted(slices.Values(slices.Concat(was, c.Imported))))
		}
		if slices.Equal(was, now) {
			continue
		}
		key := strings.Join(now, " ")
		if groups[key] == nil {
			groups[key] = &recordv1.ImportedUsers{Settings: now}
			p.entry.Imported = append(p.entry.Imported, groups[key])
		}
		groups[key].Users = append(groups[key].Users, u.GetName())
	}
	return c.Users
}

func (p *planner) keepImported(listed []*batonv1.User) []*batonv1.User {
	users := slices.Clone(listed)
	var overruled []string
	for i, u := range listed {
		imported := p.view.access.imported[u.GetName()]
		if imported == nil {
			continue
		}
		users[i] = Merge(u, p.view.user(u.GetName()), imported)
		differs := map[string]bool{}
		for _, s := range Settings {
			differs[s.Name] = s.Text(u) != "" && s.Text(u) != s.Text(users[i])
		}
		if names := differing(differs); names != "" {
			overruled = append(overruled, fmt.Sprintf("%s (%s)", u.GetName(), names))
		}
	}
	if shown := 10; len(overruled) > shown {
		overruled = append(overruled[:shown], fmt.Sprintf("and %d more", len(overruled)-shown))
	}
	if len(overruled) > 0 {
		p.warnings = append(p.warnings, "imported settings stay, although the project has others: "+strings.Join(overruled, ", ")+
			"; take them out of the project, or run `baton apply --replace-imported`")
	}
	return users
}

// outsideProject reports whether a name belongs in the directory even if the project does not list it.
func (p *planner) outsideProject(name string, c Change) bool {
	return p.view.access.identities[name].GetSelfRegistered() || c.KeepImported && p.view.access.imported[name] != nil
}

// Claimed returns the settings of a user that come from an identity provider at each sign-in.
func (v *View) Claimed(user string) (settings []string) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	identity := v.access.identities[user]
	if identity.GetClaimedRoles() {
		settings = append(settings, "roles")
	}
	if identity.GetClaimedSupervises() {
		settings = append(settings, "supervises")
	}
	return settings
}
