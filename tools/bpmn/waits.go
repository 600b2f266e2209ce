package bpmn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// activity is the declaration for a user task or a manual task.
type activity struct {
	task   *node
	name   string
	result source
	fields *names
	// report is the variable that holds its result where the writer stands.
	report string
}

func (w *writer) work(n *node) {
	a := w.activityOf[n]
	if a == nil {
		a = &activity{task: n, name: w.types.claim(pascal(n.label, "Task"), "Task"), fields: newNames("sender")}
		w.activityOf[n], w.activities = a, append(w.activities, a)
	}
	job := w.local(camel(a.name, "Task"), "Job")
	w.line("%s %s = start %[1]s(%[3]s := %s);", a.name, job, caseField, w.caseID)
	completed := a.name + ".Completed"
	if n.asks != nil {
		outer := a.report
		a.report = w.values.claim("report", "")
		completed += " " + a.report
		defer func() {
			w.values.release(a.report)
			a.report = outer
		}()
	}
	w.await(n, "receive "+completed+" from "+job, job)
}

func (w *writer) declareActivities() string {
	var s source
	// Lanes whose labels give the same name are still different people.
	roles, taken := map[string]string{}, newNames()
	role := func(task *node) string {
		lane := cmp.Or(task.lane, task.process.pool.name+" staff")
		if roles[lane] == "" {
			roles[lane] = taken.claim(pascal(lane, "Role"), "Role")
		}
		return roles[lane]
	}
	for _, a := range w.activities {
		s.line("")
		s.describe(a.name, a.task.label)
		s.comment(a.task.source.text("documentation"))
		if lane := a.task.lane; strings.ContainsFunc(lane, func(r rune) bool { return r > unicode.MaxASCII }) {
			s.comment("Lane: " + lane)
		}
		s.block(fmt.Sprintf("activity %s for %s", a.name, role(a.task)), func() {
			s.line("string %s;", caseField)
			s.block("returns", func() {
				for _, line := range a.result.lines {
					s.line("%s", line)
				}
			})
		})
	}
	return s.String()
}

// inside writes the steps of a sub-process.
func (w *writer) inside(n *node) {
	w.todo(n.inner.notes...)
	for _, f := range n.inner.root.out {
		w.todo(f.to.notes...)
		for _, x := range f.to.receives {
			w.todo(fmt.Sprintf("%s starts a sub-process, which does not wait for it here.", x.message.name))
		}
		w.run(f.to)
	}
}

func (w *writer) part(n *node) {
	variable := w.values.claim("part", "")
	label := cmp.Or(strings.Join(words(n.label), " "), "Sub process")
	w.comment("A sub-process is a loop of one round: else runs once all that it started has ended.")
	w.block(fmt.Sprintf("repeat for (string %s : [%q])", variable, label), func() { w.inside(n) })
	defer w.values.release(variable)
	if n.boundaries == nil {
		w.chain("else", func() { w.follow(n) })
		w.dropEmptyElse()
		return
	}
	done := w.signal(n, label, "Done")
	w.chain("else", func() { w.say(done) })
	w.chain("until when ("+heard(w.over(n))+")", nothing)
	w.await(n, heard(done), "")
}

// over returns what is said when a node with boundaries ends, in whichever way.
func (w *writer) over(n *node) string { return w.signal(n, n.label, "Over") }

// await writes the rules that wait for a node and for its boundaries. The condition is that of work or a sub-process.
func (w *writer) await(n *node, condition, job string) {
	if n.kind == wait {
		condition = w.condition(n, nil, "")
	}
	arms := slices.DeleteFunc(slices.Clone(n.boundaries), func(b *node) bool { return !b.interrupts })
	watched := len(arms) < len(n.boundaries)
	for _, b := range n.boundaries {
		if !b.interrupts {
			w.apart(func() { w.beside(n, b, job) })
		}
	}
	choices := func() {
		if condition != "" {
			w.block("when ("+condition+")", func() {
				if watched {
					w.say(w.over(n))
				}
				w.follow(n)
			})
		}
		for _, b := range arms {
			w.todo(b.notes...)
			w.block("when ("+w.condition(b, n, job)+")", func() {
				if job != "" && !b.failure {
					w.line("abort %s;", job)
				}
				if watched || n.kind == part {
					w.say(w.over(n))
				}
				w.move(n, b)
				w.onward(b)
			})
		}
	}
	if len(arms) == 0 || len(arms) == 1 && condition == "" {
		choices()
	} else {
		w.block("exclusive", choices)
	}
}

