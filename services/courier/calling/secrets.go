package calling

import (
	"bytes"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/base/secret"
	"github.com/baton/baton/internal/domain/call"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// secrets are those of one attempt. A server may repeat what it was sent, so all that is kept of its response is
// searched for them.
type secrets struct {
	dir   string
	named map[*batonv1.Call_Value]string
	// forms has each in every way that it is sent.
	forms []string
}

// fragment is how many bytes of a secret give something away. Fewer would also turn up by chance.
const fragment = 8

func (s *secrets) read(c *call.Call) error {
	s.named = map[*batonv1.Call_Value]string{}
	auth := c.Settings.GetAuth()
	for _, v := range c.Secrets() {
		file, err := s.locate(v.GetSecretFile())
		if err != nil {
			return err
		}
		text, where, err := secret.Read("courier", v.GetSecretEnv(), file)
		if err != nil {
			return err
		} else if strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("%s must hold one secret, on one line", where)
		}
		// Providers name the account in their responses, and it is no secret beside a password.
		isAccount := v == auth.GetOauth2().GetClientId() || v == auth.GetBasic().GetUser() && auth.GetBasic().GetPassword() != nil
		if s.named[v] = text; !isAccount {
			s.add(text)
		}
	}
	return nil
}

// locate keeps to one folder. A call sends its secret, so whoever writes its settings could otherwise read any file.
func (s *secrets) locate(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	dir, err := filepath.Abs(s.dir)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	if within, err := filepath.Rel(dir, file); err != nil || !filepath.IsLocal(within) {
		return "", fmt.Errorf("the secretFile %s is not in %s; move it there, or give the courier --secrets-dir", file, dir)
	}
	return filepath.Clean(file), nil
}

func (s *secrets) text(v *batonv1.Call_Value) string {
	if text, named := s.named[v]; named {
		return text
	}
	return v.GetText()
}

// add notes a secret, and returns it.
func (s *secrets) add(text string) string {
	// A whole header's value begins with its scheme, which is no secret.
	key := text
	if _, credentials, _ := strings.Cut(text, " "); len(credentials) >= fragment {
		key = credentials
	}
	s.forms = append(s.forms, key, url.QueryEscape(key), call.Escape(key))
	return text
}

// areIn looks for whole secrets only, since a key may begin with words that an honest answer has too.
func (s *secrets) areIn(answer *batonv1.Event) bool {
	return slices.ContainsFunc(s.forms, func(form string) bool { return len(form) >= fragment && bytes.Contains(answer.GetData(), []byte(form)) })
}

// hide blanks every fragment of a secret, since an error may quote only the start of a value.
func (s *secrets) hide(failure string) string {
	hidden := []byte(failure)
	for _, form := range s.forms {
		size := min(len(form), fragment)
		for at := 0; at+size <= len(failure); at++ {
			if strings.Contains(form, failure[at:at+size]) {
				copy(hidden[at:], strings.Repeat("*", size))
			}
		}
	}
	return strings.ToValidUTF8(string(hidden), "*")
}
