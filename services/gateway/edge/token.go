package edge

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// DefaultLifetime is how long a token lasts unless its issuer says otherwise.
const DefaultLifetime = 30 * 24 * time.Hour

const issuer = "baton"

var onlyHS256 = jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name})

// Grant is what a token is to say.
type Grant struct {
	Name string
	// Person, if set, is who holds this token of the operator.
	Person string
	// ReadOnly makes it a token of the operator that can change nothing.
	ReadOnly bool
	// Within is set if a supervisor of these territories issues it. Such a token supervises nothing, and is good only
	// while its user is in no other territory, since the supervisor may have kept it.
	Within []string
	// Tracker makes it a token that can only send reports. With Device, they all count as that device's.
	Tracker bool
	Device  string
	// ID is made up if it is empty.
	ID      string
	Expires time.Time
	// Term and Ends are set by [Renewable].
	Term time.Duration
	Ends time.Time
}

type claims struct {
	jwt.RegisteredClaims
	// Key is the number of the key that signed it. Tokens of format 1 have none, and are of the first.
	Key uint32 `json:"key,omitempty"`
	// Epoch keeps the token from outlasting a revocation of all its name's, or passing to the name's next bearer.
	Epoch    uint64   `json:"epoch,omitempty"`
	Person   string   `json:"person,omitempty"`
	ReadOnly bool     `json:"readOnly,omitempty"`
	Within   []string `json:"within,omitempty"`
	// A token for one activity ends with its parent.
	Activity string `json:"activity,omitempty"`
	Parent   string `json:"parent,omitempty"`
	Tracker  bool   `json:"tracker,omitempty"`
	Device   string `json:"device,omitempty"`
	// Term is for how many seconds a renewal lasts. With none, the token cannot be renewed. Ends is when its sign-in does.
	Term int64            `json:"term,omitempty"`
	Ends *jwt.NumericDate `json:"ends,omitempty"`
}

// Sign returns a token of an epoch. See [directory.Standing].
func Sign(key *recordv1.TokenKey, grant Grant, epoch uint64) (string, error) {
	c := claims{Epoch: epoch, Person: grant.Person, Tracker: grant.Tracker, Device: grant.Device, Term: int64(grant.Term.Seconds())}
	c.ReadOnly, c.Within = grant.ReadOnly, grant.Within
	c.Issuer, c.Subject, c.ID, c.ExpiresAt = issuer, grant.Name, cmp.Or(grant.ID, newTokenID(key.Secret)), jwt.NewNumericDate(grant.Expires)
	if !grant.Ends.IsZero() {
		c.Ends = jwt.NewNumericDate(grant.Ends)
	}
	return sign(key, c)
}

func sign(key *recordv1.TokenKey, c claims) (string, error) {
	c.Key = key.GetNumber()
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(key.GetSecret())
}

func (c *claims) key() uint32 { return cmp.Or(c.Key, 1) }

// secretIn returns the secret of the key that the claims name, whether or not that is still accepted.
func (c *claims) secretIn(keys store.TokenKeys) (any, error) {
	if key := keys.Numbered(c.key()); key != nil {
		return key.Secret, nil
	}
	return nil, errForeignToken
}

// Describe returns what a token says, even one that has expired, if it was signed with one of some keys.
func Describe(keys store.TokenKeys, token string) (_ Grant, ours bool) {
	var c claims
	_, err := jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return c.secretIn(keys) }, onlyHS256, jwt.WithoutClaimsValidation())
	return Grant{Name: c.Subject, Person: c.Person, ID: c.ID}, err == nil
}

// Directory is what tokens need of the directory.
type Directory interface {
	Standing(name, person string, tokenIDs ...string) directory.Standing
	// Revision rises with each change to any standing.
	Revision() uint64
	// Refresh takes in the changes that other gateways have made.
	Refresh(ctx context.Context) error
}

