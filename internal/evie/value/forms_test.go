package value_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/evie/evietest"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// roundTrip demands that an event comes back the same from each of its forms.
func roundTrip(t *testing.T, catalog *types.Catalog, e *value.Event) {
	t.Helper()
	// Read from its bytes, so that no field comes from what the event remembers.
	cold := value.DecodeEvent(catalog, e.Type, e.Data())
	text := value.AppendJSON(nil, cold)
	fromJSON, unknown, err := value.FromJSON(catalog, e.Type, text, value.Options{Depth: 1000})
	if err != nil || unknown != nil || !bytes.Equal(fromJSON.Data(), e.Data()) {
		t.Fatalf("JSON: %v, unknown %v in %s", err, unknown, text)
	}
	fromProto, unknown, err := value.FromProto(catalog, e.Type, value.ToProto(cold), value.Options{Depth: 1000})
	if err != nil || unknown != nil || !bytes.Equal(fromProto.Data(), e.Data()) {
		t.Fatalf("protobuf: %v, unknown %v in %s", err, unknown, text)
	}
	values := []value.Value{e}
	for _, f := range e.Type.Fields {
		values = append(values, e.Get(f))
	}
	for _, v := range values {
		back, rest, err := value.Consume(catalog, append(value.Append(nil, v), "rest"...))
		if err != nil || string(rest) != "rest" || !value.Equal(back, v) || value.Text(back) != value.Text(v) {
			t.Fatalf("stored: %v; %s came back as %s", err, value.Text(v), value.Text(back))
		}
	}
}

func TestEveryFormRoundTrips(t *testing.T) {
	catalog, all := sample(t)
	for seed := range 300 {
		roundTrip(t, catalog, evietest.NewRandom(catalog, seed).Event(all))
	}
}

func TestAStoredValueThatIsCutShortIsRefused(t *testing.T) {
	catalog, all := sample(t)
	random := evietest.NewRandom(catalog, 1)
	for _, f := range all.Fields {
		stored := value.Append(nil, random.Value(f.Type))
		for n := range stored {
			if _, _, err := value.Consume(catalog, stored[:n]); err == nil {
				t.Fatalf("%s: %d of %d bytes were taken for a value", f.Name, n, len(stored))
			}
		}
	}
}

func TestAnEnvelopeIsStoredAndNeverShownToPartners(t *testing.T) {
	catalog, all := sample(t)
	line := evietest.NewRandom(catalog, 1).Event(catalog.Messages["sample.Gift"])
	line.Sender, line.ID, line.Correlation = value.Service("rival"), "bid-1", "c"
	e, err := value.NewEvent(all, []value.Field{{Name: "line", Value: line}})
	if err != nil {
		t.Fatal(err)
	}
	stored, _, _ := value.Consume(catalog, value.Append(nil, e))
	if got := stored.(*value.Event).Get(all.Field("line")).(*value.Event); got.Ref() != "rival/bid-1" || got.Correlation != "c" || got.Type != line.Type {
		t.Errorf("came back as %+v", got)
	}
	if shown := value.AppendJSON(value.ToProto(e), e); bytes.Contains(shown, []byte("rival")) {
		t.Errorf("a partner sees %q", shown)
	}
}

func nested(name string, data []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, protowire.Number(types.Number(name)), protowire.BytesType), data)
}

func TestProtobufIsRefusedByFieldPath(t *testing.T) {
	catalog, all := sample(t)
	tag := func(name string, wire protowire.Type) []byte {
		return protowire.AppendTag(nil, protowire.Number(types.Number(name)), wire)
	}
	var deep []byte
	for range 100 {
		deep = nested("next", deep)
	}
	for want, input := range map[string][]byte{
		"data: is not valid protobuf":        []byte(`{"n": 1}`),
		"line.price: is required":            nested("line", nil),
		"n: has the wrong protobuf type":     nested("n", nil),
		"text: is given twice":               bytes.Repeat(nested("text", nil), 2),
		"text: is not valid UTF-8":           nested("text", []byte{0xff}),
		"x: is not a finite number":          protowire.AppendFixed64(tag("x", protowire.Fixed64Type), math.Float64bits(math.NaN())),
		"size: Size has no value numbered 0": append(tag("size", protowire.VarintType), 0),
		"at: out of range":                   nested("at", protowire.AppendVarint([]byte{8}, 1<<40)),
		"wait: duration overflow":            nested("wait", protowire.AppendVarint([]byte{8}, 1<<40)),
		"vehicle: Vehicle is abstract":       nested("vehicle", nested("plate", nil)),
		"prices[0].value: is required":       nested("prices", []byte{10, 0}),
		".next: is nested more than 64 deep": deep,
	} {
		if _, _, err := value.FromProto(catalog, all, input, value.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

type decoder func(*types.Catalog, *types.Message, []byte, value.Options) (*value.Event, []string, error)

// fuzz demands that input is either refused with a reason, or gives an event that survives every form.
func fuzz(f *testing.F, encode func(*value.Event) []byte, decode decoder) {
	catalog, all := sample(f)
	for seed, field := range all.Fields {
		e, err := value.NewEvent(all, []value.Field{{Name: field.Name, Value: evietest.NewRandom(catalog, seed).Value(field.Type)}})
		if err != nil {
			f.Fatal(err)
		}
		f.Add(encode(e))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		if e, _, err := decode(catalog, all, input, value.Options{}); err == nil {
			roundTrip(t, catalog, e)
		} else if err.Error() == "" {
			t.Fatal("refused with no reason")
		}
	})
}

func FuzzFromJSON(f *testing.F) {
	fuzz(f, func(e *value.Event) []byte { return value.AppendJSON(nil, e) }, value.FromJSON)
}

func FuzzFromProto(f *testing.F) { fuzz(f, value.ToProto, value.FromProto) }
