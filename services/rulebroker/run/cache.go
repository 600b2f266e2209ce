package run

import (
	"fmt"

	"github.com/baton/baton/internal/runtime/machine"
)

// cache keeps recently used instances unpacked. When the young generation is full it becomes the old one,
// and what was not used since the turn before goes back to being bytes alone.
type cache struct {
	young, old map[machine.Key]*instance
	weight     int
}

const (
	// generationWeight is in bytes of records, each counted as at least minWeight.
	generationWeight = 8 << 20
	minWeight        = 2 << 10
	// maxWeight lets several large instances take turns without unpacking each other out.
	maxWeight = generationWeight / 32
)

func (c *cache) put(in *instance, size int) {
	if c.young == nil {
		c.young = map[machine.Key]*instance{}
	}
	c.young[in.key] = in
	c.weight += min(max(size, minWeight), maxWeight)
}

func (c *cache) drop(key machine.Key) {
	if c.young[key] != nil {
		c.weight -= minWeight
	}
	delete(c.young, key)
	delete(c.old, key)
}

// turn must not be called within a step, which counts on finding the instances that it has changed.
func (c *cache) turn() {
	if c.weight > generationWeight {
		*c = cache{old: c.young}
	}
}

// find returns an instance, unpacked, or nil if there is none.
func (e *Engine) find(key machine.Key) *instance {
	if key == "" {
		return nil
	}
	if in := e.awake.young[key]; in != nil {
		return in
	}
	if in := e.resident[key]; in != nil {
		return in
	}
	packed := e.state.Get(key)
	if packed == nil {
		return nil
	}
	in := e.awake.old[key]
	if in == nil {
		var err error
		if in, err = e.unpack(key, packed); err != nil {
			// The journal has checked its format and its checksum, so this can only be a bug.
			panic(fmt.Sprintf("instance %s: %v", ID(key), err))
		}
	}
	e.remember(in, len(packed))
	return in
}

func (e *Engine) remember(in *instance, size int) {
	if in.key.Kind() == kindInstance {
		e.awake.put(in, size)
	} else {
		e.resident[in.key] = in
	}
}

// forget drops the unpacked form of an instance, so that its record is the truth again.
func (e *Engine) forget(in *instance) {
	e.awake.drop(in.key)
	delete(e.resident, in.key)
	if in.isTop() {
		e.awake = cache{} // Its instances point into it.
	}
}
