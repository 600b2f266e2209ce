package edge

import (
	"context"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/baton/baton/internal/directory"
	"github.com/baton/baton/internal/refusal"
)

// DefaultLifetime is how long a token lasts unless its issuer says otherwise.
const DefaultLifetime = 30 * 24 * time.Hour

const issuer = "baton"

var onlyHS256 = jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name})

// Grant is what a token is to say.
type Grant struct {
	Name string
	// Activity, if set, is the one activity that a user's token is good for.
	Activity string
	Expires  time.Time
}

type claims struct {
	jwt.RegisteredClaims
	// Since ties the token to one registration of its name, so that it does not pass to the name's next bearer.
	Since    uint64 `json:"since,omitempty"`
	Activity string `json:"activity,omitempty"`
}

// Sign returns a token for a name that was registered at revision since, which is 0 for the operator.
func Sign(key []byte, grant Grant, since uint64) (string, error) {
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer:    issuer,
			Subject:   grant.Name,
			IssuedAt:  jwt.NewNumericDate(time.Now()),
			ExpiresAt: jwt.NewNumericDate(grant.Expires),
		},
		Since:    since,
		Activity: grant.Activity,
	}).SignedString(key)
}

// SignedWith reports whether a token, even one that has expired, was signed with a key.
func SignedWith(key []byte, token string) bool {
	_, err := jwt.Parse(token, func(*jwt.Token) (any, error) { return key, nil }, onlyHS256, jwt.WithoutClaimsValidation())
	return err == nil
}

// Directory is what tokens need of the directory.
type Directory interface {
	Party(name string) directory.Party
	// Refresh takes in the changes that other gateways have made.
	Refresh(ctx context.Context) error
}

// Tokens issues and verifies tokens.
type Tokens struct {
	key       []byte
	directory Directory
	parser    *jwt.Parser
	// signed remembers tokens whose signature was good: checking one costs more than the rest of a publish.
	signed *lru.Cache[string, *claims]
}

// NewTokens returns the tokens of one store, whose key signs them.
func NewTokens(key []byte, d Directory) *Tokens {
	signed, _ := lru.New[string, *claims](1 << 14) // It fails only for a size below 1.
	return &Tokens{key, d, jwt.NewParser(onlyHS256, jwt.WithIssuer(issuer), jwt.WithExpirationRequired()), signed}
}

// Issue returns a token for a registered name, or for the operator.
func (t *Tokens) Issue(ctx context.Context, grant Grant) (string, error) {
	if grant.Name == directory.Operator {
		return Sign(t.key, grant, 0)
	}
	if err := t.directory.Refresh(ctx); err != nil {
		return "", err
	}
	party := t.directory.Party(grant.Name)
	if party.Kind == directory.None {
		return "", refusal.At(refusal.NotFound, "name", "no service, user or gateway is called %.80q", grant.Name)
	}
	return Sign(t.key, grant, party.Since)
}

var (
	errForeignToken = refusal.New(refusal.Unauthenticated, "this is not a token of this Baton; get one with `baton token`")
	errExpiredToken = refusal.New(refusal.Unauthenticated, "the token has expired; get another with `baton token`")
	errOrphanToken  = refusal.New(refusal.Unauthenticated, "the token's name has been deregistered since it was issued")
)

var kinds = map[directory.Kind]Kind{directory.ServiceKind: Service, directory.UserKind: User, directory.GatewayKind: DeviceGateway}

// Verify returns who a token stands for. Its errors never quote the token.
func (t *Tokens) Verify(ctx context.Context, token string) (Caller, error) {
	c, err := t.parse(token)
	if err != nil {
		return Caller{}, err
	}
	caller := Caller{Name: c.Subject, Kind: Operator, Activity: c.Activity, Expires: c.ExpiresAt.Time}
	if !time.Now().Before(caller.Expires) {
		return Caller{}, errExpiredToken
	}
	if c.Subject == directory.Operator {
		return caller, nil
	}
	party := t.directory.Party(c.Subject)
	if party.Since < c.Since {
		if err := t.directory.Refresh(ctx); err != nil {
			return Caller{}, err
		}
		party = t.directory.Party(c.Subject)
	}
	if party.Kind == directory.None || party.Since != c.Since {
		return Caller{}, errOrphanToken
	}
	caller.Kind = kinds[party.Kind]
	return caller, nil
}

func (t *Tokens) parse(token string) (*claims, error) {
	if c, ok := t.signed.Get(token); ok {
		return c, nil
	}
	c := &claims{}
	switch _, err := t.parser.ParseWithClaims(token, c, func(*jwt.Token) (any, error) { return t.key, nil }); {
	case errors.Is(err, jwt.ErrTokenExpired):
		return nil, errExpiredToken
	case err != nil:
		return nil, errForeignToken
	}
	t.signed.Add(token, c)
	return c, nil
}
