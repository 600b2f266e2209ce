package edge

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/refusal"
)

// guardRoute does, before a body is read, all that no handler may forget: it checks the permission and the caller's
// share, records an operator's action, and ends a long request with its token.
func (r *Router) guardRoute(w http.ResponseWriter, request *http.Request, permission Permission, handle Handler) error {
	if permission.SigningIn && !r.Anonymous.admit(request.Context(), request.RemoteAddr, true) {
		return ErrTooManyAnonymous
	}
	if permission.Public {
		return handle(w, request, Caller{})
	}
	if permission.Publishes {
		return r.guardPublish(w, request, permission, handle)
	}
	caller, err := r.admit(request.Context(), permission, tokenOf(request, permission), NotPublishing)
	if err != nil {
		return err
	}
	defer caller.Leave()
	return r.tokens.while(WithCaller(request.Context(), caller), caller, func(ctx context.Context) error {
		reads := request.Method == http.MethodGet || request.Method == http.MethodHead
		if !isAudited(caller, permission) || reads && !permission.Recorded {
			return handle(w, request.WithContext(ctx), caller)
		}
		return r.record(ctx, caller, request.RemoteAddr, request.Pattern, func(ctx context.Context, begin func(proto.Message) error) error {
			if err := begin(nil); err != nil {
				return err
			}
			return handle(w, request.WithContext(ctx), caller)
		})
	})
}

// guardRPC is guardRoute for RPCs. One is taken to change something unless its contract says NO_SIDE_EFFECTS.
func (r *Router) guardRPC(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		info, _ := connect.CallInfoForServerContext(ctx)
		caller, err := r.admit(ctx, r.mounted[spec.Procedure], bearer(info.RequestHeader().Get("Authorization")), NotPublishing)
		if err != nil {
			return r.rpcError(ctx, spec.Procedure, r.Anonymous.Screen(ctx, info.PeerAddr, err))
		}
		defer caller.Leave()
		serve := func(ctx context.Context) error {
			if !isAudited(caller, r.mounted[spec.Procedure]) || spec.IdempotencyLevel == connect.IdempotencyNoSideEffects {
				return next(ctx, spec, stream)
			}
			action := strings.TrimPrefix(spec.Procedure, "/baton.v1.")
			return r.record(ctx, caller, info.PeerAddr, action, func(ctx context.Context, begin func(proto.Message) error) error {
				return next(ctx, spec, recordedStream{stream, begin})
			})
		}
		if ctx = WithCaller(ctx, caller); spec.StreamType == connect.StreamTypeUnary {
			return r.rpcError(ctx, spec.Procedure, serve(ctx))
		}
		// Otherwise nginx holds a stream's messages back until it has a buffer full.
		info.ResponseHeader().Set("X-Accel-Buffering", "no")
		return r.rpcError(ctx, spec.Procedure, r.tokens.while(ctx, caller, serve))
	}
}

// isAudited leaves out what a supervisor does as any user may, such as their own work.
func isAudited(caller Caller, permission Permission) bool {
	return caller.Kind == Operator || caller.Supervises() && permission.Callers&Supervisor != 0
}

var (
	errNoToken       = refusal.New(refusal.Unauthenticated, "send a token in the header `Authorization: Bearer TOKEN`")
	errActivityToken = refusal.New(refusal.Forbidden, "this token is good for one activity alone")
	errTrackerToken  = refusal.New(refusal.Forbidden, "this is a tracker's token, which can only send its reports")
)

// ErrFinishing refuses what a caller may not do once [Caller.Finishing].
var ErrFinishing = refusal.New(refusal.Forbidden, "your sign-in has ended, so you can only finish the work that you hold; sign in again")

// admit returns a caller who must Leave.
func (r *Router) admit(ctx context.Context, permission Permission, token string, published int64) (Caller, error) {
	if token == "" {
		return Caller{}, errNoToken
	}
	caller, err := r.tokens.Verify(ctx, token)
	switch {
	case err != nil:
		return Caller{}, err
	case !caller.isAmong(permission.Callers):
		return Caller{}, refusal.New(refusal.Forbidden, "this needs the token of %s, and %q is %s",
			withArticle(permission.Callers&^ReadOnly), caller.Name, withArticle(caller.Title()))
	case caller.Activity != "" && !permission.ActivityTokens:
		return Caller{}, errActivityToken
	case caller.Tracker && !permission.Trackers:
		return Caller{}, errTrackerToken
	case !permission.Finishing && caller.Finishing():
		return Caller{}, ErrFinishing
	}
	err = r.shares.Enter(ctx, &caller, published)
	return caller, err
}

// withArticle words a set of kinds as "a service, an operator or a supervisor".
func withArticle(kinds Kind) string {
	if kinds == Operator {
		return "the operator"
	}
	var names []string
	for kind := Service; kind <= ReadOnly; kind <<= 1 {
		if kinds&kind == Operator {
			names = append(names, "an "+kind.String())
		} else if kinds&kind != 0 {
			names = append(names, "a "+kind.String())
		}
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

func tokenOf(r *http.Request, permission Permission) string {
	token := bearer(r.Header.Get("Authorization"))
	if token != "" || !permission.Trackers {
		return token
	}
	if _, password, ok := r.BasicAuth(); ok && password != "" {
		return password
	}
	return cmp.Or(r.URL.Query().Get("token"), r.PathValue("token"))
}

func bearer(authorization string) string {
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
