package scenario

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/baton/baton/internal/domain/call"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/tools/sandbox"
)

// Line is one thing that a step did, or that Baton did in answer.
type Line struct {
	// Step is the line of the action in the file, or 0 for what followed from it.
	Step int
	// After is the time since the scenario began.
	After time.Duration
	Text  string
}

func (r *run) note(format string, args ...any) { r.noteAt(r.baton.Now(), fmt.Sprintf(format, args...)) }

func (r *run) noteAt(at time.Time, text string) {
	if text != "" {
		r.Exchange = append(r.Exchange, Line{After: at.Sub(r.began), Text: text})
	}
}

// observe takes in what has come out of Baton since it last did.
func (r *run) observe() { r.takeIn(r.baton.Drain()) }

func (r *run) takeIn(out sandbox.Output) {
	for _, delivery := range out.Deliveries {
		for _, receiver := range delivery.GetReceivers() {
			receiver, isCall := call.ServiceOf(receiver)
			if isCall {
				r.Calls = append(r.Calls, delivery.GetEvent())
			}
			r.unexpected[receiver] = append(r.unexpected[receiver], delivery.GetEvent())
			r.Received[receiver] = append(r.Received[receiver], delivery.GetEvent())
		}
	}
	// Services write their history independently, so a rule's entry may mention an activity before its creation does.
	for _, entry := range out.History {
		if entry, ok := entry.(*batonv1.ActivityEntry); ok && entry.GetKind() == batonv1.ActivityEntry_KIND_CREATED {
			r.nameActivity(entry.GetActivity(), entry.GetType())
			r.versions[entry.GetActivity()] = entry.GetSummary().GetVersion()
		}
	}
	for _, entry := range out.History {
		switch entry := entry.(type) {
		case *batonv1.InstanceEntry:
			r.history = append(r.history, entry)
			r.noteAt(entry.GetTime().AsTime(), r.tellOfInstance(entry))
		case *batonv1.ActivityEntry:
			r.noteAt(entry.GetTime().AsTime(), r.tellOfActivity(entry))
		}
	}
}

// tellOfInstance returns nothing for what the steps themselves already show.
func (r *run) tellOfInstance(e *batonv1.InstanceEntry) string {
	if e.GetKind() == batonv1.InstanceEntry_KIND_DROPPED && r.names[e.GetEvent().GetSender()] != "" {
		return "" // Most of what an activity sends is of no interest to its rules.
	}
	switch e.GetKind() {
	case batonv1.InstanceEntry_KIND_SENT:
		return r.describeSent(e.GetEvent(), e.GetReceivers()...)
	case batonv1.InstanceEntry_KIND_LOG, batonv1.InstanceEntry_KIND_INCIDENT, batonv1.InstanceEntry_KIND_BOUNCED,
		batonv1.InstanceEntry_KIND_HELD, batonv1.InstanceEntry_KIND_QUEUED, batonv1.InstanceEntry_KIND_DROPPED, batonv1.InstanceEntry_KIND_DUPLICATE:
		text := e.GetService() + ": " + kindWords(e.GetKind())
		if e.GetEvent() != nil {
			text += " " + r.describe(e.GetEvent())
		}
		if e.GetDetail() != "" {
			text += ": " + e.GetDetail()
		}
		return text
	}
	return ""
}

func (r *run) tellOfActivity(e *batonv1.ActivityEntry) string {
	words := []string{r.names[e.GetActivity()] + ":", kindWords(e.GetKind()), e.GetUser()}
	if e.GetSeat() != 0 {
		words[0] = fmt.Sprintf("%s, seat %d:", r.names[e.GetActivity()], e.GetSeat())
	}
	if len(e.GetRanks()) > 0 || e.GetKind() == batonv1.ActivityEntry_KIND_OFFERED {
		words = append(words, ranksText(e.GetRanks()))
	}
	for _, passed := range e.GetPassedOver() {
		words = append(words, fmt.Sprintf("(not %s: %s)", passed.GetUser(), kindWords(passed.GetReason())))
	}
	if e.GetDetail() != "" {
		words = append(words, "("+e.GetDetail()+")")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// kindWords turns KIND_OFFER_WITHDRAWN into "offer withdrawn".
func kindWords(kind fmt.Stringer) string {
	_, name, _ := strings.Cut(kind.String(), "_")
	return strings.ToLower(strings.ReplaceAll(name, "_", " "))
}

// writeExchange prints lines as a table: the line in the file, the time where it moves, and what happened.
func writeExchange(w io.Writer, lines []Line) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	last := time.Duration(0)
	for _, line := range lines {
		step, after, text := "", "", "  "+line.Text
		if line.Step > 0 {
			step, text = strconv.Itoa(line.Step), line.Text
		}
		if line.After != last {
			after, last = "+"+line.After.Round(time.Millisecond).String(), line.After
		}
		fmt.Fprintf(table, "  %s\t%s\t  %s\n", step, after, oneLine.Replace(text))
	}
	table.Flush()
}

var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\x1b", `\x1b`)
