package builtin

import (
	"fmt"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// bytesInOperation is how much data one operation pays for reading.
const bytesInOperation = 16

// call is one call of a function. Its arguments have the declared types.
type call struct {
	Env
	args []value.Value
}

func (c call) int(i int) int64                   { return c.args[i].(int64) }
func (c call) float(i int) float64               { return c.args[i].(float64) }
func (c call) text(i int) string                 { return c.args[i].(string) }
func (c call) date(i int) value.Date             { return c.args[i].(value.Date) }
func (c call) collection(i int) value.Collection { return c.args[i].(value.Collection) }

type body func(call) (value.Value, error)

// define makes a function that pays for reading all of its arguments, and for its result.
// A body that does more work than that, or whose result may be much larger, must pay before it starts.
func define(signature, doc string, run body) *Function {
	return quick(signature, doc, func(c call) (value.Value, error) {
		size := 0
		for _, arg := range c.args {
			size += value.DeepSize(arg)
		}
		if err := c.Spend(size/bytesInOperation, 0); err != nil {
			return nil, err
		}
		result, err := run(c)
		if err != nil {
			return nil, err
		}
		if _, ok := result.(value.Collection); ok || value.KindOf(result) == types.String {
			err = c.Spend(0, value.Size(result))
		}
		return result, err
	})
}

// quick makes a function whose cost does not depend on the size of its arguments, or that pays for itself.
func quick(signature, doc string, run body) *Function {
	f := declare(signature, doc)
	f.Call = func(env Env, args []value.Value) (value.Value, error) {
		for i, p := range f.Params {
			if name, ok := variableName(p.Type); args[i] == nil && (!ok || len(name) > 1) {
				return nil, fmt.Errorf("%s: %s is null", f.Name, p.Name)
			}
		}
		result, err := run(call{env, args})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		return result, nil
	}
	return f
}

func varying(f *Function) *Function {
	f.Varies = true
	return f
}

func mutating(signature, doc string, m value.Mutation) *Function {
	f := declare(signature, doc)
	f.Mutation = m
	return f
}

// of1 and of2 make a body from a Go function that cannot fail, and try1 from one that can.
func of1[A, R any](f func(A) R) body {
	return func(c call) (value.Value, error) { return f(argument[A](c, 0)), nil }
}

func of2[A, B, R any](f func(A, B) R) body {
	return func(c call) (value.Value, error) { return f(argument[A](c, 0), argument[B](c, 1)), nil }
}

func try1[A, R any](f func(A) (R, error)) body {
	return func(c call) (value.Value, error) { return f(argument[A](c, 0)) }
}

// argument returns an argument as its Go type, which for a null is value.Value.
func argument[T any](c call, i int) (v T) {
	if c.args[i] != nil {
		v = c.args[i].(T)
	}
	return v
}

// parsing makes a body that reads a string as a value of another kind.
func parsing(kind types.Kind) body {
	t := types.Of(kind)
	return func(c call) (value.Value, error) { return value.Parse(t, c.text(0)) }
}
