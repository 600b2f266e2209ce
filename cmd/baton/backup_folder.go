package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/runtime/store"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// datedName is the layout of the names that --keep gives, which sort by time. It deletes no file of another name.
const datedName = "baton-20060102T150405Z.backup"

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// destination returns the file that the backup goes to.
func (c *backupCommand) destination(now time.Time) (string, error) {
	switch folder := c.File != "-" && isFolder(c.File); {
	case c.Keep > 0 && folder:
		return filepath.Join(c.File, now.UTC().Format(datedName)), nil
	case c.Keep > 0:
		return "", fmt.Errorf("--keep needs a folder that exists, and %s is not one", c.File)
	case folder:
		return "", fmt.Errorf("%s is a folder; name a file, or say with --keep how many dated backups it is to hold", c.File)
	}
	return c.File, nil
}

// datedBackups returns the paths of a folder's, oldest first.
func datedBackups(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if at, err := time.Parse(datedName, entry.Name()); err == nil && at.Format(datedName) == entry.Name() && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

// newestBackup returns a file's own path, or that of a folder's newest dated backup.
func newestBackup(path string) (string, error) {
	if path == "-" || !isFolder(path) {
		return path, nil
	}
	all, err := datedBackups(path)
	if err != nil {
		return "", err
	} else if len(all) == 0 {
		return "", fmt.Errorf("%s holds nothing that `baton backup --keep` wrote; name a file", path)
	}
	return all[len(all)-1], nil
}

// pruneBackups leaves so many in a folder. The latest stays even if a clock has been set back.
func pruneBackups(latest string, keep int) error {
	others, err := datedBackups(filepath.Dir(latest))
	others = slices.DeleteFunc(others, func(path string) bool { return path == latest })
	for _, path := range others[:max(len(others)-(keep-1), 0)] {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// recordSuccess is for the alert. Only the command can know that the file has reached its disk.
func (c *backupCommand) recordSuccess(ctx context.Context) error {
	if c.Data != "" || c.NATS != "" {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		options := c.store()
		options.Dir, options.Existing, options.Unchecked, options.Logger = c.Data, true, true, warnings()
		if s, err := store.Open(ctx, options); err == nil {
			defer s.Close()
			return s.RecordBackup(ctx, time.Now())
		} else if !errors.Is(err, store.ErrLocked) {
			return err
		}
	}
	return c.withOperations(func(operations batonv1connect.OperationsServiceClient) error {
		_, err := operations.RecordBackup(ctx, &batonv1.RecordBackupRequest{})
		return err
	})
}
