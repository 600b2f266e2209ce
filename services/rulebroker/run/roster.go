package run

import (
	"bytes"
	"slices"

	"github.com/tidwall/btree"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/runtime/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// roster keeps each service's instances in the order of their ids, so that a page does not cost a pass over them all.
type roster map[string]*btree.BTreeG[handle]

func (r roster) of(service string) *btree.BTreeG[handle] {
	if r[service] == nil {
		r[service] = btree.NewBTreeGOptions(handle.before, btree.Options{NoLocks: true})
	}
	return r[service]
}

func (r roster) add(in *instance) { r.of(in.header.Service).Set(handleOf(in.key)) }

// addAll sorts first, since a tree that is filled in order costs no search.
func (r roster) addAll(byService map[string][]handle) {
	for service, handles := range byService {
		slices.SortFunc(handles, handle.compare)
		keys := r.of(service)
		for _, h := range handles {
			keys.Load(h)
		}
	}
}

func (r roster) remove(in *instance) {
	keys := r[in.header.Service]
	if keys.Delete(handleOf(in.key)); keys.Len() == 0 {
		delete(r, in.header.Service)
	}
}

// page returns the first n keys after a key: of one service or, with no name, of all.
func (r roster) page(service string, after machine.Key, n int) []machine.Key {
	var page []machine.Key
	var from handle
	if after != "" {
		from = handleOf(after)
	}
	for name, keys := range r {
		if service != "" && name != service {
			continue
		}
		full := len(page) + n
		keys.Ascend(from, func(h handle) bool {
			if key := h.key(); key > after {
				page = append(page, key)
			}
			return len(page) < full
		})
		slices.Sort(page)
		page = page[:min(n, len(page))]
	}
	return page
}

// List returns a page of instances. Only a search by key passes over the bytes of them all, and it too unpacks
// little more than the page.
func (e *Engine) List(request *batonv1.ListInstancesRequest, limit int) []*batonv1.Instance {
	defer e.awake.turn()
	// With its length in front, as it is stored, "mill/7" is not found in every "mill/7…".
	after, wanted := machine.Key(""), protowire.AppendString(nil, request.Key)
	if request.After != "" {
		after = InstanceKey(request.After)
	}
	var page []*batonv1.Instance
	for {
		var keys []machine.Key
		if request.Key == "" {
			keys = e.roster.page(request.Service, after, limit)
		} else {
			keys = e.state.Lowest(kindInstance, after, limit, func(packed []byte) bool { return bytes.Contains(packed, wanted) })
		}
		for _, key := range keys {
			in := e.find(key).summary()
			if request.Service != "" && in.Service != request.Service ||
				request.Key != "" && in.Ref != request.Key && !slices.Contains(in.Correlations, request.Key) {
				continue
			}
			if page = append(page, in); len(page) == limit {
				return page
			}
		}
		if len(keys) < limit {
			return page
		}
		after = keys[len(keys)-1]
	}
}
