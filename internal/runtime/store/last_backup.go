package store

import (
	"context"
	"time"
)

const lastBackupKey = "last-backup"

// RecordBackup notes that a scheduled backup has been put safely away.
func (s *Store) RecordBackup(ctx context.Context, at time.Time) error {
	_, err := s.bucket.PutString(ctx, lastBackupKey, at.UTC().Format(time.RFC3339Nano))
	return err
}

// LastBackup returns the last time given to RecordBackup. If there has been none, it is when the store was made.
func (s *Store) LastBackup(ctx context.Context) (time.Time, error) {
	m, err := bucketStream(s.log, bucketName).value(ctx, lastBackupKey)
	if err != nil || m.Sequence == 0 {
		return s.Created(), err
	}
	return time.Parse(time.RFC3339Nano, string(m.Data))
}
