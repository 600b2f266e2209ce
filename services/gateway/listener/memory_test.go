package listener

import (
	"bytes"
	"io/fs"
	"os"
	"testing"
)

func TestNoPositionIsWrittenToTheTemporaryFolder(t *testing.T) {
	l := start(t, "")
	ana, err := dialMQTT(t, l, "token of ana")
	must(t, err)
	const position = `{"lat":52.0907,"lon":5.1214}`
	for qos := range byte(3) {
		must(t, done(ana.Publish("owntracks/ana/pixel", qos, true, position)))
		next(t, l)
	}
	l.server.Shutdown() // It writes out what it has buffered, and leaves the folder as a kill would.
	folder := os.DirFS(l.sessions)
	must(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		if bytes.Contains(content, []byte(position)) {
			t.Errorf("%s has the position", path)
		}
		return err
	}))
}
