// Package erasure is what the gateway, the rule broker and the worklist must agree on to erase something: which events
// are about the subject, and how an event is named without its data.
package erasure

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/eventid"
	"github.com/baton/baton/internal/domain/indexed"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// IgnoreRepeatsFor is how long a repeat of an erased event, or of the request for an erased activity, has no effect.
const IgnoreRepeatsFor = 30 * 24 * time.Hour

// Fingerprint is a hash of an event with its data, so that another event under the same id has another.
func Fingerprint(e *batonv1.Event) string {
	sum := eventid.Hash(e.Data, e.Sender, e.Id, e.Origin, e.Type, e.Correlation, e.Send)
	return string(sum[:])
}

// Subject is whose data are to be erased: a correlation, or a value of an indexed field. The zero Subject is nobody.
type Subject struct {
	Correlation string
	Where       *batonv1.IndexedValue
}

// SubjectOf returns that of a query.
func SubjectOf(q *recordv1.ErasureQuery) Subject { return Subject{q.Correlation, q.Where} }

// Text returns the correlation or the value.
func (s Subject) Text() string { return s.Correlation + s.Where.GetValue() }

// Labels returns whom an event is about, in the subject's own terms: its correlation, or its values of the field.
// The catalog decides what is indexed, so a field that has been marked since counts too.
func (s Subject) Labels(catalog *types.Catalog, e *batonv1.Event) []string {
	switch {
	case e == nil:
		return nil
	case s.Correlation != "" && directory.Ref(e) == s.Correlation:
		return []string{s.Correlation}
	case s.Where == nil:
		return s.LabelsOf(e.Correlation, nil)
	}
	message := catalog.Messages[e.Type]
	if message == nil || !slices.ContainsFunc(message.Fields, func(f *types.Field) bool { return f.Indexed && f.Name == s.Where.Field }) {
		return nil
	}
	return s.LabelsOf("", indexed.Values(value.DecodeEvent(catalog, message, e.Data)))
}

// LabelsOf is Labels for an instance or an activity.
func (s Subject) LabelsOf(correlation string, values []*batonv1.IndexedValue) (labels []string) {
	if s.Correlation != "" && correlation != "" {
		return []string{correlation}
	}
	for _, v := range values {
		if v.Field == s.Where.GetField() {
			labels = append(labels, v.Value)
		}
	}
	return labels
}

// Is reports whether one of the labels is the subject's.
func (s Subject) Is(labels []string) bool { return slices.Contains(labels, s.Text()) }

// Resembles reports whether a label that is not the subject's could be another way of writing it.
func (s Subject) Resembles(label string) bool {
	return label != s.Text() && strings.EqualFold(bare(label), bare(s.Text()))
}

// bare leaves out accents, spaces, punctuation and invisible characters.
func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return -1
	}, norm.NFKD.String(text))
}

// Set returns some strings as a set.
func Set[T string | []byte](members []T) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[string(member)] = true
	}
	return set
}
