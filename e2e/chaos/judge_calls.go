package chaos

import (
	"maps"
	"slices"
)

// called demands that each call was made under one key of its own, and ended once, with something that the API had said.
func (v *verdict) called() {
	attempts, owners := map[int][]request{}, map[string]int{}
	for _, r := range v.requests {
		attempts[r.number] = append(attempts[r.number], r)
	}
	for _, c := range v.calls {
		made := attempts[c.number]
		if delete(attempts, c.number); len(made) == 0 {
			v.find(c.ref, "the call was never made")
		}
		end := event{kind: "Unrated"}
		if !c.refused {
			end = event{kind: "Rating", number: c.number, count: -1}
		}
		for _, r := range made {
			if other, used := owners[r.key]; r.key == "" || r.key != made[0].key || used && other != c.number {
				v.find(c.ref, "the key %q is not this call's one and only", r.key)
			}
			owners[r.key] = c.number
			if r.count != 0 && slices.ContainsFunc(v.told[c.ref][clerk], func(e event) bool { return e.count == r.count }) {
				end.count = r.count
			}
		}
		v.expect(c.ref, map[string][]string{clerk: {end.String()}})
	}
	for _, number := range slices.Sorted(maps.Keys(attempts)) {
		v.find("calls", "nobody asked for call %d", number)
	}
}
