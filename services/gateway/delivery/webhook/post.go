package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/baton/baton/internal/endpoint"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/delivery"
)

const (
	answerWithin      = 30 * time.Second
	longestRetryAfter = time.Hour
	longestAnswer     = 64 << 10
)

// newClient returns one that no other webhook shares, so that none uses a connection that only another may make.
// It takes no proxy from the environment: the guard would see the proxy's address, and not the endpoint's.
func newClient(settings *batonv1.Deliver) *http.Client {
	return &http.Client{
		Timeout:       answerWithin,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            newDialer(settings).DialContext,
			TLSHandshakeTimeout:    answerWithin,
			ForceAttemptHTTP2:      true,
			DisableCompression:     true,
			MaxIdleConnsPerHost:    maxSending,
			IdleConnTimeout:        time.Minute,
			MaxResponseHeaderBytes: longestAnswer,
		},
	}
}

// newDialer checks each address between resolving and connecting, so a name cannot change its meaning after the check.
func newDialer(settings *batonv1.Deliver) *net.Dialer {
	return &net.Dialer{Timeout: answerWithin, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); settings.GetAllowPrivate() || err == nil && endpoint.IsPublic(to.Addr()) {
			return nil
		}
		return endpoint.ErrPrivate
	}}
}

// post makes one attempt. The body is the whole event, so that the signature covers its type and correlation too,
// unless the partner can only take a document of its own.
func post(ctx context.Context, client *http.Client, settings *batonv1.Deliver, e delivery.CloudEvent, trace string) result {
	keys, err := readKeys(settings)
	if err != nil {
		return failed(err)
	}
	header := http.Header{"User-Agent": {"Baton"}, "Content-Type": {"application/cloudevents+json"}}
	var body []byte
	if e.OwnFormat {
		body = e.Binary(header.Set)
	} else {
		body = e.AppendStructured(nil)
	}
	if trace != "" {
		header.Set("Traceparent", trace)
	}
	sign(header, keys, e.ID, time.Now(), body)

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, settings.GetWebhook(), bytes.NewReader(body))
	if err != nil {
		return failed(err)
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return failed(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, longestAnswer) // Only so that the connection can be used again.
	return answered(response.StatusCode, response.Header.Get("Retry-After"), time.Now())
}

func answered(status int, retryAfter string, now time.Time) result {
	r := result{status: status}
	if status/100 == 2 {
		return r
	}
	r.failure = strings.TrimSpace(fmt.Sprintf("it answered %d %s", status, http.StatusText(status)))
	if status/100 == 3 {
		r.failure += "; redirects are not followed, so set the new address"
	}
	if seconds, err := strconv.ParseUint(retryAfter, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		r.retryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(retryAfter); err == nil {
		r.retryAfter = at.Sub(now)
	}
	r.retryAfter = min(max(r.retryAfter, 0), longestRetryAfter)
	return r
}

// failed leaves out the URL, whose path or query may be a secret.
func failed(err error) result {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		if err = withURL.Err; withURL.Timeout() {
			err = fmt.Errorf("it did not answer within %v", answerWithin)
		}
	}
	return result{failure: strings.ToValidUTF8(fmt.Sprintf("%.300s", err), "?")}
}
