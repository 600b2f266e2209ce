package harness

import (
	"os"
	"path/filepath"
	"testing"
)

// Released returns the folder in which `make test-upgrade` has unpacked and built the last release.
func Released(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("RELEASED_DIR")
	if dir == "" {
		t.Fatal("RELEASED_DIR is not set; run `make test-upgrade`")
	}
	return dir
}

// ReleasedBinary returns the path of the last release's program.
func ReleasedBinary(t testing.TB) string {
	t.Helper()
	return filepath.Join(Released(t), "bin", "baton")
}
