package routing

import "github.com/baton/baton/internal/evie/program"

// variables follows what the variables of a behaviour hold. Only one that is never written has a known meaning.
type variables struct {
	frames  []*program.Scope // those around the code at hand, by level
	written map[slot]bool
	known   map[slot]meaning
}

type slot struct {
	frame *program.Scope
	index int
}

func (v *variables) slotOf(local *program.Local) slot { return slot{v.frames[local.Level], local.Slot} }

func (v *variables) learn(local *program.Local, m meaning) {
	if s := v.slotOf(local); !v.written[s] {
		v.known[s] = m
	}
}

// walkFrames is walk, with frames kept up to date.
func (v *variables) walkFrames(block *program.Block, visit func(node)) {
	var step func(node)
	step = func(n node) {
		if frame := frameOf(n); frame != nil {
			v.frames = append(v.frames, frame)
			defer func() { v.frames = v.frames[:len(v.frames)-1] }()
		}
		visit(n)
		eachChild(n, step)
	}
	if block != nil {
		step(block)
	}
}

func frameOf(n node) *program.Scope {
	switch n := n.(type) {
	case *program.When:
		return n.Scope
	case *program.Loop:
		return n.Scope
	case *program.For:
		return n.Scope
	case *program.While:
		return n.Scope
	}
	return nil
}

func (a *analysis) findWrites() {
	a.variables = variables{[]*program.Scope{a.Scope}, map[slot]bool{}, map[slot]meaning{}}
	write := func(target program.Expr) {
		const reason = "the top-level variable %s is written, and all process instances share it"
		switch target := target.(type) {
		case *program.Global:
			a.confine(target.Position, reason, target.Name)
		case *program.Local:
			if a.written[a.slotOf(target)] = true; target.Level == 0 {
				a.confine(target.Position, reason, target.Name)
			}
		}
	}
	a.walkFrames(a.Body, func(n node) {
		switch n := n.(type) {
		case *program.Assign:
			if !n.Declares {
				write(n.Target)
			}
		case *program.Mutate:
			write(n.Target)
		}
	})
}
