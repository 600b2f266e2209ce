package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestPruningTakesOnlyTheOldestDatedBackups(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "back[ups]")
	files := fstest.MapFS{"monday.backup": {}, "baton-20200101T000000Z.backup.gpg": {}, "baton-20200102T000000Z.backup/inside": {}}
	for _, year := range []string{"2021", "2022", "2023", "2024"} {
		files["baton-"+year+"0101T000000Z.backup"] = &fstest.MapFile{}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	// The clock has been set back, so the latest has the earliest name.
	latest, _ := (&backupCommand{File: dir + "/", Keep: 2}).destination(time.Date(2021, 1, 1, 1, 0, 0, 0, time.FixedZone("", 3600)))
	if err := pruneBackups(latest, 2); err != nil {
		t.Fatal(err)
	}
	var left []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	const want = "baton-20200101T000000Z.backup.gpg baton-20200102T000000Z.backup baton-20210101T000000Z.backup baton-20240101T000000Z.backup monday.backup"
	if got := strings.Join(left, " "); got != want {
		t.Errorf("the folder has %s", got)
	}
	if newest, err := newestBackup(dir); filepath.Base(newest) != "baton-20240101T000000Z.backup" {
		t.Errorf("the newest is %s: %v", newest, err)
	}
	for _, wrong := range []backupCommand{{File: dir}, {File: "-", Keep: 1}, {File: dir + "/monday.backup", Keep: 1}, {File: dir + "/none", Keep: 1}} {
		if path, err := wrong.destination(time.Now()); err == nil {
			t.Errorf("%s with --keep %d goes to %s", wrong.File, wrong.Keep, path)
		}
	}
}
