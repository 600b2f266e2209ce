package bpmn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// connect works out what each node sends and waits for.
func (m *model) connect(root *element) {
	exchanges := conversation{}
	for collaboration := range root.all("collaboration") {
		for e := range collaboration.all("messageFlow") {
			m.readMessageFlow(e, exchanges)
		}
	}
	for _, n := range m.nodes {
		m.throw(n)
	}
	for _, n := range m.nodes {
		m.catch(n)
	}
	// Settled for all before any is split, since the answer depends on the others' flows.
	asksFirst := map[*node]bool{}
	for _, n := range m.nodes {
		asksFirst[n] = exchanges.asksFirst(n)
	}
	for _, n := range m.nodes {
		n.split(asksFirst[n])
	}
}

// conversation has the nodes that each node sends to. A nil one is a black box.
type conversation map[*node][]*node

// asksFirst reports whether a task that both sends and receives is asking, rather than answering.
func (c conversation) asksFirst(n *node) bool {
	if len(n.sends) == 0 || len(n.receives) == 0 {
		return false
	}
	if n.source.tag() == "receiveTask" || n.source.tag() == "sendTask" {
		return n.source.tag() == "sendTask"
	}
	for _, peer := range c[n] {
		if peer == nil {
			return true
		}
		if slices.Contains(c[peer], n) {
			// Two tasks talk to each other: the one whose message flow is drawn first asks.
			return n.sends[0].order < n.receives[0].order
		}
		if slices.ContainsFunc(reach((*node).next, peer), func(later *node) bool { return slices.Contains(c[later], n) }) {
			return true
		}
	}
	return false
}

func (m *model) readMessageFlow(e *element, exchanges conversation) {
	source, from := m.endpoint(e.ref("sourceRef"))
	target, to := m.endpoint(e.ref("targetRef"))
	if from == nil || to == nil {
		m.notes = append(m.notes, fmt.Sprintf("message flow %s has an end that is not translated.", quoted(cmp.Or(e.name(), e.attr("id")))))
		return
	}
	labels := []string{e.name(), m.givenName(e.ref("messageRef"))}
	if target != nil && !isActivity(target) {
		labels = append(labels, target.label)
	}
	for _, n := range []*node{source, target} {
		if n != nil {
			labels = append(labels, n.label)
		}
	}
	x := m.exchange(m.message(e.ref("messageRef"), cmp.Or(labels...)), from, to)
	if source != nil {
		source.sends, exchanges[source] = append(source.sends, x), append(exchanges[source], target)
	} else if from.process != nil {
		from.process.notes = append(from.process.notes, fmt.Sprintf("the model does not say which step sends %s.", x.message.name))
	}
	if target != nil {
		target.receives = append(target.receives, x)
	} else if to.process != nil {
		to.process.notes = append(to.process.notes, fmt.Sprintf("the model does not say which step receives %s.", x.message.name))
	}
}

func (m *model) endpoint(id string) (*node, *pool) {
	if n := m.nodeByID[id]; n != nil {
		if strings.HasSuffix(n.source.tag(), "Gateway") {
			return nil, n.process.pool
		}
		return n, n.process.pool
	}
	return nil, m.poolByID[id]
}

var madeUpName = regexp.MustCompile(`^(?i:message|signal)[_ ]?\w*\d\w*$`)

// givenName returns the name of a message or a signal, unless a modelling tool made it up.
func (m *model) givenName(id string) string {
	if name := m.elements[id].name(); !madeUpName.MatchString(name) {
		return name
	}
	return ""
}

// message returns the message of an element, or with no id a new one.
func (m *model) message(id, label string) *message {
	if known := m.messageByID[id]; known != nil {
		return known
	}
	made := &message{name: m.types.claim(pascal(label, "Message"), "Message"), doc: label}
	m.messages = append(m.messages, made)
	if id != "" {
		m.messageByID[id] = made
	}
	return made
}

func (m *model) exchange(what *message, from, to *pool) *exchange {
	m.exchanges++
	x := &exchange{message: what, from: from, to: to, order: m.exchanges}
	to.inbox = append(to.inbox, x)
	return x
}

