package chaos

import (
	"maps"
	"slices"
)

// uploaded demands that an acknowledged file is there at once and for good. A try with no answer may leave a second
// copy, which must be whole too.
func (v *verdict) uploaded() {
	sent := map[file]bool{}
	for _, u := range v.uploads {
		if sent[u.sent] = true; u.read != u.sent {
			v.find(u.id, "%v was uploaded, and %v read back at once", u.sent, u.read)
		}
		if _, listed := v.files[u.id]; !listed {
			v.find(u.id, "%v was uploaded, and is not listed", u.sent)
		} else if v.files[u.id] != u.sent {
			v.find(u.id, "%v was uploaded, and %v read back afterwards", u.sent, v.files[u.id])
		}
	}
	for _, id := range slices.Sorted(maps.Keys(v.files)) {
		if !sent[v.files[id]] {
			v.find(id, "is listed and holds %v, which nobody uploaded", v.files[id])
		}
	}
}
