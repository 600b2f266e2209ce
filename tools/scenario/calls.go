package scenario

import (
	"cmp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// delivery is an event on its way to one partner.
type delivery struct {
	to    string
	event *batonv1.Event
}

// endsDelivery has the actions that may take the place of an expect.
var endsDelivery = []string{"bounce", "answer"}

func readBounce(r *reader, node *yaml.Node) move {
	f := r.fieldsOr(node, "to", "type", "correlation", "status", "reason")
	to, status, reason, choose := f.need("to"), f.status(0), f.text("reason"), f.choice()
	return func(r *run) error {
		event, err := choose(r, to)
		if err != nil {
			return err
		}
		if c := r.baton.CallOf(to, event); c != nil {
			if _, listed := c.Answer(status); listed {
				return fails("%d is among the call's answers, so it would not bounce; write answer: {from: %s, status: %[1]d}", status, to)
			}
		}
		return r.baton.GiveUp(to, event, status, reason)
	}
}

func readAnswer(r *reader, node *yaml.Node) move {
	f := r.fieldsOr(node, "from", "type", "correlation", "status", "body", "raw", "refused")
	from, status, choose := f.need("from"), f.status(200), f.choice()
	var body []byte
	if f.has("raw") {
		body = f.document("raw", "body")
	} else if f.has("body") {
		body = f.JSON(f.given["body"])
	}
	return f.refusable(func(r *run) error {
		event, err := choose(r, from)
		if err != nil {
			return err
		}
		c := r.baton.CallOf(from, event)
		if c == nil {
			return fails("%s has no call for %s; use publish for a partner's own event", from, localName(event.GetType()))
		} else if _, listed := c.Answer(status); !listed {
			return fails("%d is not among the call's answers; write bounce: {to: %s, status: %[1]d}", status, from)
		}
		return r.baton.Answer(from, event, status, body)
	})
}

func (f fields) status(usual int) int {
	if !f.has("status") {
		return usual
	}
	status, err := strconv.Atoi(f.text("status"))
	if err != nil || status < 200 || status > 599 {
		f.Errorf(f.given["status"], "a status is a number from 200 to 599")
	}
	return status
}

// choice returns what picks the delivery that a step ends: the oldest that fits and has not been expected, or else the
// newest that has.
func (f fields) choice() func(r *run, to string) (*batonv1.Event, error) {
	kind, correlation := f.text("type"), f.text("correlation")
	return func(r *run, to string) (*batonv1.Event, error) {
		fits := func(e *batonv1.Event) bool {
			return !r.ended[delivery{to, e}] && (kind == "" || isNamed(r.decode(e).Type, kind)) && (correlation == "" || correlation == e.GetCorrelation())
		}
		if i := slices.IndexFunc(r.unexpected[to], fits); i >= 0 {
			event := r.unexpected[to][i]
			r.unexpected[to], r.ended[delivery{to, event}] = slices.Delete(r.unexpected[to], i, i+1), true
			return event, nil
		}
		for _, event := range slices.Backward(r.Received[to]) {
			if fits(event) {
				r.ended[delivery{to, event}] = true
				return event, nil
			}
		}
		return nil, r.nothingFor(to, cmp.Or(kind, "an event"))
	}
}
