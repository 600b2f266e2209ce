package files

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/internal/fileid"
	"github.com/baton/baton/internal/machine"
	"github.com/baton/baton/internal/refusal"
	"github.com/baton/baton/services/gateway/edge"
)

const (
	maxName = 255
	// formAllowance is for the boundaries, headers and other fields around a file in a form.
	formAllowance = 64 << 10
)

// upload stores a body, or the first file in a form, without holding it in memory.
func (f *Files) upload(w http.ResponseWriter, r *http.Request, caller edge.Caller) error {
	if err := f.pressure.Check(machine.Worklist); err != nil {
		return err
	}
	tooLarge := refusal.New(refusal.TooLarge, "a file may have at most %d bytes", f.limit)
	if r.ContentLength > int64(f.limit+formAllowance) {
		return tooLarge
	}
	r.Body = http.MaxBytesReader(w, r.Body, int64(f.limit+formAllowance))
	content, declared, name, err := fileOf(r)
	if err != nil {
		return err
	}
	if len(name) > maxName {
		return refusal.At(refusal.TooLarge, "name", "a file's name may have at most %d bytes", maxName)
	}
	source := &watchedReader{Reader: http.MaxBytesReader(w, content, int64(f.limit))}
	body := bufio.NewReader(source)
	start, _ := body.Peek(512) // An error comes again with the next read.
	if len(start) == 0 && source.failure == nil {
		return refusal.New(refusal.Invalid, "the file is empty; send its bytes as the body")
	}

	id, mediaType := newID(), safeType(declared, start)
	// The store must be able to clear away a partial file after the sender has hung up.
	info, err := f.objects.Put(context.WithoutCancel(r.Context()), jetstream.ObjectMeta{Name: id, Metadata: map[string]string{
		uploaderKey: caller.Name, activityKey: caller.Activity, typeKey: mediaType, nameKey: name,
	}}, body)
	if _, over := errors.AsType[*http.MaxBytesError](source.failure); over {
		return tooLarge
	}
	if source.failure != nil {
		return refusal.New(refusal.Invalid, "the body broke off; send it again")
	}
	if err != nil {
		return err
	}
	w.Header().Set("Location", "/v1/files/"+id)
	edge.WriteJSON(w, http.StatusCreated, struct {
		ID   string `json:"id"`
		Size uint64 `json:"size"`
		Type string `json:"type"`
	}{id, info.Size, mediaType})
	return nil
}

func fileOf(r *http.Request) (content io.ReadCloser, mediaType, name string, err error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, "", "", refusal.New(refusal.UnsupportedMedia, "the content encoding %.40q is not supported; send the file as it is", encoding)
	}
	mediaType, _, _ = mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "multipart/form-data" {
		return r.Body, mediaType, r.URL.Query().Get("name"), nil
	}
	form, err := r.MultipartReader()
	for err == nil {
		part, failure := form.NextPart()
		if err = failure; err == nil && part.FileName() != "" {
			mediaType, _, _ = mime.ParseMediaType(part.Header.Get("Content-Type"))
			return part, mediaType, part.FileName(), nil
		}
	}
	return nil, "", "", refusal.New(refusal.Invalid, "the form holds no file; send one, or the file's bytes as the whole body")
}

// watchedReader tells the sender's failures from the store's. It fills each buffer, because the store makes a
// message of every read, and a slow connection would otherwise cost a write to disk for each packet.
type watchedReader struct {
	io.Reader
	failure error
}

func (r *watchedReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Reader.Read(p[n:])
		n += more
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

func newID() string {
	var random [16]byte
	rand.Read(random[:])
	return fileid.From(random)
}
