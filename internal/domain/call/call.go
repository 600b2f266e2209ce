// Package call says which HTTP request a message to a service stands for, and which event its response does.
// docs/calls.md describes the settings.
//
// In come a service's settings and the rules' messages. Nothing here does I/O or reads a secret: the courier does both.
package call

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/domain/mapping"
	"github.com/baton/baton/internal/evie/types"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Calls are those of one service, checked against the rules. They are safe for concurrent use.
type Calls []*Call

// Call is what becomes of one type of message.
type Call struct {
	// Settings are as they are stored, with each message's package.
	Settings *batonv1.Call

	message *types.Message
	// origin is the scheme and the host, in which no field can stand.
	origin         string
	path           []template
	query, headers []parameter
	body           string
	// placed has the fields that stand in the URL or a header.
	placed  map[string]bool
	formats mapping.Formats
	// answers has the message of each listed status or class. It is nil where the call ends with no event.
	answers map[string]*types.Message
}

// parameter is a header, or a part of the query. It has a secret or a text.
type parameter struct {
	name   string
	secret *batonv1.Call_Value
	text   template
	// bare means that the URL has it with no equals sign.
	bare bool
}

// For returns the call for a message or for the nearest that it extends, or nil.
func (calls Calls) For(m *types.Message) *Call {
	for ; m != nil; m = m.Base {
		if i := slices.IndexFunc(calls, func(c *Call) bool { return c.message.Name == m.Name }); i >= 0 {
			return calls[i]
		}
	}
	return nil
}

// Timeout bounds one attempt.
func (c *Call) Timeout() time.Duration {
	return cmp.Or(c.Settings.GetTimeout().AsDuration(), 30*time.Second)
}

// GiveUpAfter is how old a message may get before a failure bounces it.
func (c *Call) GiveUpAfter() time.Duration {
	return cmp.Or(c.Settings.GetGiveUpAfter().AsDuration(), time.Hour)
}

// Expiry is how old a message may get with no word from a courier. The rule broker then bounces it, and no courier
// makes its request. The call may be nil.
func (c *Call) Expiry() time.Duration {
	const week = 7 * 24 * time.Hour
	if c == nil {
		return week
	}
	return max(week, 2*c.GiveUpAfter())
}

// MaxResponse is the most bytes in an answer's body.
func (c *Call) MaxResponse() int { return int(cmp.Or(c.Settings.GetMaxResponse(), 1<<20)) }

// Answer reports whether a status ends the call well, and returns the message that it stands for, if any.
func (c *Call) Answer(status int) (m *types.Message, listed bool) {
	if len(c.answers) == 0 {
		return nil, status/100 == 2
	}
	if m, listed = c.answers[strconv.Itoa(status)]; !listed {
		m, listed = c.answers[strconv.Itoa(status/100)+"xx"]
	}
	return m, listed
}

// MayMend reports whether the same request could get another status later.
func MayMend(status int) bool {
	const timeout, tooEarly, tooMany, notImplemented, badVersion = 408, 425, 429, 501, 505
	return status == timeout || status == tooEarly || status == tooMany || status/100 == 5 && status != notImplemented && status != badVersion
}

// No service's name has a slash in it.
const queueSuffix = "/calls"

// Queue returns the receiver under which a service's calls wait in the deliveries stream. They are kept apart from its
// inbox, so that neither the partner nor its webhook gets them a second time.
func Queue(service string) string { return service + queueSuffix }

// ServiceOf is the reverse of Queue. It returns any other receiver as it is.
func ServiceOf(receiver string) (service string, isQueue bool) {
	return strings.CutSuffix(receiver, queueSuffix)
}
