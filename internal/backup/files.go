package backup

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/nats-io/nats.go/jetstream"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func (t *taking) copyFiles(ctx context.Context) error {
	buckets, err := t.store.ObjectStores(ctx)
	if err != nil {
		return err
	}
	for _, bucket := range buckets {
		objects, err := t.store.Objects(ctx, bucket)
		if err != nil {
			return err
		}
		infos, err := objects.List(ctx)
		if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) {
			return err
		}
		for _, info := range infos {
			if err := t.copyFile(ctx, objects, info); err != nil {
				return fmt.Errorf("copying the file %s: %w", info.Name, err)
			}
		}
	}
	return nil
}

func (t *taking) copyFile(ctx context.Context, objects jetstream.ObjectStore, info *jetstream.ObjectInfo) error {
	ctx, cancel := context.WithTimeout(ctx, 10*patience)
	defer cancel()
	content, err := objects.Get(ctx, info.Name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil // Swept since it was listed, so nothing refers to it.
	} else if err != nil {
		return err
	}
	defer content.Close()
	file := &batonv1.BackupRecord_File{Bucket: info.Bucket, Name: info.Name, Metadata: info.Metadata, Size: info.Size}
	if err := t.write(&record{Record: &batonv1.BackupRecord_File_{File: file}}); err != nil {
		return err
	}
	_, err = io.Copy(fileWriter{t}, content)
	return err
}

type fileWriter struct{ *taking }

func (w fileWriter) Write(data []byte) (int, error) {
	return len(data), w.write(&record{Record: &batonv1.BackupRecord_FileData{FileData: data}})
}

func (r *restoring) restoreFile(ctx context.Context, file *batonv1.BackupRecord_File) error {
	objects, err := r.store.Objects(ctx, file.Bucket)
	if err != nil {
		return err
	}
	_, err = objects.Put(ctx, jetstream.ObjectMeta{Name: file.Name, Metadata: file.Metadata}, &fileReader{records: r.records, left: file.Size})
	return err
}

// fileReader fills each buffer, because the object store makes a message of every read.
type fileReader struct {
	records *reader
	data    []byte
	left    uint64 // not yet read from the backup
}

func (f *fileReader) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(f.data) == 0 && f.left == 0 {
			return n, io.EOF
		} else if len(f.data) == 0 {
			next, err := f.records.next()
			if f.data = next.GetFileData(); len(f.data) == 0 || uint64(len(f.data)) > f.left {
				return n, fmt.Errorf("a file in the backup has the wrong size: %v", err) //nolint:errorlint // io.EOF must not pass for its end
			}
			f.left -= uint64(len(f.data))
		}
		copied := copy(p[n:], f.data)
		n, f.data = n+copied, f.data[copied:]
	}
	return n, nil
}
