package baton

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// Upload stores a file, and returns the id that stands for it in an event, a draft or a result.
// The name is what it is saved as when downloaded, and may be empty.
func (c *Client) Upload(ctx context.Context, name string, content []byte) (id string, err error) {
	var stored struct {
		ID string `json:"id"`
	}
	err = c.call(ctx, http.MethodPost, "/v1/files?name="+url.QueryEscape(name), "", content, &stored)
	return stored.ID, err
}

// Download writes a file to w. The caller must have uploaded it, or be able to see something that refers to it.
func (c *Client) Download(ctx context.Context, id string, w io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url+"/v1/files/"+url.PathEscape(id), nil)
	if err != nil {
		return err
	}
	response, err := authorised{c}.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errorOf(response)
	}
	_, err = io.Copy(w, response.Body)
	return err
}
