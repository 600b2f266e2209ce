package node

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/internal/base/spelling"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	"github.com/baton/baton/services/gateway/edge"
)

// keyringFile lets `baton token --data` work while the store is locked and has no port. It is a copy, written
// afresh at every start and rotation, of what a token needs: a line with each key as HEXADECIMAL/NUMBER, and then a line
// "EPOCH NAME" for each registration and revocation, in which epoch 0 removes the name.
const keyringFile = "keyring"

type keyring struct {
	path string
	keys *edge.Keys
	view *directory.View
	// mu keeps a line from being added to a file that is about to be replaced.
	mu sync.Mutex
}

func (k *keyring) write() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	var text []byte
	for _, key := range k.keys.Current() {
		text = fmt.Appendf(text, "%x/%d ", key.Secret, key.Number)
	}
	text = append(text, '\n')
	for _, name := range k.view.Names() {
		text = appendEpoch(text, k.view, name)
	}
	text = appendEpoch(text, k.view, directory.Operator)
	// By way of another name, so that a reader sees the old file or the new one.
	if err := os.WriteFile(k.path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(k.path+".new", k.path)
}

// note adds the names that an entry, already applied to the view, has touched.
func (k *keyring) note(entry *recordv1.DirectoryEntry) error {
	if entry.GetRevocation().GetEveryone() {
		return k.write()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	names := slices.Concat(entry.GetRemoved(), entry.GetGateways())
	for _, s := range entry.GetServices() {
		names = append(names, s.GetName())
	}
	for _, u := range entry.GetUsers() {
		names = append(names, u.GetName())
	}
	if bearer := entry.GetRevocation().GetBearer(); bearer == directory.Operator || k.view.Kind(bearer) != directory.None {
		names = append(names, bearer)
	}
	var text []byte
	for _, name := range names {
		text = appendEpoch(text, k.view, name)
	}
	file, err := os.OpenFile(k.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func appendEpoch(text []byte, view *directory.View, name string) []byte {
	if name != directory.Operator && view.Kind(name) == directory.None {
		return fmt.Appendln(text, 0, name)
	}
	return fmt.Appendln(text, view.Standing(name, "").Epoch, name)
}

func readKeyring(dir string) (keys store.TokenKeys, registrations string, err error) {
	path := filepath.Join(dir, keyringFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("%s holds no Baton data; give the --data of `baton up`, once that has started", dir)
	} else if err != nil {
		return nil, "", err
	}
	first, registrations, _ := strings.Cut(string(text), "\n")
	whole := true
	for field := range strings.FieldsSeq(first) {
		digits, number, _ := strings.Cut(field, "/")
		secret, badSecret := hex.DecodeString(digits)
		n, badNumber := strconv.ParseUint(cmp.Or(number, "1"), 10, 32) // Format 1 had one key, with no number.
		keys, whole = append(keys, &recordv1.TokenKey{Number: uint32(n), Secret: secret}), whole && badSecret == nil && badNumber == nil
	}
	if !whole || len(keys) == 0 {
		return nil, "", fmt.Errorf("%s is damaged; `baton up` writes it afresh", path)
	}
	return keys, registrations, nil
}

// publicURLFile holds the --public-url of the last start, so that `baton token --data --link` can point there.
const publicURLFile = "public-url"

// PublicURLFromData returns where browsers reach the Baton whose data is in a folder, or "" if it was not told.
func PublicURLFromData(dir string) (string, error) {
	text, err := os.ReadFile(filepath.Join(dir, publicURLFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

// IssuedFrom reports whether a token belongs to the Baton whose data is in a folder.
func IssuedFrom(dir, token string) bool {
	keys, _, err := readKeyring(dir)
	_, ours := edge.Describe(keys, token)
	return err == nil && ours
}

// TokenFromData returns a token of the Baton whose data is in a folder, whether or not it is running.
func TokenFromData(dir string, grant edge.Grant) (string, error) {
	keys, registrations, err := readKeyring(dir)
	if err != nil {
		return "", err
	}
	registered := map[string]uint64{directory.Operator: 0}
	for line := range strings.Lines(registrations) {
		line, whole := strings.CutSuffix(line, "\n")
		number, name, _ := strings.Cut(line, " ")
		if epoch, _ := strconv.ParseUint(number, 10, 64); whole && (epoch > 0 || name == directory.Operator) {
			registered[name] = epoch
		} else if whole {
			delete(registered, name)
		}
	}
	epoch, ok := registered[grant.Name]
	if !ok {
		hint := spelling.Hint(grant.Name, slices.Collect(maps.Keys(registered)))
		return "", fmt.Errorf("no service, user or gateway is called %q%s", grant.Name, hint)
	}
	return edge.Sign(keys.Signing(), grant, epoch)
}
