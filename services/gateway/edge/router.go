package edge

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/runtime/telemetry"
)

// Handler serves a route for a caller who may use it. It returns a *refusal.Error to refuse. Any other error is
// logged, and the caller is told to try again. It must not return an error once it has begun to answer.
type Handler func(w http.ResponseWriter, r *http.Request, caller Caller) error

// Router is the only way to mount a route or an RPC, and checks the permission of each before its handler runs.
type Router struct {
	// RPC is where Connect services are registered. Their handlers return errors as a Handler does,
	// and find the caller with CallerOf.
	RPC *connect.Server
	// Anonymous and Proxies may be set before Finish.
	Anonymous *Anonymous
	Proxies   Proxies

	tokens   *Tokens
	shares   *Shares
	trail    Trail
	limits   limits.Limits
	log      *slog.Logger
	mux      *http.ServeMux
	mounted  map[string]Permission
	verifier Verifier
}

// NewRouter returns a router with nothing mounted.
func NewRouter(tokens *Tokens, shares *Shares, trail Trail, l limits.Limits, log *slog.Logger) *Router {
	r := &Router{tokens: tokens, shares: shares, trail: trail, limits: l, log: log, mux: http.NewServeMux(), mounted: map[string]Permission{}}
	r.RPC, r.Anonymous = connect.NewServer(r.guardRPC), NewAnonymous(DefaultAnonymousRate)
	return r
}

// Handle mounts a route, by a pattern of http.ServeMux. It panics if the pattern has no permission.
func (r *Router) Handle(pattern string, handle Handler) {
	permission := r.mount(pattern)
	r.mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
		if err := r.guardRoute(w, request, permission, handle); err != nil {
			err = r.Anonymous.Screen(request.Context(), request.RemoteAddr, err)
			writeRefusal(w, r.refusalFor(request.Context(), pattern, err))
		}
	})
}

// Finish mounts the registered RPCs and returns the handler of everything. It panics if one has no permission.
func (r *Router) Finish() http.Handler {
	for spec := range r.RPC.Specs() {
		r.mount(spec.Procedure)
	}
	connecthttp.Mount(r.mux, r.RPC, connecthttp.WithReadMaxBytes(r.limits.Request), connecthttp.WithCompressMinBytes(4<<10))
	r.mux.HandleFunc("/", r.refuseUnknown)
	return r.Proxies.forwarded(compressLists(telemetry.Requests(r.mux)))
}

func (r *Router) mount(name string) Permission {
	permission, declared := permissions[name]
	if !declared {
		panic(fmt.Sprintf("edge: %q has no permission; declare it in permissions.go", name))
	}
	r.mounted[name] = permission
	return permission
}

// refuseUnknown stands in for the plain-text answers of http.ServeMux, so that every refusal has one shape.
func (r *Router) refuseUnknown(w http.ResponseWriter, request *http.Request) {
	ctx := request.Context()
	if _, err := r.tokens.Verify(ctx, bearer(request.Header.Get("Authorization"))); err != nil && !r.Anonymous.admit(ctx, request.RemoteAddr, false) {
		writeRefusal(w, ErrTooManyAnonymous)
		return
	}
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := r.mux.Handler(&http.Request{Method: method, URL: request.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		telemetry.Refused(request.Context(), refusal.NotFound)
		writeRefusal(w, refusal.New(refusal.NotFound, "there is no route %.200q", request.URL.Path))
		return
	}
	telemetry.Refused(request.Context(), refusal.MethodNotAllowed)
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	writeRefusal(w, refusal.New(refusal.MethodNotAllowed, "this route takes %s", strings.Join(allowed, " or ")))
}
