package schema_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/baton/baton/internal/evie/evietest"
	"github.com/baton/baton/internal/evie/schema"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

func compile(t *testing.T, catalog *types.Catalog, pkg string) protoreflect.MessageDescriptors {
	t.Helper()
	text := schema.Proto(catalog, pkg)
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{
		Accessor: protocompile.SourceAccessorFromMap(map[string]string{"p.proto": text}),
	})}
	files, err := compiler.Compile(t.Context(), "p.proto")
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return files[0].Messages()
}

// encode makes bytes as a partner's generated code would, from protobuf's own JSON form.
func encode(t *testing.T, d protoreflect.MessageDescriptor, text []byte) []byte {
	t.Helper()
	m := dynamicpb.NewMessage(d)
	if err := protojson.Unmarshal(text, m); err != nil {
		t.Fatal(err)
	}
	data, err := proto.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestThePartnersLibraryAndBatonReadEachOther(t *testing.T) {
	catalog := evietest.Catalog(t, evietest.Sample)
	all, descriptor := catalog.Messages["sample.All"], compile(t, catalog, "sample").ByName("All")
	for seed := range 200 {
		sent, m := evietest.NewRandom(catalog, seed).Event(all), dynamicpb.NewMessage(descriptor)
		if err := proto.Unmarshal(value.ToProto(sent), m); err != nil {
			t.Fatal(err)
		}
		// Going by way of JSON drops any field that the library did not understand.
		text, err := protojson.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		back, unknown, err := value.FromProto(catalog, all, encode(t, descriptor, text), value.Options{})
		if err != nil || unknown != nil || !bytes.Equal(back.Data(), sent.Data()) {
			t.Fatalf("seed %d: %v, unknown %v in %s", seed, err, unknown, text)
		}
	}
}

func TestEachTypeMeansTheSameToBoth(t *testing.T) {
	catalog := evietest.Catalog(t, evietest.Sample)
	data := encode(t, compile(t, catalog, "sample").ByName("All"), []byte(`{"flag": false, "n": "-5", "x": 0.5, "sum": "0.10",
		"at": "1969-12-31T23:59:59.5Z", "wait": "-90.5s", "place": {"lon": 5}, "size": "SIZE_LARGE",
		"vehicle": {"plate": "X", "asVan": {"load": "3"}}, "rows": [{"elements": ["a"]}, {}], "prices": [{"key": "a", "value": "2"}]}`))
	e, _, err := value.FromProto(catalog, catalog.Messages["sample.All"], data, value.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := `{"flag":false,"n":-5,"x":0.5,"sum":"0.10","at":"1969-12-31T23:59:59.5Z","wait":"-1m30.5s","place":{"lat":0,"lon":5},"size":"LARGE",` +
		`"vehicle":{"@type":"sample.Van","plate":"X","load":3},"ints":[],"flags":[],"xs":[],"sizes":[],"sums":[],"lines":[],` +
		`"rows":[["a"],[]],"prices":{"a":"2"},"days":{},"spots":[],"loads":[],"plans":[]}`
	if got := value.AppendJSON(nil, e); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNumbersOutliveChanges(t *testing.T) {
	old := evietest.Catalog(t, `package p; enum E { A, B } message M { int a; E e; }`)
	grown := evietest.Catalog(t, `package p; enum E { C, B, A } message Base { optional string z; E e; } message M extends Base { int b = 7; int a; }`)
	descriptor := compile(t, old, "p").ByName("M")
	if n := descriptor.Fields().ByName("a").Number(); n != 3096972 {
		t.Errorf("field a is number %d, which partners' code would not know", n)
	}
	e, _, err := value.FromProto(grown, grown.Messages["p.M"], encode(t, descriptor, []byte(`{"a": 1, "e": "E_A"}`)), value.Options{})
	if err != nil || value.Text(e) != "M(e := A, b := 7, a := 1)" {
		t.Fatalf("got %v, %v", e, err)
	}
	if e, unknown, err := value.FromProto(old, old.Messages["p.M"], value.ToProto(e), value.Options{}); err != nil || len(unknown) != 1 ||
		value.Text(e) != "M(a := 1, e := A)" {
		t.Errorf("got %v, unknown %v, %v", e, unknown, err)
	}
}

func TestAwkwardNamesCompile(t *testing.T) {
	catalog := evietest.Catalog(t,
		`package google.option; import other.Far;
		// A comment with */ and %s.
		message Point { point at; time when; int a_b; int aB; string message = "a\nb"; int subtype; int as_far; optional Far far; }
		enum E { UNSPECIFIED, fooBar, FOO_BAR, _1 }
		message Bounce2 { E e; List<List<int>> xs; List<Set<string(3)>> ys; List<Set<string>> zs; Point Point; bytes b; }
		message IntList { } message bytes { }`,
		`package other; message Far extends google.option.Point { } message Point { google.option.Point p; }`)
	for _, pkg := range schema.Packages(catalog) {
		if messages := compile(t, catalog, pkg); messages.ByName("Far") == nil || !strings.HasPrefix(string(messages.ByName("Bounce").FullName()), pkg) {
			t.Errorf("%s lacks a message:\n%s", pkg, schema.Proto(catalog, pkg))
		}
	}
}
