package bpmn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/tools/sandbox"
	"github.com/baton/baton/tools/scenario"
)

// drawn returns a process of some elements, the user tasks A to E that its paths name, and the flows along those paths.
func drawn(elements string, paths ...string) string {
	for _, task := range "ABCDE" {
		if strings.ContainsRune(strings.Join(paths, ""), task) {
			elements += fmt.Sprintf(`<userTask id="%c" name="%[1]c"/>`, task)
		}
	}
	for _, path := range paths {
		ids := strings.Fields(path)
		for i, to := range ids[1:] {
			elements += fmt.Sprintf(`<sequenceFlow id="%s_%s" sourceRef="%[1]s" targetRef="%[2]s"/>`, ids[i], to)
		}
	}
	return definitions(`<process id="Job" name="Job">` + elements + `</process>`)
}

// play runs the skeleton of a model. A step such as "complete A" or "fail A" also claims and starts the work.
func play(t *testing.T, model, services string, steps ...string) {
	t.Helper()
	source := skeleton(t, model, "job.bpmn")
	lines := []string{"device: {user: ana}"}
	for _, step := range steps {
		switch verb, rest, _ := strings.Cut(step, " "); verb {
		case "complete", "fail":
			by := ": {user: ana, activity: " + rest + "}"
			lines = append(lines, "claim"+by, "start"+by, verb+by)
		case "offered":
			lines = append(lines, "lists: {user: ana, atHand: "+rest+"}")
		default:
			lines = append(lines, step)
		}
	}
	text := "rules: |\n  " + strings.ReplaceAll(source, "\n", "\n  ") + "\nservices: {" + services +
		"}\nusers: {ana: {roles: [JobStaff]}}\nsteps:\n  - " + strings.Join(lines, "\n  - ") + "\n  - incidents: 0\n"
	parsed, err := scenario.Parse("job.test.yaml", []byte(text))
	if err == nil {
		err = parsed.Play(t.Context(), sandbox.Options{}).Err
	}
	if err != nil {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestJoinsWaitForPaths(t *testing.T) {
	const (
		common    = `<startEvent id="s"/><parallelGateway id="g"/>`
		inclusive = common + `<inclusiveGateway id="j"/>`
		reminder  = `<exclusiveGateway id="x"/><boundaryEvent id="b" attachedToRef="B" cancelActivity="false">
			<timerEventDefinition><timeDuration>PT1H</timeDuration></timerEventDefinition></boundaryEvent>`
		failure = `<boundaryEvent id="b" attachedToRef="B"><errorEventDefinition/></boundaryEvent>`
	)
	twice := []string{"s g A j C", "g B x j", "b x"}
	for name, c := range map[string]struct{ model, steps string }{
		"two tokens on one path of an inclusive join": {
			drawn(inclusive+reminder, twice...), "wait: 2h; complete B; offered [A]; complete A; offered [C]; complete C; instances: 0",
		},
		"a token that is still to come after its reminder": {
			drawn(inclusive+reminder, twice...), "wait: 2h; complete A; offered [B]; complete B; offered [C]",
		},
		"two tokens on one path of a parallel join": {
			drawn(common+`<parallelGateway id="j"/>`+reminder, twice...), "wait: 2h; complete B; offered [A]; complete A; offered [C]",
		},
		"a path that leaves, and goes on elsewhere": {
			drawn(inclusive+failure, "s g A j C", "g B j", "b D"), "complete A; offered [B]; fail B; offered [C, D]",
		},
		"a path that has left": {
			drawn(inclusive+failure, "s g A j C", "g B j", "b D"), "fail B; offered [A, D]; complete A; offered [C, D]",
		},
		"every path leaves": {
			drawn(inclusive+failure+`<boundaryEvent id="a" attachedToRef="A"><errorEventDefinition/></boundaryEvent>`, "s g A j C", "g B j"),
			"fail A; fail B; offered []; instances: 0",
		},
		"a split within a split": {
			drawn(inclusive+`<parallelGateway id="h"/>`, "s g A j C", "g h B j", "h D j"), "complete B; complete D; offered [A]; complete A; offered [C]",
		},
		"a join within a join": {
			drawn(inclusive+`<parallelGateway id="h"/><parallelGateway id="k"/>`, "s g A j C", "g h B k E j", "h D k"),
			"complete A; complete B; complete D; offered [E]; complete E; offered [C]",
		},
		"no split but a boundary": {
			drawn(`<startEvent id="s"/><inclusiveGateway id="j"/>`+reminder, "s B j C", "b x D j"),
			"wait: 2h; complete B; offered [D]; complete D; offered [C]; complete C; instances: 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			steps := "publish: {from: p, to: job, type: StartJob, data: {caseId: c}}; " + c.steps
			play(t, c.model, "job: {type: Job}, p: {type: Partner}", strings.Split(steps, "; ")...)
		})
	}
}

func TestEachRoundOfABoundaryCycleStartsItsWork(t *testing.T) {
	for cycle, steps := range map[string]string{
		"R/PT1H":                       "wait: 3h; complete A; wait: 5h; offered [B, B#2, B#3]; complete B#3",
		"R2/PT1H":                      "wait: 5h; offered [A, B, B#2]; complete A",
		"R5/PT1H":                      "wait: 2h; complete A; wait: 5h; offered [B, B#2]",
		"0 * * * *":                    "wait: 2h; complete A; wait: 5h; offered [B, B#2]",
		"R2/2030-01-01T01:00:00Z/PT1H": "wait: 5h; offered [A, B, B#2]; complete A",
	} {
		t.Run(cycle, func(t *testing.T) {
			model := drawn(`<startEvent id="s"/><boundaryEvent id="b" attachedToRef="A" cancelActivity="false">
				<timerEventDefinition><timeCycle>`+cycle+`</timeCycle></timerEventDefinition></boundaryEvent>`, "s A", "b B")
			steps = "publish: {from: p, to: job, type: StartJob, data: {caseId: c}}; " + steps + "; complete B; complete B#2; instances: 0"
			play(t, model, "job: {type: Job}, p: {type: Partner}", strings.Split(steps, "; ")...)
		})
	}
}

func TestCyclesStartCases(t *testing.T) {
	// The clock starts on 1 January 2030. Berlin's go forward on 31 March.
	for cycle, steps := range map[string]string{
		"R/2030-01-05T10:00:00Z/P1D":   "wait: 105h; instances: 0; wait: 1h; instances: 1; wait: 23h59m; instances: 1; wait: 1m; instances: 2",
		"R/2020-01-05T10:00:00Z/PT12H": "wait: 9h; instances: 0; wait: 13h; instances: 2",
		"R3/2029-12-31T10:00:00Z/P1D":  "wait: 240h; instances: 2",
		"R2/PT1H":                      "wait: 10h; instances: 2",
		"R/2030-01-31T00:00:00Z/P1M":   "wait: 2135h; instances: 2; wait: 1h; instances: 3",
		"0 0 21 10 * *":                "wait: 236h; instances: 0; wait: 1h; instances: 1; wait: 744h; instances: 2",

		"R/2030-03-30T10:00:00+01:00[Europe/Berlin]/P1D": "wait: 2143h; instances: 1; wait: 1h; instances: 2",
	} {
		t.Run(cycle, func(t *testing.T) {
			model := drawn(`<startEvent id="s"><timerEventDefinition><timeCycle>`+cycle+`</timeCycle></timerEventDefinition></startEvent>`, "s A")
			play(t, model, "job: {type: Job}", strings.Split(steps, "; ")...)
		})
	}
}
