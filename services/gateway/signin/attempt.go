package signin

import (
	"crypto/rand"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/services/gateway/edge"
)

// Where a sign-in ends. The app takes a user's token, and the console an operator's.
const (
	toApp     = "app"
	toConsole = "console"
)

const attemptLasts = 10 * time.Minute

// attempt is a sign-in that has begun.
type attempt struct {
	jwt.RegisteredClaims
	To       string `json:"to"`
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
}

// attempts keeps each in a cookie of its own, so that two tabs can sign in at once.
type attempts struct{ keys *edge.Keys }

// cookieKeys are derived, so that a cookie, which anyone can get, can never pass for a token. The first signs.
func (s attempts) cookieKeys() [][]byte { return s.keys.Derived("sign-in") }

func cookieOf(state string, secure bool) *http.Cookie {
	c := &http.Cookie{Name: "baton-sign-in-" + state, Path: callbackPath, Secure: secure, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if secure { // The prefix keeps a neighbouring host from planting one.
		c.Name, c.Path = "__Host-"+c.Name, "/"
	}
	return c
}

func (s attempts) begin(w http.ResponseWriter, to string, secure bool) (a attempt, err error) {
	a = attempt{To: to, State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	a.ExpiresAt = jwt.NewNumericDate(time.Now().Add(attemptLasts))
	cookie := cookieOf(a.State, secure)
	cookie.MaxAge = int(attemptLasts.Seconds())
	if cookie.Value, err = jwt.NewWithClaims(jwt.SigningMethodHS256, a).SignedString(s.cookieKeys()[0]); err == nil {
		http.SetCookie(w, cookie)
	}
	return a, err
}

var errNotBegun = refusal.New(refusal.Forbidden, "this sign-in took over ten minutes, or began in another browser or at another address; try again")

// resume returns the attempt that a callback belongs to, if this browser began it, and forgets it.
func (s attempts) resume(w http.ResponseWriter, r *http.Request, secure bool) (attempt, error) {
	state := r.URL.Query().Get("state")
	spent := cookieOf(state, secure)
	cookie, err := r.Cookie(spent.Name)
	if err != nil {
		return attempt{}, errNotBegun
	}
	spent.MaxAge = -1
	http.SetCookie(w, spent)
	// It may have begun at a gateway that already had a newer key.
	if err := s.keys.Refresh(r.Context()); err != nil {
		return attempt{}, err
	}
	var accepted jwt.VerificationKeySet
	for _, key := range s.cookieKeys() {
		accepted.Keys = append(accepted.Keys, key)
	}
	var a attempt
	_, err = jwt.ParseWithClaims(cookie.Value, &a, func(*jwt.Token) (any, error) { return accepted, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired())
	if err != nil || a.State != state {
		return attempt{}, errNotBegun
	}
	return a, nil
}
