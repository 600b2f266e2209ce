// Package signin lets people sign in through an OpenID Connect provider, and ends by giving their browser a Baton token.
//
// It uses the authorization code flow with PKCE, state and a nonce. What must last from the start to the callback is in
// a signed cookie, so any gateway can finish what another began.
package signin

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/baton/baton/internal/base/refusal"
	directorylog "github.com/baton/baton/services/gateway/directory"
	"github.com/baton/baton/services/gateway/edge"
)

// Config names a provider, and says how to read its claims. With no Issuer, nobody can sign in.
type Config struct {
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for besides "openid".
	Scopes []string
	// PublicURL is where browsers reach Baton. If it is empty, each request's own host is taken.
	PublicURL string
	// A claim is a name, or a path with dots in it.
	NameClaim, RolesClaim string
	// TrustNames says that people cannot choose the value of NameClaim.
	TrustNames bool
	// OtherRoles count besides those that the rules or an operator have named.
	OtherRoles []string
	// OperatorRole makes an operator of whoever has it. If it is empty, no role does.
	OperatorRole string
	// ReadOnlyRole is the same for a read-only operator.
	ReadOnlyRole string
	// SupervisorPrefix begins each role that makes a supervisor, of the territory that the rest of it names.
	SupervisorPrefix string
	// Lifetime, if set, is exactly how long each sign-in lasts, and none is renewed.
	Lifetime time.Duration
	// RenewFor is how long a user's sign-in can be renewed otherwise. If it is zero, a default applies.
	RenewFor time.Duration
}

const (
	// term is how long a token lasts unless it is renewed.
	term = 12 * time.Hour
	// defaultRenewFor is shorter than a link's, since the provider has no say in a renewal, and signing in again is easy.
	defaultRenewFor = 7 * 24 * time.Hour
)

// SignIn serves the routes.
type SignIn struct {
	config    Config
	attempts  attempts
	directory *directorylog.Log
	tokens    *edge.Tokens
	trail     edge.Trail
	log       *slog.Logger
	client    *http.Client
	// provider is found when first needed, so that Baton starts while it is down.
	provider atomic.Pointer[oidc.Provider]
}

// New returns the sign-in of a store.
func New(c Config, d *directorylog.Log, tokens *edge.Tokens, trail edge.Trail, log *slog.Logger) *SignIn {
	return &SignIn{
		config: c, attempts: attempts{tokens.Keys}, directory: d, tokens: tokens, trail: trail, log: log,
		client: &http.Client{Timeout: 15 * time.Second},
	}
}

const callbackPath = "/v1/sign-in/callback"

// Mount adds the routes.
func (s *SignIn) Mount(router *edge.Router) {
	router.Handle("GET /v1/sign-in", func(w http.ResponseWriter, _ *http.Request, _ edge.Caller) error {
		edge.WriteJSON(w, http.StatusOK, map[string]bool{"oidc": s.config.Issuer != ""})
		return nil
	})
	router.Handle("GET /v1/sign-in/start", s.start)
	router.Handle("GET "+callbackPath, s.callback)
}

var errOff = refusal.New(refusal.NotFound, "this Baton has no identity provider; use a token, or start it with --oidc-issuer")

func (s *SignIn) start(w http.ResponseWriter, r *http.Request, _ edge.Caller) error {
	query, err := edge.ReadQuery(r, "to")
	to := cmp.Or(query.Get("to"), toApp)
	switch {
	case s.config.Issuer == "":
		return errOff
	case err != nil:
		return err
	case to != toApp && to != toConsole:
		return refusal.At(refusal.Invalid, "to", "must be %s or %s", toApp, toConsole)
	}
	_, flow, err := s.flow(r)
	if err != nil {
		s.finish(w, r, to, "", err)
		return nil
	}
	a, err := s.attempts.begin(w, to, strings.HasPrefix(flow.RedirectURL, "https:"))
	if err == nil {
		redirect(w, flow.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)))
	}
	return err
}

func (s *SignIn) callback(w http.ResponseWriter, r *http.Request, _ edge.Caller) error {
	if s.config.Issuer == "" {
		return errOff
	}
	a, err := s.attempts.resume(w, r, strings.HasPrefix(s.origin(r), "https:"))
	var token string
	if err == nil {
		token, err = s.redeem(r, a)
	}
	s.finish(w, r, cmp.Or(a.To, toApp), token, err)
	return nil
}

// redeem turns the provider's answer into a Baton token.
func (s *SignIn) redeem(r *http.Request, a attempt) (string, error) {
	query := r.URL.Query()
	if query.Get("error") == "access_denied" && query.Get("error_description") == "" {
		return "", refusal.New(refusal.Forbidden, "the sign-in was cancelled, or your identity provider does not allow it")
	}
	if query.Has("error") {
		return "", refusal.New(refusal.Forbidden, "the identity provider refused: %.200s", cmp.Or(query.Get("error_description"), query.Get("error")))
	}
	provider, flow, err := s.flow(r)
	if err != nil {
		return "", err
	}
	ctx := oidc.ClientContext(r.Context(), s.client)
	granted, err := flow.Exchange(ctx, query.Get("code"), oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return "", err
	}
	raw, _ := granted.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: s.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return "", err
	}
	if id.Nonce != a.Nonce {
		return "", errors.New("the ID token has the nonce of another sign-in")
	}
	said, err := s.config.gather(ctx, provider, id, granted)
	if err != nil {
		return "", err
	}
	who, err := s.config.read(id, said)
	if err != nil {
		return "", err
	}
	if a.To == toConsole {
		return s.admitToConsole(ctx, who, r.RemoteAddr)
	}
	return s.admitUser(ctx, who)
}

func (s *SignIn) flow(r *http.Request) (*oidc.Provider, *oauth2.Config, error) {
	provider := s.provider.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(oidc.ClientContext(context.WithoutCancel(r.Context()), s.client), s.config.Issuer); err != nil {
			return nil, nil, err
		}
		s.provider.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: s.config.ClientID, ClientSecret: s.config.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: s.origin(r) + callbackPath, Scopes: append([]string{oidc.ScopeOpenID}, s.config.Scopes...),
	}, nil
}

// origin may trust the Host header, since a provider redirects only to the addresses that are registered with it.
func (s *SignIn) origin(r *http.Request) string {
	switch {
	case s.config.PublicURL != "":
		return strings.TrimRight(s.config.PublicURL, "/")
	case r.TLS != nil:
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// finish sends the browser back with the token or the error in the fragment, which reaches no server or its log.
func (s *SignIn) finish(w http.ResponseWriter, r *http.Request, to, token string, err error) {
	fragment := url.Values{"token": {token}}
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		s.log.InfoContext(r.Context(), "refused a sign-in", "error", err)
		fragment = url.Values{"error": {refused.Error()}}
	} else if err != nil {
		s.log.WarnContext(r.Context(), "a sign-in failed", "error", err)
		fragment = url.Values{"error": {"signing in failed; try again, or ask whoever runs Baton, whose log says why"}}
	}
	redirect(w, "/"+to+"/#"+fragment.Encode())
}

func redirect(w http.ResponseWriter, to string) {
	w.Header().Set("Location", to)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusSeeOther)
}
