// Package web holds the worker's app and the operator's console. Their sources are in src, and `make bundle` turns
// them into dist, which is committed so that Baton builds with Go alone.
package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"
)

//go:embed dist
var dist embed.FS

// policy lets a page run its own files and call its own gateway, and nothing else. Photos are shown from blobs.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; manifest-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; img-src 'self' blob: data:"

// types does not lean on the mime package, whose answers differ between hosts.
var types = map[string]string{
	".html":        "text/html; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".css":         "text/css; charset=utf-8",
	".txt":         "text/plain; charset=utf-8",
	".svg":         "image/svg+xml",
	".png":         "image/png",
	".webmanifest": "application/manifest+json",
}

// Handler serves "app" or "console" under /NAME/. Its pages may also show images from imageOrigins.
func Handler(name string, imageOrigins ...string) http.Handler {
	policy := strings.Join(append([]string{policy}, imageOrigins...), " ")
	return gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"+name+"/"), "index.html")
		content, err := dist.ReadFile("dist/" + name + "/" + file)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		header := w.Header()
		header.Set("Content-Type", types[path.Ext(file)])
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "strict-origin")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(content)))
		http.ServeContent(w, r, file, time.Time{}, bytes.NewReader(content))
	}))
}
