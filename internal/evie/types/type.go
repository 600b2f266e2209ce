// Package types describes Evie's types, and the messages, services and activities that a deployment declares.
// Everything here is immutable once the checker has built it.
package types

import "fmt"

// Kind says which sort of type a Type is.
type Kind uint8

// The kinds of type. Null is the type of the literal null, and Void that of a call with no result.
const (
	Invalid Kind = iota
	Void
	Null
	Bool
	Int
	Float
	Money
	String
	Time
	Date
	Duration
	Point
	File
	EnumKind
	MessageKind
	ServiceKind
	ActivityKind
	List
	Set
	Map
)

var kindNames = [...]string{
	Invalid: "invalid", Void: "void", Null: "null", Bool: "bool", Int: "int", Float: "float", Money: "money",
	String: "string", Time: "time", Date: "date", Duration: "duration", Point: "point", File: "file",
	EnumKind: "enum", MessageKind: "message", ServiceKind: "service", ActivityKind: "activity",
	List: "List", Set: "Set", Map: "Map",
}

func (k Kind) String() string { return kindNames[k] }

// Type is the type of a field, a variable or an expression.
type Type struct {
	Kind Kind
	// MaxLen is the n of string(n), in characters, or 0.
	MaxLen int
	// Elem is what a list or a set holds, or a map's values.
	Elem *Type
	Key  *Type

	// The declaration that goes with the kind. A nil one stands for any message, service or activity.
	Enum     *Enum
	Message  *Message
	Service  *Service
	Activity *Activity
}

// Of returns the type of a kind that takes no arguments.
func Of(kind Kind) *Type { return &Type{Kind: kind} }

// IsCollection reports whether t is a list, a set or a map.
func (t *Type) IsCollection() bool { return t.Kind == List || t.Kind == Set || t.Kind == Map }

// String writes t as source would, without packages.
func (t *Type) String() string { return t.format(func(n Name) string { return n.Local }) }

// Identity is equal for two types exactly when they are the same type, even in different deployments.
func (t *Type) Identity() string { return t.format(Name.String) }

func (t *Type) format(name func(Name) string) string {
	switch {
	case t.Kind == Map:
		return fmt.Sprintf("Map<%s, %s>", t.Key.format(name), t.Elem.format(name))
	case t.IsCollection():
		return fmt.Sprintf("%s<%s>", t.Kind, t.Elem.format(name))
	case t.MaxLen > 0:
		return fmt.Sprintf("string(%d)", t.MaxLen)
	case t.Enum != nil:
		return name(t.Enum.Name)
	case t.Message != nil:
		return name(t.Message.Name)
	case t.Service != nil:
		return name(t.Service.Name)
	case t.Activity != nil:
		return name(t.Activity.Name)
	}
	return t.Kind.String()
}
