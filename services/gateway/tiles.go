package gateway

import (
	"context"
	"errors"
	"regexp"
	"strings"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// TileURL is where operators' browsers fetch the background of the console's map. Baton itself never calls it.
type TileURL struct {
	template string
	// origins has what the console's content security policy must let in: one origin, or none.
	origins []string
}

// The host is held to what a policy can name, which also keeps anything else out of that header.
var tileAddress = regexp.MustCompile(`^((?i:https?)://(?:\{s\}\.)?[\w.-]+(?::\d+)?)(/\S*)$`)

// UnmarshalText reads a template such as https://{s}.tiles.example/{z}/{x}/{y}.png. An empty one means no tiles.
func (t *TileURL) UnmarshalText(text []byte) error {
	template := strings.TrimSpace(string(text))
	if template == "" {
		*t = TileURL{}
		return nil
	}
	parts := tileAddress.FindStringSubmatch(template)
	if parts == nil {
		return errors.New("expected an http or https URL with a host's name or IPv4 address, such as https://tiles.example/{z}/{x}/{y}.png")
	}
	rest := strings.NewReplacer("{-y}", "{y}", "{r}", "", "{s}", "").Replace(parts[2])
	for _, slot := range []string{"{z}", "{x}", "{y}"} {
		if !strings.Contains(rest, slot) {
			return errors.New("the URL needs {z}, {x} and {y} in it, and has no " + slot)
		}
		rest = strings.ReplaceAll(rest, slot, "")
	}
	if strings.ContainsAny(rest, "{}") {
		return errors.New("only {z}, {x}, {y}, {-y}, {r} and {s} are filled in; write anything else, such as a key, out in the URL")
	}
	*t = TileURL{template, []string{strings.Replace(parts[1], "{s}", "*", 1)}}
	return nil
}

func (o operations) GetMapTiles(context.Context, *batonv1.GetMapTilesRequest) (*batonv1.GetMapTilesResponse, error) {
	return &batonv1.GetMapTilesResponse{Url: o.config.MapTiles.template, Credit: o.config.MapCredit}, nil
}
