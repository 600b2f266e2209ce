package mapping_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/domain/admit"
	"github.com/baton/baton/internal/evie/value"
)

// ignoring closes the shop's formats early, to give the shop another key.
func ignoring(formats string) string { return formats + "}, ignoreOthers: true, attributes: {" }

// hook returns all that a request comes to, or else its refusal. Each header is "Name: value".
func (s shop) hook(document string, headers ...string) string {
	header := http.Header{}
	for _, line := range headers {
		name, text, _ := strings.Cut(line, ": ")
		header.Add(name, text)
	}
	out, err := admit.CheckDocument(s.View, limits.Default(), admit.Event{From: "shop", To: "desk", Data: []byte(document), Encoding: admit.Document, Header: header})
	if err != nil {
		return "refused: " + err.Error()
	}
	var parts []string
	for _, a := range out.Admitted {
		e := a.Input.GetPublished().GetEvent()
		data := strings.Replace(emptyCollections.Replace(string(value.AppendJSON(nil, s.decode(e)))), ",}", "}", 1)
		parts = append(parts, fmt.Sprint(strings.TrimPrefix(e.GetType(), "shop."), " ", e.GetId(), " ", data))
	}
	for _, kind := range out.Ignored {
		parts = append(parts, "ignored "+kind)
	}
	all := strings.Join(parts, "; ")
	for _, f := range out.Files {
		all = strings.ReplaceAll(all, f.ID, fmt.Sprintf("%s %s %s", f.Name, f.Type, f.Content))
	}
	return all
}

// expect takes documents, each with headers on the lines before a "|". A refusal need only have what is wanted in it.
func expect(t *testing.T, formats string, cases map[string]string) {
	t.Helper()
	s := newShop(t, formats)
	for request, want := range cases {
		parts := strings.Split(request, "|")
		got := s.hook(parts[len(parts)-1], parts[:len(parts)-1]...)
		if reason, refused := strings.CutPrefix(want, "refused: "); got != want && (!refused || !strings.HasPrefix(got, "refused: ") || !strings.Contains(got, reason)) {
			t.Errorf("%.200s\ngives %.400s\nwant  %s", request, got, want)
		}
	}
}

const (
	listFormats = `Order: {encoding: json, each: /, match: {/event: order}, id: /id, fields: {number: /no}},
		Cancel: {encoding: json, each: "", match: {/event: cancel}, id: [/id, /event], fields: {number: /no}}`
	xmlList     = `Order: {encoding: xml, each: /Batch/Order, id: "@id", fields: {number: /Batch/Head/No, tags: {at: "@tags", split: " "}}}`
	packedOrder = `Order: {encoding: form, embedded: [/payload, /body], each: /payload/records, id: /id,
		fields: {number: /body/no, tags: {at: /body/tags, split: ","}, placed: {at: /ts, layout: unix}}}`
	packedDocument = `payload={"records":[{"id":"a","body":"{\"no\":\"7\",\"tags\":\"x,y\"}","ts":1893456000}]}`
	scanFormat     = `Scan: {encoding: json, id: /id, fields: {page: {base64: /data, name: /name}, more: {at: /more, base64: /data, type: /type}}}`
)

