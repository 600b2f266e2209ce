package builtin

import (
	"regexp"
	"strings"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// variable is a type variable. It stands in a signature as an enum type with no package, which no program can declare.
type variable struct {
	allows func(types.Kind) bool
	// widens is set if int beside float or money stands for the wider one.
	widens bool
}

var variables = map[string]variable{
	"T":       {allows: isValue},
	"K":       {allows: isValue},
	"V":       {allows: isValue},
	"Ordered": {allows: value.IsOrdered, widens: true},
	"Signed":  {allows: func(k types.Kind) bool { return isNumber(k) || k == types.Duration }},
}

// listOrSet is the kind of Collection<T>.
const listOrSet = types.Invalid

func isValue(k types.Kind) bool  { return k != types.Void && k != types.Invalid }
func isNumber(k types.Kind) bool { return k == types.Int || k == types.Float || k == types.Money }

// Bind returns the types of the parameters and of the result for a call with arguments of these types. The first
// argument that mentions a type variable decides it. It is for the caller to see that each argument can be assigned
// to its parameter, in which a message, service, activity or enum type with no declaration stands for any.
// An argument's type may be nil if its context decides it, as for `[]`.
func (f *Function) Bind(args []*types.Type) (params []*types.Type, result *types.Type, ok bool) {
	if len(args) != len(f.Params) {
		return nil, nil, false
	}
	// Only what is stored must fit a string(n); one may look for any string.
	b := binding{found: map[string]*types.Type{}, bounded: f.Mutation != 0 && f.Mutation != value.Delete}
	for i, p := range f.Params {
		b.learn(p.Type, args[i])
	}
	for i, p := range f.Params {
		params = append(params, b.fill(p.Type, args[i]))
	}
	result = b.fill(f.Result, nil)
	return params, result, !b.failed
}

type binding struct {
	found           map[string]*types.Type
	bounded, failed bool
}

func (b *binding) learn(pattern, actual *types.Type) {
	if pattern == nil || actual == nil {
		return
	}
	name, isVariable := variableName(pattern)
	if !isVariable {
		b.learn(pattern.Key, actual.Key)
		b.learn(pattern.Elem, actual.Elem)
		return
	}
	known, v := b.found[name], variables[name]
	wider := known != nil && v.widens && isNumber(known.Kind) && isNumber(actual.Kind) && actual.Kind > known.Kind
	if (known == nil || wider) && v.allows(actual.Kind) {
		if actual.MaxLen > 0 && !b.bounded {
			actual = types.Of(types.String)
		}
		b.found[name] = actual
	}
}

func (b *binding) fill(pattern, actual *types.Type) *types.Type {
	if pattern == nil {
		return nil
	}
	if name, ok := variableName(pattern); ok {
		b.failed = b.failed || b.found[name] == nil
		return b.found[name]
	}
	if pattern.Elem == nil {
		return pattern
	}
	t := &types.Type{Kind: pattern.Kind, Key: b.fill(pattern.Key, nil), Elem: b.fill(pattern.Elem, nil)}
	if t.Kind == listOrSet {
		if t.Kind = types.List; actual != nil && actual.Kind == types.Set {
			t.Kind = types.Set
		}
	}
	// A list is no set here, even where one could be converted to the other.
	b.failed = b.failed || actual != nil && actual.IsCollection() && actual.Elem != nil && actual.Kind != t.Kind
	return t
}

func variableName(t *types.Type) (string, bool) {
	if t.Enum == nil || t.Enum.Name.Package != "" {
		return "", false
	}
	_, ok := variables[t.Enum.Name.Local]
	return t.Enum.Name.Local, ok
}

func typeText(t *types.Type) string {
	if t.Kind == listOrSet && t.Elem != nil {
		return "Collection<" + t.Elem.String() + ">"
	}
	return t.String()
}

var (
	signatureText = regexp.MustCompile(`^(.+) (\w+)\((.*)\)$`)
	paramText     = regexp.MustCompile(`(\w+(?:<.*?>)?) (\w+)`)
)

// declare reads a signature of the library's tables.
func declare(signature, doc string) *Function {
	parts := signatureText.FindStringSubmatch(signature)
	f := &Function{Name: parts[2], Doc: doc, Result: parseType(parts[1])}
	for _, param := range paramText.FindAllStringSubmatch(parts[3], -1) {
		f.Params = append(f.Params, Param{Name: param[2], Type: parseType(param[1])})
	}
	return f
}

func parseType(text string) *types.Type {
	name, arguments, generic := strings.Cut(strings.TrimSuffix(text, ">"), "<")
	if _, ok := variables[name]; ok {
		return &types.Type{Kind: types.EnumKind, Enum: &types.Enum{Name: types.NewName("", name)}}
	}
	t := types.Of(listOrSet)
	for kind := types.Void; kind <= types.Map; kind++ {
		if kind.String() == name {
			t.Kind = kind
		}
	}
	if key, element, ok := strings.Cut(arguments, ", "); ok {
		t.Key, t.Elem = parseType(key), parseType(element)
	} else if generic {
		t.Elem = parseType(arguments)
	}
	return t
}
