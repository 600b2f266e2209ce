// Package files keeps photos, signatures and documents, and decides who may read them.
//
// Whoever uploaded a file may read it, and so may whoever can see something that refers to it. So that naming an id
// gains nobody anything, only those who may read a file may refer to it.
package files

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/internal/fileid"
	"github.com/baton/baton/internal/refusal"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/services/gateway/edge"
	"github.com/baton/baton/services/gateway/history"
)

// Files is the object store, with the rules of access.
type Files struct {
	objects  jetstream.ObjectStore
	store    *store.Store
	history  *history.Index
	pressure *edge.Pressure
	limit    int
	log      *slog.Logger
}

const bucket = "BATON_FILES"

// Open returns a store's files, none of which may be larger than limit.
func Open(ctx context.Context, s *store.Store, index *history.Index, pressure *edge.Pressure, limit int, log *slog.Logger) (*Files, error) {
	objects, err := s.Objects(ctx, bucket)
	if err != nil {
		return nil, err
	}
	return &Files{objects, s, index, pressure, limit, log}, nil
}

// Keys of an object's metadata.
const (
	uploaderKey = "uploader"
	activityKey = "activity"
	typeKey     = "type"
	nameKey     = "name"
)

// Mount adds the routes.
func (f *Files) Mount(router *edge.Router) {
	router.Handle("POST /v1/files", f.upload)
	router.Handle("GET /v1/files/{id}", f.download)
}

// readable returns a file's description, or nil if there is no such file for this caller.
func (f *Files) readable(ctx context.Context, caller edge.Caller, id, activity string) (*jetstream.ObjectInfo, error) {
	if !fileid.Valid(id) {
		return nil, nil
	}
	info, err := f.objects.GetInfo(ctx, id)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	uploaded := info.Metadata[uploaderKey] == caller.Name && (caller.Activity == "" || caller.Activity == info.Metadata[activityKey])
	if uploaded || caller.Kind == edge.Operator {
		return info, nil
	}
	may, err := f.visible(ctx, caller, id)
	if err == nil && !may && activity != "" {
		may, err = f.history.InStory(ctx, activity, id)
	}
	if !may {
		return nil, err
	}
	return info, err
}

// CheckMentions refuses data that name a file which the caller may not read. See fileid.In for the forms of data.
//
// Data for an activity may also name any file that it has referred to before. A former holder no longer sees the
// draft, and what they send on the basis of it must still be kept.
func (f *Files) CheckMentions(ctx context.Context, caller edge.Caller, activity string, data []byte) error {
	var checked map[string]bool
	for id := range fileid.In(data) {
		if checked[id] {
			continue
		}
		if checked == nil {
			checked = map[string]bool{}
		}
		checked[id] = true
		info, err := f.readable(ctx, caller, id, activity)
		if err != nil {
			return err
		}
		if info == nil {
			return refusal.New(refusal.Invalid, "there is no file %s that you may read; upload the file, and use the id that you get", id)
		}
		// The reference is not stored yet. This keeps a sweep that is under way from taking the file.
		if time.Since(info.ModTime) > grace/2 {
			if err := f.objects.UpdateMeta(ctx, id, info.ObjectMeta); err != nil {
				return err
			}
		}
	}
	return nil
}
