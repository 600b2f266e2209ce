package baton

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/go-json-experiment/json"
)

// Client calls a running Baton as whoever its token names. It is safe for concurrent use.
type Client struct {
	// HTTP makes the requests. Replace it before the first call to set up TLS or a proxy.
	HTTP *http.Client

	url, token string
	gatherer   *gatherer
}

// sharedHTTP keeps more connections than the default two, or concurrent publishers would open one for each event.
var sharedHTTP = &http.Client{Transport: &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	ForceAttemptHTTP2:   true,
	MaxIdleConnsPerHost: 256,
	IdleConnTimeout:     90 * time.Second,
	TLSHandshakeTimeout: 10 * time.Second,
}}

// NewClient returns a client of the Baton at url, such as "http://127.0.0.1:8080".
func NewClient(url, token string) *Client {
	return &Client{
		HTTP: sharedHTTP, url: strings.TrimRight(url, "/"), token: strings.TrimSpace(token),
		gatherer: &gatherer{lanes: map[string]*lane{}, most: mostGathered},
	}
}

// RPC returns a connection for the generated clients in proto/baton/v1/batonv1connect. See also [AsError].
func (c *Client) RPC() *connect.Client {
	// Whole lists, or a page of large activities, can be longer than Connect's default of 4 MiB.
	return connect.NewClient(connecthttp.NewTransport(authorised{c}, c.url, connecthttp.WithReadMaxBytes(0)))
}

type authorised struct{ *Client }

func (a authorised) Do(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+a.token)
	return a.HTTP.Do(r)
}

// call makes one request of the HTTP API, and decodes its JSON answer unless answer is nil.
func (c *Client) call(ctx context.Context, method, path, contentType string, body []byte, answer any) error {
	header := http.Header{}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	return c.send(ctx, method, path, header, body, answer)
}

// send is call with a header, which becomes the request's own.
func (c *Client) send(ctx context.Context, method, path string, header http.Header, body []byte, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	response, err := authorised{c}.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return errorOf(response)
	}
	text, err := io.ReadAll(response.Body)
	if err != nil || answer == nil {
		return err
	}
	if err := json.Unmarshal(text, answer); err != nil {
		return fmt.Errorf("%s does not answer as Baton does: %w", c.url, err)
	}
	return nil
}
