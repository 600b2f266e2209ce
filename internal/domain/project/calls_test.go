package project

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/domain/directory"
)

const callRules = `package p;
message Site { string town; }
message Ask { string lift; optional string note; List<int> floors; Site site; }
message Contract { string number; }
message Other {}
service Erp { accepts Ask from Desk; }
service Desk { accepts Contract from Erp; }
`

// planCalls returns what is said against the settings of the service erp.
func planCalls(settings string) error {
	l, yaml := limits.Default(), "services:\n  erp: {type: Erp, "+settings+"}"
	p, err := LoadFS(fstest.MapFS{"p.evie": {Data: []byte(callRules)}, File: {Data: []byte(yaml)}}, l)
	if err != nil {
		return err
	}
	_, err = directory.New(directory.NewCompiler(nil, l)).Plan(p.Change(), directory.Conditions{Limits: l, Partitions: 1})
	return p.Explain(err)
}

func TestMistakesInCallsAreNamedAndQuoteNoSecret(t *testing.T) {
	const get = "method: GET, url: https://erp.example, "
	for keys, want := range map[string]string{
		`method: GET, url: "https://erp.example/{site.town}?n={note}", answers: {200: Contract, 4xx: none}`: "",

		`url: https://erp.example`:                                                  "needs a method",
		`method: GET, url: erp.example/x`:                                           "needs a URL",
		`method: GET, url: "https://{lift}.example/"`:                               "write the host out",
		`method: GET, url: "https://erp.example{lift}"`:                             "write the host out",
		`method: GET, url: "https://me:hush@erp.example"`:                           "use auth",
		`method: GET, url: "https://erp.example/{lfit}"`:                            `baton.yaml:2:47: services.erp.calls.Ask.url: Ask has no field "lfit"; did you mean "lift"?`,
		`method: GET, url: "https://erp.example/{{lift}}"`:                          "single braces",
		`method: GET, url: "https://erp.example/:lift"`:                             "in braces, as in {lift}",
		`method: GET, url: "https://erp.example/%7Blift%7D.json"`:                   "in braces, as in {lift}",
		`method: GET, url: "https://erp.example/?a=<lift>"`:                         "in braces, as in {lift}",
		`method: GET, url: "https://erp.example/{lift}:note/:all"`:                  "",
		`method: GET, url: "https://erp.example/{lift"`:                             "no partner",
		`method: GET, url: "https://erp.example/{note}"`:                            "cannot stand in the path",
		`method: GET, url: "https://erp.example/{site}"`:                            "cannot be written as one text",
		`method: GET, url: "https://erp.example/?a=x{note}"`:                        "must stand alone",
		`method: GET, url: "https://erp.example/100%"`:                              "%25",
		`method: GET, url: "https://erp.example/?api_key=hush"`:                     "name the secret",
		`method: GET, url: "http://127.0.0.1/"`:                                     "allowPrivate",
		`method: POST, url: https://erp.example, body: xml`:                         "needs a format",
		`method: POST, url: https://erp.example, body: form`:                        "a form cannot hold site",
		`method: POST, url: https://erp.example, body: {a: b}`:                      "give Ask a format",
		`method: GET, url: http://erp.example, auth: {bearer: {secretEnv: CALL_K}}`: "use https",

		get + `headers: {X-Key: {secretEnv: PGPASSWORD}}`: "must begin with CALL_",
		get + `query: {k: {secretEnv: BATON_TOKEN}}`:      "never sent",
		get + `body: json`: "has no body",
		get + `headers: {Authorization: Bearer hush}`:     "name the secret",
		get + `headers: {Authorization: "Bearer ${KEY}"}`: "is not expanded",
		get + `headers: {Host: other.example}`:            "sets this header itself",
		get + `headers: {X-Lift: {lift}}`:                 `as in "{lift}"`,
		get + `headers: {X-A: a, x-a: b}`:                 "twice",
		get + `auth: {bearer: hush}`:                      "name the courier's variable",
		get + `auth: {bearer: {secretEnv: sk_hush}}`:      "bare name",
		get + `auth: {basic: {user: me, password: hush}}`: "name the courier's variable",
		get + `auth: {}`:                                  "one of bearer",
		get + `tls: {certFile: a.pem}`:                    "both certFile and keyFile",
		get + `answers: {200: Contrat}`:                   `did you mean "Contract"?`,
		get + `answers: {200: Other}`:                     "accepts Other from Erp;",
		get + `answers: {204: Contract}`:                  "requires number",
		get + `answers: {404: none}`:                      "lists no success",
		get + `answers: {ok: Contract}`:                   "must be a status",
		get + `answers: {200: }`:                          "or none",
		get + `timeout: 30`:                               "timeout",
		get + `timeout: 0s`:                               "from 1ms",
		get + `maxResponse: 1.5MB`:                        "whole number",
		get + `maxResponse: 5000MiB`:                      "at most 4MiB",
		get + `rate: 1/s`:                                 "under callLimits",
		get + `auth: {oauth2: {tokenUrl: "https://127.0.0.1/", clientId: a, clientSecret: {secretEnv: CALL_K}}}`: "tokenUrl: the address is private",
	} {
		err := planCalls("calls: {Ask: {" + keys + "}}")
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush")) {
			t.Errorf("%s:\n got %v\nwant %s", keys, err, want)
		}
	}
	for settings, want := range map[string]string{
		"calls: {Askk: {" + get + "}}":                                `did you mean "Ask"?`,
		"callLimits: {rate: 1/s}":                                     "has no calls",
		"calls: {Ask: {" + get + "}}, callLimits: {rate: 10}":         "like 10/s",
		"calls: {Ask: {" + get + "}}, callLimits: {concurrency: 0}":   "at least 1",
		"calls: {Ask: {" + get + "}}, callLimits: {concurrency: 257}": "at most 256",
	} {
		if err := planCalls(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", settings, err, want)
		}
	}
}
