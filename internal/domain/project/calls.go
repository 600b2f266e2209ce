package project

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/baton/baton/internal/base/yamlfile"
	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// readCalls reads what stands under a service's `calls:`. The directory checks it against the rules.
func readCalls(r *yamlfile.Reader, node *yaml.Node) (calls []*batonv1.Call) {
	for _, e := range r.Entries(node) {
		keys := r.Fields(e.Value, "method", "url", "query", "headers", "body", "answers", "auth", "tls", "allowPrivate",
			"timeout", "giveUpAfter", "maxResponse", "rate", "concurrency")
		for _, shared := range []string{"rate", "concurrency"} {
			if keys[shared] != nil {
				r.Errorf(keys[shared], "the %s holds for all of a service's calls; put it under callLimits, beside calls", shared)
			}
		}
		c := &batonv1.Call{
			Message: e.Name, Method: r.Text(keys["method"]), Url: strings.TrimSpace(r.Text(keys["url"])),
			Query: readParameters(r, keys["query"]), Headers: readParameters(r, keys["headers"]),
			Auth: readAuth(r, keys["auth"]), AllowPrivate: r.Bool(keys["allowPrivate"]), MaxResponse: readSize(r, keys["maxResponse"]),
			Timeout: readDuration(r, "timeout", keys["timeout"]), GiveUpAfter: readDuration(r, "giveUpAfter", keys["giveUpAfter"]),
		}
		if body := keys["body"]; body != nil && resolved(body).Kind != yaml.ScalarNode {
			r.Errorf(body, "the body is json, form, xml or none; to say where the fields stand in it, give %s a format", e.Name)
		} else {
			c.Body = r.Text(body)
		}
		for _, a := range r.Entries(keys["answers"]) {
			message := r.Text(a.Value)
			switch message {
			case "":
				r.Errorf(a.Key, "give the message that %s stands for, or none", a.Name)
			case "none":
				message = ""
			}
			c.Answers = append(c.Answers, &batonv1.Call_Answer{Status: a.Name, Message: message})
		}
		if tls := r.Fields(keys["tls"], "certFile", "keyFile", "caFile"); len(tls) > 0 {
			c.Tls = &batonv1.Call_TLS{CertFile: r.Text(tls["certFile"]), KeyFile: r.Text(tls["keyFile"]), CaFile: r.Text(tls["caFile"])}
		}
		calls = append(calls, c)
	}
	return calls
}

func readParameters(r *yamlfile.Reader, node *yaml.Node) (parameters []*batonv1.Call_Parameter) {
	for _, e := range r.Entries(node) {
		if resolved(e.Value).ShortTag() == "!!null" {
			r.Errorf(e.Key, `%q has no value; give it one, or ""`, e.Name)
		}
		parameters = append(parameters, &batonv1.Call_Parameter{Name: e.Name, Value: readValue(r, e.Value)})
	}
	return parameters
}

// readValue reads a text, or the name of a secret.
func readValue(r *yamlfile.Reader, node *yaml.Node) *batonv1.Call_Value {
	if node == nil {
		return nil
	} else if resolved(node).Kind != yaml.MappingNode {
		return &batonv1.Call_Value{Text: r.Text(node)}
	}
	// YAML takes {lift} for a mapping with one key.
	if entries := r.Entries(node); len(entries) == 1 && resolved(entries[0].Value).ShortTag() == "!!null" && !strings.HasPrefix(entries[0].Name, "secret") {
		r.Errorf(node, `put a field in quotes, as in "{%.80s}"`, entries[0].Name)
		return nil
	}
	keys := r.Fields(node, "secretEnv", "secretFile")
	v := &batonv1.Call_Value{SecretEnv: r.Text(keys["secretEnv"]), SecretFile: r.Text(keys["secretFile"])}
	if v.SecretEnv+v.SecretFile == "" {
		r.Errorf(node, "a secret needs the name of its variable or file, as in {secretEnv: CALL_ERP_KEY}")
	}
	return v
}

func readAuth(r *yamlfile.Reader, node *yaml.Node) *batonv1.Call_Auth {
	if node == nil {
		return nil
	}
	keys := r.Fields(node, "bearer", "basic", "oauth2")
	auth := &batonv1.Call_Auth{Bearer: readValue(r, keys["bearer"])}
	if keys["basic"] != nil {
		basic := r.Fields(keys["basic"], "user", "password")
		auth.Basic = &batonv1.Call_Basic{User: readValue(r, basic["user"]), Password: readValue(r, basic["password"])}
	}
	if keys["oauth2"] != nil {
		oauth := r.Fields(keys["oauth2"], "tokenUrl", "clientId", "clientSecret", "scopes", "params")
		auth.Oauth2 = &batonv1.Call_OAuth2{
			TokenUrl: strings.TrimSpace(r.Text(oauth["tokenUrl"])), ClientId: readValue(r, oauth["clientId"]),
			ClientSecret: readValue(r, oauth["clientSecret"]), Scopes: r.Texts(oauth["scopes"]), Params: map[string]string{},
		}
		for _, param := range r.Entries(oauth["params"]) {
			auth.Oauth2.Params[param.Name] = needText(r, param)
		}
	}
	return auth
}

// readDuration returns nil for a key that was left out.
func readDuration(r *yamlfile.Reader, key string, node *yaml.Node) *durationpb.Duration {
	text := r.Text(node)
	if text == "" {
		return nil
	}
	d, err := value.ParseDuration(text)
	if err != nil {
		r.Errorf(node, "%s %v", key, err)
	}
	return durationpb.New(d)
}

// sizeText leaves out separators, since 1,5MB and 1.000 mean different things in different countries.
var sizeText = regexp.MustCompile(`(?i)^[1-9]\d* ?([km]i?)?b?$`)

func readSize(r *yamlfile.Reader, node *yaml.Node) uint32 {
	if node == nil {
		return 0
	}
	size, err := humanize.ParseBytes(r.Text(node))
	if err != nil || !sizeText.MatchString(r.Text(node)) {
		r.Errorf(node, "write a size as a whole number, like 65536, 64KiB or 2MiB")
	}
	return uint32(min(size, math.MaxUint32))
}

var (
	rateText  = regexp.MustCompile(`^([1-9]\d{0,5}) ?/ ?(\w+)$`)
	rateUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hour": time.Hour,
	}
)

func readCallLimits(r *yamlfile.Reader, node *yaml.Node) *batonv1.CallLimits {
	keys := r.Fields(node, "rate", "concurrency")
	if len(keys) == 0 {
		return nil
	}
	l := &batonv1.CallLimits{Concurrency: uint32(min(r.Count(keys["concurrency"]), math.MaxInt32))}
	if given := keys["concurrency"]; given != nil && resolved(given).Value == "0" {
		r.Errorf(given, "the concurrency is at least 1")
	}
	if given := keys["rate"]; given != nil {
		parts := rateText.FindStringSubmatch(strings.ToLower(r.Text(given)))
		if parts == nil || rateUnits[parts[2]] == 0 {
			r.Errorf(given, "write a rate as a whole number for each second, minute or hour, like 10/s, 600/m or 100/h")
			return l
		}
		count, _ := strconv.Atoi(parts[1]) // It has at most six digits.
		l.Interval = durationpb.New(rateUnits[parts[2]] / time.Duration(count))
	}
	return l
}
