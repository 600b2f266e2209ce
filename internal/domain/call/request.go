package call

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Request is an HTTP request, but for what the call's auth adds.
type Request struct {
	URL string
	// Headers have their names in lower case.
	Headers map[string]string
	Body    []byte
}

// Request writes the request for an event. Secrets has the text of each of the call's Secrets. An error means that
// the event's data can never be sent; it quotes none of the data.
func (c *Call) Request(event *batonv1.Event, data *value.Event, secrets map[*batonv1.Call_Value]string) (Request, error) {
	segments := []string{c.origin}
	for _, segment := range c.path {
		// With no id, /users/{id}.json could stand for all users.
		for _, f := range segment.fields() {
			if v := f.find(data); v == nil || value.Text(v) == "" {
				return Request{}, fmt.Errorf("%s is empty, which would lead to another path", f)
			}
		}
		text := segment.fill(data, Escape)
		if fields := segment.fields(); fields != nil && leavesSegment(text[0]) {
			return Request{}, fmt.Errorf("%s has only dots or slashes for a name, which would lead to another path", fields[0])
		}
		segments = append(segments, text[0])
	}
	address := strings.Join(segments, "/")
	var query []string
	for _, p := range c.query {
		switch {
		case p.bare:
			query = append(query, p.name)
		case p.secret != nil:
			query = append(query, p.name+"="+Escape(secrets[p.secret]))
		default:
			for _, text := range p.text.fill(data, Escape) {
				query = append(query, p.name+"="+text)
			}
		}
	}
	if query != nil {
		address += "?" + strings.Join(query, "&")
	}

	r := Request{URL: address, Headers: map[string]string{}}
	body, contentType, err := c.writeBody(event, data)
	if err != nil {
		return Request{}, err
	}
	if contentType != "" {
		r.Body, r.Headers["content-type"] = body, contentType
	}
	for _, p := range c.headers {
		if p.secret != nil {
			r.Headers[p.name] = secrets[p.secret]
		} else if text := p.text.fill(data, strings.Clone); text != nil {
			if r.Headers[p.name] = text[0]; strings.ContainsFunc(text[0], unicode.IsControl) {
				return Request{}, fmt.Errorf("the header %s would have a line break or another control character", p.name)
			}
		}
	}
	return r, nil
}

// Escape leaves only the characters that mean nothing in any part of a URL.
func Escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// leavesSegment also looks behind escaped slashes, since some servers decode those before they resolve dots.
func leavesSegment(escaped string) bool {
	text, _ := url.PathUnescape(escaped) // The constant parts were checked, and the rest has just been escaped.
	names := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' })
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		name, _, _ = strings.Cut(name, ";")
		return name == "." || name == ".."
	})
}

// The kinds of body. One that follows a format is not named in the settings.
const (
	noBody, jsonBody, formBody, xmlBody = "none", "json", "form", "xml"
	formatBody                          = "format"
)

func (c *Call) writeBody(event *batonv1.Event, data *value.Event) (body []byte, contentType string, err error) {
	switch c.body {
	case noBody:
		return nil, "", nil
	case formatBody:
		return c.formats.Write(event, data)
	}
	var members []string
	for _, f := range data.Type.Fields {
		switch v := data.Get(f); {
		case v == nil || c.placed[f.Name]:
		case c.body == jsonBody:
			members = append(members, string(value.AppendJSON(append(value.AppendJSON(nil, f.Name), ':'), v)))
		default:
			for _, text := range texts(v, url.QueryEscape) {
				members = append(members, url.QueryEscape(f.Name)+"="+text)
			}
		}
	}
	if c.body == jsonBody {
		return []byte("{" + strings.Join(members, ",") + "}"), "application/json", nil
	}
	return []byte(strings.Join(members, "&")), "application/x-www-form-urlencoded", nil
}

// Secrets returns each value of the call that names a secret.
func (c *Call) Secrets() []*batonv1.Call_Value {
	auth := c.Settings.GetAuth()
	values := []*batonv1.Call_Value{
		auth.GetBearer(), auth.GetBasic().GetUser(), auth.GetBasic().GetPassword(), auth.GetOauth2().GetClientId(), auth.GetOauth2().GetClientSecret(),
	}
	for _, p := range slices.Concat(c.Settings.GetQuery(), c.Settings.GetHeaders()) {
		values = append(values, p.GetValue())
	}
	return slices.DeleteFunc(values, func(v *batonv1.Call_Value) bool { return !isSecret(v) })
}

func isSecret(v *batonv1.Call_Value) bool { return v.GetSecretEnv()+v.GetSecretFile() != "" }
