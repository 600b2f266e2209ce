package builtin_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/evie/builtin"
	"github.com/baton/baton/internal/evie/evietest"
)

const manualPath = "../../../docs/library.md"

var update = flag.Bool("update", false, "write the tables of docs/library.md afresh")

func manual(t *testing.T) string {
	text, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualListsEveryFunction(t *testing.T) {
	written := manual(t)
	want := written
	for _, section := range builtin.Library {
		var table strings.Builder
		table.WriteString("| Function | Meaning |\n|---|---|\n")
		for _, f := range section.Functions {
			fmt.Fprintf(&table, "| `%s` | %s |\n", f, f.Doc)
		}
		at := regexp.MustCompile(`(?s)\n## ` + section.Title + `\n.*?<!-- functions -->\n((?:\|[^\n]*\n)*)`).FindStringSubmatchIndex(want)
		if at == nil {
			t.Fatalf("there is no section %q", section.Title)
		}
		want = want[:at[2]] + table.String() + want[at[3]:]
	}
	if *update {
		if err := os.WriteFile(manualPath, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if want != written {
		t.Error("docs/library.md is out of date; run this test with -update")
	}
}

func TestTheManualsExamplesHold(t *testing.T) {
	text, shown := manual(t), ""
	examples := regexp.MustCompile(`(?m)^(.*; )?(.+?) +→ (.+)$`).FindAllStringSubmatch(text, -1)
	examples = append(examples, regexp.MustCompile("()`([a-zA-Z]+\\([^`]*\\))` is (?:exactly )?`?(\\[.*\\]|[0-9.]*[0-9])").FindAllStringSubmatch(text, -1)...)
	for _, example := range examples {
		shown += example[0]
		got, err := evietest.Snippet{
			Declarations: "message Order { } enum Size { SMALL }",
			Body:         `Order order = new Order(); List<int> xs = [3, 1, 2]; Map<string, int> m = []; m["a"] = 1; ` + example[1] + "return text(" + example[2] + ");",
			Now:          time.Date(2030, 3, 29, 12, 0, 0, 0, time.UTC),
		}.Run()
		if err != nil || got != example[3] {
			t.Errorf("%s\ngives %s, %v", example[0], got, err)
		}
	}
	for _, name := range builtin.Names() {
		if !strings.Contains(shown, name+"(") {
			t.Errorf("no example calls %s", name)
		}
	}
}
