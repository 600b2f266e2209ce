package call

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// variableName takes only capitals, which tells most keys that are pasted here by mistake from a variable's name.
var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// variablePrefix marks the variables that were put there for calls. A call sends its secret, so whoever writes its
// settings could otherwise read the courier's whole environment.
const variablePrefix = "CALL_"

// checkSecret quotes nothing, since what it is given may be the secret itself.
func (c *compiler) checkSecret(key string, v *batonv1.Call_Value) {
	switch env := v.GetSecretEnv(); {
	case !isSecret(v):
		c.refuse(key, "name the courier's variable or file that holds the secret, as in {secretEnv: CALL_ERP_KEY}")
	case v.GetText() != "" || env != "" && v.GetSecretFile() != "":
		c.refuse(key, "give only one of a text, secretEnv and secretFile")
	case env != "" && !variableName.MatchString(env):
		c.refuse(key, "secretEnv must be the bare name of a variable in capitals, such as CALL_ERP_KEY")
	case env != "" && !strings.HasPrefix(env, variablePrefix):
		c.refuse(key, "the variable's name must begin with CALL_, as in CALL_ERP_KEY; the courier's other variables are never sent")
	}
}

// checkName is for a user or a client's id, which may be written out.
func (c *compiler) checkName(key string, v *batonv1.Call_Value) {
	if isSecret(v) {
		c.checkSecret(key, v)
	} else if v.GetText() == "" || strings.ContainsAny(v.GetText(), "{}") {
		c.refuse(key, "must be a constant text, or a secret such as {secretEnv: CALL_ERP_USER}")
	}
}

func (c *compiler) checkAuth() {
	if tls := c.Settings.GetTls(); (tls.GetCertFile() == "") != (tls.GetKeyFile() == "") {
		c.refuse("tls", "a client certificate needs both certFile and keyFile")
	} else if strings.Contains(tls.GetCertFile()+tls.GetKeyFile()+tls.GetCaFile(), "-----BEGIN") {
		c.refuse("tls", "give the paths of the courier's files, and not their content")
	}
	auth := c.Settings.GetAuth()
	bearer, basic, oauth := auth.GetBearer(), auth.GetBasic(), auth.GetOauth2()
	switch {
	case auth == nil:
	case bearer != nil && basic == nil && oauth == nil:
		c.checkSecret("auth.bearer", bearer)
	case basic != nil && bearer == nil && oauth == nil:
		c.checkBasic(basic)
	case oauth != nil && bearer == nil && basic == nil:
		c.checkOrigin("auth.oauth2.tokenUrl", oauth.GetTokenUrl())
		c.checkName("auth.oauth2.clientId", oauth.GetClientId())
		if oauth.GetClientSecret() != nil || c.Settings.GetTls().GetCertFile() == "" {
			c.checkSecret("auth.oauth2.clientSecret", oauth.GetClientSecret())
		}
		for _, name := range slices.Sorted(maps.Keys(oauth.GetParams())) {
			if name == "scope" || name == "client_id" || secretName.MatchString(name) {
				c.refuse("auth.oauth2.params."+name, "use scopes, clientId or clientSecret for this")
			}
		}
	default:
		c.refuse("auth", "give one of bearer, basic and oauth2")
	}
}

// checkBasic allows a key as the user with no password, which is how some APIs take theirs.
func (c *compiler) checkBasic(basic *batonv1.Call_Basic) {
	c.checkName("auth.basic.user", basic.GetUser())
	if strings.Contains(basic.GetUser().GetText(), ":") {
		c.refuse("auth.basic.user", "cannot have a colon in it")
	}
	if basic.GetPassword() != nil || !isSecret(basic.GetUser()) {
		c.checkSecret("auth.basic.password", basic.GetPassword())
	}
}
