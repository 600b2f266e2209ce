//go:build manual

package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/dev/manual"
	"github.com/baton/baton/e2e/harness"
)

// readings set up what each page takes for granted, follow it, and look for what it promises.
var readings = map[string]func(*reader, manual.Page){
	"tutorial.md": func(r *reader, page manual.Page) {
		r.before = map[string]func(){
			"as shop inbox":     func() { r.seeAs("shop", "baton inbox", "Ready") },
			"--as-scenario":     func() { r.seeAs("operator", "baton history till/r1", "incident.*fee is null") },
			"baton test no-fee": func() { r.see("cat no-fee.test.yaml", `(?s)type: Return, id: r1.*type: Arrived.*- incidents: 1`) },
			"as till inbox":     func() { r.seeAs("till", "baton inbox", `(?s)40\.00.*25\.00`) },
		}
		r.follow(page)
		r.sawPrinted("Ready.*B7")
		r.seeAs("ana", "baton work list", "teapot")
		r.see("baton test", "5 passed")
		r.seeAs("operator", "baton incidents", "No incidents")
		r.seeAs("dock", `baton publish broker Parcel --id p1 --data '{"country": "BE"}' && as heron inbox`, "Parcel")
	},
	"examples/lifts/README.md": func(r *reader, page manual.Page) {
		r.copyIn(".", "examples/lifts/[^.]*.*")
		r.follow(page)
		r.seeAs("operator", "baton instances --count", `planner +33\n`)
		r.seeAs("dora", "baton activities | grep -c 'Maintain *SELECTED *greta'", `^3\n`)
		r.seeAs("cem", "baton work report && baton work list", "at hand.*CallOut")
	},
	"commands.md": func(r *reader, page manual.Page) {
		r.copyIn("examples/tender", "examples/tender/[^.]*")
		nats := harness.NATS(r).ClientURL()
		harness.Launch(r, "serve", "gateway", "--nats", nats, "--listen", "127.0.0.1:0", "--scratch", r.TempDir())
		r.addresses["nats://127.0.0.1:4222"] = nats
		r.before = map[string]func(){"baton publish": func() { r.be("bolt") }}
		r.follow(page)
		r.sawPrinted("Bounce") // Nobody has asked for that quote.
	},
	"app.md": func(r *reader, page manual.Page) {
		r.startDepot("operator")
		r.follow(page)
		r.sawPrinted(`https://baton\.example/app/#token=`)
	},
	"backup.md": func(r *reader, page manual.Page) {
		r.startDepot("ana")
		r.addresses["nats://nats:4222"] = harness.NATS(r).ClientURL()
		r.follow(page)
		r.sawPrinted(`(?s)Restored .* Partitions: 4.*backups/baton-\w+\.backup has all.*is whole`)
	},
	"bpmn.md": func(r *reader, page manual.Page) {
		r.copyIn(".", "tools/bpmn/testdata/claim.bpmn")
		r.follow(page)
	},
	"calls.md": func(r *reader, page manual.Page) {
		r.follow(page)
		r.sawPrinted("1 passed")
	},
	"console.md": (*reader).follow,
	"damage.md": func(r *reader, page manual.Page) {
		r.startDepot("operator")
		r.server.Stop()
		nats := harness.NATS(r).ClientURL()
		harness.Launch(r, "serve", "gateway", "--nats", nats, "--listen", "127.0.0.1:0").Ready()
		r.addresses["nats://nats:4222"] = nats
		r.follow(page)
	},
	"devices.md": func(r *reader, page manual.Page) {
		r.startDepot("ana")
		r.follow(page)
		r.server.Await("MQTT devices connect")
		r.seeAs("operator", "baton users show ana", "pixel.*64")
	},
	"import.md": func(r *reader, page manual.Page) {
		files := page.Listings("csv")
		for name, text := range map[string]string{"staff.csv": files[0], "lifts.csv": files[1], "lifts.evie": liftRules, "baton.yaml": liftSettings} {
			r.save(filepath.Join(r.dir, name), text)
		}
		r.enter("baton up")
		r.be("operator")
		r.before = map[string]func(){"baton publish": func() { r.be("office") }}
		r.follow(page)
		r.sawPrinted("3 new, 0 changed")
		r.sawPrinted("2 new, 0 published before")
	},
	"engines.md": func(r *reader, page manual.Page) {
		r.startDepot("flow")
		inspect := func() {
			r.seeAs("ana", "baton work report", "Reported")
			r.seeAs("ana", "id="+r.activity()+`; baton work claim $id; baton work start $id; baton work complete $id --data '{"ok":true}'`, "COMPLETED")
		}
		r.during = map[string]func(){"--wait": inspect, "CreateActivity": inspect}
		r.before = map[string]func(){"/v1/inbox": func() { r.seeAs("flow", "baton inbox", "order-18") }}
		r.follow(page)
		r.sawPrinted(`(?s)"result": ?\{"ok":true\}.*baton\.ActivityEnded.*"correlationid":"order-18"`)
	},
	"field.md": func(r *reader, page manual.Page) {
		r.save(filepath.Join(r.dir, "baton.yaml"), "users: {ana: {roles: [Technician]}, ben: {roles: [Technician]}}")
		r.enter("baton up")
		r.be("operator")
		r.before = map[string]func(){"--seat": func() {
			r.enter(`job=$(baton activities create Ropes --role Technician --key k1 --with '{"crew":2}') && baton activities assign $job ana`)
		}}
		r.follow(page)
		r.seeAs("ana", "baton work list", `mine.*Visit.*appointment at.*takes 45m`)
		r.seeAs("ben", "baton work list", `mine.*crew: ana \(lead\) \+ ben`)
	},
	"files.md": func(r *reader, page manual.Page) {
		r.startDepot("ana")
		r.offerWork()
		r.enter("baton work report && echo 'a worn seal' > seal.jpg")
		r.enter("baton work claim ID && baton work start ID")
		r.follow(page)
		r.see("cat copy.jpg", "a worn seal")
	},
	"monitoring.md": func(r *reader, page manual.Page) {
		r.copyIn("examples/field-service", "examples/field-service/[^.]*")
		c := newCollector(r.T)
		r.addresses["http://localhost:4318"] = c.url
		r.follow(page)
		r.server.Stop()
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.metrics) == 0 {
			r.Error("the collector got no metrics")
		}
	},
	"running.md": func(r *reader, page manual.Page) {
		tutorial := manual.Read(r, "docs/tutorial.md").Section("6. Fix a bug in a running process")
		path, rules := filepath.Join(r.dir, "refunds.evie"), tutorial.Listings("evie")[0]
		r.save(path, rules)
		r.save(filepath.Join(r.dir, "baton.yaml"), "services: {desk: {type: Desk}, till: {type: Till}}")
		r.enter("baton up")
		r.be("till")
		r.enter(`for id in r1 r2; do baton publish desk Return --id $id --data '{"paid": "40.00"}'; done`)
		r.enter("baton publish desk Arrived --correlation till/r1")
		r.be("operator")
		r.see("baton incidents", "fee is null")
		edit := regexp.MustCompile(`- (.*)\n\+ (.*)`).FindStringSubmatch(page.Listings("diff")[0])
		r.before = map[string]func(){"--dry-run": func() { r.save(path, strings.Replace(rules, edit[1], edit[2], 1)) }}
		r.follow(page)
		r.sawPrinted(`(?s)refunds\.evie:15 +goods\.fee is null.*2 could move.*Moved 2 instances.*Resolved 1 incident`)
		r.seeAs("till", "baton publish desk Arrived --correlation till/r2 && baton inbox", `(?s)Refund .* till/r1 .*Refund [^\n]* till/r2 `)
	},
	"schema.md": func(r *reader, page manual.Page) {
		r.enter("baton init orders && cd orders")
		r.follow(page)
		r.enter("grep 'message Order' orders.proto && grep quantity orders.json")
	},
	"search.md": func(r *reader, page manual.Page) {
		r.save(filepath.Join(r.dir, "visits.evie"), page.Listings("evie")[0])
		r.save(filepath.Join(r.dir, "baton.yaml"), "services: {desk: {type: Desk}, shop: {type: Shop}}")
		r.enter("baton up")
		r.be("shop")
		r.enter(`baton publish desk Complaint --data '{"customer": "acme", "promised": "` + time.Now().Add(-time.Hour).Format(time.RFC3339) + `"}'`)
		r.be("operator")
		r.see("baton report activities --by customer", "acme")
		r.follow(page)
		r.sawPrinted(`(?s)DONE BY DUE.*acme [^\n]* 0 of 1 \(0%\).*Visit`)
	},
	"security.md": func(r *reader, page manual.Page) {
		r.startDepot("operator")
		r.follow(page) // The provider is not contacted until someone signs in.
		r.sawPrinted(`(?s)2 +signing.*tokens of key 1 have ended.*Key 3 signs`)
		r.see(`curl "$BATON_URL/v1/sign-in"`, `"oidc": ?true`)
	},
	"signed-webhooks.md": func(r *reader, page manual.Page) {
		r.follow(page)
		r.sawPrinted(`"ref":"stripe/evt_1"`)
		r.seeAs("ledger", "baton inbox", `in_7.*1999`)
	},
	"simulation.md": func(r *reader, page manual.Page) {
		r.follow(page)
		r.enter("grep -q '<svg' report.html")
	},
	"webhooks.md": func(r *reader, page manual.Page) {
		r.follow(page)
		r.enter(`echo "$BOLT_SECRET" | grep ^whsec_`)
	},
	"work.md": func(r *reader, page manual.Page) {
		r.startDepot("operator")
		r.offerWork()
		r.follow(page)
		r.seeAs("flow", "baton inbox", "COMPLETED")
	},
}

