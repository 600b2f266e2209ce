package routing

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/evie/program"
)

// node is a statement, an operand or an expression.
type node interface{ Pos() program.Position }

// eachChild visits what is directly below n, in the order of the source.
func eachChild(n node, visit func(node)) {
	for _, child := range children(n) {
		if block, isBlock := child.(*program.Block); child != nil && (!isBlock || block != nil) {
			visit(child)
		}
	}
}

func nodes[T node](first []node, list []T, last ...node) []node {
	for _, n := range list {
		first = append(first, n)
	}
	return append(first, last...)
}

func values(first []node, arguments ...[]program.Argument) []node {
	for _, argument := range slices.Concat(arguments...) {
		first = append(first, argument.Value)
	}
	return first
}

func children(n node) []node {
	switch n := n.(type) {
	case *program.Block:
		return nodes(nil, n.Statements)
	case *program.Assign:
		return []node{n.Value}
	case *program.Mutate:
		return nodes(nodes(nil, n.Path), n.Arguments)
	case *program.Evaluate:
		return []node{n.X}
	case *program.If:
		return []node{n.Test, n.Then, n.Else}
	case *program.For:
		return []node{n.Over, n.Body}
	case *program.While:
		return []node{n.Test, n.Body}
	case *program.Return:
		return []node{n.Value}
	case *program.Log:
		return []node{n.Text}
	case *program.Send:
		return nodes([]node{n.Event}, n.Targets, n.Delay, n.Correlation)
	case *program.Steer:
		return values([]node{n.Activity, n.User}, n.Context)
	case *program.When:
		return nodes(nil, n.Operands, n.Body, n.Else)
	case *program.Exclusive:
		return nodes(nil, n.Choices)
	case *program.Phases:
		return nodes([]node{n.First}, n.Then)
	case *program.Until:
		return []node{n.Body, n.Guard}
	case *program.Loop:
		return []node{n.Over, n.Test, n.Body, n.Else}
	case *program.Operand:
		if r := n.Receive; r != nil {
			return []node{r.From, r.Correlation, r.Where, r.Complete}
		}
		return []node{n.Value}
	}
	return operands(n)
}

func operands(n node) []node {
	switch n := n.(type) {
	case *program.Constant, *program.Local, *program.Global, *program.Self, *program.Jump:
		return nil
	case *program.Field:
		return []node{n.Of}
	case *program.Sender:
		return []node{n.Of}
	case *program.Attribute:
		return []node{n.Of}
	case *program.Index:
		return []node{n.Of, n.Index}
	case *program.Not:
		return []node{n.X}
	case *program.Negate:
		return []node{n.X}
	case *program.Convert:
		return []node{n.X}
	case *program.Correlation:
		return []node{n.X}
	case *program.Binary:
		return []node{n.X, n.Y}
	case *program.Logical:
		return []node{n.X, n.Y}
	case *program.Choice:
		return []node{n.If, n.Then, n.Else}
	case *program.Collection:
		return nodes(nil, n.Elements)
	case *program.New:
		return values(nil, n.Arguments)
	case *program.Call:
		return nodes(nil, n.Arguments)
	case *program.BuiltinCall:
		return nodes(nil, n.Arguments)
	case *program.Instances:
		return []node{n.Where}
	case *program.Start:
		return values(nil, n.Inputs, n.Context)
	}
	// To pass over a node would be to miss what it does.
	panic(fmt.Sprintf("routing: no case for %T", n))
}
