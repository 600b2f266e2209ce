package evie_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/evie"
	"github.com/baton/baton/internal/evie/syntax"
)

func hub(rules string) string {
	return `package a;
		message Ask { string topic; } message Reply { } message Keyed { key string no; } message Held { }
		service Peer { } activity Work for Clerk { }
		service Hub { accepts Ask, Reply, Keyed from Peer, self; accepts Held from Peer hold mins(1); }
		service input rules Hub { ` + rules + " }"
}

func TestServicesThatSpread(t *testing.T) {
	for rules, byRef := range map[string][]string{
		"int most = 3; repeat when (receive Ask OR receive Reply) { log.info(most); }":                   nil,
		"repeat when (receive Ask a) { correlate (a) { when (receive Reply) { } } }":                     {"a.Ask"},
		"repeat when (receive Ask a) { string r = ref(a); send new Reply() to self correlate r; }":       {"a.Ask"},
		"repeat when (receive Ask a) { when (receive Ask correlate correlation(a)) { } }":                nil,
		"repeat when (receive Keyed k) { correlate (k.no) { when (receive Keyed OR receive Ask) { } } }": nil,
		"repeat when (receive Ask) { Work w = start Work(); when (receive Work.Completed from w) { } }":  nil,
	} {
		if got := compile(t, hub(rules)).Behaviours["a.Hub"].Routing; got.Confined != "" || !slices.Equal(got.ByRef, byRef) {
			t.Errorf("%s: got %+v, want it to spread with %q by ref", rules, got, byRef)
		}
	}
}

func TestWhyAServiceIsConfined(t *testing.T) {
	for _, c := range [][2]string{
		{"int n = 0; repeat when (receive Ask) { n++; }", "the top-level variable n is written"},
		{"List<int> ns; repeat when (receive Ask) { ns.add(1); }", "the top-level variable ns is written"},
		{"time born = now();", "the first value of a top-level variable reads the clock"},
		{"when (receive Ask) { }", `a top-level "when" without "repeat"`},
		{"repeat exclusive { when (receive Ask) { } }", `a top-level "exclusive"`},
		{"repeat when (receive Ask) { } then when (delay(days(1))) { }", `a top-level "then"`},
		{"repeat when (receive Ask) { } until when (receive Reply) { }", `a top-level "until"`},
		{"repeat when (delay(days(1))) { }", "a top-level rule has a timer"},
		{"repeat when (receive Ask AND receive Reply) { }", "a top-level rule must remember a part of its condition"},
		{`log.info("up");`, "this statement must run once"},
		{"repeat when (receive Ask) { when (receive Reply) { } }", "the receive of Reply has no correlation"},
		{"repeat when (receive Ask) { send new Reply() to self; }", "the send of Reply to self has no correlation"},
		{"repeat when (receive Ask a) { when (receive Reply correlate a.topic) { } }", "the receive of Reply is under a second key"},
		{`repeat when (receive Ask a) { string r = ref(a); r = "x"; when (receive Reply correlate r) { } }`, "the receive of Reply is under a second key"},
		{"repeat when (receive Ask a) { when (receive Ask correlate a) { } }", "Ask is needed here under its correlation"},
		{"repeat when (receive Held h where now() > arrival(h)) { }", "Held may be held, and this where reads the clock"},
	} {
		_, diagnostics := evie.Compile([]evie.File{{Path: "a.evie", Text: hub(c[0])}}, evie.Options{})
		notes := diagnostics.Of(syntax.Note)
		if len(notes) != 1 || !strings.HasPrefix(notes[0].Message, "Hub runs on one partition, because "+c[1]) {
			t.Errorf("%s: want %q, got\n%s", c[0], c[1], diagnostics.Report())
		}
	}
}