// Tokens issues and verifies tokens.
type Tokens struct {
	// SignInLifetime is how long a link's token can be renewed, from its first renewal. Set it before use.
	SignInLifetime time.Duration
	// OnOldKey, if set, is told of each good token whose key no longer signs. Set it before use.
	OnOldKey func(Caller, time.Time)
	Keys     *Keys

	directory Directory
	parser    *jwt.Parser
	// signed remembers tokens whose signature was good: checking one costs more than the rest of a publish.
	signed *lru.Cache[string, *claims]
	// open has a *use for each poll and stream.
	open sync.Map
}

// NewTokens returns the tokens of one store.
func NewTokens(keys *Keys, d Directory) *Tokens {
	signed, _ := lru.New[string, *claims](1 << 14) // It fails only for a size below 1.
	parser := jwt.NewParser(onlyHS256, jwt.WithIssuer(issuer), jwt.WithExpirationRequired())
	return &Tokens{SignInLifetime: DefaultSignInLifetime, Keys: keys, directory: d, parser: parser, signed: signed}
}

// Issue returns a token for a registered name, or for the operator.
func (t *Tokens) Issue(ctx context.Context, grant Grant) (string, error) {
	if err := errors.Join(t.directory.Refresh(ctx), t.Keys.Refresh(ctx)); err != nil {
		return "", err
	}
	key, err := t.signingKeyFor(CallerOf(ctx))
	if err != nil {
		return "", err
	}
	standing := t.directory.Standing(grant.Name, grant.Person)
	if standing.Kind == directory.None && grant.Name != directory.Operator {
		return "", refusal.At(refusal.NotFound, "name", "no service, user or gateway is called %.80q", grant.Name)
	}
	return Sign(key, grant, standing.Epoch)
}

// signingKeyFor checks the caller's key again. Otherwise a request that was let in just before that key was retired
// would come away with a token of the new one.
func (t *Tokens) signingKeyFor(caller Caller) (*recordv1.TokenKey, error) {
	keys := t.Keys.Current()
	if caller.claims != nil && !keys.Accepts(caller.Key(), time.Now()) {
		return nil, ErrRetiredKey
	}
	return keys.Signing(), nil
}

// Narrow returns a token of a verified caller that is good for one activity, and ends no later than the caller's own.
func (t *Tokens) Narrow(caller Caller, activity string, lifetime time.Duration) (string, error) {
	c := *caller.claims
	c.Term = 0
	if c.Activity == "" { // Otherwise it keeps its id, or it could outrun a revocation by renewing itself.
		c.Activity, c.Parent, c.ID = activity, c.ID, t.NewID()
	}
	if expires := time.Now().Add(lifetime); expires.Before(c.ExpiresAt.Time) {
		c.ExpiresAt = jwt.NewNumericDate(expires)
	}
	return sign(t.Keys.Current().Numbered(caller.Key()), c)
}

// ErrRetiredKey refuses a token whose key is no longer accepted.
var ErrRetiredKey = refusal.New(refusal.Unauthenticated, "the key that signed this token has been retired; sign in again, or get another with `baton token`")

var (
	errForeignToken  = refusal.New(refusal.Unauthenticated, "this is not a token of this Baton; get one with `baton token`")
	errExpiredToken  = refusal.New(refusal.Unauthenticated, "the token has expired; get another with `baton token`")
	errRevokedToken  = refusal.New(refusal.Unauthenticated, "the token has been revoked, or its name deregistered")
	errOutgrownToken = refusal.New(refusal.Unauthenticated, "a supervisor issued this token, and you have since joined a territory that is not theirs; sign in again")
)

var kinds = map[directory.Kind]Kind{directory.ServiceKind: Service, directory.UserKind: User, directory.GatewayKind: DeviceGateway}

