package gateway

import (
	"strings"
	"testing"
)

func TestTileURL(t *testing.T) {
	for template, want := range map[string]string{
		"": "",
		"https://tiles.example/{z}/{x}/{y}.png?key=k":   "https://tiles.example",
		" HTTP://127.0.0.1:81/{z}/{x}/{-y}{r}.png\r\n":  "HTTP://127.0.0.1:81",
		"https://{s}.tiles.example/{z}/{x}/{y}":         "https://*.tiles.example",
		"tiles.example/{z}/{x}/{y}":                     "expected an http or https URL",
		"https://a.example;script-src */{z}/{x}/{y}":    "expected an http or https URL",
		"https://tiles.example/{z}/{x}.png":             "the URL needs {z}, {x} and {y} in it, and has no {y}",
		"https://tiles.example/{z}/{x}/{y}?key={token}": "only {z}",
	} {
		var tiles TileURL
		if err := tiles.UnmarshalText([]byte(template)); err != nil {
			if want == "" || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%q: %v; want %q", template, err, want)
			}
		} else if got := strings.Join(tiles.origins, " "); got != want {
			t.Errorf("%q lets in %q; want %q", template, got, want)
		}
	}
}
