package directory

import (
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/domain/shifts"
	"github.com/baton/baton/internal/runtime/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// User returns the user of that name, or nil.
func (v *View) User(name string) *batonv1.User {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.user(name)
}

func (v *View) user(name string) *batonv1.User {
	if found := v.unpacked(name); found != nil {
		return found.user
	}
	return nil
}

// Schedule returns a user's shifts. That of a user with none is nil, which is always on shift.
func (v *View) Schedule(user string) *shifts.Schedule {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.unpacked(user).schedule()
}

// Users returns every user, in name order. The view then keeps them all unpacked until one changes.
func (v *View) Users() []*batonv1.User {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.userOrder()
}

// UserNames returns the name of every user, in order.
func (v *View) UserNames() []string {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.userNames()
}

// UserCount returns how many users there are. A view that was loaded from a machine's state does not know it.
func (v *View) UserCount() int {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.userCount
}

// DeviceOwner returns the user who lists a device. A view that was loaded from a machine's state knows of none.
func (v *View) DeviceOwner(device string) (user string, ok bool) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	user, ok = v.owners[device]
	return user, ok
}

func (v *View) applyUsers(users []*batonv1.User) {
	// In two passes, since a device may move from one of them to another.
	for _, u := range users {
		v.forgetUser(u.GetName())
	}
	if v.state != nil {
		return // Follow stores them there.
	}
	for _, u := range users {
		// The keys are parts of the packed user, which is then the only object that a user costs.
		packed := string(packUser(u))
		part := func(text string) string {
			before, _, _ := strings.Cut(packed, text)
			return packed[len(before):][:len(text)]
		}
		name := part(u.GetName())
		v.enrol(name, UserKind)
		v.parties[name] = registration{v.parties[name].Party, packed}
		for _, device := range u.GetDevices() {
			v.owners[part(device)] = name
		}
		v.userCount++
	}
}

func (v *View) forgetUser(name string) {
	if packed := v.parties[name].user; packed != "" {
		for _, device := range unpackUser([]byte(packed)).GetDevices() {
			delete(v.owners, device)
		}
		v.parties[name] = registration{Party: v.parties[name].Party}
		v.userCount--
	}
}

func (v *View) orderUserNames() (names []string) {
	for name, r := range v.parties {
		if r.user != "" {
			names = append(names, name)
		}
	}
	if v.state != nil {
		for key, record := range v.state.All(recordKind) {
			if isUser(record) {
				names = append(names, key.Name())
			}
		}
	}
	slices.Sort(names)
	return names
}

func (v *View) orderUsers() (users []*batonv1.User) {
	for _, name := range v.userNames() {
		users = append(users, v.user(name))
	}
	return users
}

func (v *View) forgetUserOrder() {
	v.userNames, v.userOrder = sync.OnceValue(v.orderUserNames), sync.OnceValue(v.orderUsers)
}

// storedUser returns the record that a machine's state has of a user, or nil.
func (v *View) storedUser(name string) []byte {
	if v.state == nil {
		return nil
	}
	if record := v.state.Get(machine.SharedKey(recordKind, name)); isUser(record) {
		return record
	}
	return nil
}