// notRead says why the commands of a page are not run here. Tests in cmd/baton and dev/manual check their form.
var notRead = map[string]string{
	"partners.md":   "TestManualsTenderWithCurl and TestManualsGeneratedClient run them, against a deadline",
	"nats.md":       "they need the nats command; TestATenderRunsOverNATS makes the same requests",
	"operations.md": "they need containers; see e2e/deploy",
	"releases.md":   "it installs a published release",
}

// startDepot runs the project that the pages about people assume, and takes a part in it.
func (r *reader) startDepot(as string) {
	r.save(filepath.Join(r.dir, "baton.yaml"), manual.Read(r, "docs/engines.md").Listings("yaml")[0])
	r.enter("baton up")
	r.be(as)
}

func (r *reader) offerWork() {
	r.seeAs("flow", "baton activities create Inspect --role Inspector --key k1", ".")
}

func TestManualsCommandsRun(t *testing.T) {
	t.Parallel()
	callsBaton, followed := regexp.MustCompile(`(?m)(^|[ (])baton |^curl `), 0
	for _, page := range manual.Pages(t) {
		name := strings.TrimPrefix(page.Path, "docs/")
		if read := readings[name]; read != nil {
			followed++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				read(newReader(t), page)
			})
		} else if notRead[name] == "" && callsBaton.MatchString(strings.Join(page.Listings("sh"), "")) {
			t.Errorf("nothing runs the commands of %s: add it to readings", page.Path)
		}
	}
	if followed != len(readings) {
		t.Errorf("only %d of the %d pages to read are there", followed, len(readings))
	}
}

func TestManualsGeneratedClient(t *testing.T) {
	t.Parallel()
	section := manual.Read(t, "docs/partners.md").Section("A generated client")
	const enter = `cd "$(dirname "$0")"; echo {} > package.json; export npm_config_ignore_scripts=true npm_config_audit=false npm_config_prefer_offline=true` + "\n"
	playTender(t, t.TempDir(), "tender.mts", section.Listings("ts")[0], "sh", "-ec", enter+section.Listings("sh")[0])
}

func TestManualsTenderWithCurl(t *testing.T) {
	t.Parallel()
	script := listings(t, "partners.md", "A tender with curl")
	// The test's Baton has its own port and data folder, so its address and tokens stand in for the manual's.
	script = regexp.MustCompile(`(?m)^export .*$`).ReplaceAllString(script, "")
	playTender(t, t.TempDir(), "tender.sh", script, "sh", "-e")
}

func TestManualsTenderWithJavaScript(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "cloudevents@10.0.0").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	program := listings(t, "cloudevents.md", "JavaScript")
	playTender(t, dir, "tender.mjs", program, "node")
	playTender(t, dir, "tender.mjs", strings.ReplaceAll(program, "HTTP.structured", "HTTP.binary"), "node")
}
