package syntax

// Expr is an expression or a condition: a *Name (also for true, false, null, this and self), or a type in this file.
// The two share one grammar, and the checker says where a receive or a delay may stand.
type Expr interface{ Node }

// BadExpr stands where no expression could be read.
type BadExpr struct{ Span }

// Literal is an Int, a Decimal or a String.
type Literal struct{ Token }

// Paren is `(x)`.
type Paren struct {
	Span
	X Expr
}

// List is `[a, b]`.
type List struct {
	Span
	Elements []Expr
}

// Selector is `x.name`.
type Selector struct {
	Span
	X    Expr
	Name *Name
}

// Index is `x[index]`.
type Index struct {
	Span
	X, Index Expr
}

// Call is `f(a, b)`, where Fun is a *Name, or `x.f(a, b)`, where it is a *Selector.
type Call struct {
	Span
	Fun  Expr
	Args []Expr
}

// Unary is `!x`, `-x`, `+d` or `NOT x`.
type Unary struct {
	Span
	Op Token
	X  Expr
}

// Binary is two values and a sign between them. In a where, Op may be `=`.
type Binary struct {
	Span
	X  Expr
	Op Token
	Y  Expr
}

// Chain is two or more operands joined by one of the words AND, OR and SEQ.
type Chain struct {
	Span
	Op       string
	Operands []Expr
}

// Ternary is `test ? a : b`.
type Ternary struct {
	Span
	Test, Then, Else Expr
}

// Arguments is `(name := value, …)`.
type Arguments struct {
	Span
	List []*Argument
}

// Argument is `name := value`.
type Argument struct {
	Span
	Name  *Name
	Value Expr
}

// New is `new M(field := value)`.
type New struct {
	Span
	Message *Name
	Fields  *Arguments
}

// Start is `start A(input := value) [with (context)]`.
type Start struct {
	Span
	Activity        *Name
	Inputs, Context *Arguments
}

// RoleTarget is the send target `role R [r where test]`.
type RoleTarget struct {
	Span
	Role, Each *Name
	Where      Expr
}

// Receive is `receive T [event] [into List<T> xs] [from [each] F [sender]] [correlate X] [where P]`.
type Receive struct {
	Span
	Message, Event     *Name
	Into               *Param
	Each               bool
	From               Expr
	Sender             *Name
	Correlation, Where Expr
}

// Delay is `delay(x)`.
type Delay struct {
	Span
	X Expr
}

// Unparen returns x without the parentheses around it.
func Unparen(x Expr) Expr {
	for {
		paren, ok := x.(*Paren)
		if !ok {
			return x
		}
		x = paren.X
	}
}
