package chaos

import "sort"

func (v *verdict) ledger(l ledger) {
	v.editions(l)
	want, padding := map[string][]string{}, 0
	for i, e := range l.entries {
		want[clerk] = append(want[clerk], event{kind: "Balance", number: i + 1, count: i + 1, padding: padding}.String())
		padding = e.padding
	}
	v.expect(l.ref, want)
}

// editions demands that a ledger began on rules no older than the last deployment before it, that each migration moved
// it, and that it never moved back.
func (v *verdict) editions(l ledger) {
	all := v.deployments
	least := sort.Search(len(all), func(i int) bool { return all[i].applied.acknowledged.After(l.opened.sent) })
	balances := v.told[l.ref][clerk]
	for i, balance := range balances[:min(len(balances), len(l.entries))] {
		least = max(least, sort.Search(len(all), func(n int) bool { return all[n].migrated.After(l.entries[i].sent) }))
		if balance.edition < least || balance.edition > len(all) {
			v.find(l.ref, "entry %d ran on edition %d of the rules, and should have run on one from %d to %d", i+1, balance.edition, least, len(all))
		}
		least = max(least, balance.edition)
	}
}

// deployed demands one version for each deployment, however often it was sent. Every instance fits every edition.
func (v *verdict) deployed() {
	for i, d := range v.deployments {
		if d.version != i+2 {
			v.find("deployments", "edition %d became version %d, and should have become %d", i+1, d.version, i+2)
		}
		if d.refused > 0 {
			v.find("deployments", "%d instances could not move to version %d", d.refused, d.version)
		}
	}
}
