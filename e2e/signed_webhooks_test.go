package e2e

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
)

const (
	hookRules = `package hooks;
message Said { string text; optional file page; }
service Sender { }
service Sink { accepts Said from Desk; }
service Desk { accepts Said from Sender; }
service input rules Desk {
    repeat when (receive Said said from Sender) { correlate ("all") { send said to role Sink; } }
}
`
	hookSettings = `services:
  desk: {type: Desk}
  sink: {type: Sink}
  mailer:
    type: Sender
    verify: {scheme: standard, secretFile: SECRETS/mailer}
    ignoreOthers: true
    formats: {Said: {encoding: json, match: {/type: said}, fields: {text: /text, page: {base64: /page, name: /name}}}}
  twilio:
    type: Sender
    verify: {scheme: twilio, secretFile: SECRETS/twilio}
    formats: {Said: {encoding: form, id: [/Sid, /Status], fields: {text: /Status}}}
  github:
    type: Sender
    verify: {scheme: github, secretFile: SECRETS/github}
  grid:
    type: Sender
    verify: {scheme: password, secretFile: SECRETS/grid}
    formats: {Said: {encoding: json, each: /, id: /id, fields: {text: /id}}}
`
	mailerSecret = "whsec_dGhlIHNlY3JldCBvZiB0aGUgbWFpbGVyIQ=="
	gridPassword = "the-password-of-the-grid"
)

