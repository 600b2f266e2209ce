package call

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/base/endpoint"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

var urlParts = regexp.MustCompile(`(?s)^([^/?]*//[^/?]*)([^?]*)\??(.*)$`)

func (c *compiler) compileURL() {
	text := c.Settings.GetUrl()
	parts := urlParts.FindStringSubmatch(text)
	switch {
	case parts == nil:
		c.refuse("url", "a call needs a URL such as https://example.com/orders/{number}")
		return
	case strings.ContainsAny(parts[1], "{}$"):
		c.refuse("url", "write the host out; fields can stand only in the path and the query")
		return
	case strings.Contains(text, "#"):
		c.refuse("url", "what follows # is never sent; remove it, or write %%23")
		return
	}
	c.origin = parts[1]
	c.checkOrigin("url", c.origin)
	for _, segment := range strings.Split(parts[2], "/")[1:] {
		t := c.urlTemplate(segment)
		for _, f := range t.fields() {
			if f.optional || f.list {
				c.refuse("url", "%s need not have one value, so it cannot stand in the path; put it in the query", f)
			}
		}
		c.path = append(c.path, t)
	}
	for pair := range strings.SplitSeq(parts[3], "&") {
		name, text, paired := strings.Cut(pair, "=")
		if strings.ContainsAny(name, "{}") {
			c.refuse("url", "in the query a field is a value, as in ?name={field}")
		} else if pair != "" {
			c.query = append(c.query, c.parameter("url", parameter{name: c.urlText(name), text: c.urlTemplate(text), bare: !paired}))
		}
	}
}

// checkOrigin also keeps credentials from crossing the internet in the clear.
func (c *compiler) checkOrigin(key, address string) {
	plain := strings.HasPrefix(strings.ToLower(address), "http:")
	if u, err := url.Parse(address); err == nil && u.User != nil {
		c.refuse(key, "it cannot hold a user or a password, since it is stored and listed; use auth: {basic: …}")
	} else if err := endpoint.CheckURL(address, c.Settings.GetAllowPrivate()); err != nil {
		c.refuse(key, "%v", err)
	} else if plain && c.Settings.GetTls() != nil && key == "url" {
		c.refuse(key, "with tls, it must begin with https")
	} else if plain && len(c.Secrets()) > 0 && !c.Settings.GetAllowPrivate() {
		c.refuse(key, "http would show the call's secret to anyone on the way; use https, or allowPrivate within your own network")
	}
}

func (c *compiler) template(key, text string) template {
	t, err := parseTemplate(text, c.message, c.catalog)
	if err != nil {
		c.refuse(key, "%v", err)
	}
	for _, f := range t.fields() {
		c.placed[f.field[0]] = c.placed[f.field[0]] || len(f.field) == 1
	}
	return t
}

func (c *compiler) urlTemplate(text string) template {
	t := c.template("url", text)
	for i := range t {
		t[i].text = c.urlText(t[i].text)
	}
	return t
}

// notInURL matches what a browser would escape in an address that was typed.
var notInURL = regexp.MustCompile("[^!-~]|[\"<>\\\\^`{|}]")

func (c *compiler) urlText(text string) string {
	if _, err := url.PathUnescape(text); err != nil {
		c.refuse("url", "a %% starts an escape, such as %%20; write the sign itself as %%25")
	} else if strings.ContainsFunc(text, func(r rune) bool { return r != ' ' && (unicode.IsSpace(r) || !unicode.IsGraphic(r)) }) {
		c.refuse("url", "it has a line break or an invisible character")
	}
	return notInURL.ReplaceAllStringFunc(text, Escape)
}

var (
	headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9a-z]+$")
	// ownHeaders say where a request goes, or how its bytes or those of the response are framed.
	ownHeaders = []string{"host", "content-length", "transfer-encoding", "connection", "upgrade", "te", "trailer", "accept-encoding"}
	secretName = regexp.MustCompile(`(?i)(authorization|(api|subscription)[-_]?key|secret|password|(access|auth|api|private)[-_]?token)$`)
)

func (c *compiler) compileParameters() {
	for _, given := range c.Settings.GetQuery() {
		p := c.given("query."+given.GetName(), Escape(given.GetName()), given.GetValue())
		for i := range p.text {
			p.text[i].text = Escape(p.text[i].text)
		}
		if p.name == "" || slices.ContainsFunc(c.query, func(other parameter) bool { return other.name == p.name }) {
			c.refuse("query."+given.GetName(), "needs a name that the query does not have already")
		}
		c.query = append(c.query, p)
	}
	for _, given := range c.Settings.GetHeaders() {
		key := "headers." + given.GetName()
		p := c.given(key, strings.ToLower(given.GetName()), given.GetValue())
		switch {
		case !headerName.MatchString(p.name):
			c.refuse(key, "is not a header's name")
		case slices.Contains(ownHeaders, p.name):
			c.refuse(key, "Baton sets this header itself")
		case slices.ContainsFunc(c.headers, func(other parameter) bool { return other.name == p.name }):
			c.refuse(key, "is given twice")
		case p.name == "authorization" && c.Settings.GetAuth() != nil:
			c.refuse(key, "auth sets this header; leave one of them out")
		case strings.ContainsFunc(given.GetValue().GetText(), unicode.IsControl):
			c.refuse(key, "a header is one line")
		case len(p.text) == 1 && p.text[0].list:
			c.refuse(key, "%s is a list, and a header has one value", p.text[0])
		}
		c.headers = append(c.headers, p)
	}
}

func (c *compiler) given(key, name string, v *batonv1.Call_Value) parameter {
	if isSecret(v) {
		c.checkSecret(key, v)
		return parameter{name: name, secret: v}
	}
	return c.parameter(key, parameter{name: name, text: c.template(key, v.GetText())})
}

func (c *compiler) parameter(key string, p parameter) parameter {
	fields := p.text.fields()
	for _, f := range fields {
		if (f.optional || f.list) && len(p.text) > 1 {
			c.refuse(key, "%s need not have one value, so it must stand alone", f)
		}
	}
	if fields == nil && p.text != nil && secretName.MatchString(p.name) {
		c.refuse(key, "%.80s would be stored and listed; name the secret under query or headers, as in {secretEnv: CALL_ERP_KEY}", p.name)
	}
	return p
}
