package ranking

import (
	"math"
	"slices"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"
)

const leafSize = 16

// quadtree holds people by their S2 cell. Each node knows the least penalty below it, so that a search for the best
// ranks can leave out what is too far and what is too unreliable alike.
type quadtree struct{ faces [6]*node }

type node struct {
	cell s2.CellID
	// A ball that holds the cell. Its distance is far cheaper to find than the cell's own.
	centre r3.Vector
	radius float64
	least  score
	count  int
	// A leaf has people, and any other node children.
	people   []*person
	children *[4]*node
}

func newNode(id s2.CellID) *node {
	cell := s2.CellFromCellID(id)
	n := &node{cell: id, centre: cell.Center().Vector, least: math.MaxInt64}
	for corner := range 4 {
		n.radius = max(n.radius, cell.Vertex(corner).Sub(n.centre).Norm())
	}
	n.radius += 1e-12 // for rounding
	return n
}

// nearest returns a chord no longer than that from a point to anyone below n.
func (n *node) nearest(to *s2.Point) float64 { return max(0, to.Sub(n.centre).Norm()-n.radius) }

func (n *node) quadrant(cell s2.CellID) int { return cell.ChildPosition(n.cell.Level() + 1) }

func (t *quadtree) insert(p *person) {
	face := p.cell.Face()
	if t.faces[face] == nil {
		t.faces[face] = newNode(s2.CellIDFromFace(face))
	}
	t.faces[face].insert(p)
}

func (n *node) insert(p *person) {
	n.count++
	n.least = min(n.least, p.penalty)
	if n.children != nil {
		n.pass(p)
		return
	}
	p.depth = max(p.depth, uint8(n.cell.Level()))
	if n.people = append(n.people, p); len(n.people) > leafSize && !n.cell.IsLeaf() {
		crowd := n.people
		n.people, n.children = nil, &[4]*node{}
		for _, each := range crowd {
			n.pass(each)
		}
	}
}

func (n *node) pass(p *person) {
	q := n.quadrant(p.cell)
	if n.children[q] == nil {
		n.children[q] = newNode(n.cell.Children()[q])
	}
	n.children[q].insert(p)
}

// remove takes out someone who was inserted in a cell.
func (t *quadtree) remove(p *person, cell s2.CellID) {
	t.faces[cell.Face()] = t.faces[cell.Face()].without(p, cell)
}

// without returns n, or nil if p was the last one in it.
func (n *node) without(p *person, cell s2.CellID) *node {
	if n.count--; n.count == 0 {
		return nil
	}
	n.least = math.MaxInt64
	if n.children == nil {
		at := slices.Index(n.people, p)
		n.people = slices.Delete(n.people, at, at+1)
		for _, other := range n.people {
			n.least = min(n.least, other.penalty)
		}
		return n
	}
	q := n.quadrant(cell)
	n.children[q] = n.children[q].without(p, cell)
	for _, child := range n.children {
		if child != nil {
			n.least = min(n.least, child.least)
		}
	}
	return n
}

// move follows someone from a cell to p.cell. Within one leaf there is nothing to do.
func (t *quadtree) move(p *person, from s2.CellID) {
	leaf := t.faces[from.Face()]
	for leaf.children != nil {
		leaf = leaf.children[leaf.quadrant(from)]
	}
	if !leaf.cell.Contains(p.cell) {
		t.remove(p, from)
		t.insert(p)
	}
}