func (m *model) partner() *pool {
	if m.outside == nil {
		m.outside = &pool{name: m.types.claim("Partner", "Service"), label: "Whoever the model does not show."}
		m.pools = append(m.pools, m.outside)
	}
	return m.outside
}

// subject returns the id of the message or signal that a node throws or catches, and whether it has one at all.
func (m *model) subject(n *node) (id string, ok bool) {
	if tag := n.source.tag(); tag == "sendTask" || tag == "receiveTask" {
		return n.source.ref("messageRef"), true
	}
	for _, sort := range []string{"message", "signal"} {
		if definition := m.definition(n, sort); definition != nil {
			return definition.ref(sort + "Ref"), true
		}
	}
	return "", false
}

func (n *node) catches() bool { return n.kind == start || n.kind == wait || n.kind == boundary }

// throw finds receivers for what has no message flow: whatever catches the same message or signal, or else a partner.
func (m *model) throw(n *node) {
	if n.catches() {
		return
	}
	m.raise(n)
	id, throws := m.subject(n)
	if !throws || len(n.sends) > 0 {
		return
	}
	what := m.message(id, cmp.Or(m.givenName(id), n.label))
	byPool := map[*pool]*exchange{}
	for _, other := range m.nodes {
		if caught, _ := m.subject(other); id == "" || caught != id || !other.catches() {
			continue
		}
		to := other.process.pool
		if byPool[to] == nil {
			byPool[to] = m.exchange(what, n.process.pool, to)
			n.sends = append(n.sends, byPool[to])
		}
		other.receives = append(other.receives, byPool[to])
	}
	if len(n.sends) == 0 {
		n.sends = []*exchange{m.exchange(what, n.process.pool, m.partner())}
	}
}

// raise finds the boundary, on the nearest sub-process around n, that catches an error, an escalation or a cancellation.
func (m *model) raise(n *node) {
	n.terminates = m.definition(n, "terminate") != nil
	if m.definition(n, "compensate") != nil {
		n.note("%s compensates what was done; write the steps that undo it.", n)
	}
	for _, sort := range []string{"error", "escalation", "cancel"} {
		thrown := m.definition(n, sort)
		if thrown == nil {
			continue
		}
		for outer := n.process.outer; outer != nil; outer = outer.process.outer {
			for _, b := range outer.boundaries {
				if caught := m.definition(b, sort); caught != nil && cmp.Or(caught.ref(sort+"Ref"), thrown.ref(sort+"Ref")) == thrown.ref(sort+"Ref") {
					n.raises, b.raised, b.label = b, true, cmp.Or(b.label, outer.label+" "+sort)
					return
				}
			}
		}
		n.note("nothing catches the %s of %s.", sort, n)
	}
}

// catch gives each start, wait and boundary something to wait for.
func (m *model) catch(n *node) {
	if !n.catches() || n.kind == start && n.process.outer != nil {
		return
	}
	if definition := m.definition(n, "timer"); definition != nil {
		n.timer = readTimer(n, definition)
	}
	host := m.nodeByID[n.source.ref("attachedToRef")]
	n.failure = n.kind == boundary && host != nil && host.kind == work && m.definition(n, "error") != nil
	if n.source.is("parallelMultiple") {
		n.note("%s needs all of its triggers; here any one will do.", n)
	}
	// A boundary of what takes no time becomes a decision, and needs no trigger.
	if id, named := m.subject(n); named && n.receives == nil || n.isEmpty() && n.kind != boundary {
		m.awaitPartner(n, id, named)
	}
	for _, x := range n.receives {
		x.starts = x.starts || n.kind == start
	}
}

// awaitPartner has n wait for a message from outside the model, which is a stand-in unless the model asks for one.
func (m *model) awaitPartner(n *node, id string, named bool) {
	label := cmp.Or(m.givenName(id), n.label)
	if n.kind == start && (label == "" || strings.HasPrefix(strings.ToLower(label), "start")) {
		label = "Start " + n.process.pool.name
	}
	x := m.exchange(m.message(id, label), m.partner(), n.process.pool)
	n.receives = append(n.receives, x)
	if !named && (n.kind != start || m.definition(n, "conditional") != nil) {
		n.note("%s waits for what Evie cannot see; %s stands in for it.", n, x.message.name)
	}
}
