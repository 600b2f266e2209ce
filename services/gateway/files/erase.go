package files

import (
	"context"
	"slices"
)

// Erase deletes and overwrites those of some files that no partition refers to. It may be called again.
func (f *Files) Erase(ctx context.Context, ids []string) (err error) {
	if len(ids) > 0 {
		ids, err = f.notInPartitions(ctx, slices.Clone(ids))
	}
	for _, id := range ids {
		if err == nil {
			err = f.objects.Erase(ctx, id)
		}
		if err == nil {
			err = f.usage.forget(ctx, id)
		}
	}
	return err
}

// Scrub takes erased files out of a cluster's logs.
func (f *Files) Scrub(ctx context.Context) error { return f.objects.Scrub(ctx) }
