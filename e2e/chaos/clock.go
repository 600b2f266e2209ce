package chaos

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/e2e/harness"
)

// clockOverlay returns the -overlay with which a program's time.Now adds the skew of its [clock]. Go reads the system's
// clock without the C library, so no preloaded library could, and a time namespace leaves the wall clock alone.
func clockOverlay(t *testing.T) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	folder := filepath.Join(strings.TrimSpace(string(root)), "src", "time")
	source, unread := os.ReadFile(filepath.Join(folder, "time.go"))
	skew, unknown := filepath.Abs("testdata/skew.go.txt")
	if err := errors.Join(err, unread, unknown); err != nil {
		t.Fatal(err)
	}
	changed := bytes.Replace(source, []byte(":= runtimeNow()"), []byte(":= skewedNow()"), 1)
	if bytes.Equal(changed, source) {
		t.Fatal("time.Now no longer calls runtimeNow")
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{ // Strings always encode.
		filepath.Join(folder, "time.go"): filepath.Join(harness.Project(t, map[string]string{"time.go": string(changed)}), "time.go"),
		filepath.Join(folder, "skew.go"): skew,
	}})
	return filepath.Join(harness.Project(t, map[string]string{"overlay.json": string(overlay)}), "overlay.json")
}

// clock is the file that holds one process's skew.
type clock struct {
	t    *testing.T
	file *os.File
}

func newClock(t *testing.T) clock {
	file, err := os.Create(filepath.Join(t.TempDir(), "clock"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	c := clock{t, file}
	c.set(0)
	return c
}

func (c clock) variable() string { return "CHAOS_CLOCK=" + c.file.Name() }

func (c clock) set(skew time.Duration) {
	if _, err := c.file.WriteAt(binary.NativeEndian.AppendUint64(nil, uint64(skew)), 0); err != nil {
		c.t.Fatal(err)
	}
}
