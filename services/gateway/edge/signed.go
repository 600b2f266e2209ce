package edge

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/baton/baton/internal/base/refusal"
)

// Verifier returns the service that has signed a request, or whose password it has. It may read the body if it leaves
// it to be read again. It returns [ErrNotSigned] for a request that has nothing to verify.
type Verifier func(w http.ResponseWriter, r *http.Request, password string) (service string, err error)

// ErrNotSigned has a request refused as any other with no good token is.
var ErrNotSigned = errors.New("the request is not signed")

var errNoTokenOrSignature = refusal.New(refusal.Unauthenticated,
	"send a token in the header `Authorization: Bearer TOKEN`, or a signature in the header that the sender's `verify` setting expects")

// VerifyWith lets senders in on the routes that publish. Call it before Finish.
func (r *Router) VerifyWith(v Verifier) { r.verifier = v }

// tokenParameters may hold a publisher's token. The second is what CloudEvents' webhooks use.
var tokenParameters = []string{"token", "access_token"}

// guardPublish is guardRoute for the routes that take events. Many senders of webhooks cannot set a header, so there a
// token may also be a Basic password or stand in the query, and a signature may take its place.
func (r *Router) guardPublish(w http.ResponseWriter, request *http.Request, permission Permission, handle Handler) error {
	token, inQuery := bearer(request.Header.Get("Authorization")), ""
	if strings.Contains(request.URL.RawQuery, "token=") {
		query := request.URL.Query()
		inQuery = cmp.Or(query.Get(tokenParameters[0]), query.Get(tokenParameters[1]))
		DropParameters(request, tokenParameters...)
	}
	if token == "" {
		user, password, _ := request.BasicAuth()
		token = cmp.Or(password, inQuery, user)
	}
	published := min(max(request.ContentLength, 0), int64(r.limits.Request))
	caller, err := r.admit(request.Context(), permission, token, published)
	if r.verifier != nil && (errors.Is(err, errNoToken) || errors.Is(err, errForeignToken)) {
		if name, refused := r.verifier(w, request, token); refused == nil {
			caller = Caller{Name: name, Kind: Service, Signed: true}
			err = r.shares.Enter(request.Context(), &caller, published)
		} else if !errors.Is(refused, ErrNotSigned) {
			err = refused
		}
	}
	if errors.Is(err, errNoToken) {
		w.Header().Set("WWW-Authenticate", `Basic realm="baton"`) // Some senders give their password only when asked.
		return errNoTokenOrSignature
	}
	if err != nil {
		return err
	}
	defer caller.Leave()
	return handle(w, request, caller)
}

// DropParameters takes some out of a request's query, so that no handler sees them. RequestURI keeps them.
func DropParameters(r *http.Request, names ...string) {
	kept := slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		return slices.Contains(names, name)
	})
	r.URL.RawQuery = strings.Join(kept, "&")
}
