package edge

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"strings"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/baton/baton/internal/limits"
	"github.com/baton/baton/internal/refusal"
)

// Handler serves a route for a caller who may use it. It returns a *refusal.Error to refuse. Any other error is
// logged, and the caller is told to try again. It must not return an error once it has begun to answer.
type Handler func(w http.ResponseWriter, r *http.Request, caller Caller) error

// Router is the only way to mount a route or an RPC, and checks the permission of each before its handler runs.
type Router struct {
	// RPC is where Connect services are registered. Their handlers return errors as a Handler does,
	// and find the caller with CallerOf.
	RPC *connect.Server

	tokens  *Tokens
	limits  limits.Limits
	log     *slog.Logger
	mux     *http.ServeMux
	mounted map[string]Permission
}

// NewRouter returns a router with nothing mounted.
func NewRouter(tokens *Tokens, l limits.Limits, log *slog.Logger) *Router {
	r := &Router{tokens: tokens, limits: l, log: log, mux: http.NewServeMux(), mounted: map[string]Permission{}}
	r.RPC = connect.NewServer(r.guardRPC)
	return r
}

// Handle mounts a route, by a pattern of http.ServeMux. It panics if the pattern has no permission.
func (r *Router) Handle(pattern string, handle Handler) {
	permission := r.mount(pattern)
	r.mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
		caller, err := r.authorise(request.Context(), permission, tokenOf(request, permission))
		if err == nil {
			err = handle(w, request, caller)
		}
		if err != nil {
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
	return r.mux
}

// Mounted returns every route and procedure, with its permission.
func (r *Router) Mounted() map[string]Permission { return maps.Clone(r.mounted) }

func (r *Router) mount(name string) Permission {
	permission, declared := permissions[name]
	if !declared {
		panic(fmt.Sprintf("edge: %q has no permission; declare it in permissions.go", name))
	}
	r.mounted[name] = permission
	return permission
}

var (
	errNoToken       = refusal.New(refusal.Unauthenticated, "send a token in the header `Authorization: Bearer TOKEN`")
	errActivityToken = refusal.New(refusal.Forbidden, "this token is good for one activity alone")
)

func (r *Router) authorise(ctx context.Context, permission Permission, token string) (Caller, error) {
	if permission.Public {
		return Caller{}, nil
	}
	if token == "" {
		return Caller{}, errNoToken
	}
	caller, err := r.tokens.Verify(ctx, token)
	switch {
	case err != nil:
		return Caller{}, err
	case caller.Kind&permission.Callers == 0:
		return Caller{}, refusal.New(refusal.Forbidden, "this needs the token of %s, and %q is %s",
			withArticle(permission.Callers), caller.Name, withArticle(caller.Kind))
	case caller.Activity != "" && !permission.ActivityTokens:
		return Caller{}, errActivityToken
	}
	return caller, nil
}

func withArticle(kind Kind) string {
	if kind == Operator {
		return "the operator"
	}
	return "a " + kind.String()
}

func tokenOf(r *http.Request, permission Permission) string {
	token := bearer(r.Header.Get("Authorization"))
	if token != "" || !permission.Trackers {
		return token
	}
	if _, password, ok := r.BasicAuth(); ok && password != "" {
		return password
	}
	return r.URL.Query().Get("token")
}

func bearer(authorization string) string {
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// guardRPC runs before a request's body is read.
func (r *Router) guardRPC(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		info, _ := connect.CallInfoForServerContext(ctx)
		caller, err := r.authorise(ctx, r.mounted[spec.Procedure], bearer(info.RequestHeader().Get("Authorization")))
		if err == nil {
			err = next(context.WithValue(ctx, callerKey{}, caller), spec, stream)
		}
		return r.rpcError(ctx, spec.Procedure, err)
	}
}

// refuseUnknown stands in for the plain-text answers of http.ServeMux, so that every refusal has one shape.
func (r *Router) refuseUnknown(w http.ResponseWriter, request *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := r.mux.Handler(&http.Request{Method: method, URL: request.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		writeRefusal(w, refusal.New(refusal.NotFound, "there is no route %.200q", request.URL.Path))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	writeRefusal(w, refusal.New(refusal.MethodNotAllowed, "this route takes %s", strings.Join(allowed, " or ")))
}
