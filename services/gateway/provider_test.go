package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"github.com/baton/baton/services/gateway/edge"
)

// provider is an OpenID Connect provider that insists on PKCE, and signs in whoever the parameter "claims" describes.
type provider struct {
	*httptest.Server
	key *ecdsa.PrivateKey
	// codes has the query of each authorisation that has not been redeemed.
	codes sync.Map
}

func startProvider(t *testing.T) *provider {
	p, mux := &provider{}, http.NewServeMux()
	p.key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		edge.WriteJSON(w, http.StatusOK, map[string]any{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token", "jwks_uri": p.URL + "/keys",
			"id_token_signing_alg_values_supported": []string{"ES256"},
		})
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		point, _ := p.key.PublicKey.Bytes()
		text := base64.RawURLEncoding.EncodeToString
		edge.WriteJSON(w, http.StatusOK, map[string]any{"keys": []any{map[string]string{"kty": "EC", "crv": "P-256", "x": text(point[1:33]), "y": text(point[33:])}}})
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		code, asked := rand.Text(), r.URL.Query()
		p.codes.Store(code, asked)
		http.Redirect(w, r, asked.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": asked["state"]}.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", p.redeem)
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	return p
}

func (p *provider) redeem(w http.ResponseWriter, r *http.Request) {
	found, _ := p.codes.LoadAndDelete(r.FormValue("code"))
	asked, _ := found.(url.Values)
	if _, secret, _ := r.BasicAuth(); secret != "secret" || r.FormValue("redirect_uri") != asked.Get("redirect_uri") ||
		oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != asked.Get("code_challenge") {
		edge.WriteJSON(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	claims := jwt.MapClaims{"iss": p.URL, "aud": "baton", "exp": time.Now().Add(time.Hour).Unix(), "nonce": asked.Get("nonce"), "email_verified": true}
	var given map[string]any
	_ = json.Unmarshal([]byte(asked.Get("claims")), &given) // Bad JSON leaves a token that names nobody.
	maps.Copy(claims, given)
	key := p.key
	if claims["forged"] == true {
		key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	}
	id, _ := jwt.NewWithClaims(jwt.SigningMethodES256, claims).SignedString(key)
	edge.WriteJSON(w, http.StatusOK, map[string]string{"access_token": "unused", "token_type": "Bearer", "id_token": id})
}
