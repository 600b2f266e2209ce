package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSchemaChoosesWhatToPrint(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"shop.evie": "package shop; message Order { int n; List<int> none = []; Set<int> sizes = [1]; } native function int stock();",
		"bank.evie": "package bank; message Order { money sum; } message Receipt { } activity Count for Teller { returns { bool short; money by when short; } }",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		schemaCommand
		want string
	}{
		{schemaCommand{}, "give --package with one of bank, shop"},
		{schemaCommand{Package: "shop"}, "optional int64 n = "},
		{schemaCommand{Package: "shop"}, "<nil>warning: Order.sizes cannot be sent empty in protobuf"},
		{schemaCommand{Package: "shop"}, "If you send it empty, Baton reads [1]."},
		{schemaCommand{Package: "shpo"}, `did you mean "shop"?`},
		{schemaCommand{Message: "Order"}, "--message goes with --format json"},
		{schemaCommand{Format: "json"}, `"bank.Receipt": {`},
		{schemaCommand{Format: "json", Message: "Order"}, "could be bank.Order or shop.Order"},
		{schemaCommand{Format: "json", Message: "Order", Package: "bank"}, `"x-type": "money"`},
		{schemaCommand{Format: "json", Message: "Count.Completed"}, `"answer": "short"`},
		{schemaCommand{Format: "json", Message: "Receit"}, `did you mean "Receipt"?`},
	} {
		var out strings.Builder
		c.Paths = []string{dir}
		if got := fmt.Sprint(c.print(&out, &out), out.String()); !strings.Contains(got, c.want) {
			t.Errorf("%+v gives\n%s", c, got)
		}
	}
}

func TestSkeletonNamesTheFileThatItRefuses(t *testing.T) {
	var out strings.Builder
	if err := (skeletonCommand{File: "main.go"}).print(&out); err == nil || !strings.HasPrefix(err.Error(), "main.go: ") || out.Len() > 0 {
		t.Errorf("got %v, and printed %q", err, &out)
	}
}
