package bpmn_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/baton/baton/internal/bpmn"
)

var models = flag.Int("models", 400, "how many random models to translate")

// sketch draws a model with no regard to sense: any element, any label, and flows from anywhere to anywhere.
type sketch struct {
	*rand.Rand
	strings.Builder
	ids []string
}

var (
	tags = strings.Fields(`startEvent endEvent intermediateCatchEvent intermediateThrowEvent boundaryEvent boundaryEvent task sendTask receiveTask
		userTask userTask subProcess callActivity exclusiveGateway exclusiveGateway parallelGateway parallelGateway inclusiveGateway eventBasedGateway`)
	events = strings.Fields("message message timer timer signal error escalation terminate link conditional compensate")
	labels = []string{
		"", "", "Pay", "Pay", "pay", "yes", "no", "when", "List", "int", "Bounce", "opening", "caseId", "sender", "count", "7 days",
		"審査", "Größe", "AND", "CaseMessage", "Partner", "report", "next", "true", "Context", "message", "a_b", "AB", "key", "Object",
	}
)

func (s *sketch) pick(from []string) string { return from[s.IntN(len(from))] }

func (s *sketch) process(depth int) {
	var own []string
	for range 2 + s.IntN(10-3*depth) {
		id, tag := fmt.Sprint("n", len(s.ids)), s.pick(tags)
		own, s.ids = append(own, id), append(s.ids, id)
		fmt.Fprintf(s, `<%s id="%s" name="%s" attachedToRef="%s" cancelActivity="%t">`, tag, id, s.pick(labels), s.pick(own), s.IntN(2) == 0)
		if tag == "subProcess" && depth < 2 {
			s.process(depth + 1)
		} else if strings.HasSuffix(tag, "Event") && s.IntN(5) > 0 {
			fmt.Fprintf(s, `<%sEventDefinition messageRef="%s"><timeCycle>%s</timeCycle></%[1]sEventDefinition>`,
				s.pick(events), s.pick([]string{"", "shared"}), s.pick([]string{"", "R/PT1H", "R3/P1D"}))
		}
		fmt.Fprintf(s, "</%s>\n", tag)
	}
	for i, to := range own[1:] {
		s.flow("sequenceFlow", own[max(0, i-s.IntN(2))], to)
		if s.IntN(3) == 0 {
			s.flow("sequenceFlow", to, s.pick(own))
		}
	}
}

func (s *sketch) flow(tag, from, to string) {
	fmt.Fprintf(s, "<%s id=\"f%d\" name=\"%s\" sourceRef=\"%s\" targetRef=\"%s\"/>\n", tag, s.Len(), s.pick(labels), from, to)
}

func TestAnyModelGivesRulesThatCompile(t *testing.T) {
	tangled := 0
	for seed := range *models {
		s := &sketch{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), ids: []string{"a", "b", "c"}}
		for _, pool := range []string{"a", "b"} {
			fmt.Fprintf(s, `<process id="%s-process">`, pool)
			s.process(0)
			s.WriteString("</process>")
		}
		s.WriteString("<collaboration>")
		for _, pool := range s.ids[:3] {
			fmt.Fprintf(s, `<participant id="%s" name="%s" processRef="%[1]s-process"/>`, pool, s.pick(labels))
		}
		for range s.IntN(6) {
			s.flow("messageFlow", s.pick(s.ids), s.pick(s.ids))
		}
		s.WriteString("</collaboration>")
		document := definitions(s.String())
		if _, err := bpmn.Skeleton([]byte(document), "m.bpmn"); err != nil && strings.Contains(err.Error(), "join each parallel split again") {
			tangled++
			continue
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { skeleton(t, document, "m.bpmn") })
	}
	// Rules past the compiler's limits are refused, which must stay rare even among nonsense.
	if tangled*200 > *models {
		t.Errorf("%d of %d models were refused as tangled", tangled, *models)
	}
}
