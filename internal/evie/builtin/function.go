// Package builtin is Evie's standard library, and the bridge to native functions.
//
// Each function is one entry in a table, which the checker, the evaluator, the editor and docs/library.md all read.
// Any function can be called as a method of its first argument.
package builtin

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// Env is the step that a function runs in.
type Env interface {
	Now() time.Time
	// Spend charges work and new data to the step, and fails once its budget is gone.
	Spend(operations, bytes int) error
}

// Function is one overload of a built-in function, or a native one.
type Function struct {
	Name, Doc string
	// Params and Result may hold type variables; Bind fills them in.
	Params []Param
	Result *types.Type
	// Mutation is set, and Call is nil, for a function that changes its first argument.
	Mutation value.Mutation
	// Varies is set if the arguments alone do not decide the result, so that a call is never a constant.
	Varies bool
	// Call charges for its own work and for the data that it makes. Its result may share collections with its arguments.
	Call func(Env, []value.Value) (value.Value, error)
}

// Param is a parameter of a function.
type Param struct {
	Name string
	Type *types.Type
}

// Section is the functions on one topic.
type Section struct {
	Title     string
	Functions []*Function
}

// Library is every built-in function.
var Library = []Section{
	{"Events and services", eventFunctions},
	{"Numbers", numberFunctions},
	{"Strings", stringFunctions},
	{"Collections", collectionFunctions},
	{"Durations", durationFunctions},
	{"Calendar", calendarFunctions},
	{"Working days", workingDayFunctions},
	{"Places", placeFunctions},
}

var byName = func() map[string][]*Function {
	index := map[string][]*Function{}
	for _, section := range Library {
		for _, f := range section.Functions {
			index[f.Name] = append(index[f.Name], f)
		}
	}
	return index
}()

// Lookup returns the overloads of a name, the narrowest first.
func Lookup(name string) []*Function { return byName[name] }

// Names returns the name of every function, sorted.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// String writes the signature as a declaration would: "money round(money x, int places)".
func (f *Function) String() string {
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		params[i] = typeText(p.Type) + " " + p.Name
	}
	return fmt.Sprintf("%s %s(%s)", typeText(f.Result), f.Name, strings.Join(params, ", "))
}
