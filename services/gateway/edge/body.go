package edge

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/refusal"
)

// ReadBody returns a request's body. One that says it is longer than limit is refused unread.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int) ([]byte, error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, refusal.New(refusal.UnsupportedMedia, "the content encoding %.40q is not supported; send the body uncompressed", encoding)
	}
	var body []byte
	var err error
	switch {
	case r.ContentLength > int64(limit):
		return nil, tooLarge(limit)
	case r.ContentLength >= 0:
		body = make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
	default:
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, int64(limit)))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge(limit)
	}
	if err != nil {
		return nil, refusal.New(refusal.Invalid, "the body broke off; send it again")
	}
	return body, nil
}

func tooLarge(limit int) error {
	return refusal.New(refusal.TooLarge, "the body may have at most %d bytes", limit)
}

// WriteJSON answers with a value as JSON.
func WriteJSON(w http.ResponseWriter, status int, answer any) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(answer); err != nil {
		writeRefusal(w, refusal.New(refusal.Internal, "the answer cannot be written as JSON: %v", err))
		return
	}
	WriteEncoded(w, status, body.Bytes())
}

// Shared by every answer, which saves the busiest routes two allocations.
var (
	jsonType = []string{"application/json"}
	noStore  = []string{"no-store"}
)

// WriteEncoded answers with JSON that is already written.
func WriteEncoded(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	header["Content-Type"], header["Cache-Control"] = jsonType, noStore
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body) // Whoever has hung up cannot be told.
}

// BreakOff sends what has been written of a response, and then fails it, so that no client takes a part for the whole.
func BreakOff(w http.ResponseWriter) {
	connection := http.NewResponseController(w)
	// With its deadline past, the end of the body cannot be written. These two fail only if the client has gone.
	_ = connection.Flush()
	_ = connection.SetWriteDeadline(time.Unix(1, 0))
}
