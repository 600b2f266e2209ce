package eval

import (
	"fmt"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/value"
)

// maxCalls bounds recursion, which would otherwise be paid for in Go's stack.
const maxCalls = 1000

func (e *Evaluator) call(x *program.Call, f *Frame) (value.Value, error) {
	if e.calls == maxCalls {
		return nil, fmt.Errorf("calls are nested more than %d deep; does %s call itself without end?", maxCalls, x.Function.Name.Local)
	}
	arguments, err := e.each(x.Arguments, f, e.Value)
	if err != nil {
		return nil, err
	}
	frame := NewFrame(x.Function.Scope, nil)
	frame.borrowed = make([]bool, len(arguments))
	for i, argument := range arguments {
		frame.Slots[i], frame.borrowed[i] = argument, true
	}

	e.calls++
	_, err = e.run(x.Function.Body, frame)
	e.calls--
	result := e.result
	e.result = nil
	return result, err
}

func (e *Evaluator) callBuiltin(x *program.BuiltinCall, f *Frame) (value.Value, error) {
	arguments, err := e.each(x.Arguments, f, e.Value)
	if err != nil {
		return nil, err
	}
	return x.Function.Call(e, arguments)
}
