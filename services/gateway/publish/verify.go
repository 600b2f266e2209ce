package publish

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/base/secret"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/signature"
	"github.com/baton/baton/internal/runtime/telemetry"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

const (
	// fromParameter names the sender, where the signature alone does not.
	fromParameter = "from"
	// A caller who is not known yet can make the gateway hash this many times the limit on a request, and no more.
	mostHashing = 8
	warnEvery   = time.Minute
)

// errNoSecret makes a sender try again later, by when the operator may have given the gateway the secret.
var errNoSecret = refusal.New(refusal.Unavailable, "Baton lacks the secret to verify this request; `baton services` tells its operator why")

// verify is an edge.Verifier.
func (p *Publisher) verify(w http.ResponseWriter, r *http.Request, password string) (string, error) {
	request := signature.Request{URLs: p.addressesOf(r), Header: r.Header, Password: password}
	senders := p.possibleSenders(r.URL.Query().Get(fromParameter), request)
	if len(senders) == 0 {
		return "", edge.ErrNotSigned
	}
	var err error
	if request.Body, err = p.readUnverified(w, r); err != nil {
		return "", err
	}
	if len(senders)*len(request.Body) > mostHashing*p.Limits.Request {
		return "", refusal.New(refusal.Unauthenticated, "many services sign in this way; add ?from=NAME to the URL")
	}
	sender, err := p.signer(senders, request)
	switch {
	case errors.Is(err, errNoSecret):
		telemetry.Count("baton.signatures", 1, "outcome", "no_secret")
		return "", err
	case err != nil:
		telemetry.Count("baton.signatures", 1, "outcome", "refused")
		return "", refusal.New(refusal.Unauthenticated, "%v", err)
	}
	telemetry.Count("baton.signatures", 1, "outcome", "verified")
	if v := sender.Record.GetVerify(); v.GetScheme() == signature.Password {
		r.Header.Del(v.GetHeader()) // No format may put it into an event.
	}
	if err := checkAddress(sender, r); err != nil {
		return "", err
	}
	edge.DropParameters(r, fromParameter, signature.BodyHash)
	return sender.Name, nil
}

// checkAddress keeps a sender that has one URL to what its formats read. Where the URL is not signed, whoever has
// captured a request could otherwise make a new event of it, by another correlation or another route.
func checkAddress(sender *directory.Service, r *http.Request) error {
	switch v, query := sender.Record.GetVerify(), r.URL.Query(); {
	case !signature.HasFixedURL(v):
	case query.Has("id"):
		return refusal.At(refusal.Invalid, "id", "an id in a webhook's URL would make each event a repeat of the first; give the format an id")
	case v.GetScheme() == signature.Twilio:
	case query.Has("correlation"):
		return refusal.At(refusal.Invalid, "correlation", "the signature does not cover the URL; give the format a correlation")
	case len(sender.Formats) > 0 && !strings.HasSuffix(r.Pattern, "/raw"):
		return refusal.New(refusal.Invalid, "%s has formats, so its signature is good only for /v1/services/{to}/raw", sender.Name)
	}
	return nil
}

// possibleSenders returns the services that sign as a request is signed.
func (p *Publisher) possibleSenders(from string, request signature.Request) (senders []*directory.Service) {
	for _, s := range p.Directory.Services() {
		if v := s.Record.GetVerify(); v != nil && (from == "" || from == s.Name) && signature.Offered(v, request) {
			senders = append(senders, s)
		}
	}
	return senders
}

// readUnverified leaves the body to be read again. It takes memory as bytes arrive, and not on a stranger's word.
func (p *Publisher) readUnverified(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength <= int64(p.Limits.Request) {
		r.ContentLength = -1
	}
	body, err := edge.ReadBody(w, r, p.Limits.Request)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return body, err
}

// signer returns the one sender whose secret gives a request's signature.
func (p *Publisher) signer(senders []*directory.Service, request signature.Request) (*directory.Service, error) {
	var signer *directory.Service
	var missing, refused error
	for _, s := range senders {
		v := s.Record.GetVerify()
		keys, err := readKeys(v)
		if err != nil {
			p.warnOfSecret(s.Name, err)
			missing = errNoSecret
			continue
		}
		switch err := signature.Verify(v, keys, request, time.Now()); {
		case err == nil && signer != nil:
			return nil, errors.New("several services have this secret; add ?from=NAME to the URL")
		case err == nil:
			signer = s
		case errors.Is(err, signature.ErrMismatch) && v.GetScheme() == signature.Twilio:
			address, _, _ := strings.Cut(request.URLs[0], "?")
			refused = fmt.Errorf("%w; Twilio signs the URL, which Baton takes to be %.200s (see --public-url)", err, address)
		case refused == nil || !errors.Is(err, signature.ErrMismatch):
			refused = err
		}
	}
	if signer != nil {
		return signer, nil
	}
	return nil, cmp.Or(missing, refused)
}

// addressesOf returns the URLs at which a request may have been sent. A proxy may have ended its TLS.
func (p *Publisher) addressesOf(r *http.Request) []string {
	if p.PublicURL != "" {
		return []string{strings.TrimRight(p.PublicURL, "/") + r.RequestURI}
	}
	return []string{"https://" + r.Host + r.RequestURI, "http://" + r.Host + r.RequestURI}
}

func readKeys(v *batonv1.Verify) ([][]byte, error) {
	text, where, err := secret.Read("gateway", v.GetSecretEnv(), v.GetSecretFile())
	if err != nil {
		return nil, err
	}
	keys, err := signature.Keys(v, text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be used: %w", where, err)
	}
	return keys, nil
}

// warnOfSecret logs seldom, since anyone can send the request that causes it.
func (p *Publisher) warnOfSecret(service string, err error) {
	if last, ok := p.warned.Load(service); !ok || time.Since(last.(time.Time)) > warnEvery {
		p.warned.Store(service, time.Now())
		p.Log.Error("a service's webhooks are refused, since they cannot be verified", "service", service, "error", err)
	}
}

// Warnings names the services whose requests this gateway cannot verify.
func (*Publisher) Warnings(services []*batonv1.ServiceInstance) (warnings []string) {
	for _, s := range services {
		if problem := verifyProblem(s); problem != "" {
			warnings = append(warnings, "the webhooks of "+s.GetName()+" are refused, since "+problem)
		}
	}
	return warnings
}

// verifyProblem says why this gateway cannot verify a service's requests, or nothing.
func verifyProblem(s *batonv1.ServiceInstance) string {
	if s.GetVerify() == nil {
		return ""
	}
	if _, err := readKeys(s.GetVerify()); err != nil {
		return err.Error()
	}
	return ""
}

// answer acknowledges a request in the way that its sender wants.
func (p *Publisher) answer(w http.ResponseWriter, caller edge.Caller, receipt []byte) {
	var verify *batonv1.Verify
	if caller.Signed {
		verify = p.verifyOf(caller.Name)
	}
	switch {
	case verify.GetScheme() == signature.Twilio:
		// It reports an error unless an incoming message or call is answered in TwiML. This much means "do nothing".
		w.Header().Set("Content-Type", "text/xml")
		_, _ = io.WriteString(w, `<?xml version="1.0" encoding="UTF-8"?><Response/>`)
	case signature.WantsOK(verify):
		edge.WriteEncoded(w, http.StatusOK, receipt)
	default:
		edge.WriteEncoded(w, http.StatusAccepted, receipt)
	}
}

func (p *Publisher) verifyOf(service string) *batonv1.Verify {
	if s := p.Directory.Service(service); s != nil {
		return s.Record.GetVerify()
	}
	return nil
}