func TestEachItemOfAListIsAnEvent(t *testing.T) {
	expect(t, listFormats, map[string]string{
		`[{"event":"order","id":"a"},{"event":"cancel","id":"a","no":1}]`: `Order a {}; Cancel a:cancel {"number":"1"}`,
		`{"event":"order","id":"a"}`:                                      `Order a {}`,
		`[]`:                                                              ``,
		`[{"event":"order","id":"a"},{"event":"order"}]`:                  "refused: at /1/id: is required",
		`[{"event":"order","id":"a"},{"event":"open"}]`:                   "refused: at /1: the document fits none",
		`[{"event":"cancel","id":"a","no":""}]`:                           "refused: because of event [0]",
		"[" + strings.Repeat("{},", 10_000) + "{}]":                       "refused: at most 10000 events",
	})
	large := "<Head><No>" + strings.Repeat("x", 200<<10) + "</No></Head>"
	expect(t, xmlList, map[string]string{
		`<Batch><Order id="a" tags=" x  y"/><Head><No>7</No></Head><Order id="b"/></Batch>`: `Order a {"number":"7","tags":["x","y"]}; Order b {"number":"7"}`,
		`<Batch><order id="a"/></Batch>`:                                       `refused: has "order" where the format has "Order"`,
		"<Batch>" + large + strings.Repeat(`<Order id="a"/>`, 50) + "</Batch>": "refused: twice the limit",
		"<Batch>" + strings.Repeat(`<Order id="a"/><X/>`, 5000) + "</Batch>":   "refused: too much around",
	})
	expect(t, `Order: {encoding: json, each: /orders, id: /id}, Cancel: {encoding: json, each: /cancels, id: /id, fields: {number: /id}}`, map[string]string{
		`{"orders":[{"id":1}],"cancels":[{"id":2}]}`: `Order 1 {}; Cancel 2 {"number":"2"}`,
		`{"orders":[],"cancels":{"id":2}}`:           `Cancel 2 {"number":"2"}`,
		`{"orders":[{"id":1}],"cancels":{"id":2}}`:   `Order 1 {}; Cancel 2 {"number":"2"}`,
		`{"orders":{"id":1},"cancels":{"id":2}}`:     `Order 1 {}; Cancel 2 {"number":"2"}`,
		`{"orders":[{"id":1}],"cancels":null}`:       `Order 1 {}`,
		`{"orders":[{"id":1}],"Cancels":[{"id":2}]}`: `refused: has "Cancels" where the format has "cancels"`,
	})
}

func TestHeadersStandWherePathsDo(t *testing.T) {
	for _, match := range []string{"{header: {X-GitHub-Event: issues}, /action: closed}", "{{header: x-github-event}: issues, /action: closed}"} {
		expect(t, `Order: {encoding: json, match: `+match+`, id: {header: X-GitHub-Delivery}, fields: {
			number: {header: X-No}, placed: {at: {header: X-Time}, layout: unix}, tags: {header: X-Tags, split: ","}}}`, map[string]string{
			`X-Github-Event: issues|X-GitHub-Delivery: d1|X-No: 4|X-Time: 1893456000|X-Tags: a, b|X-Tags: c|{"action":"closed"}`: `Order d1 {"number":"4","placed":"2030-01-01T00:00:00Z","tags":["a","b","c"]}`,

			`X-GitHub-Event: push|{"action":"closed"}`:                                        `refused: needs "issues" at {header: `,
			`X-GitHub-Event: issues|{"action":"closed"}`:                                      "refused: at {header: X-GitHub-Delivery}: is required",
			"X-GitHub-Event: issues|X-GitHub-Delivery: d|X-No: \xe9|" + `{"action":"closed"}`: "refused: is not UTF-8",
		})
	}
}

func TestKindsThatNoFormatMatches(t *testing.T) {
	const order = `Order: {encoding: json, match: {/type: paid}, id: /id}`
	expect(t, `Cancel: {encoding: json, id: /id, fields: {number: /type}}, `+order, map[string]string{
		`{"id":1,"type":"paid"}`:  `Order 1 {}`,
		`{"id":2,"type":"other"}`: `Cancel 2 {"number":"other"}`,
	})
	expect(t, ignoring(order), map[string]string{
		`{"id":2,"type":"balance.available"}`: "ignored balance.available",
		`{"id":2}`:                            "ignored (none)",
		`{"type":"paid"}`:                     "refused: is required",
		`{"id":2,"Type":"paid"}`:              `refused: has "Type" where the format has "type"`,
		`[{"id":2,"type":"paid"}]`:            "refused: is not an object",
		`{"id":2,"type":" Paid"}`:             `refused: needs "paid" at /type, and not " Paid"`,
		`<paid/>`:                             "refused: needs JSON",
	})
	expect(t, ignoring(order+`, Rush: {encoding: json, match: {/Type: Note}, id: /id}`), map[string]string{`{"type":"other"}`: "ignored other"})
	expect(t, ignoring(`Order: {encoding: json, match: {/data.type: "invoice.*"}, id: /id}`), map[string]string{
		`{"id":1,"data":{"type":"invoice.paid"}}`: "refused: a dot does not lead into an object; write /data/type",
		`{"id":1,"data.type":"invoice.paid"}`:     "refused: match takes no patterns",
		`{"id":1,"data.type":"invoice.*"}`:        "Order 1 {}",
		`{"id":1,"data.type":"charge.paid"}`:      "ignored charge.paid",
	})
	expect(t, `Order: {encoding: json, id: /id, fields: {number: /data.no}}`, map[string]string{
		`{"id":1,"data":{"no":"7"}}`: "refused: write /data/no",
		`{"id":1,"data":{}}`:         "Order 1 {}",
	})
	expect(t, ignoring(listFormats), map[string]string{`[{"event":"open"},{"event":"order","id":"a"}]`: "Order a {}; ignored open"})
}

