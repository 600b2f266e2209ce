package chaos

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"

	"github.com/baton/baton"
)

// upload sends a file, one in four of several chunks, and reads it back from the other gateway.
func (l *load) upload(ctx context.Context, random *rand.Rand) (err error) {
	content, from := make([]byte, 1+random.IntN(4<<10)), l.clients[plant]
	if random.IntN(4) == 0 {
		content = make([]byte, 300<<10)
	}
	for i := range content {
		content[i] = byte(random.Uint32())
	}
	u := upload{sent: file{l.id("u"), fmt.Sprintf("%x", sha256.Sum256(content))}}
	if _, err = from.insist(ctx, "to upload "+u.sent.name, func(ctx context.Context, to *baton.Client) (err error) {
		u.id, err = to.Upload(ctx, u.sent.name, content)
		return err
	}); err != nil {
		return err
	}
	from.turn.Add(1)
	if u.read, err = from.download(ctx, u.id, u.sent.name); err != nil {
		return err
	}
	l.note(func(r *record) { r.uploads = append(r.uploads, u) })
	pause(l.stopping, 5*dawdle(random))
	return nil
}

func (c *client) download(ctx context.Context, id, name string) (found file, err error) {
	_, err = c.insist(ctx, "to download "+name, func(ctx context.Context, from *baton.Client) error {
		digest := sha256.New()
		err := from.Download(ctx, id, digest)
		if refused := baton.AsError(err); refused != nil && refused.Code == "not_found" {
			return nil
		} else if err == nil {
			found = file{name, fmt.Sprintf("%x", digest.Sum(nil))}
		}
		return err
	})
	return found, err
}

// rereadFiles downloads all that is listed, which includes what tries with no answer have left. The scripts must have ended.
func (l *load) rereadFiles() {
	from, names, files := l.clients[plant], map[string]string{}, map[string]file{}
	l.demand(func(ctx context.Context) error {
		// A long list takes longer than a client's usual try.
		_, err := from.insist(ctx, "to list the files", func(_ context.Context, gateway *baton.Client) error {
			for f, err := range gateway.Files(ctx, "") {
				if err != nil {
					return err
				}
				names[f.ID] = f.Name
			}
			return nil
		})
		return err
	})
	for id, name := range names {
		l.demand(func(ctx context.Context) (err error) {
			files[id], err = from.download(ctx, id, name)
			return err
		})
	}
	l.note(func(r *record) { r.files = files })
}
