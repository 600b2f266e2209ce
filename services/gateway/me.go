package gateway

import (
	"net/http"

	"github.com/baton/baton/services/gateway/edge"
)

// me tells callers who their token says they are.
func (g *Gateway) me(w http.ResponseWriter, r *http.Request, caller edge.Caller) error {
	me := map[string]any{"name": caller.Name, "kind": caller.Kind.String(), "expires": caller.Expires.UTC(), "tokenId": caller.TokenID}
	if caller.Person != "" {
		me["person"] = caller.Person
	}
	if caller.Activity != "" {
		me["activity"] = caller.Activity
	}
	if s := g.directory.Service(caller.Name); s != nil {
		me["type"], me["hosted"] = s.Type.Name.String(), s.Hosted
	}
	if u := g.directory.User(caller.Name); u != nil {
		me["roles"] = append([]string{}, u.GetRoles()...)
	}
	if caller.Kind == edge.User && caller.Activity == "" {
		context, err := g.work.ContextOf(r.Context(), caller.Name)
		if err != nil {
			return err
		}
		me["context"] = context
	}
	edge.WriteJSON(w, http.StatusOK, me)
	return nil
}
