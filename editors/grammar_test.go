package editors_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/evie/syntax"
)

func TestGrammarHasTheScannersKeywords(t *testing.T) {
	text, err := os.ReadFile("vscode/evie.tmLanguage.json")
	if err != nil {
		t.Fatal(err)
	}
	var grammar struct {
		Repository map[string]struct{ Patterns []struct{ Match string } }
	}
	if err := json.Unmarshal(text, &grammar); err != nil {
		t.Fatal(err)
	}
	// A word that is a keyword only in its place has a look-ahead after it.
	shape := regexp.MustCompile(`^\\b\(([\w|]+)\)\\b(.*)$`)
	var reserved, contextual []string
	for _, pattern := range grammar.Repository["keywords"].Patterns {
		switch parts := shape.FindStringSubmatch(pattern.Match); {
		case parts == nil:
			t.Errorf("%s is not a list of words", pattern.Match)
		case parts[2] == "":
			reserved = append(reserved, strings.Split(parts[1], "|")...)
		default:
			contextual = append(contextual, strings.Split(parts[1], "|")...)
		}
	}
	for _, pair := range [][2][]string{{reserved, syntax.Reserved}, {contextual, syntax.Contextual}} {
		if got, want := slices.Sorted(slices.Values(pair[0])), slices.Sorted(slices.Values(pair[1])); !slices.Equal(got, want) {
			t.Errorf("the grammar has\n%v\nand the scanner\n%v", got, want)
		}
	}
}