// beside writes a boundary that does not interrupt its host.
func (w *writer) beside(host, b *node, job string) {
	w.todo(b.notes...)
	condition, over := w.condition(b, host, job), heard(w.over(host))
	happen := func() {
		w.addToken(b)
		w.onward(b)
	}
	once := b.failure || b.timer != nil && b.timer.rounds == 1
	// Ending a rule ends what it started, so `until` suits only a path that never waits.
	path := reach((*node).next, b)[1:]
	if waits := slices.ContainsFunc(path, func(n *node) bool { return !n.isBrief() }); once || waits {
		if strings.Contains(condition, " OR ") {
			condition = "(" + condition + ")"
		}
		if condition += " AND NOT " + over; !once && !slices.ContainsFunc(path, func(n *node) bool { return !n.canOverlap() }) {
			w.overlapping(b, condition, happen)
			return
		} else if !once {
			w.todo(fmt.Sprintf("%s can happen more than once, and is handled once here.", b))
		}
		w.block("when ("+condition+")", happen)
		return
	}
	if b.timer != nil && b.timer.rounds > 1 {
		round := w.values.claim("n", "")
		defer w.values.release(round)
		w.block(fmt.Sprintf("repeat for (int %s : range(0, %d))", round, b.timer.rounds), func() {
			w.block("when ("+condition+")", happen)
		})
	} else {
		w.block("repeat when ("+condition+")", happen)
	}
	w.chain("until when ("+over+")", nothing)
}

func (n *node) isBrief() bool { return !n.target && (n.immediate() || n.kind == exclusive) }

// canOverlap reports whether several tokens can wait at a node at once. One that waits for a message or a signal cannot
// tell whose it is.
func (n *node) canOverlap() bool {
	alone := n.kind == work || n.kind == wait && n.receives == nil
	return n.isBrief() || alone && !n.target && n.boundaries == nil
}

// overlapping writes a boundary that happens again while its earlier paths still run. The rule ends by failing as soon
// as it is armed, which leaves those paths alone.
func (w *writer) overlapping(b *node, condition string, happen func()) {
	if b.timer != nil && b.timer.rounds > 1 {
		left := w.local("roundsLeft", "")
		w.line("int %s = %d;", left, b.timer.rounds)
		w.block(fmt.Sprintf("repeat when (%s > 0 AND %s)", left, condition), func() {
			w.line("%s--;", left)
			happen()
		})
		w.chain("else", func() { w.line("%s = 0;", left) })
		return
	}
	open := w.local("attached", "")
	w.line("bool %s = true;", open)
	w.block(fmt.Sprintf("repeat when (%s AND %s)", open, condition), happen)
	w.chain("else", func() { w.line("%s = false;", open) })
}

// condition writes the trigger of a wait, or of a boundary of the host.
func (w *writer) condition(n, host *node, job string) string {
	var operands []string
	for _, x := range distinct(n.receives) {
		from := x.sender()
		if x.from == w.starter {
			from = w.starterName
		}
		operands = append(operands, "receive "+x.message.name+" from "+from)
	}
	if n.timer != nil {
		operands = append(operands, w.timerCondition(n))
	}
	if n.failure {
		operands = append(operands, "receive "+w.activityOf[host].name+".Failed from "+job)
	}
	if n.raised {
		operands = append(operands, heard(w.signal(n, n.label, "")))
	}
	return strings.Join(operands, " OR ")
}
