package eval_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/evietest"
)

const declarations = `message Pair { optional Pair left; optional Pair right; optional string(3) code; }
function int grown(List<int> xs) { xs.add(1); return count(xs); }
function int deeper(int n) { return deeper(n + 1); }`

func run(body string) (string, error) {
	return evietest.Snippet{Declarations: declarations, Body: body}.Run()
}

func TestValues(t *testing.T) {
	for body, want := range map[string]string{
		`List<int> a = [1]; List<int> b = a; b.add(2); return a + " " + b;`:                     "[1] [1, 2]",
		`List<int> a = [1]; return grown(a) + " " + a;`:                                         "2 [1]",
		`List<int> a = [1, 2]; for (int x : a) { a.add(x); } return text(a);`:                   "[1, 2, 1, 2]",
		`int n = 9007199254740992; n++; return n + " " + -7 / 2;`:                               "9007199254740993 -3",
		`Pair p = null; return text(p != null && p.code == "a");`:                               "false",
		`List<int> a = range(0, 2000); while (count(a) > 0) { a.removeAt(0); } return text(a);`: "[]",
	} {
		if got, err := run(body); err != nil || got != want {
			t.Errorf("%s gives %s, %v", body, got, err)
		}
	}
}

func fails(t *testing.T, body, want string) {
	t.Helper()
	_, err := run(body + ` return "";`)
	if _, placed := errors.AsType[*eval.Error](err); !placed || !strings.Contains(err.Error(), want) {
		t.Errorf("%s gives %v, want %s", body, err, want)
	}
}

func TestRunTimeErrors(t *testing.T) {
	fails(t, `int n = 9223372036854775807; n++;`, "int overflow")
	fails(t, `money m = 0; m = 1 / m;`, "division by zero")
	fails(t, `Pair p = new Pair(); p = p.left.left;`, "p.left is null")
	fails(t, `string s = "four"; Pair p = new Pair(code := s);`, "too long")
	fails(t, `int n = deeper(0);`, "does deeper call itself without end?")
}

// Each loop is short enough to finish if what is in it counts as one operation.
func TestTheBudgetPaysForTheSizeOfWhatIsTouched(t *testing.T) {
	const large = `List<int> xs = range(0, 50000); List<List<int>> rows = [xs]; string s = padLeft("", 500000, "a");
		Map<string, int> m = []; Pair p = new Pair(); bool b = false; int n = 0;`
	for _, statement := range []string{
		`b = rows == rows;`, `xs.remove(-1);`, `n = grown(xs);`, `b = m[s] == null;`, `b = s < s;`, `b = contains(xs, -1);`,
		`p = new Pair(left := p, right := p);`, `xs.addAll(xs);`, `s += s;`,
		`b = matches("", "(?i)[b-\\x{1e000}]");`, `b = matches("", "[\\pL\\pL]");`,
		`n = workingDaysBetween(date(1, 1, 1), date(999, 1, 1));`,
	} {
		fails(t, large+`for (int i : range(0, 1000)) { `+statement+` }`, "the step passed its limit")
	}
	fails(t, large+`List<string> one = [s]; List<List<string>> many = []; for (int i : range(0, 1000)) { many.add(one); }`, "bytes of new data")
	fails(t, `int n = 0; while (n >= 0) { n++; }`, "is there an endless loop?")
}