func TestPackedText(t *testing.T) {
	expect(t, `Order: {encoding: json, match: {/Type: Note}, embedded: [/Message], id: /id, fields: {number: /Message/no, tags: {at: /t, split: " "}}},
		Cancel: {encoding: json, match: {/Type: Text}, id: /id, fields: {number: /Message}}`, map[string]string{
		`{"Type":"Note","id":1,"Message":"{\"no\":\"A7\"}","t":" leak \n rust"}`: `Order 1 {"number":"A7","tags":["leak","rust"]}`,
		`{"Type":"Note","id":1,"Message":{"no":"A7"},"t":["a b"]}`:               `Order 1 {"number":"A7","tags":["a b"]}`,
		`{"Type":"Note","id":1,"Message":"","t":""}`:                             `Order 1 {}`,
		`{"Type":"Note","id":1,"Message":"hello"}`:                               "refused: at /Message, which is embedded: the document is not valid JSON",
		`{"Type":"Text","id":1,"Message":"hello"}`:                               `Cancel 1 {"number":"hello"}`,
		`{"Type":"Text","id":1,"Message":"{}"}`:                                  `Cancel 1 {"number":"{}"}`,
	})
	s := newShop(t, packedOrder)
	e, err := s.publish(packedDocument, "")
	if want := `Order a {"number":"7","placed":"2030-01-01T00:00:00Z","tags":["x","y"]}`; err != nil || s.hook(packedDocument) != want || s.hook(s.write(e)) != want {
		t.Errorf("read %s, and wrote %s", s.hook(packedDocument), s.write(e))
	}
}

func TestASplitListIsWrittenOnlyIfItSplitsIntoTheSameItems(t *testing.T) {
	for _, c := range []struct{ separator, tags, want string }{
		{",", `[]`, `{"t":""}`},
		{",", `["a b","","c"]`, `{"t":"a b,,c"}`},
		{",", `["a","b,c"]`, `tags[1] would be cut apart, because the list is split at ","`},
		{",", `["a",""]`, `tags[1] is empty, and would be lost from a list that is split at ","`},
		{" ", `["a,b","c"]`, `{"t":"a,b c"}`},
		{" ", `["a\tb"]`, `tags[0] would be cut apart, because the list is split at " "`},
		{" ", `["","a"]`, `tags[0] is empty, and would be lost from a list that is split at " "`},
		{"::", `["a:","b"]`, `tags[0] would be cut apart, because the list is split at "::"`},
	} {
		s := newShop(t, fmt.Sprintf(`Order: {encoding: json, fields: {tags: {at: /t, split: %q}}}`, c.separator))
		in, err := admit.Check(s.View, limits.Default(), admit.Event{From: "shop", To: "desk", Type: "Order", ID: "1", Data: []byte(`{"tags":` + c.tags + `}`)})
		if err != nil {
			t.Fatal(err)
		}
		event := in.Input.GetPublished().GetEvent()
		got := s.write(event)
		if err := s.Service("shop").Formats.CheckWrite(s.Catalog(), event); err != nil {
			got += err.Error()
		}
		if got != c.want {
			t.Errorf("%s split at %q gives %s, want %s", c.tags, c.separator, got, c.want)
		}
	}
}

