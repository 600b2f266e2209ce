package evie_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/baton/baton/internal/evie"
)

// times repeats text, with its number in place of # and the next in place of @.
func times(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i)), "@", strconv.Itoa(i+1)))
	}
	return b.String()
}

func function(body string) string { return "function void f(int x) { " + body + " }" }

func TestLimits(t *testing.T) {
	nested := func(n int, open, inner, closer string) string { return times(n, open) + inner + times(n, closer) }
	for _, c := range [][2]string{
		{function(nested(190, "if (x > 0) {", "", "}")), ""},
		{function("x = " + nested(190, "(", "1", ")") + ";"), ""},
		{strings.Repeat(" ", 1<<20), "the limit is 1048576; split it"},
		{function(nested(5000, "{", "", "}")), "nested more than 200 deep"},
		{function("x = " + nested(5000, "(", "1", ")") + ";"), "nested more than 200 deep"},
		{function("x = " + times(5000, "- ") + "1;"), "nested more than 200 deep"},
		{function(nested(5000, "List<", "int", ">") + " xs;"), "nested more than 200 deep"},
		{function("x = " + times(5000, "1 + ") + "1;"), "more than 2000 operators"},
		{"message M {" + times(1001, "int f#;") + "}", "more than 1000 fields"},
		{"message B { }" + times(1100, "message C# extends B { } service S# { accepts B from self; } service input rules S# { repeat when (receive B) { } }"),
			"more than 1000000 fields and accepts"},
		{times(2000, `message M# { string s = padLeft("a", 900000, "b"); }`), "constants need more work or memory"},
		{times(40, "message M@ extends M# { }") + "message M0 { }", "a chain of more than 32 types"},
	} {
		_, diagnostics := evie.Compile([]evie.File{{Path: "a.evie", Text: "package a;" + c[0]}}, evie.Options{})
		if len(diagnostics) != min(len(c[1]), 1) || !strings.Contains(diagnostics.Report(), c[1]) {
			t.Errorf("%.60s: want %q, got %d:\n%.600s", c[0], c[1], len(diagnostics), diagnostics.Report())
		}
	}
}

// BenchmarkCompile shows whether the cost is linear: each shape should have the same MB/s at both sizes.
func BenchmarkCompile(b *testing.B) {
	for _, shape := range [][2]string{
		{"messages", "message M# { optional M@ next; }"},
		{"functions", "function int f#(int x) { return x + f0(#); }"},
		{"enums", "enum E# { A, B# } function E# f#() { return E#.A; }"},
		{"services", "service S# { accepts Bounce from self; } service input rules S# { repeat when (receive Bounce) { } }"},
	} {
		for _, n := range []int{2000, 8000} {
			text := "package a;" + times(n, shape[1]) + fmt.Sprintf("message M%d { }", n)
			b.Run(fmt.Sprintf("%s/%d", shape[0], n), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					if compiled, diagnostics := evie.Compile([]evie.File{{Path: "a.evie", Text: text}}, evie.Options{}); compiled == nil {
						b.Fatal(diagnostics[0])
					}
				}
			})
		}
	}
}