func TestSendersThatHaveNoToken(t *testing.T) {
	t.Parallel()
	secrets := t.TempDir()
	keep := func(name, secret string) {
		if err := os.WriteFile(filepath.Join(secrets, name), []byte(secret+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	keep("mailer", mailerSecret)
	keep("twilio", "12345")
	keep("grid", gridPassword)
	project := harness.Project(t, map[string]string{"hooks.evie": hookRules, "baton.yaml": strings.ReplaceAll(hookSettings, "SECRETS", secrets)})
	b := harness.Up(t, project, "--public-url", "https://baton.example/in")

	// expect takes "METHOD /path", and looks for its want in the status, the headers and the body.
	expect := func(want, route, body string, headers ...string) {
		t.Helper()
		method, path, _ := strings.Cut(route, " ")
		request, _ := http.NewRequestWithContext(t.Context(), method, b.Gateway.URL()+path, strings.NewReader(body))
		for pair := range slices.Chunk(headers, 2) {
			request.Header.Set(pair[0], pair[1])
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		got := fmt.Sprintf("%d %s %v", response.StatusCode, answer, response.Header)
		if status, rest, _ := strings.Cut(want, " "); !strings.HasPrefix(got, status) || !strings.Contains(got, rest) {
			t.Errorf("%s %.80s\ngives %s\nwant  %s", route, body, got, want)
		}
	}
	mailer, _ := standardwebhooks.NewWebhook(mailerSecret)
	signed := func(id, body string, age time.Duration) []string {
		at := time.Now().Add(-age)
		signature, _ := mailer.Sign(id, at, []byte(body))
		return []string{"webhook-id", id, "webhook-timestamp", fmt.Sprint(at.Unix()), "webhook-signature", signature}
	}
	const raw = "POST /v1/services/desk/raw"

	const letter, other = `{"type":"said","text":"letter","page":"RGVhciBCYXRvbg==","name":"a.txt"}`, `{"type":"opened"}`
	for range 2 {
		expect(`202 {"ref":"mailer/m1"}`, raw, letter, signed("m1", letter, 0)...)
		expect(`202 {"events":[],"ignored":["opened"]}`, raw, other, signed("m2", other, 0)...)
	}
	expect("401 is not that of this request", raw, strings.Replace(letter, "letter", "forged", 1), signed("m3", letter, 0)...)
	expect("400 a repeat of the first", raw+"?id=1", letter, signed("m3", letter, 0)...)
	expect("400 does not cover the URL", raw+"?correlation=again", letter, signed("m1", letter, 0)...)
	expect("400 good only for", "POST /v1/services/desk/events", letter, append(signed("m1", letter, 0),
		"ce-specversion", "1.0", "ce-source", "mailer", "ce-type", "Said", "ce-id", "again", "Content-Type", "application/json")...)
	expect("401 more than 5m0s from now", raw, letter, signed("m3", letter, time.Hour)...)
	expect("401 send a token", raw+"?from=twilio", letter, signed("m3", letter, 0)...)
	for _, route := range []string{"GET /v1/inbox", "GET /v1/me", "POST /v1/files"} {
		expect("401 send a token", route, letter, signed("m3", letter, 0)...)
		expect("401 send a token", route+"?token="+gridPassword, letter)
	}

	mac := hmac.New(sha1.New, []byte("12345"))
	mac.Write([]byte("https://baton.example/in/v1/services/desk/raw?from=twilioSidSM1Statussent"))
	twilio := []string{"X-Twilio-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil))}
	expect("200 <Response/>", raw+"?from=twilio", "Status=sent&Sid=SM1", twilio...)
	expect("401 takes to be https://baton.example/in/v1/services/desk/raw", raw, "Status=sent&Sid=SM1", twilio...)

	ping := []string{"X-GitHub-Event", "ping", "X-Hub-Signature-256", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}
	expect("503 lacks the secret", raw, "Hello, World!", ping...)
	awaitOutput(t, b, "cannot read the secret", "services")
	keep("github", "It's a Secret to Everybody")
	expect(`202 "ignored":["ping"]`, raw, "Hello, World!", ping...)
	awaitOutput(t, b, "opened (2)", "services")

	basic := func(password string) string {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte("grid:"+password))
	}
	token := b.Token("grid")
	expect(`401 Bearer Basic realm="baton"`, raw, `[]`)
	expect(`401 not the sender's`, raw, `[]`, "Authorization", basic("another"))
	expect(`200 [{"ref":"grid/a"},{"ref":"grid/b"}]`, raw, `[{"id":"a"},{"id":"b"}]`, "Authorization", basic(gridPassword))
	expect(`200 grid/c`, raw+"?token="+gridPassword, `[{"id":"b"},{"id":"c"}]`)
	expect(`202 grid/d`, raw, `[{"id":"d"}]`, "Authorization", basic(token))
	expect(`202 grid/last`, raw+"?token="+token, `[{"id":"last"}]`)

	const handshake = "OPTIONS /v1/services/desk/events"
	expect("200 Webhook-Allowed-Origin:[sender.example]", handshake+"?access_token="+token, "", "WebHook-Request-Origin", "sender.example")
	expect("401 send a token", handshake, "", "WebHook-Request-Origin", "sender.example")

	var page string
	harness.Eventually(t, func() error {
		inbox, err := b.Client("sink").Inbox(t.Context(), baton.InboxQuery{})
		if err != nil {
			return err
		}
		var texts []string
		for _, e := range inbox.Events {
			var said struct{ Text, Page string }
			if err := json.Unmarshal(e.Data, &said); err != nil {
				return err
			}
			texts, page = append(texts, said.Text), cmp.Or(said.Page, page)
		}
		if slices.Sort(texts); strings.Join(texts, " ") != "a b c d last letter sent" {
			return fmt.Errorf("the sink has %q", texts)
		}
		return nil
	})
	expect("200 Dear Baton", "GET /v1/files/"+page, "", "Authorization", "Bearer "+b.Token("sink"))
	expect("404 ", "GET /v1/files/"+page, "", "Authorization", "Bearer "+token)
	expect(`200 "events":[]`, "GET /v1/inbox", "", "Authorization", "Bearer "+b.Token("mailer")) // A repeat with other data would bounce.

	written := b.Gateway.Output() + b.Must("operator", "audit", "--json")
	if strings.Contains(written, token) || strings.Contains(written, gridPassword) || !strings.Contains(written, "cannot be verified") {
		t.Errorf("the log and the audit trail have:\n%s", written)
	}
}
