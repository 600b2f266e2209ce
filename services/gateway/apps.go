package gateway

import (
	"net/http"

	"github.com/baton/baton/services/gateway/edge"
	"github.com/baton/baton/web"
)

// mountApps serves the worker's app and the console. Their files are public; all that they show comes from the API.
func (g *Gateway) mountApps() {
	g.router.Handle("GET /app/", page(web.Handler("app")))
	g.router.Handle("GET /console/", page(web.Handler("console", g.config.MapTiles.origins...)))
}

func page(handler http.Handler) edge.Handler {
	return func(w http.ResponseWriter, r *http.Request, _ edge.Caller) error {
		handler.ServeHTTP(w, r)
		return nil
	}
}
