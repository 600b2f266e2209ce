package listener

import (
	"strings"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Partners' subjects. The partner's name comes next in each.
const (
	events       = root + ".events"
	partnerInbox = root + ".inbox"

	nextSuffix = "next"
)

// Verb says what a partner asks for.
type Verb int

// The verbs, each with subjects of its own.
const (
	Publish Verb = iota
	ReadPage
	ReadNext
)

// Request is a partner's message.
type Request struct {
	Verb Verb
	// Sender can be trusted, since nobody else may publish on the subject.
	Sender string
	// To is the service that is published to.
	To     string
	Header map[string][]string
	Body   []byte

	replyTo string
}

// WantsAnswer reports whether the request has a reply subject that its sender may read.
func (r Request) WantsAnswer() bool { return r.replyTo != "" }

func partnerPermissions(name string) *server.Permissions {
	own := "." + escapeName(name)
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: []string{events + own + ".*", partnerInbox + own, partnerInbox + own + "." + nextSuffix}},
		Subscribe: &server.SubjectPermission{Allow: []string{inbox + own + ".>"}},
	}
}

// subscribeForPartners keeps their messages apart from devices', so that a flood of events loses no heartbeat.
func (l *Listener) subscribeForPartners(handle func(*Listener, Request)) error {
	for subject, verb := range map[string]Verb{events + ".*.*": Publish, partnerInbox + ".*": ReadPage, partnerInbox + ".*." + nextSuffix: ReadNext} {
		_, err := l.conn.Subscribe(subject, func(m *nats.Msg) {
			parts := strings.Split(m.Subject, ".")
			r := Request{Verb: verb, Sender: unescapeName(parts[2]), Header: m.Header, Body: m.Data, replyTo: replySubject(m, parts[2])}
			if verb == Publish {
				r.To = unescapeName(parts[3])
			}
			handle(l, r)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Answer replies to a request that wants an answer.
func (l *Listener) Answer(r Request, header map[string][]string, body []byte) error {
	if !r.WantsAnswer() {
		return nil
	}
	return l.conn.PublishMsg(&nats.Msg{Subject: r.replyTo, Header: header, Data: body})
}