func TestXMLIsWrittenOnlyIfItCanHoldEveryCharacter(t *testing.T) {
	s := newShop(t, `Order: {encoding: xml, root: /Order, fields: {number: "@no", tags: Tag, lines: {at: Line, fields: {sku: Sku}},
		stock: {at: Stock, fields: {key: Of, value: Count}}}}`)
	for data, want := range map[string]string{
		`{"tags":["a\t\r\n\u007f\ufffd😀"]}`: "<Order><Tag>a&#x9;&#xD;&#xA;\u007f\ufffd😀</Tag></Order>",
		`{"number":"a\u0000"}`:              "number has the character U+0000, which XML cannot hold",
		`{"tags":["a","\u001d"]}`:           "tags has the character U+001D, which XML cannot hold",
		`{"lines":[{"sku":"\uffff"}]}`:      "sku has the character U+FFFF, which XML cannot hold",
		`{"stock":{"\u000b":1}}`:            "stock has the character U+000B, which XML cannot hold",
	} {
		in, err := admit.Check(s.View, limits.Default(), admit.Event{From: "shop", To: "desk", Type: "Order", ID: "1", Data: []byte(data)})
		if err != nil {
			t.Fatal(err)
		}
		event := in.Input.GetPublished().GetEvent()
		_, got, _ := strings.Cut(strings.TrimSpace(s.write(event)), "\n")
		if err := s.Service("shop").Formats.CheckWrite(s.Catalog(), event); err != nil {
			got += err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", data, got, want)
		}
	}
}

func TestFilesInBase64(t *testing.T) {
	expect(t, scanFormat, map[string]string{
		`{"id":1,"data":"aGk/\r\n Pw==","name":"a.txt"}`:                                   `Scan 1 {"page":"a.txt  hi??","more":[]}`,
		`{"id":1,"more":[{"data":"aGk_Pw","type":"a/b"},{"data":"data:c/d;base64,aGk="}]}`: `Scan 1 {"more":[" a/b hi??"," c/d hi"]}`,
		`{"id":1,"data":"","name":"a.txt"}`:                                                `Scan 1 {"more":[]}`,
		`{"id":1,"data":"https://example.com/a.pdf"}`:                                      "refused: is no content in base64",
		`{"id":1,"more":[{"type":"a/b"}]}`:                                                 "refused: at /more/0/data: is required",
	})
	expect(t, `Scan: {encoding: json, id: /id, fields: {page: /data}}`, map[string]string{`{"id":1,"data":"aGk="}`: "refused: must be the id of an upload"})
}

var webhookSeeds = []string{
	formDocument, packedDocument, `[{"event":"order","id":"a"},{"event":"x"}]`, `{"id":1,"data":"data:a/b;base64,aGk=","more":[{"data":"aGk"}]}`,
	`<Batch><Order id="a" tags="x y"/><Head><No>7</No></Head></Batch>`, `payload={"records":{"id":1,"ts":"1.8934560002e9"}}`,
}

// webhookCheck demands that a request always comes to the same, and that a form can be written and read back.
func webhookCheck(tb testing.TB) func(t *testing.T, document string) {
	var shops []shop
	for _, formats := range []string{formOrder, packedOrder, ignoring(listFormats), xmlList, scanFormat} {
		shops = append(shops, newShop(tb, formats))
	}
	return func(t *testing.T, document string) {
		for i, s := range shops {
			if first, again := s.hook(document), s.hook(document); first != again {
				t.Errorf("read %s\nand then %s", first, again)
			}
			e, err := s.publish(document, "")
			if i > 1 || err != nil {
				continue
			}
			if again, err := s.publish(s.write(e), ""); err != nil || i == 0 && s.write(again) != s.write(e) {
				t.Errorf("read %q, wrote %s, and read back %v, %v", document, s.write(e), again, err)
			}
		}
	}
}

func FuzzWebhook(f *testing.F) {
	for _, seed := range webhookSeeds {
		f.Add(seed)
	}
	f.Fuzz(webhookCheck(f))
}

func TestDamagedWebhooks(t *testing.T) {
	check, random := webhookCheck(t), rand.New(rand.NewPCG(1, 1))
	pieces := strings.Fields(`[ ] [] [0] %5B %5D & = % + { } " \" , null 1 e9 . - &Tag= &stock[]= &lines[1]= &pos= &payload= <Order/>`)
	for range 2000 {
		document := webhookSeeds[random.IntN(len(webhookSeeds))]
		for range 1 + random.IntN(3) {
			at := random.IntN(len(document))
			document = document[:at] + pieces[random.IntN(len(pieces))] + document[min(at+random.IntN(4), len(document)):]
		}
		check(t, document)
	}
}
