package rulebroker_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// author writes a random program that is valid by construction. Each block says that it ran, and what it could see.
type author struct {
	t      *rapid.T
	names  int
	inLoop bool
	// fallible lets blocks divide by a field of an event, which may be zero.
	fallible bool
}

const declarations = `package random;
message Open { key string k; }
message A { key string k; int x; }
message B { key string k; int x; }
message C extends B { }
message Nudge { }
message Out { string text; }
service Peer { accepts Out from Hub; }
service Hub { accepts Open, A from Peer; accepts B from Peer hold secs(5); accepts Nudge from self; }
`

func (a *author) program() string {
	return declarations + `service input rules Hub {
repeat when (receive Open open from Peer peer) { correlate (open.k) {
int n = 0; int nudges = 0; List<int> log1 = []; Map<int, Set<int>> table = [];
` + a.rules(3) + "}}}\n"
}

func (a *author) pick(choices int) int { return rapid.IntRange(0, choices-1).Draw(a.t, "choice") }

func (a *author) name() string {
	a.names++
	return fmt.Sprintf("v%d", a.names)
}

func (a *author) rules(depth int) string {
	var text strings.Builder
	for range 1 + a.pick(3) {
		text.WriteString(a.rule(depth) + "\n")
	}
	return text.String()
}

func (a *author) rule(depth int) string {
	switch a.pick(10) {
	case 0:
		return "repeat " + a.when(depth, true)
	case 1:
		return "exclusive { " + a.when(depth, false) + a.when(depth, false) + "}"
	case 2:
		return "repeat exclusive { " + a.when(depth, true) + a.when(depth, true) + "}"
	case 3:
		return a.when(depth, false) + "then " + a.when(depth, false) + "then " + a.when(depth, false)
	case 4:
		return "repeat " + a.when(depth, true) + "then " + a.when(depth, false) + "until " + a.when(depth, false)
	case 5:
		return a.when(depth, false) + "until " + a.when(depth, false)
	case 6:
		each, outer := a.name(), a.inLoop
		a.inLoop = true
		round := "{ " + a.say(each) + a.rules(depth-1) + "}"
		a.inLoop = outer
		return "repeat for (int " + each + " : [1, 2, 3]) " + round + " else { " + a.say("0") + "}"
	}
	return a.when(depth, false)
}

func (a *author) when(depth int, repeats bool) string {
	condition, seen := a.condition(repeats)
	text := "when (" + condition + ") " + a.block(depth, seen)
	if strings.Contains(condition, "NOT") && a.pick(2) == 0 {
		text += "else " + a.block(depth, "0")
	}
	return text
}

// condition also returns an int that the block can work out from what was bound.
func (a *author) condition(repeats bool) (condition, seen string) {
	v, list := a.name(), a.name()
	message := []string{"A", "B", "C"}[a.pick(3)]
	receive, delay := fmt.Sprintf("receive %s %s", message, v), fmt.Sprintf("delay(secs(%d))", 1+a.pick(6))
	into := fmt.Sprintf("%s into List<%s> %s", receive, message, list)
	switch a.pick(11) {
	case 0:
		return delay, "0"
	case 1:
		return fmt.Sprintf("%s where %s.x >= n %% 3", receive, v), v + ".x"
	case 2:
		return receive + " AND NOT " + delay, v + ".x"
	case 3:
		return delay + " AND NOT " + receive, "0"
	case 4:
		return receive + " SEQ (receive A OR " + delay + ")", v + ".x"
	case 5:
		return into + " AND " + delay, "count(" + list + ")"
	case 6:
		return into + " SEQ receive C", "count(" + list + ")"
	case 7:
		return into + " where count(" + list + ") >= 2", list + "[1].x"
	case 8:
		return "receive Nudge from self", "0"
	case 9:
		if !repeats {
			return "n % 2 == 0", "0"
		}
	}
	return receive, v + ".x"
}

func (a *author) block(depth int, seen string) string {
	text := "{ n++; "
	switch a.pick(7) {
	case 0:
		text += "log1.add(" + seen + "); "
	case 1:
		text += "if (table[n % 2] == null) { table[n % 2] = []; } table[n % 2].add(" + seen + "); "
	case 2:
		text += "if (count(log1) > 1) { log1 = [log1[1]]; } "
	case 3:
		text += "if (nudges < 5) { nudges++; send new Nudge() to self; } "
	case 4:
		text += `send new Out(text := "later " + n) to peer delay secs(2); `
	case 5:
		if a.fallible && seen != "0" {
			text += "n += 6 / " + seen + "; "
		}
	}
	text += a.say(seen)
	if depth > 1 && a.pick(2) == 0 {
		text += a.rules(depth - 1)
	}
	if a.inLoop && a.pick(3) == 0 {
		text += []string{"break; ", "continue; "}[a.pick(2)]
	}
	return text + "}\n"
}

func (a *author) say(seen string) string {
	return fmt.Sprintf(`send new Out(text := "%s " + %s + " " + n + log1 + table + now()) to peer; `, a.name(), seen)
}
