package directory

import (
	"context"

	"github.com/baton/baton/internal/directory"
	"github.com/baton/baton/internal/refusal"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

// Revoke ends the tokens that a request names.
func (l *Log) Revoke(ctx context.Context, tokens *edge.Tokens, r *batonv1.RevokeTokensRequest) error {
	if err := l.Refresh(ctx); err != nil {
		return err
	}
	revocation := &batonv1.Revocation{}
	switch {
	case r.GetToken() != "":
		grant, err := tokens.Describe(r.GetToken())
		if err != nil {
			return err
		}
		revocation.TokenId = grant.ID
		edge.Note(ctx, "token %s of %s", grant.ID, grant.Name)
	case r.GetTokenId() != "":
		id, err := edge.ReadTokenID(r.GetTokenId())
		if err != nil {
			return err
		}
		revocation.TokenId = id
	case r.GetPerson() != "":
		// A misspelt name must not look like a revocation.
		if !l.HasSignedInAsOperator(r.GetPerson()) {
			return refusal.At(refusal.NotFound, "person", "nobody has signed in as an operator under the name %.80q", r.GetPerson())
		}
		revocation.Bearer = directory.OperatorPerson(r.GetPerson())
	case r.GetName() == "":
		return refusal.New(refusal.Invalid, "give a name, a person, a token or a token's id")
	case r.GetName() != directory.Operator && l.Kind(r.GetName()) == directory.None:
		return refusal.At(refusal.NotFound, "name", "no service, user or gateway is called %.80q", edge.Redact(r.GetName()))
	default:
		revocation.Bearer = r.GetName()
	}
	_, err := l.Change(ctx, directory.Change{Revoke: revocation}, false)
	return err
}
