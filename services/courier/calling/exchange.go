package calling

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/endpoint/outbound"
	"github.com/baton/baton/internal/domain/call"
	"github.com/baton/baton/internal/domain/mapping"
	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/courier/sending"
)

// exchange is the HTTP of one attempt.
type exchange struct {
	call      *call.Call
	id, trace string
	secrets   secrets

	// document is the response, if its answer needs it.
	document mapping.Document
}

// run returns a failure that may quote the server, and so has yet to be cleared of secrets.
func (x *exchange) run(ctx context.Context, clients *clients, event *batonv1.Event, data *value.Event) sending.Result {
	if err := x.secrets.read(x.call); err != nil {
		return x.failed(err)
	}
	request, err := x.call.Request(event, data, x.secrets.named)
	if err != nil {
		return refused(0, fmt.Errorf("it cannot be made: %w", err))
	}
	client, err := clients.of(x.call)
	if err != nil {
		return x.failed(err)
	}
	ctx, cancel := context.WithTimeout(ctx, x.call.Timeout())
	defer cancel()
	response, err := x.send(ctx, client, request)
	if err != nil {
		return x.failed(err)
	}
	defer response.Body.Close()
	return x.receive(response)
}

// send asks once more with a new token if one is turned down, since a server may withdraw it before it expires.
func (x *exchange) send(ctx context.Context, client *client, r call.Request) (*http.Response, error) {
	for first := true; ; first = false {
		request, err := http.NewRequestWithContext(ctx, x.call.Settings.GetMethod(), r.URL, bytes.NewReader(r.Body))
		if err != nil {
			return nil, err
		}
		request.Header = http.Header{"User-Agent": {"Baton"}, "Idempotency-Key": {x.id}, "Accept": {x.call.Accept()}}
		if x.trace != "" {
			request.Header.Set("Traceparent", x.trace)
		}
		for name, text := range r.Headers {
			request.Header.Set(name, text)
		}
		token, err := client.authorize(request, x.call.Settings.GetAuth(), &x.secrets)
		if err != nil {
			return nil, err
		}
		response, err := client.Do(request)
		if err != nil || response.StatusCode != http.StatusUnauthorized || token == nil || !first {
			return response, err
		}
		response.Body.Close()
		client.token.CompareAndSwap(token, nil)
	}
}

func (x *exchange) receive(response *http.Response) sending.Result {
	status := response.StatusCode
	message, listed := x.call.Answer(status)
	if !x.call.NeedsBody(message) {
		// Reading it also lets the connection be used again. The status counts even if the body breaks off.
		body, _ := io.ReadAll(io.LimitReader(response.Body, outbound.LongestAnswer))
		if listed {
			return sending.Result{Status: status}
		}
		body, _ = unpack(body, response.Header, outbound.LongestAnswer)
		r := sending.Answered(status, response.Header.Get("Retry-After"), time.Now())
		if r.Refused = !call.MayMend(status); status/100 == 2 {
			r.Failure += ", which is not among the call's answers"
		} else if why := complaint(body); why != "" && status != http.StatusUnauthorized { // A 401 may quote part of a key.
			r.Complaint = fmt.Sprintf("%.200q", x.secrets.hide(why))
		}
		return r
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(x.call.MaxResponse())+1))
	if err != nil {
		return sending.Result{Status: status, Failure: fmt.Sprintf("it answered %d, but the body broke off: %s", status, x.failed(err).Failure)}
	}
	if len(body) <= x.call.MaxResponse() {
		if body, err = unpack(body, response.Header, int64(x.call.MaxResponse())+1); err != nil {
			return refused(status, fmt.Errorf("it answered %d, but %w", status, err))
		}
	}
	if len(body) > x.call.MaxResponse() {
		return refused(status, fmt.Errorf("it answered %d, but with more than the %d bytes of maxResponse", status, x.call.MaxResponse()))
	}
	_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // Without one, the body speaks for itself.
	x.document = mapping.Document{Body: body, Charset: parameters["charset"], Header: response.Header}
	return sending.Result{Status: status}
}

// unpack returns at most limit bytes of a compressed body. Baton asks for no compression, but some servers use it anyway.
func unpack(body []byte, header http.Header, limit int64) ([]byte, error) {
	switch coding := strings.ToLower(header.Get("Content-Encoding")); {
	case len(body) == 0:
	case coding == "gzip" || coding == "x-gzip":
		plain, err := gzip.NewReader(bytes.NewReader(body))
		if err == nil {
			body, err = io.ReadAll(io.LimitReader(plain, limit))
		}
		if err != nil {
			return nil, errors.New("the body is not the gzip that its Content-Encoding says")
		}
	// Other values are mostly mistakes, such as "UTF-8", on a body that is plain.
	case slices.Contains([]string{"br", "compress", "deflate", "zstd"}, coding):
		return nil, fmt.Errorf("the body is compressed with %s, and Baton unpacks only gzip", coding)
	}
	return body, nil
}

// failed is a failure that another attempt may mend.
func (x *exchange) failed(err error) sending.Result {
	if errors.Is(err, context.DeadlineExceeded) {
		return sending.Result{Failure: fmt.Sprintf("it did not answer within %v", x.call.Timeout())}
	}
	return sending.Result{Failure: outbound.Describe(err, x.call.Timeout())}
}

// refused is a failure that no other attempt would mend.
func refused(status int, err error) sending.Result {
	return sending.Result{Status: status, Failure: outbound.Describe(err, 0), Refused: true}
}