// Verify returns who a token stands for. Its errors never quote the token.
func (t *Tokens) Verify(ctx context.Context, token string) (Caller, error) {
	c, err := t.parse(ctx, token)
	if err != nil {
		return Caller{}, err
	}
	standing, err := t.currentStanding(ctx, c)
	if err != nil {
		return Caller{}, err
	}
	keys, now := t.Keys.Current(), time.Now()
	if err := c.check(keys, standing, now); err != nil {
		return Caller{}, err
	}
	caller := Caller{Name: c.Subject, Kind: Operator, Person: c.Person, Activity: c.Activity, TokenID: c.ID, Expires: c.ExpiresAt.Time, claims: c}
	caller.Tracker, caller.Device, caller.Scope, caller.ReadOnly = c.Tracker, c.Device, c.scope(standing, now), c.ReadOnly
	if c.Subject != directory.Operator {
		caller.Kind = kinds[standing.Kind]
	}
	if until := keys.Numbered(c.key()).Until; until != 0 && time.Unix(0, until).Before(caller.Expires) {
		caller.Expires = time.Unix(0, until).Truncate(time.Second)
	}
	if caller.Ends = caller.Expires; caller.Kind == User {
		caller.Ends = t.signInEnds(c, now)
	}
	t.noteKey(caller, keys, now)
	return caller, nil
}

func (t *Tokens) noteKey(caller Caller, keys store.TokenKeys, now time.Time) {
	if caller.Key() != keys.Signing().Number && t.OnOldKey != nil {
		t.OnOldKey(caller, now)
	}
}

func (t *Tokens) standing(c *claims) directory.Standing {
	return t.directory.Standing(c.Subject, c.Person, c.ID, c.Parent)
}

// currentStanding catches up first if the directory is behind the gateway that issued the token.
func (t *Tokens) currentStanding(ctx context.Context, c *claims) (directory.Standing, error) {
	if standing := t.standing(c); standing.Epoch >= c.Epoch {
		return standing, nil
	}
	err := t.directory.Refresh(ctx)
	return t.standing(c), err
}

func (c *claims) isRevoked(s directory.Standing) bool {
	return s.Revoked || s.Epoch != c.Epoch || s.Kind == directory.None && c.Subject != directory.Operator
}

func (c *claims) check(keys store.TokenKeys, s directory.Standing, now time.Time) error {
	switch {
	case !now.Before(c.ExpiresAt.Time):
		return errExpiredToken
	case !keys.Accepts(c.key(), now):
		return ErrRetiredKey
	case c.isRevoked(s):
		return errRevokedToken
	case c.Within != nil && !(Scope{Territories: c.Within}).Covers(s.User.GetTerritories()):
		return errOutgrownToken
	}
	return nil
}

// scope comes from the directory and not from the token, so that a change to `supervises` needs no new sign-in.
func (c *claims) scope(s directory.Standing, now time.Time) Scope {
	switch {
	case c.Subject == directory.Operator:
		return Scope{All: true}
	case c.Activity != "", c.Tracker, c.Within != nil, c.Ends != nil && !now.Before(c.Ends.Time):
		return Scope{}
	}
	return Scope{Territories: s.User.GetSupervises()}
}

func (t *Tokens) parse(ctx context.Context, token string) (*claims, error) {
	if c, ok := t.signed.Get(token); ok {
		return c, nil
	}
	c := &claims{}
	secret := func(*jwt.Token) (any, error) {
		// Another gateway may have made the key a moment ago.
		if c.key() > t.Keys.Current().Signing().Number && t.Keys.Refresh(ctx) != nil {
			return nil, refusal.ErrUnavailable
		}
		return c.secretIn(t.Keys.Current())
	}
	switch _, err := t.parser.ParseWithClaims(token, c, secret); {
	case errors.Is(err, refusal.ErrUnavailable):
		return nil, refusal.ErrUnavailable
	case errors.Is(err, jwt.ErrTokenExpired):
		return nil, errExpiredToken
	case err != nil:
		return nil, errForeignToken
	}
	t.signed.Add(token, c)
	return c, nil
}
