package gateway

import (
	"context"
	"net/http"

	"github.com/baton/baton/internal/directory"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
	"github.com/baton/baton/services/gateway/audit"
	directorylog "github.com/baton/baton/services/gateway/directory"
	"github.com/baton/baton/services/gateway/edge"
	"github.com/baton/baton/services/gateway/signin"
)

// access serves AccessService, and signing out.
type access struct {
	directory *directorylog.Log
	tokens    *edge.Tokens
	trail     *audit.Trail
}

func (g *Gateway) mountAccess(key []byte, trail *audit.Trail) {
	a := access{g.directory, g.tokens, trail}
	batonv1connect.RegisterAccessServiceHandler(g.router.RPC, a)
	g.router.Handle("POST /v1/sign-out", a.signOut)
	signin.New(g.config.SignIn, key, g.directory, g.tokens, trail, g.config.Log).Mount(g.router)
	g.background(g.tokens.Sweep)
}

func (a access) ListAudit(ctx context.Context, r *batonv1.ListAuditRequest) (*batonv1.ListAuditResponse, error) {
	return a.trail.List(ctx, r)
}

func (a access) RevokeTokens(ctx context.Context, r *batonv1.RevokeTokensRequest) (*batonv1.RevokeTokensResponse, error) {
	return &batonv1.RevokeTokensResponse{}, a.directory.Revoke(ctx, a.tokens, r)
}

func (a access) signOut(w http.ResponseWriter, r *http.Request, caller edge.Caller) error {
	_, err := a.directory.Change(r.Context(), directory.Change{Revoke: &batonv1.Revocation{TokenId: caller.TokenID}}, false)
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
